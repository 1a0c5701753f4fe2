"""The groups of verbs that mirror `cortex.graph`, `cortex.working` and the other areas."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from cortexdb import arguments
from cortexdb.interfaces.cli import display
from cortexdb.interfaces.cli.app import main, verb

if TYPE_CHECKING:
    from cortexdb.cortex import Cortex


def _number(flag: str, default: float) -> click.Option:
    return click.Option([flag], default=default, show_default=True)


def _words(name: str, required: bool = True) -> click.Argument:
    return click.Argument([name], nargs=-1, required=required)


def _text_or_id(_context: click.Context, _parameter: click.Parameter, word: str) -> str | int:
    return int(word) if word.isdecimal() and len(word) < 19 else word


_DRY_RUN = click.Option(["--dry-run"], is_flag=True, help="Only list what it would touch.")

# For each method: its positional arguments, its options, and its line of help.
_AREAS: dict[str, dict[str, tuple[str, list[click.Parameter], str]]] = {
    "graph": {
        "add": ("name", [click.Option(["--type"], default="concept")], "Add a concept."),
        "get": ("name", [], "Show an entity."),
        "relate": ("source relation target", [_number("--weight", 1.0)], "Add a relation."),
        "unrelate": ("source relation target", [], "Remove a relation."),
        "alias": ("name alias", [], "Let NAME also go by ALIAS."),
        "merge": ("name into", [], "Make NAME an alias of INTO."),
        "neighbours": ("name", [_number("--limit", 50)], "List an entity's relations."),
        "path": ("source target", [_number("--depth", 6)], "Show the shortest chain of relations."),
        "important": ("", [_number("--limit", 10)], "List the most important entities."),
        "spread": (
            "",
            [
                _words("names"),
                _number("--depth", 2),
                _number("--fan-out", 10),
                _number("--limit", 20),
            ],
            "Spread activation from NAMES.",
        ),
    },
    "namespaces": {
        "list": ("", [], "List the namespaces."),
        "describe": ("name description", [], "Describe a namespace."),
        "set_goals": ("name", [_words("goals", required=False)], "Replace a namespace's goals."),
        "rename": ("name new_name", [], "Rename a namespace."),
        "purge": ("name", [click.Option(["--force"], is_flag=True)], "Erase all of a namespace."),
    },
    "workspaces": {
        "list": ("", [], "List the workspaces."),
        "create": ("name", [click.Option(["--description"])], "Create a workspace."),
        "get": ("name", [], "Show a workspace."),
        "add": (
            "name member",
            [click.Option(["--role"], type=click.Choice(arguments.ROLES), default="related")],
            "Add the namespace MEMBER.",
        ),
        "remove": ("name member", [], "Take the namespace MEMBER out."),
        "delete": ("name", [], "Delete a workspace. Its memories stay."),
    },
    "working": {
        "add": (
            "",
            [click.Argument(["item"], callback=_text_or_id), _number("--importance", 1.0)],
            "Hold a text in mind, or a memory by its id.",
        ),
        "list": ("", [], "List what is held, the strongest first."),
        "remove": ("", [click.Argument(["id"], type=int)], "Let go of an item."),
        "clear": ("", [], "Let go of every item."),
    },
    "skills": {
        "record": (
            "situation",
            [
                _words("steps"),
                click.Option(["--success/--failure"], required=True, default=None),
                click.Option(["--outcome"], help="What came of it."),
            ],
            "Store one run of STEPS in a SITUATION.",
        ),
        "compile": ("", [], "Work new runs into skills."),
        "list": ("", [], "List the skills."),
    },
    "fading": {
        "decay": ("", [_DRY_RUN], "Let what has faded go dormant."),
        "interference": ("", [_DRY_RUN], "Let new memories weaken very similar older ones."),
        "suppression": ("", [_DRY_RUN], "Let used memories weaken their competitors."),
        "strategic": (
            "",
            [_words("goals", required=False), _DRY_RUN],
            "Weaken what is irrelevant to GOALS, or to the namespace's.",
        ),
        "capacity": (
            "",
            [click.Argument(["size"], type=int, required=False), _DRY_RUN],
            "Let the weakest beyond SIZE go dormant.",
        ),
    },
}
_HELP = {
    "working": "The few things that are held in mind, and prime recall.",
    "skills": "Runs of steps, and the skills that they compile into.",
    "fading": "The five ways to forget. None deletes.",
    "graph": "Entities and their relations.",
    "namespaces": "List, describe, rename and purge namespaces.",
    "workspaces": "Groups of namespaces that are searched together.",
}


def _show(result: Any) -> None:
    if isinstance(result, list):
        display.rows([vars(each) for each in result])
    elif isinstance(result, int):
        click.echo(f"Removed {result:,}.")
    elif result is not None:
        display.record(result)
    else:
        click.echo("Nothing found." if click.get_current_context().info_name == "path" else "Done.")


def _add_command(group: click.Group, area: str, method: str) -> None:
    positional, options, help = _AREAS[area][method]

    def call(cortex: Cortex, **given: Any) -> Any:
        if "member" in given:  # `--namespace` is taken.
            given["namespace"] = given.pop("member")
        return getattr(getattr(cortex, area), method)(**given)

    call.__name__, call.__doc__ = method, help
    command: Any = verb(_show, group)(call)
    command.params[:0] = [*(click.Argument([name]) for name in positional.split()), *options]


for _area, _methods in _AREAS.items():
    main.add_command(_group := click.Group(_area, help=_HELP[_area]))
    for _method in _methods:
        _add_command(_group, _area, _method)
