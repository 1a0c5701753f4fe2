"""Add a signal to hits that are ranked already."""

from typing import Any

from cortexdb.records import Hit


def blended(hits: list[Hit], signal: str, values: list[float], limit: int) -> list[Hit]:
    """The first `limit`, after as many leading hits as there are values have been sorted again."""
    top = hits[: len(values)]
    # Counted from the lowest, so that none of them falls below those that are left as they were.
    least = min(values)
    shares = {hit.id: value - least for hit, value in zip(top, values, strict=True)}
    # The current version of a fact gets at least the share of any that it outdates,
    for hit in top:
        if hit.outdated_by in shares and hit.signals["change"] < 0:
            shares[hit.outdated_by] = max(shares[hit.outdated_by], shares[hit.id])
    # and what is derived stays on its side of its sources.
    for hit in (hit for hit in top if hit.sources):
        side = max if hit.kind == "skill" else min
        shares[hit.id] = side(shares[id] for id in (hit.id, *hit.sources) if id in shares)
    return [
        changed(
            hit, score=hit.score + shares[hit.id], signals={**hit.signals, signal: shares[hit.id]}
        )
        for hit in sorted(top, key=lambda hit: -hit.score - shares[hit.id])[:limit]
    ] + hits[len(top) : limit]


def changed(hit: Hit, **values: Any) -> Hit:
    """As `dataclasses.replace`, in a tenth of the time that it takes over thirty frozen fields."""
    copy = object.__new__(Hit)
    vars(copy).update(vars(hit), **values)
    return copy
