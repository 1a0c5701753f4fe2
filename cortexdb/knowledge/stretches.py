"""Compare the stretches in which two statements differ: are they rival values of one attribute?"""

from itertools import pairwise

from cortexdb.knowledge.lexicon import LISTS, stem
from cortexdb.knowledge.readings import Reading
from cortexdb.knowledge.words import DETERMINERS, Sort, Word

_UNITS: dict[str, str] = {
    stem(unit): line for line in LISTS["values"]["units"] for unit in line.split()
}
_SCOPE_LINKS = ("in", "for", "on", "at", "by", "with", "after", "before")


def differing(old: list[Word], new: list[Word]) -> tuple[list[Word], list[Word], list[Word]]:
    """The start that two sentences share, and what each has between that and their shared end."""
    head = _common_length(old, new)
    tail = _common_length(old[head:][::-1], new[head:][::-1])
    return old[:head], old[head : len(old) - tail], new[head : len(new) - tail]


def neighbours(words: list[Word]) -> list[tuple[Word, Word]]:
    """Each word with the one before it, passing over determiners."""
    return list(pairwise(word for word in words if word.lower not in DETERMINERS))


def has(sort: Sort, words: list[Word]) -> bool:
    return any(word.sort is sort for word in words)


def spells_out(was: list[Word], now: list[Word]) -> bool:
    """Whether one only says more exactly what the other does: "June" and "17 June"."""
    old, new = ({word.stem for word in side if word.is_content} for side in (was, now))
    return old <= new or (new <= old and len(was) < 3)


def are_comparable(was: list[Word], now: list[Word]) -> bool:
    """Both are amounts, or neither is. "Batch size 64" and "length 512" each have a label."""
    counted = [has(Sort.NUMBER, side) or has(Sort.DATE, side) for side in (was, now)]
    if not any(counted) or (has(Sort.NAME, was) and has(Sort.NAME, now)):
        return True
    labelled = [any(w.sort is Sort.PLAIN and w.stem not in _UNITS for w in s) for s in (was, now)]
    return all(counted) and not all(labelled)


def are_rivals(value: Word, older: Reading, rival: Word, newer: Reading) -> bool:
    """Whether two values are of one sort, in units of one kind, and under no different label."""
    if value.sort is not rival.sort:
        are_dated = has(Sort.DATE, older.said.words) and has(Sort.DATE, newer.said.words)
        return are_dated and not has(Sort.NAME, [value, rival])
    old_label, new_label = _label(value, older), _label(rival, newer)
    if old_label and new_label and old_label != new_label and not newer.tells_change:
        return False
    old, new = _unit(value, older), _unit(rival, newer)
    return not (old and new) or old == new or old in newer.content


def differ_in_scope(older: Reading, newer: Reading) -> bool:
    """Whether each is limited to another case: "in production" and "in tests"."""
    old, new = _scopes(older), _scopes(newer)
    old_links = {link for link, word in old if word not in newer.content}
    new_links = {link for link, word in new if word not in older.content}
    if newer.tells_change:
        return bool(old_links & new_links & {"for", "in"}) and not newer.moves
    return bool(old_links and new_links) or {"after", "before"} <= {link for link, _ in old + new}


def _scopes(reading: Reading) -> list[tuple[str, str]]:
    pairs = neighbours(reading.said.complement[1:])
    return [
        (b.lower, word.stem) for b, word in pairs if b.lower in _SCOPE_LINKS and word.is_content
    ]


def _label(value: Word, reading: Reading) -> str | None:
    """The "port" of "port 9200"."""
    before = reading.said.words[reading.said.words.index(value) - 1]
    return before.stem if before.sort is Sort.PLAIN and before is not reading.verb else None


def _unit(number: Word, reading: Reading) -> str | None:
    if number.sort is not Sort.NUMBER:
        return None
    words = reading.said.words
    place = words.index(number)
    if ":" in number.stem:
        return "o'clock"
    if place and words[place - 1].stem in ("$", "€", "£"):
        return _UNITS["$"]
    for after in words[place + 1 : place + 2]:
        if after.sort is Sort.PLAIN:
            return _UNITS.get(after.stem, after.stem)
    return "date" if has(Sort.DATE, words[max(place - 1, 0) : place + 3]) else None


def _common_length(old: list[Word], new: list[Word]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((place for place, (a, b) in pairs if a.stem != b.stem), min(len(old), len(new)))
