"""`Cortex`, the front object. It documents each verb and hands it to the module that does it."""

import weakref
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated, Any, Self

from cortexdb import arguments
from cortexdb.arguments import (
    PathArgument,
    Progress,
    Spaces,
    TokenCounter,
    When,
    takes,
)
from cortexdb.encoders.models import Models
from cortexdb.encoders.sources import ModelArgument
from cortexdb.knowledge import conflicts
from cortexdb.knowledge.graph import Graph
from cortexdb.knowledge.judges import Judges
from cortexdb.learning import training
from cortexdb.lifecycle import marks
from cortexdb.lifecycle.consolidation import consolidate
from cortexdb.lifecycle.distilling import Distiller
from cortexdb.lifecycle.fading import Fading
from cortexdb.lifecycle.skills import Skills
from cortexdb.lifecycle.working import Working
from cortexdb.observing import observe
from cortexdb.options import LOCAL, Filter, Import, NewMemory, Page, Prompt, Question, Sync
from cortexdb.records import (
    Check,
    Conflict,
    Consolidation,
    Fact,
    Imported,
    Inspection,
    Memory,
    NetworkStatus,
    Observation,
    Remembered,
    Stats,
    Summary,
    Synced,
    Verification,
)
from cortexdb.retrieval import brief, functions, reading, recall
from cortexdb.retrieval.feedback import UseLog
from cortexdb.retrieval.filters import Filters, filters
from cortexdb.retrieval.recall import Hits
from cortexdb.retrieval.search import Search, prepare
from cortexdb.retrieval.summary import profile, summarise
from cortexdb.settings import Settings, checked_settings
from cortexdb.spaces import Namespaces, Workspaces
from cortexdb.store import projects
from cortexdb.store.connections import Clock
from cortexdb.store.database import Database, Row
from cortexdb.store.models import Tables, bind_tables
from cortexdb.store.sandbox import SandboxConnection
from cortexdb.store.transactions import errands
from cortexdb.store.vector_index import card_of, packed_model
from cortexdb.upkeep import health, purge
from cortexdb.upkeep.backup import backup
from cortexdb.upkeep.repair import repair as rebuild
from cortexdb.upkeep.schedule import Upkeep
from cortexdb.writing import vectors, versions
from cortexdb.writing.drafts import Draft, draft, draft_all
from cortexdb.writing.remember import remember_all

if TYPE_CHECKING:
    from cortexdb.reasoning.front import Reasoning
    from cortexdb.users import User


