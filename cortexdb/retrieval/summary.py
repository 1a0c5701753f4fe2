"""What a namespace has decided, left open and learnt, and what it is mostly about."""

from collections.abc import Iterable

from cortexdb import arguments
from cortexdb.knowledge.graph import Graph
from cortexdb.records import Memory, Summary
from cortexdb.retrieval.context import TokenCounter, checked_counter
from cortexdb.retrieval.filters import Filters
from cortexdb.store import memories
from cortexdb.store.database import Database
from cortexdb.text.fields import body

_HEADINGS = {"decisions": "Decisions", "questions": "Open questions", "insights": "Insights"}
SECTIONS = (*_HEADINGS, "entities")
_LONGEST_LINE = 300


def summarise(
    db: Database, filters: Filters, include: Iterable[str] | None, limit: object
) -> Summary:
    wanted = {
        arguments.choice("include", name, (*SECTIONS, "all")) for name in arguments.tags(include)
    }
    wanted = set(SECTIONS) if not wanted or "all" in wanted else wanted
    most = arguments.limit(limit)
    sql, values = filters.apply("summary")

    def section(name: str) -> tuple[Memory, ...]:
        rows = db.run(sql, values | {"section": name, "limit": most}) if name in wanted else []
        return tuple(memories.load(db, [id for (id,) in rows]))

    with db.reading():
        spaces = filters.namespaces if "entities" in wanted else []
        entities = [each for space in spaces for each in Graph(db, space).important(limit=most)]
        entities = [each for each in entities if each.importance > 0]
        entities.sort(key=lambda each: -each.importance)
        return Summary(
            section("decisions"), section("questions"), section("insights"), tuple(entities[:most])
        )


def brief(summary: Summary, budget: object, count_tokens: TokenCounter | None) -> str:
    """The summary as text. The sections take turns, so a small budget holds some of each."""
    most, count = arguments.integer("budget", budget), checked_counter(count_tokens)
    offered = {
        heading: list(map(_line, getattr(summary, name))) for name, heading in _HEADINGS.items()
    }
    names = [entity.name for entity in summary.entities]
    offered["Key entities"] = [f"- {', '.join(names)}"] if names else []
    chosen: dict[str, list[str]] = {heading: [] for heading in offered}

    def text() -> str:
        return "\n".join(f"{h}:\n" + "\n".join(lines) for h, lines in chosen.items() if lines)

    for turn in range(max(map(len, offered.values()))):
        for heading, lines in offered.items():
            chosen[heading] += lines[turn : turn + 1]
            if count(text()) > most:
                chosen[heading].pop()
    return text()


def _line(memory: Memory) -> str:
    whole = " ".join(body(memory.text, memory.fields).split())
    return f"- [{memory.at.date()}] {whole[:_LONGEST_LINE]}{'…' * (len(whole) > _LONGEST_LINE)}"
