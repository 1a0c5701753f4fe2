"""Markdown and plain text."""

import itertools
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from textwrap import dedent
from typing import Any

import yaml
from markdown_it import MarkdownIt

from cortexdb import arguments
from cortexdb.errors import InputError
from cortexdb.records import Problem
from cortexdb.transfer.readers.entries import Document, Entry, Record, numbered_lines
from cortexdb.transfer.sources import Source
from cortexdb.transfer.times import read_time

MAX_MARKDOWN = 16 * 1024**2
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"(?<!!)\[\[([^\[\]|#\n]{1,100})(?:[|#][^\[\]\n]{0,200})?\]\]")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_BLOCKS = ("paragraph_open", "fence", "code_block", "blockquote_open", "table_open", "html_block")


def markdown(source: Source) -> Iterator[Entry]:
    """A memory for each paragraph, bullet, table and code fence, with the headings over it."""
    text = source.text().read(MAX_MARKDOWN + 1)
    if len(text) > MAX_MARKDOWN:
        raise InputError(f"It is over the limit of {MAX_MARKDOWN:,} characters. Split it.")
    tags: list[str] | None = []
    at, front = None, _FRONT_MATTER.match(text)
    if front and (read := _front_matter(front[1])):
        text = "\n" * front[0].count("\n") + text[front.end() :]
        tags, at, faults = read
        yield from (Problem("line 1", fault) for fault in faults)
    title, records = PurePosixPath(source.name).stem, []
    for line, headings, block in _blocks(text):
        item = {"text": block, "metadata": {"source": source.name}, "at": at}
        item["fields"] = {"section": " > ".join(headings)}
        targets = [] if block.startswith(("```", "~~~")) else _LINK.findall(block)
        links = [(title, "links_to", name) for target in targets if (name := target.strip())]
        records.append(Record(f"line {line}", (headings, block), item, links=links))
    yield Document(source.origin, records, tags)


def plain_text(source: Source) -> Iterator[Entry]:
    """A memory a paragraph; or a memory a line, where hardly any line is blank."""
    sample = [line.strip() for line in source.head.strip().splitlines()]
    breaks = sum(1 for before, line in itertools.pairwise(sample) if before and not line)
    is_a_list, first, held, size = 12 * breaks < len(sample), 0, list[str](), 0
    for number, whole in numbered_lines(source):
        line = whole.strip()
        is_wrapped = (
            bool(held) and line[:1].islower() and len(held[-1]) > 50 and held[-1][-1] not in ".!?"
        )
        if held and (
            not line or (is_a_list and not is_wrapped) or size > arguments.MAX_TEXT_BYTES // 8
        ):
            yield Record(f"line {first}", None, {"text": "\n".join(held)})
            held, size = [], 0
        if line:
            first, size = first if held else number, size + len(line)
            held.append(line)
    if held:
        yield Record(f"line {first}", None, {"text": "\n".join(held)})


def _front_matter(text: str) -> tuple[list[str] | None, Any, list[str]] | None:
    """The tags, the date, and why either is missing. None if it is prose between two rules."""
    try:
        given = yaml.load(text, yaml.BaseLoader) or {}  # It makes only strings, lists and mappings.
    except (yaml.YAMLError, RecursionError):
        return None, None, ["The front matter is not YAML, so its tags and date are left out."]
    if not isinstance(given, dict):
        return None
    named = {str(name).lower(): value for name, value in given.items()}
    tags, at, faults = None, named.get("date") or named.get("created") or None, []
    try:
        tags = _tags(named.get("tags") or named.get("tag") or [])
    except InputError as error:
        faults.append(f"{error} Its tags are left out.")
    try:
        if at is not None:
            read_time(at, True)
    except InputError as error:
        at = None
        faults.append(f"{error} New notes get today's.")
    return tags, at, faults


def _tags(given: Any) -> list[str]:
    listed = re.split(r"[,\s]+", given) if isinstance(given, str) else given
    return arguments.tags([t.lstrip("#") for t in listed if isinstance(t, str) and t.strip("# ")])


def _blocks(text: str) -> Iterator[tuple[int, tuple[str, ...], str]]:
    lines, headings = text.split("\n"), dict[str, str]()
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        is_item = token.type == "list_item_open" and token.level == 1
        if token.type == "heading_open" and token.level == 0 and following:
            headings = {tag: name for tag, name in headings.items() if tag < token.tag}
            headings[token.tag] = following.content
        elif token.map and (is_item or (token.type in _BLOCKS and token.level == 0)):
            block = "\n".join(line.rstrip() for line in lines[slice(*token.map)]).strip("\n")
            if is_item:
                block = dedent(_BULLET.sub(lambda bullet: " " * len(bullet[0]), block, count=1))
            if block.strip(" -*+") and not re.fullmatch("<!--(?:(?!-->).)*-->", block, re.DOTALL):
                yield token.map[0] + 1, tuple(filter(None, headings.values())), block.strip()
