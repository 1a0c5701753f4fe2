"""Verbs that teach the networks, train them and show them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from cortexdb import arguments
from cortexdb.interfaces.cli import display
from cortexdb.interfaces.cli.app import verb
from cortexdb.records import NetworkStatus, Observation

if TYPE_CHECKING:
    from cortexdb.cortex import Cortex


def _show_networks(found: list[NetworkStatus]) -> None:
    display.rows([vars(each) for each in found])


def _show_observation(result: Observation) -> None:
    if result.memory:
        display.remembered(result.memory)
    display.prompt(result.context)


@verb(lambda _: click.echo("Noted."))
@click.argument("recall_id")
@click.option("--used", type=int, multiple=True, metavar="ID", help="It helped. Repeatable.")
@click.option("--wrong", type=int, multiple=True, metavar="ID", help="It was wrong. Repeatable.")
def feedback(cortex: Cortex, **given: Any) -> dict[str, Any]:
    """Say which hits of a recall were of use."""
    cortex.feedback(**given)
    return given


@verb(_show_observation)
@click.argument("message")
@click.option("--action", type=click.Choice(arguments.ACTIONS), help="Overrule the guess.")
@click.option("--budget", default=500, show_default=True, help="The most tokens to print.")
@click.option("--speaker", help="Who said it.")
@click.option("--conversation", help="The conversation that it is a turn of.")
def observe(cortex: Cortex, **given: Any) -> Observation:
    """Store MESSAGE, print context for it, or do nothing, as it calls for."""
    return cortex.observe(**given)


@verb(_show_networks)
def networks(cortex: Cortex) -> list[NetworkStatus]:
    """Show each network's size, examples, share, and score against its rule."""
    return cortex.networks()


@verb(_show_networks)
def train(cortex: Cortex) -> list[NetworkStatus]:
    """Try each network that has new examples. This needs torch."""
    return cortex.train()


@verb(lambda status: _show_networks([status]))
@click.argument("network")
@click.argument("version", type=int, required=False)
def rollback(cortex: Cortex, network: str, version: int | None) -> NetworkStatus:
    """Put NETWORK back to VERSION: by default the one before. 0 is its rule."""
    return cortex.rollback(network, version)
