"""Verbs for facts that change, and for summaries."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from cortexdb import arguments
from cortexdb.interfaces.cli import display
from cortexdb.interfaces.cli.app import JsonObject, verb
from cortexdb.records import Conflict, Fact, Memory, Remembered, Summary, Verification

if TYPE_CHECKING:
    from cortexdb.cortex import Cortex


def _show_history(versions: list[Memory]) -> None:
    rows = [(m.id, m.at, m.valid_until, display.brief(m, m.text)) for m in versions]
    display.table(("id", "from", "until", "text"), rows)


def _show_conflicts(found: list[Conflict]) -> None:
    def side(memory: Memory) -> str:
        at_odds = " ".join(memory.outdated_sentences) or memory.text
        return f"#{memory.id} {display.brief(memory, at_odds)}"

    rows = [(c.id, side(c.older), side(c.newer), c.resolution) for c in found]
    display.table(("id", "older", "newer", "kept"), rows)


def _show_verification(result: Verification) -> None:
    click.echo(result.verdict)
    for each in result.evidence:
        click.echo(
            display.safe(f"  {each.verdict} by #{each.id} ({each.confidence:.2f}): {each.text}")
        )


def show_profile(facts: list[Fact]) -> None:
    rows = [(fact.id, display.day(fact.at), display.brief(fact, fact.text)) for fact in facts]
    display.table(("id", "date", "text"), rows)


def _show_summary(result: Summary) -> None:
    sections = {
        "decision": result.decisions,
        "open question": result.questions,
        "insight": result.insights,
    }
    rows = [
        (name, f"#{m.id} {display.brief(m, m.text)}")
        for name, found in sections.items()
        for m in found
    ]
    display.table(
        ("what", "text"), rows + [("entity", f"{e.name} ({e.type})") for e in result.entities]
    )


@verb(display.remembered)
@click.argument("id", type=int)
@click.argument("text", required=False)
@click.option("--at", metavar="TIME", help="When it changed. Default: now.")
@click.option("--fields", type=JsonObject(), help="Named fields to add or change.")
def revise(cortex: Cortex, id: int, text: str | None, **changes: Any) -> Remembered:
    """Replace a memory with TEXT. The old version stays in its history."""
    return cortex.revise(id, text, **changes)


@verb(_show_history)
@click.argument("id", type=int)
def history(cortex: Cortex, id: int) -> list[Memory]:
    """Show every version of a memory, the oldest first."""
    return cortex.history(id)


@verb(_show_conflicts)
@click.option("--resolved", is_flag=True, help="List the settled ones too.")
@click.option("--limit", default=100, show_default=True)
def conflicts(cortex: Cortex, **options: Any) -> list[Conflict]:
    """List memories that disagree."""
    return cortex.conflicts(**options)


@verb(lambda conflict: _show_conflicts([conflict]))
@click.argument("conflict", type=int)
@click.option(
    "--keep", type=click.Choice(arguments.RESOLUTIONS), default="newer", show_default=True
)
@click.option("--undo", is_flag=True, help="Open it again.")
def resolve(cortex: Cortex, conflict: int, keep: str, undo: bool) -> Conflict:
    """Settle a conflict by its id."""
    return cortex.resolve(conflict, keep=None if undo else keep)


@verb(_show_verification)
@click.argument("claim")
def verify(cortex: Cortex, claim: str) -> Verification:
    """Say whether memory supports or contradicts CLAIM."""
    return cortex.verify(claim)


@verb(show_profile)
@click.option("--speaker", help="Whose facts. Default: the user's.")
@click.option("--as-of", metavar="TIME", help="What held then.")
def profile(cortex: Cortex, **options: Any) -> list[Fact]:
    """Show the lasting facts about the user that hold now."""
    if cortex.settings.judges and cortex.stats().backlog:
        click.echo("Some memories are not judged yet. Run `cortexdb consolidate`.", err=True)
    return cortex.profile(**options)


@verb(_show_summary)
@click.option("--include", multiple=True, help="decisions, questions, insights or entities.")
@click.option("--limit", default=10, show_default=True, help="The most in each section.")
@click.option("--workspace", help="Summarise this workspace's namespaces.")
def summary(cortex: Cortex, **options: Any) -> Summary:
    """Show decisions, open questions, insights and key entities."""
    return cortex.summary(**options)


@verb(lambda result: display.prompt(result["brief"]))
@click.option("--budget", default=500, show_default=True, help="The most tokens to print.")
@click.option("--workspace", help="Summarise this workspace's namespaces.")
def brief(cortex: Cortex, **options: Any) -> dict[str, str]:
    """Print the profile and the summary, ready for the start of a prompt."""
    return {"brief": cortex.brief(**options)}
