"""Copy the file, if asked with its embedder inside, so that the copy needs nothing else."""

from contextlib import closing
from pathlib import Path

import apsw

from cortexdb.encoders import cache
from cortexdb.encoders.models import Models
from cortexdb.errors import ModelError
from cortexdb.store.database import Database
from cortexdb.store.embedding import card_of, packed_model
from cortexdb.writing.vectors import fill_all


def backup(db: Database, models: Models, target: Path, with_model: bool) -> None:
    files = _model_files(db, models) if with_model else {}

    def pack(copy: Path) -> None:
        with closing(apsw.Connection(str(copy))) as connection, connection:
            connection.executemany("REPLACE INTO packed_model VALUES (?, ?)", files.items())

    db.backup(target, pack)


def _model_files(db: Database, models: Models) -> dict[str, bytes]:
    if not db.readonly:
        fill_all(db, models)
    if (card := card_of(db)) is None:
        raise ModelError("This file has no model yet. Store a memory first.")
    models.encoder(card)  # Fetches it, if need be.
    if files := cache.files_of(card.name) or packed_model(db):
        return files
    raise ModelError(f"The model {card.name} runs elsewhere, so it cannot be packed. Leave it out.")
