"""`cortexdb completion`: the script with which a shell completes verbs and options."""

import click
from click.shell_completion import shell_complete

from cortexdb.interfaces.cli.app import main


@main.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that makes Tab complete verbs and options."""
    shell_complete(main, {}, "cortexdb", "_CORTEXDB_COMPLETE", f"{shell}_source")
