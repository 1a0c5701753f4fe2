"""Writing systems that need treatment of their own."""

import re

# Han, kana, Hangul and Thai: a run of these characters is not one word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
# Python's \w leaves out combining marks, which would cut Hindi words at each vowel sign.
_MARKS = "\u0300-\u036f\u064b-\u065f\u0670\u0900-\u0963\u0980-\u0dff"

UNSPACED = re.compile(f"[{_UNSPACED}]+")
ARABIC = re.compile("[\u0621-\u065f\u0670-\u06d3]+")
DEVANAGARI = re.compile("[\u0900-\u0963\u0971-\u097f]+")
LATIN = re.compile("[A-Za-z\u00c0-\u024f]+")
WORD = re.compile(f"(?:[^\\W_]|[{_MARKS}])+")


def whole_words(pattern: str) -> str:
    """`pattern`, matching only where it does not continue a word of a spaced script."""
    return f"(?<![\\w{_MARKS}])(?:{pattern})(?![\\w{_MARKS}])"
