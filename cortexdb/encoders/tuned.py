"""A judge's model: a public encoder, and a delta in this package that is merged into it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from cortexdb.encoders import catalog

# A Lasting judge gives this many logits, and then a vector whose first dimensions are trained.
TRAITS, DIMENSIONS = 4, 256

Tensors = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Tuned:
    """The delta holds `X.down` and `X.up` for each `X.weight` that it changes, and a head."""

    base: str
    delta: str

    @cached_property
    def name(self) -> str:
        """It changes with the delta, so that no stale graph or vector passes for current."""
        return f"{self.delta}-{hashlib.sha256(self._bytes()).hexdigest()[:12]}"

    def tensors(self) -> Tensors:
        return {name: array.astype(np.float32) for name, array in load(self._bytes()).items()}

    def _bytes(self) -> bytes:
        return (files("cortexdb.encoders.deltas") / f"{self.delta}.safetensors").read_bytes()


LASTING = Tuned(catalog.SMALL_ENCODER, "lasting")
CHANGE = Tuned(catalog.ENTAILMENT, "change")
MULTILINGUAL_LASTING = Tuned(catalog.MULTILINGUAL_EMBEDDER, "lasting.multilingual")
MULTILINGUAL_CHANGE = Tuned(catalog.MULTILINGUAL_COMPARER, "change.multilingual")
