"""Valence and arousal from cue words, in each of the eight languages."""

import math
import re
from functools import cache

from cortexdb.text.languages import ENGLISH, LATIN_LANGUAGES, language, language_of
from cortexdb.text.scripts import WORD

# The valence and arousal of each list in a language's `emotion` table.
_FEELINGS = {
    "glad": (0.7, 0.3),
    "elated": (0.9, 0.8),
    "sad": (-0.8, 0.3),
    "upset": (-0.9, 0.8),
    "alarmed": (-0.2, 0.9),
}
# A negation this many characters before a cue turns it: "not happy" is mildly unpleasant.
_NEGATION_REACH = {"zh": 3}
_CLAUSE_END = re.compile(r"[.,;!?。，！？،]")
_EXCLAMATION = 0.2


def emotion_of(text: str) -> tuple[float, float]:
    """Valence from -1 to 1 and arousal from 0 to 1. Both are 0 for a text without cues."""
    tongue, lower = language_of(text), text.lower()
    if tongue.code == ENGLISH and tongue.stop_words.isdisjoint(WORD.findall(lower)):
        # A short text can pass for English only for want of evidence. Its cues are some.
        tongue = language(next((c for c in LATIN_LANGUAGES if _cues(c).search(lower)), ENGLISH))
    valence, arousal = 0.0, _EXCLAMATION * min(2, lower.count("! ") + lower.endswith(("!", "！")))
    for cue in _cues(tongue.code).finditer(lower):
        pleasure, excitement = _FEELINGS[str(cue.lastgroup)]
        before = lower[max(0, cue.start() - _NEGATION_REACH.get(tongue.code, 16)) : cue.start()]
        is_denied = tongue.has("negation", _CLAUSE_END.split(before)[-1])
        valence += -pleasure / 2 if is_denied else pleasure
        arousal += excitement / 2 if is_denied else excitement
    return round(math.tanh(valence), 3), round(math.tanh(arousal), 3)


@cache
def _cues(code: str) -> re.Pattern[str]:
    lists = language(code).lists["emotion"]
    return language(code).compile("|".join(f"(?P<{name}>{lists[name]})" for name in _FEELINGS))
