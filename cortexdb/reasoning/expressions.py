"""Evaluate arithmetic exactly, as fractions. Nothing is ever handed to `eval`."""

import operator
from collections.abc import Sequence
from fractions import Fraction

Token = Fraction | str

_LEVELS = (
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": operator.truediv},
)
_DEEPEST = 50
_MOST_BITS = 4096


def evaluate(tokens: Sequence[Token]) -> Fraction | None:
    """The value of numbers, + - * / ^ and brackets; None if they are no expression, or have
    none.
    """
    unread = [*reversed(tokens)]
    try:
        value = _sum(unread, 0, 0)
    except (ValueError, IndexError, ZeroDivisionError):
        return None
    return None if unread else value


def _sum(unread: list[Token], level: int, depth: int) -> Fraction:
    if level == len(_LEVELS):
        return _power(unread, depth)
    value = _sum(unread, level + 1, depth)
    while unread and unread[-1] in _LEVELS[level]:
        value = _LEVELS[level][str(unread.pop())](value, _sum(unread, level + 1, depth))
    return value


def _power(unread: list[Token], depth: int) -> Fraction:
    if depth > _DEEPEST:
        raise ValueError
    token = unread.pop()
    if token in ("-", "+"):
        return _power(unread, depth + 1) * (-1 if token == "-" else 1)
    if token == "(":
        token = _sum(unread, 0, depth + 1)
        if unread.pop() != ")":
            raise ValueError
    if not isinstance(token, Fraction):
        raise ValueError
    if unread[-1:] != ["^"]:
        return token
    unread.pop()
    exponent = _power(unread, depth + 1)
    bits = token.numerator.bit_length() + token.denominator.bit_length()
    if exponent.denominator != 1 or abs(exponent) * bits > _MOST_BITS:
        raise ValueError
    return token ** int(exponent)
