"""Cut long text into the spans that are embedded and indexed."""

import math
import re

from cortexdb.text.scripts import UNSPACED

# An abstract or a long chat turn is best matched whole. Past that, a vector blurs what its
# text says, so longer text is cut into pieces of about a paragraph.
_WHOLE = 2000
_PIECE = 1000
# A character of Chinese or Japanese says about as much as three letters.
_DENSITY = 3

_SENTENCE_END = r"[.!?؟।][\"')\]”]*\s+|[。！？]\s*"
# Places to cut, best first.
_BREAKS = tuple(map(re.compile, (r"\n\s*\n", _SENTENCE_END, r"\n", r"\s")))
_SENTENCE_BREAK = re.compile(_SENTENCE_END + r"|\n+")


def chunk_spans(text: str) -> list[tuple[int, int]]:
    """Consecutive (start, stop) offsets that cover `text`, cut between paragraphs or sentences."""
    weight = len(text) + (_DENSITY - 1) * sum(map(len, UNSPACED.findall(text)))
    if weight <= _WHOLE:
        return [(0, len(text))]
    size = math.ceil(len(text) / math.ceil(weight / _PIECE))
    spans, start = [], 0
    while len(text) - start > size * 5 // 4:
        stop = _cut(text, start + size // 2, start + size * 5 // 4)
        spans.append((start, stop))
        start = stop
    return [*spans, (start, len(text))]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Consecutive (start, stop) offsets of the sentences and lines that cover `text`."""
    stops = sorted({match.end() for match in _SENTENCE_BREAK.finditer(text)} | {len(text)})
    return list(zip([0, *stops], stops, strict=False))


def _cut(text: str, earliest: int, latest: int) -> int:
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest
