"""Lay a memory out as one entry of a list, so that no part of it can pass for another entry."""

import re

INDENT = "    "

# A fence, an indented line, or an item of a list.
_STRUCTURE = re.compile(r"```|~~~|\s|[-*+•] |\d+[.)] ")
_SENTENCE_ENDS = (".", "!", "?", "。", "…")


def as_entry(text: str) -> str:
    """Prose goes on one line. Code and steps keep their lines, all but the first indented."""
    lines = [line.rstrip() for line in text.strip().splitlines()]
    filled = [line for line in lines if line]
    is_prose = all(line.endswith(_SENTENCE_ENDS) for line in filled[:-1])
    if is_prose and not any(map(_STRUCTURE.match, filled[1:])):
        return one_line(text)
    # What opens with a fence or a step starts on a line of its own, in step with the rest.
    opening = [""] if _STRUCTURE.match(lines[0]) else []
    return f"\n{INDENT}".join(opening + lines)


def one_line(text: str) -> str:
    return " ".join(text.split())
