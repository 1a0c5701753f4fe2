"""Give chunks their vectors: as they are written, later if no model was at hand, or anew."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress

from peewee import fn

from cortexdb.arguments import Progress
from cortexdb.encoders.models import Encoder, Models, UnavailableError, Vectors
from cortexdb.encoders.sources import ModelArgument, source_of
from cortexdb.errors import ModelError, StoreError
from cortexdb.knowledge import backlog
from cortexdb.knowledge.judges import Judges
from cortexdb.learning import examples, hebbian
from cortexdb.learning.signals import starting_weights
from cortexdb.records import ModelCard
from cortexdb.store.database import Database
from cortexdb.store.models import Chunk
from cortexdb.store.transactions import errands
from cortexdb.store.vector_index import add_vectors, card_of, set_card
from cortexdb.text.words import spoken

# A backlog is worked off this many chunks at a time: one such step with each ordinary call.
_STEP = 64


def store_vectors(db: Database, card: ModelCard, vectors: Mapping[int, Vectors]) -> None:
    """Store vectors by chunk id, in the caller's transaction. The first fix the file's model."""
    current = card_of(db)
    if current is None:
        _adopt(db, card)
    elif (current.name, current.dimensions) != (card.name, card.dimensions):
        raise ModelError(
            f"Another process has just set this file's model to {current.name}. "
            "Open it again, or change its model with `cortexdb reindex`."
        )
    add_vectors(db, vectors)


def fill_some(db: Database, models: Models) -> None:
    """Take one step through the chunks that lack a vector, if the model and the lock are free."""
    if not db.readonly and db.run("write/to_embed", limit=1):
        errands.finish()
        with suppress(UnavailableError, StoreError):
            _fill(db, models.encoder(card_of(db)), db.transactions.writing_if_free())


def fill_all(db: Database, models: Models) -> int:
    """Embed the chunks that lack a vector, if the model is at hand. Returns how many it did."""
    done = 0
    with suppress(UnavailableError):
        while db.run("write/to_embed", limit=1):
            db.stop_if_asked()
            if not (step := _fill(db, models.encoder(card_of(db)), db.writing())):
                break
            done += step
    return done


def reindex(
    db: Database, models: Models, model: ModelArgument | None, progress: Progress | None
) -> int:
    """Embed every chunk that `model` has not. Each step commits, so a second run resumes."""
    db.require_writable()
    if model is None:
        encoder = models.encoder(card_of(db))
    else:
        source = source_of(model)
        encoder = Encoder(source, None)  # Loads the new model before the old vectors go.
        with db.writing():
            old, new = card_of(db), encoder.card
            if old is None or (old.name, old.dimensions) != (new.name, new.dimensions):
                _adopt(db, new)
        models.adopt(source, encoder)
    total = db.value(Chunk.select(fn.count()).where(Chunk.vector.is_null()))
    done = 0
    while step := _fill(db, encoder, db.writing()):
        done += step
        if progress:
            progress(done, max(done, total))
    if (judges := Judges(db, models)).have_changed:  # A multilingual file has judges of its own.
        with db.writing():
            judges.adopt()
        backlog.catch_up_if_short(db, judges)
    return done


def _adopt(db: Database, card: ModelCard) -> None:
    set_card(db, card, starting_weights(card.name))
    examples.clear(db)
    hebbian.reweigh(db)


def _fill(db: Database, encoder: Encoder, transaction: AbstractContextManager[None]) -> int:
    if rows := db.run("write/to_embed", limit=_STEP):
        vectors = encoder.documents([spoken(speaker, text) for _, speaker, text in rows])
        with transaction:
            store_vectors(db, encoder.card, {r[0]: v for r, v in zip(rows, vectors, strict=True)})
    return len(rows)
