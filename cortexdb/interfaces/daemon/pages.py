"""The dashboard's own routes, beside the verbs that it calls. They are no public surface.

Each takes its namespace from the header or from `?namespace=`.
"""

from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Response

from cortexdb.agents.session import Session
from cortexdb.auditing import correcting, home, preview, searching
from cortexdb.auditing.frame import frame
from cortexdb.auditing.uploads import Uploads
from cortexdb.interfaces.daemon.routing import download, route
from cortexdb.knowledge import disputes, exploring
from cortexdb.store.database import Database
from cortexdb.transfer.export import export_if_any

router = APIRouter()

# Each parameter of one of these types is a field of the body.
_FIELD = Body(embed=True)
Text = Annotated[str, _FIELD]
Number = Annotated[int, _FIELD]
Flag = Annotated[bool, _FIELD]
Ids = Annotated[list[int], _FIELD]
Id = Annotated[int | None, _FIELD]
Name = Annotated[str | None, _FIELD]
Texts = Annotated[list[str] | None, _FIELD]


def _place(session: Session) -> tuple[Database, str]:
    return session.cortex._db, session.cortex._db.scope.one(session.space())


@route(router, "POST /frame", "memories")
def get_frame(session: Session, asked: Name = None) -> Any:
    return frame(session, asked)


@route(router, "POST /home", "profile")
def get_home(session: Session, facts: Number) -> Any:
    return home.home(session, facts)


@route(router, "POST /handoff/correct", "revise")
def correct_handoff(session: Session, name: Text, request_text: Text, reply: Text) -> None:
    home.correct_handoff(session, name, request_text, reply)


@route(router, "POST /handoff/erase", "purge")
def erase_handoff(session: Session, name: Text) -> None:
    home.erase_handoff(session, name)


@route(router, "POST /search", "recall")
def search(
    session: Session,
    query: Text,
    offset: Number,
    limit: Number,
    tags: Texts = None,
    speaker: Name = None,
    origin: Name = None,
    kind: Name = None,
    conversation: Name = None,
    since: Name = None,
    until: Name = None,
    pinned: Annotated[bool | None, _FIELD] = None,
) -> Any:
    where = {"tags": tags, "speaker": speaker, "origin": origin, "kind": kind, "pinned": pinned}
    where |= {"conversation": conversation, "since": since, "until": until}
    return searching.search(session, query, offset, limit, where)


@route(router, "POST /add", "remember")
def add(
    session: Session, text: Text, tags: Texts = None, pinned: Flag = False, expires: Name = None
) -> Any:
    given = {"text": text, "tags": tags, "pinned": pinned, "expires": expires}
    return correcting.add(session, given)


@route(router, "POST /undo_revision", "revise")
def undo_revision(session: Session, id: Number) -> Any:
    return correcting.undo_revision(session, id)


@route(router, "POST /every_version", "history")
def every_version(session: Session, id: Number) -> Any:
    return correcting.every_version(session, id)


@route(router, "POST /story", "history")
def story(session: Session, id: Number) -> Any:
    return correcting.story(session, id)


@route(router, "POST /disputes", "conflicts")
def list_disputes(session: Session, is_open: Flag, offset: Number, limit: Number) -> Any:
    return disputes.listed(*_place(session), is_open=is_open, offset=offset, limit=limit)


@route(router, "POST /disputes/settle", "resolve")
def settle(session: Session, conflicts: Ids, keep: Id = None) -> Any:
    """Without a memory to `keep`, all are kept."""
    if keep is None:
        return disputes.keep_all(*_place(session), conflicts)
    return disputes.keep_one(*_place(session), conflicts, keep)


@route(router, "POST /disputes/reopen", "resolve")
def reopen(session: Session, conflicts: Ids) -> None:
    disputes.reopen(*_place(session), conflicts)


@route(router, "POST /graph/overview", "graph.important")
def overview(session: Session) -> Any:
    return exploring.overview(*_place(session))


@route(router, "POST /graph/named", "graph.get")
def named(session: Session, words: Text, offset: Number, limit: Number) -> Any:
    return exploring.named(*_place(session), words, offset, limit)


@route(router, "POST /graph/around", "graph.neighbours")
def around(session: Session, name: Text, offset: Number, limit: Number) -> Any:
    return exploring.around(*_place(session), name, offset, limit)


@route(router, "POST /graph/behind", "graph.neighbours")
def behind(session: Session, name: Text, offset: Number, limit: Number, other: Name = None) -> Any:
    return exploring.behind(*_place(session), name, other, offset, limit)


@route(router, "POST /preview", "context")
def get_preview(session: Session, personal: Flag, prompt: Name = None) -> Any:
    return preview.preview(replace(session, personal=personal), prompt)


@route(router, "POST /export", "memories")
def export(session: Session, form: Annotated[Literal["json", "md"], _FIELD]) -> Response:
    db, namespace = _place(session)
    return download(f"memories.{form}", lambda path: export_if_any(db, path, namespace))


def upload_router(uploads: Uploads) -> APIRouter:
    own = APIRouter()

    @route(own, "POST /upload/latest", "remember_many")
    def latest(session: Session) -> Any:
        return uploads.latest(session)

    @route(own, "POST /upload/begin", "remember_many")
    def begin(session: Session, name: Text, size: Number, dry_run: Flag = False) -> Any:
        return uploads.begin(session, name, size, dry_run)

    @route(own, "POST /upload/part", "remember_many")
    def append(session: Session, id: str, offset: int, part: Annotated[bytes, Body()]) -> Any:
        return uploads.append(session, id, offset, part)

    return own
