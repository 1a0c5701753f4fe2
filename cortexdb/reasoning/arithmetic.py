"""Find equations in prose, and those of them that are wrong however they are read.

People round, chain totals as in "3 + 4 = 7 * 2 = 14", and write units. A side that touches an
unknown, or a word such as "of", is only a part of what was meant, and is left alone.
"""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from cortexdb.reasoning.expressions import Token, evaluate

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,40})(?:\.\d{1,40})?|(?<!\w)\.\d{1,40}"
_TOKEN = re.compile(rf"(?:{_NUMBER})(?:[^\W\dx]\w*|(?:[:,.]\d+)+)?|[^\W\d]+|\*\*|[<>!=]=|\S")
_SIGNS = {"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "**": "^", "[": "(", "]": ")"}
_SIGN_WORDS = {"plus": "+", "minus": "-", "times": "*", "divided by": "/", "equals": "="}
_IN_WORDS = re.compile(rf"(?<=\d) ({'|'.join(_SIGN_WORDS)}) (?=\$?\d)")
_MEASURES = frozenset(
    [
        "ms",
        "s",
        "sec",
        "second",
        "seconds",
        "min",
        "minute",
        "minutes",
        "h",
        "hour",
        "hours",
        "day",
        "days",
        "week",
        "weeks",
        "month",
        "months",
        "year",
        "years",
        "bytes",
        "kb",
        "mb",
        "gb",
        "tb",
        "kib",
        "mib",
        "gib",
        "tib",
        "megapixels",
        "cents",
        "g",
        "kg",
        "grams",
        "mm",
        "cm",
        "m",
        "km",
        "ml",
        "liters",
    ]
)
_REWRITES = (
    (
        re.compile(r"(?<![\d)] )(?<![\d)])\*\*|\*\*(?! ?[\d(-])|(?<=\d)_(?=\d{3})"),
        "",
    ),  # Bold; 1_000.
    (re.compile(r"\b\d{4}-\d\d-\d\d\b"), "0date"),
    (
        re.compile(r"(?<![\d] )\b[A-Za-z_]{2,40}=(?=\S)|(?<=\d )[a-z_]{2,40}=(?=\d+(?:\s|$))"),
        " ; ",
    ),  # In a log.
    (re.compile(r"(?<=\d)(ms|[kmg]i?b)\b", re.IGNORECASE), r" \1"),
    (re.compile(r"(?<=[a-z]{2}) x (?=\d)"), " * "),
)
_OPERATORS = frozenset("+-*/^")
# Beside an expression, these say that it goes on in words or in other signs.
_GOES_ON = frozenset(
    [
        "of",
        "times",
        "plus",
        "minus",
        "by",
        "than",
        "half",
        "twice",
        "double",
        "mod",
        "modulo",
        "squared",
        "cubed",
        "root",
        "sqrt",
        "log",
        "percent",
        "thousand",
        "million",
        "billion",
        "dozen",
        "remainder",
        "r",
        "de",
        "por",
        "más",
        "menos",
        "veces",
        "%",
        "!",
        "'",
        "²",
        "³",
        "√",
        "π",
        "\\",
        "_",
        "{",
        "}",
        "|",
        "&",
        "~",
        "½",
        "¼",
        "¾",
    ]
)
_ENDS_A_UNIT = _GOES_ON | frozenset(
    ["and", "or", "so", "is", "are", "then", "to", "for", "in", "with", "if", "because", "y", "es"]
)
_LONGEST_UNIT = 3
_CONVERSIONS = (
    100,
    60,
    3600,
    12,
    24,
    7,
    *(base**power for base in (1000, 1024) for power in (1, 2, 3)),
)
_LONGEST_LINE = 2000

Variables = dict[str, Fraction]


@dataclass(frozen=True)
class Equation:
    """`value` is what the left side comes to."""

    left: str
    right: str
    value: Fraction
    holds: bool

    def __str__(self) -> str:
        exact = self.value.denominator == 1 or abs(self.value) > 10**15
        return (
            f"{self.left} is {self.value if exact else f'{float(self.value):.10g}'}, "
            f"not {self.right}"
        )


@dataclass(frozen=True)
class _Side:
    words: list[str]
    has_units: bool

    @property
    def text(self) -> str:
        spaced = re.sub(r"(^|[-+*/^(] )- ", r"\1-", " ".join(self.words))
        return spaced.replace("( ", "(").replace(" )", ")").replace(" %", "%")

    @property
    def is_number(self) -> bool:
        return sum(map(_is_number, self.words)) == 1


def equations(text: str, variables: Variables) -> list[Equation]:
    """The equations that can be checked. `variables` has, and gains, the values of capitals."""
    found: list[Equation] = []
    for line in re.sub("<<[^<>]{0,200}>>", "", text).splitlines():
        parts = _parts(line) if len(line) <= _LONGEST_LINE else []
        name = None
        for number, (before, after) in enumerate(pairwise(parts)):
            left, right = _side(before, variables, at_end=True), _side(after, variables)
            is_whole = number > 0 and left is not None and left == _side(before, variables)
            if before and _is_variable(before[-1]) and not {*before[-2:-1]} & (_OPERATORS | {")"}):
                name, left = before[-1], None
                variables.pop(name, None)
            elif not is_whole:
                name = None
            units = {token.lower() for token in before[-12:]} & _MEASURES
            converts = bool(units or {token.lower() for token in after[:4]} & _MEASURES)
            if left and right and not _is_no_sum(left, right, units):
                found += filter(None, [_compared(left, right, variables, is_whole, converts)])
            if name and right and (values := _values(right, variables)):
                variables[name] = values[0]
    return found


def _is_no_sum(left: _Side, right: _Side, units: set[str]) -> bool:
    """Hours are added to minutes, or it counts a range, as in "ports 8000-8010 = 11"."""
    if len({unit.rstrip("s") for unit in units}) > 1 and {"+", "-"} & {*left.words}:
        return True
    ends = [float(word.replace(",", "")) for word in left.words if _is_number(word)]
    return (
        left.words[1::2] == ["-"] and len(ends) == 2 and ends[0] < ends[1] and right.words[0] != "-"
    )


def _parts(line: str) -> list[list[str]]:
    """The line's tokens, split at each equals sign."""
    parts: list[list[str]] = [[]]
    for pattern, replacement in _REWRITES:
        line = pattern.sub(replacement, line)
    line = re.sub(r"(?<=[\d)])\s*[xX]\s*(?=[$(]?\.?\d)|\\times|\\cdot", " * ", line)
    line = re.sub(r"^\s*[-*]\s+|(?<=\d) (?=\d{3}\b(?![/.]))", "", line)  # A bullet; 12 000.
    line = _IN_WORDS.sub(lambda word: f" {_SIGN_WORDS[word[1]]} ", line)
    line = re.sub(
        r"(\d [*+] \$?[\d,.]{0,40}\d) is (?=-?\$?\d[\d,.]{0,40}(?:[.;]|$))", r"\1 = ", line
    )
    for token in _TOKEN.findall(re.sub("[$€£]", "", line)):
        if token == "=":
            parts.append([])
        else:
            parts[-1].append(_SIGNS.get(token, token))
    return parts


def _side(tokens: list[str], variables: Variables, *, at_end: bool = False) -> _Side | None:
    """The expression that the tokens start with, or end with."""
    runs, words, has_units, place = [], list[str](), False, 0
    start = 0
    while place < len(tokens):
        token = tokens[place]
        is_operand = _is_number(token) or token in variables
        follows_one = bool(words) and (words[-1] not in _OPERATORS and words[-1] != "(")
        if (
            token in _OPERATORS
            or token in "()"
            or (token == "%" and follows_one)
            or (is_operand and not follows_one)
        ):
            words.append(token)
            place += 1
        elif words and _is_number(words[-1]) and (length := _unit_length(tokens[place:], at_end)):
            has_units, place = True, place + length
        else:
            runs.append((start, words, has_units, place))
            place += not is_operand or not words
            start, words, has_units = place, [], False
    runs.append((start, words, has_units, place))
    start, words, has_units, stop = runs[-1 if at_end else 0]
    outside = (
        tokens[start - 1 : start] if at_end and start else [] if at_end else tokens[stop : stop + 1]
    )
    if any(_continues(token, at_end) for token in outside):
        return None
    # "x - 3 + 4" and "cost (3 + 4) * 2" go on to the left; "is -3 + 4" does not.
    if at_end and outside and words[:1] in (["-"], ["+"]) and outside[0] not in (":", ",", "is"):
        return None
    while at_end and words[:1] == ["("] and words.count("(") > words.count(")"):
        words = words[1:]
    while not at_end and words[-1:] == [")"] and words.count(")") > words.count("("):
        words = words[:-1]
    return _Side(words, has_units) if words else None


def _continues(token: str, at_end: bool) -> bool:
    is_unknown = len(token) == 1 and token.isalpha() and token not in "aI"
    return (
        (token.lower() in _GOES_ON and (at_end or token != "of"))
        or token[0].isdigit()
        or is_unknown
    )


def _unit_length(tokens: list[str], at_end: bool) -> int:
    """How many of these tokens are a unit, as in "miles/hour", after which the sum goes on."""
    words = 0
    for place, token in enumerate(tokens):
        is_word = token.isalpha() and len(token) > 1 and token.lower() not in _ENDS_A_UNIT
        if is_word and words < _LONGEST_UNIT:
            words += 1
        elif not (token in "/-" and tokens[place + 1 : place + 2] and tokens[place + 1].isalpha()):
            return place if token in _OPERATORS or token == ")" else 0
    return len(tokens)


def _compared(
    left: _Side, right: _Side, variables: Variables, is_chained: bool, converts: bool
) -> Equation | None:
    ours, theirs = _values(left, variables), _values(right, variables)
    if not (ours and theirs) or (left.is_number and right.is_number):
        return None
    if left.is_number and (is_chained or left.has_units or right.has_units):
        return None  # "1 hour = 60 * 60 seconds"
    if "(" not in right.words and not right.is_number:  # A running total.
        theirs += _values(_Side(right.words[: 1 + (right.words[0] == "-")], False), variables)
    scales = [
        1,
        *(_CONVERSIONS if converts else (100,) if "%" in left.words + right.words else ()),
    ]
    shown = right if right.is_number else left if left.is_number else None
    places = [
        len(w.partition(".")[2]) for side in (left, right) for w in side.words if _is_number(w)
    ]
    divides = bool({"/", "%"} & {*left.words, *right.words}) or max(places, default=0) > 0
    holds = any(
        _agree(a * up / down, b, shown, divides, max(places, default=0))
        for a in ours
        for b in theirs
        for scale in scales
        for up, down in ((scale, 1), (1, scale))
    )
    return Equation(left.text, right.text, ours[0], holds)


def _agree(one: Fraction, other: Fraction, shown: _Side | None, divides: bool, places: int) -> bool:
    if one == other or not divides:
        return one == other
    if shown is None:
        return places > 0 and math.isclose(one / (other or 1), 1, rel_tol=0.01)
    # It may be rounded either way, to the places that it shows.
    digits = next(len(word.partition(".")[2]) for word in shown.words if _is_number(word))
    return abs(one - other) < Fraction(1, 10**digits)


def _values(side: _Side, variables: Variables) -> list[Fraction]:
    """As written, and then with each a/b as one number, and with 100 + 10% as 110."""
    tokens: list[Token] = []
    for word in side.words:
        if word == "%" and tokens and isinstance(tokens[-1], Fraction):
            tokens[-1] /= 100
        else:
            tokens.append(
                Fraction(word.replace(",", "")) if _is_number(word) else variables.get(word, word)
            )
    tight: list[Token] = []
    for token in tokens:
        is_fraction = tight[-1:] == ["/"] and len(tight) > 1 and not isinstance(tight[-2], str)
        if is_fraction and isinstance(token, Fraction) and token:
            tight[-2:] = ["(", tight[-2], "/", token, ")"]
        else:
            tight.append(token)
    readings = [tokens, tight]
    if side.words[-1] == "%" and len(tokens) == 3 and tokens[1] in ("+", "-"):
        readings.append([*tokens[:2], tokens[0], "*", tokens[2]])
    return [value for value in map(evaluate, readings) if value is not None]


def _is_number(token: str) -> bool:
    return re.fullmatch(_NUMBER, token) is not None


def _is_variable(token: str) -> bool:
    return len(token) == 1 and token.isascii() and token.isupper()