class Cortex:
    """Long-term memory in one SQLite file. Safe to share between threads.

    `path` defaults to `CORTEXDB_PATH`, then to the user's data folder, and `namespace` to
    `CORTEXDB_NAMESPACE`, then to `default`. `model` defaults to the one that the file was written
    with. `clock()` gives the time. `upkeep` says whether decay and consolidation run in a thread;
    by default they do once the object has been in use for five minutes. Other keywords are
    settings, which are kept in the file. Every error is a `CortexError`.
    """

    def __init__(
        self,
        path: PathArgument | None = None,
        *,
        namespace: str | None = None,
        model: ModelArgument | None = None,
        clock: Clock | None = None,
        readonly: bool = False,
        upkeep: bool | None = None,
        **settings: Any,
    ) -> None:
        self.path = arguments.resolve_path(path)
        name = arguments.label("namespace", arguments.given_namespace(namespace))
        self._db = Database(
            self.path,
            readonly=arguments.flag("readonly", readonly),
            clock=clock,
            overrides=checked_settings(settings),
        )
        self._models = Models(model, partial(packed_model, self._db))
        self._log = UseLog(self._db)
        self.graph = Graph(self._db)
        self.namespaces = Namespaces(self._db, self._models)
        self.workspaces = Workspaces(self._db)
        self.working = Working(self._db, self._models)
        self.skills = Skills(self._db, self._models)
        self.fading = Fading(self._db, self._models, self._log)
        self._upkeep = Upkeep(self._db, self._models, self._log, upkeep)
        # Also runs when the object is dropped or the program ends.
        self._finish = weakref.finalize(self, _close, self._db, self._log, self._upkeep)
        try:
            self._db.open()
            self._models.source(card_of(self._db))
            self._db.scope.project = partial(projects.namespace_of, self._db)
            self.namespace = self._db.scope.any(name)
        except BaseException:
            self._finish.detach()
            self._db.shut()
            raise
        self._upkeep.notice_use()

    @takes(NewMemory)
    def remember(self, memory: NewMemory) -> Remembered:
        """Store `text` as given. When this returns, the memory is on disk.

        `origin` is code, user, observation, memory or inference, and sets the default
        `confidence`. `at` is when it happened: now, by default. An exact repeat outside a
        conversation returns the earlier memory, and counts as a use of it. A `key` supersedes the
        earlier memory with that key. `fields` are searched too, and can stand in for `text`.
        `valence` (-1 to 1) and `arousal` (0 to 1) are read from the text unless they are given.
        `pinned` pins it, as `pin` does. At `expires` it leaves recall, and stays in history.
        """
        return self._store([draft(memory, self._db.scope, self._db.local_now())])[0]

    def remember_many(
        self,
        items: Iterable[str | Mapping[str, Any]],
        *,
        namespace: str | None = None,
        conversation: str | None = None,
    ) -> list[Remembered]:
        """Store strings, mappings of `remember`'s arguments, or `{role, content}` messages.

        One bad item stores none. The keywords are defaults for every item. A message's role is its
        speaker. A system prompt, a tool's output and a message without text are passed over.
        """
        defaults = {"namespace": namespace, "conversation": conversation}
        return self._store(draft_all(items, self._db.scope, self._db.local_now(), **defaults))

    def user(self, id: str | int) -> "User":
        """A handle on one user's namespace, which it cannot leave whatever the id is."""
        from cortexdb.users import User

        return User(self, id)

    @takes(Question)
    def recall(self, asked: Question) -> Hits:
        """The memories that best answer `query`, best first.

        The filters are `conversation`, `speaker`, `origin`, `kind`, `memory_type`, `tags` (all of
        them), `metadata` (equal values, or operators such as `$gte`), `since` and `until`
        (inclusive). `namespace` can be a list, or "*" for all.
        `recency_bias` multiplies each match by e^(-bias × days / 365). `rerank` blends in a
        cross-encoder, which is slower. `strengthen=False` logs no access. `as_of` answers as of a
        past time. `graph` adds each hit's entities, and the paths that link them to the query.
        `prefer` lowers hits whose attributes differ, and `context` is text that primes the search.
        """
        hits = recall.recall(self._db, self._search(asked))
        self._log.recalled(hits, hits if asked.strengthen else None)
        return hits

    @takes(Question)
    def recall_sql(self, asked: Question) -> str:
        """The statement that `recall` would run, with its values written in. `sql` can run it."""
        return recall.recall_sql(self._db, self._search(asked))

    @takes(Prompt)
    def context(self, asked: Prompt) -> str:
        """Prompt-ready lines of at most `budget` tokens, or "" when nothing is relevant.

        `count_tokens` replaces the built-in estimate. Other options are those of `recall`.
        """
        hits = recall.recall(self._db, self._search(asked))
        lines = hits._lines(asked.budget, asked.count_tokens)
        self._log.recalled(hits, [hit for hit, _ in lines] if asked.strengthen else None)
        return "\n".join(line for _, line in lines)

    def observe(
        self,
        /,
        message: str,
        *,
        action: Annotated[str, arguments.ACTIONS] | None = None,
        budget: int = 500,
        namespace: str | None = None,
        **options: Annotated[Any, NewMemory],
    ) -> Observation:
        """Store a chat message if it will matter later, and fetch context if it asks for some.

        `action` (store, look_up or neither) overrules the guess, and teaches the network. Injected
        context and private text are never stored, and secrets are redacted. Other options are
        `remember`'s.
        """
        store = partial(self.remember, namespace=namespace, **options)
        look_up = partial(self.recall, limit=10, namespace=namespace)
        return observe(self._db, self._models, message, action, budget, store, look_up)

    def feedback(
        self,
        recall_id: str,
        *,
        used: Iterable[int | Memory] = (),
        wrong: Iterable[int | Memory] = (),
        namespace: Spaces = "*",
    ) -> None:
        """Say which hits of a recall were of use, and which were wrong. The networks learn from it.

        Each used one is strengthened, as by `get`. The recall must lie within `namespace`.
        """
        self._log.feedback(recall_id, used, wrong, self._db.scope.several(namespace))

    def train(self) -> list[NetworkStatus]:
        """Try each network that has new examples, as `consolidate` does. This needs torch."""
        self._log.catch_up()
        training.train(self._db)
        return self.networks()

    def networks(self) -> list[NetworkStatus]:
        """Each network's size, examples, share, and score against its rule."""
        self._log.flush()
        return training.statuses(self._db)

    def rollback(self, network: str, version: int | None = None) -> NetworkStatus:
        """Put a network back to an earlier version: by default the one before. 0 is its rule."""
        return training.roll_back(self._db, network, version)

    def get(self, id: int, *, namespace: str | None = None) -> Memory:
        """One memory. This counts as a use, and strengthens it."""
        memory = reading.get(self._db, id, self._space(namespace))
        self._log.acted_on(memory.id, is_access=True)
        return memory

    def inspect(self, id: int, *, namespace: str | None = None) -> Inspection:
        """One memory, even a forgotten one, with all that is known of it. This is no use."""
        self._log.flush()
        return reading.inspect(self._db, id, self._space(namespace))

    def curve(
        self, id: int, *, days: float = 90, namespace: str | None = None
    ) -> list[tuple[datetime, float]]:
        """A memory's activation from its start until `days` from now, if it goes unused."""
        seen = self.inspect(id, namespace=namespace)
        with closing(self._connect()) as connection:
            return reading.curve(connection, seen, self._db.now(), days)

    @takes(Page)
    def memories(self, asked: Page) -> list[Memory]:
        """A page of the latest memories, under `recall`'s filters.

        The newest comes first; but with `conversation`, the page is in the order it was said.
        `forgotten=True` lists the forgotten ones instead.
        """
        return reading.page(self._db, asked)

    @takes(Filter)
    def count(self, where: Filter) -> int:
        """How many memories `memories` lists under these filters, on all its pages."""
        return reading.count(self._db, where)

    def revise(
        self,
        /,
        id: int,
        text: str | None = None,
        *,
        namespace: str | None = None,
        **changes: Annotated[Any, NewMemory],
    ) -> Remembered:
        """Supersede a memory with a new version, which is returned.

        It keeps the old one's kind, speaker, tags and the like, unless `changes`, which are
        `remember`'s options, say otherwise. Given `fields` are added to the old one's. Without
        `text`, its words stay.
        """
        new = versions.revision_of(self._db, id, self._space(namespace), changes | {"text": text})
        [revised] = self._store([new])
        self._log.acted_on(id)
        return revised

    def history(self, id: int, *, namespace: str | None = None) -> list[Memory]:
        """Every version of a memory, the oldest first."""
        return reading.history(self._db, id, self._space(namespace))

    def conflicts(
        self, *, resolved: bool = False, limit: int = 100, namespace: str | None = None
    ) -> list[Conflict]:
        """The open conflicts, the latest first; with `resolved`, the settled ones too."""
        return conflicts.listed(self._db, self._space(namespace), resolved, limit)

    def resolve(
        self,
        conflict: Conflict | int,
        keep: Annotated[str, arguments.RESOLUTIONS] | None = "newer",
        *,
        namespace: str | None = None,
    ) -> Conflict:
        """Keep the `newer`, the `older` or `both`. One that is not kept is superseded.

        `keep=None` undoes the resolution.
        """
        return conflicts.resolve(self._db, conflict, keep, self._space(namespace))

    def verify(self, /, claim: str, **options: Annotated[Any, Question]) -> Verification:
        """Whether memory supports or contradicts a claim. Options are `recall`'s.

        Entailment takes a further model, which is fetched on first use. It reads English, unless
        the file has the multilingual embedder.
        """
        from cortexdb.reasoning.verify import Verifier

        hits = self.recall(claim, **{"strengthen": False, **options})
        return Verifier(Judges(self._db, self._models)).verify(claim, hits)

    def profile(
        self, *, speaker: str | None = None, namespace: Spaces = None, as_of: When | None = None
    ) -> list[Fact]:
        """The lasting facts about the user that hold now, in their own words, the latest first.

        The user is `speaker`; by default, whoever speaks without a name or as "user".
        """
        return profile(self._db, self._filters(namespace=namespace, as_of=as_of), speaker)

    def summary(
        self,
        include: Iterable[str] | None = None,
        *,
        limit: int = 10,
        namespace: Spaces = None,
        workspace: str | None = None,
    ) -> Summary:
        """The latest `decisions`, open `questions` and `insights`, and the key `entities`."""
        wanted = self._filters(namespace=namespace, workspace=workspace)
        return summarise(self._db, wanted, include, limit)

    def brief(
        self,
        budget: int = 500,
        *,
        count_tokens: TokenCounter | None = None,
        include: Iterable[str] | None = None,
        limit: int = 10,
        namespace: Spaces = None,
        workspace: str | None = None,
    ) -> str:
        """The pinned rules, `profile` and `summary` as text, in at most `budget` tokens.

        Options are `summary`'s. An `include` that names some sections leaves the profile out.
        """
        wanted = self._filters(namespace=namespace, workspace=workspace)
        return brief.fitted(
            brief.sections(self._db, wanted, include, limit), budget, count_tokens
        ).text

    def forget(self, id: int, *, force: bool = False, namespace: str | None = None) -> Memory:
        """Hide a memory until it is restored. A protected one needs `force`."""
        return marks.forget(self._db, id, self._space(namespace), force)

    def restore(self, id: int, *, namespace: str | None = None) -> Memory:
        """Bring back a forgotten memory."""
        return marks.restore(self._db, id, self._space(namespace))

    def protect(self, id: int, *, namespace: str | None = None) -> Memory:
        """Keep a memory from fading or being outdated, and from being removed without `force`."""
        memory = marks.protect(self._db, id, self._space(namespace), is_on=True)
        self._log.acted_on(memory.id)
        return memory

    def unprotect(self, id: int, *, namespace: str | None = None) -> Memory:
        """Undo `protect`."""
        return marks.protect(self._db, id, self._space(namespace), is_on=False)

    def pin(self, id: int, *, namespace: str | None = None) -> Memory:
        """Make a memory a standing rule: it opens every brief, and never fades or is outdated."""
        return marks.pin(self._db, id, self._space(namespace), is_on=True)

    def unpin(self, id: int, *, namespace: str | None = None) -> Memory:
        """Undo `pin`."""
        return marks.pin(self._db, id, self._space(namespace), is_on=False)

    def purge(self, *ids: int, force: bool = False, namespace: str | None = None) -> int:
        """Erase memories from the file's bytes, for good, and return how many."""
        return purge.purge(self._db, ids, self._space(namespace), force)

    def prune(
        self, *, days: float = 90, dry_run: bool = False, namespace: str | None = None
    ) -> list[Memory]:
        """Erase, for good, the memories that have been dormant for `days`, and return them."""
        self._log.catch_up()
        return purge.prune(self._db, self._space(namespace), days, dry_run)

    def consolidate(
        self, *, distiller: Distiller | str | None = None, namespace: str | None = None
    ) -> Consolidation:
        """Judge, replay, distil, fade and compile what is new, and tend the file.

        `distiller` words a distilled memory: a function from texts to one text, or a chat model
        as `http://host/v1#name`. Nothing is deleted, and an interrupted run resumes. It covers
        every namespace, unless one is named or there is a distiller, which is shown their text.
        """
        self._log.catch_up()
        space = "*" if namespace is None and distiller is None else self._space(namespace)
        return consolidate(self._db, self._models, space, distiller)

    def run_upkeep(self) -> list[str]:
        """Run decay, consolidation and a backup if they are due and no other process is at it.

        Returns the names of those that ran.
        """
        return self._upkeep.run_due()

    @property
    def namespace(self) -> str:
        """The one that a call uses unless it names another."""
        return self._db.scope.default

    @namespace.setter
    def namespace(self, name: str) -> None:
        self._db.scope.default = name

    @property
    def settings(self) -> Settings:
        return self._db.settings()

    def configure(self, /, **settings: Any) -> Settings:
        """Change settings in the file. None puts one back to its default."""
        self._db.change_settings(checked_settings(settings))
        return self.settings

    def reindex(
        self, model: ModelArgument | None = None, *, progress: Progress | None = None
    ) -> int:
        """Move the file to `model`, or fill in missing vectors. Returns the chunks embedded.

        The file stays searchable meanwhile, and an interrupted run resumes when called again.
        `progress(done, total)` is called after each step.
        """
        return vectors.reindex(self._db, self._models, model, progress)

    def stats(self) -> Stats:
        """Figures for the whole file, and suggestions for it."""
        self._log.flush()
        return health.stats(self._db)

    def check(self, *, repair: Annotated[bool, LOCAL] = False) -> Check:
        """Test the file, and that its indexes agree with its memories.

        With `repair`, all that is derived from the text is rebuilt first.
        """
        if arguments.flag("repair", repair):
            rebuild(self._db, self._models)
        return health.check(self._db)

    def backup(self, path: PathArgument, *, with_model: bool = False) -> Path:
        """Write a whole copy to a new file, even while others write.

        `with_model` packs the embedder and the judges into it, for a machine that is offline.
        """
        self._log.flush()
        packs = arguments.flag("with_model", with_model)
        return backup(self._db, self._models, arguments.resolve_path(path or ""), packs)

    def export(
        self, path: PathArgument, *, namespace: str | None = None, workspace: str | None = None
    ) -> int:
        """Write the whole file, or one namespace or workspace, and return how many memories.

        The suffix chooses the form: .json, .json.gz or .json.zst, or .md for reading.
        """
        from cortexdb.transfer.export import export

        self._log.flush()
        return export(
            self._db, arguments.resolve_path(path or ""), self._db.scope.named(namespace), workspace
        )

    @takes(Import)
    def import_file(self, asked: Import) -> Imported:
        """Import an export, a cortexdb file, or another program's file or folder.

        A second run adds only what the first did not. A bad record is named in the result's
        `problems`, and the rest is imported. `namespace` takes every record, also those that
        name another. `mirror` also follows a folder's renamed and deleted notes. `by_project` sends
        a transcript to its project's namespace, and `by_user` gives each user of mem0 one.
        `progress(done, total)` is called as it reads.
        """
        from cortexdb.transfer.importing import import_path

        return import_path(self._db, self._models, asked)

    @takes(Sync)
    def sync(self, asked: Sync) -> Synced:
        """Merge both ways with another cortexdb file, or with a folder of text for git.

        Memories, revisions, resolutions, pins, protection, forgetting and purges all travel. A
        file gets every namespace, unless one is given. A folder holds one namespace.
        """
        from cortexdb.transfer.sync import sync

        return sync(self._db, self._models, asked)

    def sql(self, query: str, params: Sequence[Any] | Mapping[str, Any] = ()) -> list[Row]:
        """Run read-only SQL over the whole file, with cortexdb's functions.

        A row is a tuple that can also be read by column name.
        """
        with closing(self._connect()) as connection:
            return connection.query(arguments.text("query", query), params)

    @cached_property
    def reasoning(self) -> "Reasoning":
        """The reasoning checker. It is imported on first use, as most programs have none."""
        from cortexdb.reasoning.front import Reasoning

        return Reasoning(self._db, self._models)

    @cached_property
    def tables(self) -> Tables:
        """Read-only peewee models of the whole file: `node`, `claim`, `edge` and others."""
        return bind_tables(self._db.reader())

    def close(self) -> None:
        """Write what is waiting, and release the file. Closing twice is harmless."""
        self._finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Cortex({str(self.path)!r}, namespace={self.namespace!r})"

    def _space(self, namespace: str | None) -> str:
        return self._db.scope.any(namespace)

    def _filters(self, **where: Any) -> Filters:
        return filters(self._db, Filter(**where))

    def _reader(self) -> "Cortex":
        """A read-only twin, which shares the loaded model."""
        twin = Cortex(self.path, namespace=self.namespace, clock=self._db.clock, readonly=True)
        twin._models = self._models
        return twin

    def _load_model(self) -> str:
        """Have the embedder ready for the first call, and return its name."""
        card = self._models.encoder(card_of(self._db)).card
        self._models.question(card, "")
        return card.name

    def _fetch_judges(self) -> None:
        """Download them now, so that no write has to."""
        Judges(self._db, self._models).fetch()

    def _store(self, drafts: list[Draft]) -> list[Remembered]:
        self._upkeep.notice_use()
        return remember_all(self._db, self._models, drafts)

    def _search(self, asked: Question) -> Search:
        self._upkeep.notice_use()
        vectors.fill_some(self._db, self._models)
        return prepare(self._db, self._models, asked)

    def _connect(self) -> SandboxConnection:
        self._log.flush()
        return functions.connect(self._db, self._models)


def connect(path: PathArgument | None = None, **options: Any) -> SandboxConnection:
    """A read-only apsw connection with cortexdb's SQL functions, for pandas and the like.

    The options are `Cortex`'s.
    """
    options["readonly"] = True
    cortex = Cortex(path, **options)
    connection = cortex._connect()
    connection.on_close = cortex.close
    return connection


def _close(db: Database, log: UseLog, upkeep: Upkeep) -> None:
    if (
        errands.is_this_thread()
    ):  # The collector has interrupted an errand, which may be this log's.
        Thread(target=_close, args=(db, log, upkeep)).start()
        return
    try:
        upkeep.stop()
        log.flush(wait=0.5)  # Seconds. A record of reads is not worth a long wait.
        db.transactions.checkpoint()
    finally:
        db.shut()
