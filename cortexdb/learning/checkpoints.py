"""The networks' weights: those that ship with cortexdb, and those that a file has learned."""

import hashlib
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from cortexdb import arguments
from cortexdb.encoders.catalog import DEFAULT_EMBEDDER
from cortexdb.errors import CortexWarning, NotFoundError
from cortexdb.learning.definitions import NETWORKS
from cortexdb.learning.network import Array, Arrays, Network
from cortexdb.store.database import Database

_KEPT = 5


@dataclass(frozen=True)
class Checkpoint:
    weights: Arrays
    share: float


_loaded: WeakKeyDictionary[Database, dict[tuple[str, int], Checkpoint | None]] = WeakKeyDictionary()


class InUse:
    """The checkpoints that a file uses at one moment. `stored` is its `setting` table."""

    def __init__(self, db: Database, stored: Mapping[str, Any] | None = None) -> None:
        values = db.stored() if stored is None else stored
        self._db = db
        self._versions: dict[str, int] = values.get("networks", {})
        self.model: str | None = values.get("model", {}).get("name")

    def of(self, network: Network) -> Checkpoint | None:
        """None where the rule alone applies."""
        if network.name not in self._versions:
            return None
        key, loaded = (network.name, self._versions[network.name]), _loaded.setdefault(self._db, {})
        if key not in loaded:
            loaded[key] = _read(self._db, network, key[1], self.model)
        return loaded[key]

    def correction(self, network: Network, inputs: Arrays) -> Array:
        """The network's share of its correction, a row an item. 0 without a checkpoint."""
        found = self.of(network)
        return found.share * network.correction(np, found.weights, inputs) if found else 0.0


def shipped(network: Network, model: str | None) -> Arrays | None:
    """Starting weights: for the default embedder, or else any that do without vectors."""
    return _shipped(network.name if model == DEFAULT_EMBEDDER else f"{network.name}.plain")


@cache
def _shipped(name: str) -> Arrays | None:
    file = files("cortexdb.learning.shipped") / f"{name}.safetensors"
    return load(file.read_bytes()) if file.is_file() else None


def add(db: Database, network: Network, checkpoint: Checkpoint, model: str | None) -> None:
    """Store a checkpoint and put it to use, in the caller's transaction."""
    blob = save(checkpoint.weights)
    [(version,)] = db.run(
        "INSERT INTO checkpoint SELECT ?1, coalesce(max(version), 0) + 1, ?2, ?3, ?4, ?5, ?6, 0 "
        "FROM checkpoint WHERE network = ?1 RETURNING version",
        (network.name, model, checkpoint.share, db.now(), hashlib.sha256(blob).hexdigest(), blob),
    )
    db.run(
        "DELETE FROM checkpoint WHERE network = ? AND version <= ? AND NOT is_retired",
        (network.name, version - _KEPT),
    )
    use(db, network.name, version)


def use(db: Database, name: str, version: int) -> None:
    """Inside the caller's transaction. Version 0 is the rule."""
    versions = db.stored().get("networks", {}) | {name: version}
    db.store("networks", {each: number for each, number in versions.items() if number})


def roll_back(db: Database, given: object, version: object) -> None:
    """Go to `version`, or else to the one before that in use. Inside the caller's transaction."""
    name, stored = arguments.choice("network", given, NETWORKS), db.stored()
    rows = db.run(
        "SELECT version FROM checkpoint WHERE network = ? AND model IS ? AND NOT is_retired",
        (name, stored.get("model", {}).get("name")),
    )
    kept, current = [0, *(number for (number,) in rows)], stored.get("networks", {}).get(name, 0)
    if version is None:
        version = max((number for number in kept if number < current), default=0)
    if (wanted := arguments.integer("version", version)) not in kept:
        raise NotFoundError(f"{name} has no version {wanted} for this model. It has {kept}.")
    use(db, name, wanted)


def _read(db: Database, network: Network, version: int, model: str | None) -> Checkpoint | None:
    for blob, digest, share in db.run(
        "SELECT weights, digest, share FROM checkpoint "
        "WHERE network = ? AND version = ? AND model IS ?",
        (network.name, version, model),
    ):
        try:
            weights = load(blob) if hashlib.sha256(blob).hexdigest() == digest else {}
        except SafetensorError:
            weights = {}
        shapes = {name: array.shape for name, array in weights.items() if np.isfinite(array).all()}
        if shapes.items() >= network.shapes.items() and shapes.keys() >= {"mean", "spread"}:
            return Checkpoint(weights, share)
    warnings.warn(
        f"Version {version} of the network {network.name} is damaged, so its rule is used. "
        f"Run `cortexdb rollback {network.name}`.",
        CortexWarning,
        stacklevel=1,
    )
    return None
