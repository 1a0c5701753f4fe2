"""A structured memory's named fields, as text."""

from collections.abc import Mapping


def written_out(fields: Mapping[str, str]) -> str:
    return "\n".join(
        f"{name.replace('_', ' ').capitalize()}: {value}" for name, value in fields.items()
    )


def appendix(text: str, fields: Mapping[str, str]) -> str:
    """The fields that `text` does not hold already. They are indexed as if they followed it."""
    missing = {name: value for name, value in fields.items() if value not in text}
    return f"\n{written_out(missing)}" if missing else ""


def body(text: str, fields: Mapping[str, str]) -> str:
    return text + appendix(text, fields)
