"""The emotion tagger: valence and arousal from a text's vector and its cue words."""

import numpy as np

from cortexdb.learning.checkpoints import InUse, shipped
from cortexdb.learning.definitions import EMOTION
from cortexdb.learning.network import Array, Arrays, folded
from cortexdb.text.emotion import emotion_of
from cortexdb.text.languages import ENGLISH, language_of


def inputs(text: str, vector: Array | None, model: str | None) -> Arrays:
    """The rule is the shipped weights where they can read the text, and else the cue words."""
    cues = np.array(emotion_of(text), np.float32)
    x = np.concatenate([folded(vector), cues])[None]
    weights = None if vector is None else shipped(EMOTION, model)
    if weights and language_of(text).code == ENGLISH:
        return {"x": x, "base": EMOTION.correction(np, weights, {"x": x})}
    return {"x": x, "base": cues[None]}


def tagged(in_use: InUse, given: Arrays) -> dict[str, float]:
    [(valence, arousal)] = np.clip(given["base"] + in_use.correction(EMOTION, given), (-1, 0), 1)
    return {"valence": round(float(valence), 3), "arousal": round(float(arousal), 3)}
