"""Compact replies: a line for each memory, with its id and date."""

from collections.abc import Iterable

from cortexdb.records import Memory, Relation, Remembered
from cortexdb.retrieval.context import estimate_tokens, marks
from cortexdb.retrieval.hits import Hits
from cortexdb.text.fields import body
from cortexdb.text.speakers import spoken

_LONGEST_LINE = 300


def line(memory: Memory) -> str:
    whole = " ".join(spoken(memory.speaker, body(memory.text, memory.fields)).split())
    cut = "…" * (len(whole) > _LONGEST_LINE)
    return f"#{memory.id} [{memory.at.date()}] {whole[:_LONGEST_LINE]}{cut}"


def lines(memories: Iterable[Memory]) -> str:
    return "\n".join(map(line, memories)) or "Nothing found."


def stored(verb: str, memory: Remembered) -> str:
    rivals = [c.older if c.newer.id == memory.id else c.newer for c in memory.conflicts]
    return "\n".join(
        [f"{verb} as #{memory.id}.", *(f"It conflicts with {line(r)}" for r in rivals)]
    )


def listing(hits: Hits, budget: int) -> str:
    """The best hits that fit the budget of tokens. The first is always there."""
    if not hits:
        return "No memories found."
    kept = [f"recall_id: {hits.recall_id}"]
    for hit, quote in zip(hits, hits.quotes(), strict=True):
        entry = f"#{hit.id} [{marks(hit)}, relevance {hit.relevance:.2f}] {quote}"
        if len(kept) > 1 and estimate_tokens("\n".join([*kept, entry])) > budget:
            break
        kept.append(entry)
    left = len(hits) + 1 - len(kept)
    return "\n".join(kept + [f"({left} more did not fit the budget.)"] * bool(left))


def relations(found: Iterable[Relation]) -> str:
    sources = ((r, f" (#{r.memory_id})" if r.memory_id else "") for r in found)
    return (
        "\n".join(f"{r.source} {r.relation} {r.target}{at}" for r, at in sources) or "No relations."
    )
