"""Find the sentences that a text's author asserts: no code, quotation or rejected option."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# Anything longer is a log line, a table or data.
LONGEST = 500
QUESTION_MARKS = ("?", "？", "؟")
_CLOSERS = "\"')]”’*_ "

_BREAK = re.compile(
    # A full stop after an initial, a title, an ordinal or a short form ends no sentence.
    r"(?:[!?؟।]|(?<!\b[A-Z])(?<!\b[DMS][rst])(?<!\bMrs)(?<!\bInc)(?<!\bProf)(?<!\bvs)"
    r"(?<!\b[a-z]\.[a-z])(?<!^\d)(?<!^\d\d)(?<!\bam \d)(?<!\bam \d\d)\.)[\"')\]”]*[ \t]+"
    r"|[。！？]+"
    # Nor does the end of a long line that goes on in lower case.
    r"|(?<![^\n]{50}[\w,])\r?\n|\r?\n(?![a-z])",
    re.MULTILINE,
)
_MARKER = re.compile(r"\s*(?:(?:[-*+•]|\d{1,2}[.)])\s+(?:\[[ xX]\]\s+)?)?")
# "I'm vegan, what should I cook?"
_BEFORE_A_QUESTION = re.compile(
    r"(?:I|My|We|Our)\b[^?]*?\w(?=(?:[,;:]| [-–—]) (?:so |but )?"
    r"(?:what|which|where|how|any|can you|could you|do you|should I)\b)",
    re.IGNORECASE,
)
_HEADING = re.compile(r"#{1,6} ")
_CODE = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.DOTALL)
_ASIDE = re.compile(r"\[\w+: [^][\n]*\](?!\()")  # "[photo: a dog]"
_QUOTED = re.compile(
    r"^[ \t]*>[^\n]*"
    # A pasted or forwarded mail runs to the end.
    r"|^[ \t]*(?:-+ ?(?:Forwarded|Original) message|Begin forwarded message"
    r"|From: [^\n]+\n(?:To|Sent|Date|Subject|Cc): |Subject: [^\n]+\n(?:From|To|Date): "
    r"|From: [^\n]*@).*"
    r"|\b(?:wrote|writes|(?:e-?mail|mail|message|letter|text|note) (?:\w+ ){0,3}from [^\n:]{1,60}"
    r"|sent (?:me |us )?this[^\n:]{0,30}):(?!\s*[>\"“]).*"
    r"|\n[ \t]*(?:Hi|Hello|Hey|Dear) [^\n]{1,40},[ \t]*\r?\n.*"
    # Someone else's "I", between quotation marks.
    r"|[\"“„«](?=[^\"“”»]{0,2000}?\b(?:I|my|we|our|ich|mein\w*|je|mon|yo|mi)\b)"
    r"(?<![\w.,!?]\")[^\"“”»]{1,2000}[\"”“»]",
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)
_REJECTED_LABEL = (
    r"(?:(?:rejected|discarded|considered|other) (?:alternative|option|idea|approache?)s?"
    r"|(?:alternative|option)s?(?: (?:considered|rejected))|alternatives|rejected|considered)"
)
_REJECTED = re.compile(
    rf"^#+ *{_REJECTED_LABEL}\W*?\n.*?(?=^#|\Z)"  # A section,
    rf"|^[^\w\n]*{_REJECTED_LABEL}[*_]*:[*_]*[ \t]*\r?\n"
    r"(?:\s*(?:[-*+•]|\d+[.)]) [^\n]*\n?)+"  # a list,
    rf"|(?:^\W{{0,4}}|(?<=[.;] )){_REJECTED_LABEL}[*_]*:[^\n]*",  # or the rest of a line.
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)


def asserted(text: str) -> list[Span]:
    """The sentences that state something in the author's own voice."""
    spans = []
    for start, stop in own_sentences(text):
        if not asks(text[start:stop]):
            spans.append((start, stop))
        elif told := _BEFORE_A_QUESTION.match(text, start, stop):
            spans.append(told.span())
    return spans


def own_sentences(text: str) -> list[Span]:
    """The author's own sentences, questions too, without their list markers."""
    prose = own_prose(text)
    return [
        (start, stop)
        for start, stop in _spans(prose)
        if stop - start <= LONGEST
        and not _HEADING.match(prose, start)
        and any(map(str.isalpha, prose[start:stop]))
    ]


def own_prose(text: str) -> str:
    """`own_words`, without code and captions too."""
    return own_words(_blanked(_ASIDE, _blanked(_CODE, text)))


def own_words(text: str) -> str:
    """The text, at the same length, without what it quotes or lists as rejected."""
    return _blanked(_REJECTED, _blanked(_QUOTED, text))


def asks(sentence: str) -> bool:
    return sentence.rstrip(_CLOSERS).endswith(QUESTION_MARKS)


def _spans(prose: str) -> Iterator[Span]:
    start = 0
    for stop in [*(match.end() for match in _BREAK.finditer(prose)), len(prose)]:
        sentence = prose[start:stop].rstrip()
        if sentence:
            marker = _MARKER.match(sentence)
            yield start + (marker.end() if marker else 0), start + len(sentence)
        start = stop


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: "\n" * len(match[0]), text)
