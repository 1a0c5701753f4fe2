"""Open what is to be imported: a file, a compressed file, a ZIP or a folder, as streams."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

import zstandard

from cortexdb.errors import InputError

MAX_UNPACKED_BYTES = 32 * 1024**3
MAX_RATIO = 200
# Up to this size, the ratio does not matter.
_HARMLESS = 16 * 1024**2
_HEAD = 256 * 1024
_PACKED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": lambda raw: gzip.GzipFile(fileobj=raw),
    b"\x28\xb5\x2f\xfd": lambda raw: zstandard.ZstdDecompressor().stream_reader(
        raw, read_across_frames=True
    ),
}
_CHATS = re.compile(r"conversations(?:-\d+)?\.json")
_IN_A_FOLDER = (".md", ".markdown", ".txt", ".jsonl")
_DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, zstandard.ZstdError, RuntimeError)


@dataclass(frozen=True)
class Source:
    """`name` is relative to what was given. `origin` is its whole path, or that in a ZIP."""

    name: str
    origin: str
    stream: io.BufferedReader
    head: str

    def text(self) -> io.TextIOWrapper:
        """Bytes that are not UTF-8 become lone surrogates, which fail their record alone."""
        return io.TextIOWrapper(self.stream, "utf-8", "surrogateescape")


def sources(path: Path, report: Callable[[int, int], None]) -> Iterator[Source]:
    """`report` is told the bytes read so far, of all that there are."""
    try:
        if path.is_dir():
            found = {
                file.relative_to(path).as_posix(): file
                for file in path.rglob("*")
                if file.is_file()
            }
            files = {name: found[name] for name in _chosen(path, list(found))}
            yield from _of_files(files, report)
        elif _starts_with(path, b"PK\x03\x04"):
            yield from _of_archive(path, report)
        else:
            yield from _of_files({path.name: path}, report)
    except _DAMAGE as error:
        raise InputError(
            f"Cannot read {path}: {getattr(error, 'strerror', None) or error}."
        ) from None


def is_database(path: Path) -> bool:
    """By its first page, read through SQLite: closing it otherwise would drop our locks on it."""
    import apsw

    try:
        apsw.Connection(
            f"{path.as_uri()}?immutable=1", apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        ).pragma("user_version")
    except apsw.Error as error:
        return isinstance(error, apsw.CorruptError)
    return path.stat().st_size > 1


def _starts_with(path: Path, magic: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(magic)) == magic


def _chosen(path: Path, names: list[str]) -> list[str]:
    """A chat export's conversations, and the notes. Hidden files are left alone."""
    shown = sorted(
        n for n in names if not any(p.startswith((".", "__MACOSX")) for p in n.split("/"))
    )
    chats = [name for name in shown if _CHATS.fullmatch(PurePosixPath(name).name)]
    if found := chats + [name for name in shown if name.lower().endswith(_IN_A_FOLDER)]:
        return found
    raise InputError(f"{path} holds no conversations.json, and no {', '.join(_IN_A_FOLDER)} file.")


def _of_files(files: dict[str, Path], report: Callable[[int, int], None]) -> Iterator[Source]:
    total, before = sum(file.stat().st_size for file in files.values()), 0
    for name, file in files.items():
        with file.open("rb") as raw:
            unpack = next((f for magic, f in _PACKED.items() if raw.peek().startswith(magic)), None)
            size = file.stat().st_size

            def tell(_: int, raw: IO[bytes] = raw, before: int = before) -> None:
                report(before + raw.tell(), total)

            most = _allowance(size) if unpack else size + MAX_UNPACKED_BYTES
            yield _source(
                name, str(file.resolve()), _Metered(unpack(raw) if unpack else raw, most, tell)
            )
        before += size


def _of_archive(path: Path, report: Callable[[int, int], None]) -> Iterator[Source]:
    with zipfile.ZipFile(path) as archive:
        entries = [archive.getinfo(name) for name in _chosen(path, archive.namelist())]
        total, before = sum(entry.file_size for entry in entries), 0
        # zipfile reads no further than an entry's stated size.
        if total > _allowance(min(sum(e.compress_size for e in entries), path.stat().st_size)):
            raise _too_large()
        for entry in entries:
            with archive.open(entry) as raw:
                metered = _Metered(raw, total, lambda done, b=before: report(b + done, total))  # type: ignore[misc]
                yield _source(entry.filename, entry.filename, metered)
            before += entry.file_size


def _source(name: str, origin: str, raw: io.RawIOBase) -> Source:
    stream: Any = io.BufferedReader(raw, _HEAD)
    if stream.peek().startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    return Source(name, origin, stream, stream.peek().decode(errors="replace"))


def _allowance(packed_bytes: int) -> int:
    return min(max(_HARMLESS, MAX_RATIO * packed_bytes), MAX_UNPACKED_BYTES)


def _too_large() -> InputError:
    return InputError(
        f"It unpacks to over {MAX_RATIO} times its size, or over {MAX_UNPACKED_BYTES // 1024**3} "
        "GB. If you trust it, unpack it yourself and import that."
    )


class _Metered(io.RawIOBase):
    """Reports what is read, and refuses to go past `most` bytes."""

    def __init__(self, stream: IO[bytes], most: int, tell: Callable[[int], None]) -> None:
        self._stream, self._most, self._tell, self._done = stream, most, tell, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read(len(buffer))
        except _DAMAGE as error:
            raise InputError(f"The archive is cut short or damaged: {error}.") from None
        buffer[: len(data)] = data
        self._done += len(data)
        if self._done > self._most:
            raise _too_large()
        self._tell(self._done)
        return len(data)
