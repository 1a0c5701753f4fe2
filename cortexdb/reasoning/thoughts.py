"""`Thought`: one step as its caller gave it, and what was measured of it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from cortexdb import arguments
from cortexdb.errors import InputError
from cortexdb.reasoning.cues import Passage
from cortexdb.reasoning.stages import STAGES

BIASES = ("anchoring", "confirmation", "availability", "sunk_cost", "bandwagon")
MOST_STEPS = 1000


@dataclass
class Thought:
    text: str
    number: int
    stage: str | None = None
    confidence: float | None = None
    revises: int | None = None
    branch: str | None = None
    branch_from: int | None = None
    depends_on: list[int] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    bias: str | None = None
    total: int | None = None
    # Filled in as it is checked, or read from the file.
    id: int | None = None
    is_accepted: bool = True
    failed_by: str | None = None
    failure: str | None = None
    vector: Any = None
    measures: dict[str, float] = field(default_factory=dict)

    @cached_property
    def passage(self) -> Passage:
        return Passage(self.text)


GIVEN = ("stage", "confidence", "revises", "branch", "branch_from", "depends_on", "assumptions")


def checked(text: object, number: object, **given: Any) -> Thought:
    def step(name: str, value: object) -> int:
        return arguments.integer(name, value, 1, MOST_STEPS)

    def steps(name: str, value: Any) -> list[int]:
        if not isinstance(value, list | tuple | set) or len(value) > MOST_STEPS:
            raise InputError(f"{name} must be a list of step numbers.")
        return sorted({step(f"Each of {name}", each) for each in value})

    checks: dict[str, Any] = {
        "stage": lambda name, value: arguments.choice(name, str(value).upper(), STAGES),
        "confidence": lambda name, value: arguments.number(name, value, 0, 1),
        "bias": lambda name, value: arguments.choice(
            name, str(value).lower().replace(" ", "_"), BIASES
        ),
        "branch": arguments.label,
        "depends_on": steps,
        "assumptions": arguments.phrases,
        **dict.fromkeys(("revises", "branch_from", "total"), step),
    }
    values = {name: checks[name](name, value) for name, value in given.items() if value is not None}
    said = arguments.text("thought", text, arguments.MAX_QUERY_BYTES)
    return Thought(said, step("number", number), **values)
