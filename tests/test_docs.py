import re
import shlex
from dataclasses import fields
from pathlib import Path

import pytest

from cortexdb import Cortex
from cortexdb.interfaces.cli import main
from cortexdb.interfaces.daemon.tokens import read_tokens
from cortexdb.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", PAGES[page].read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [name for name in sorted(PAGES) if blocks(name, "python")])
def test_the_examples_run(page, tmp_path, monkeypatch, stock_sqlite):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})
    for statement in blocks(page, "sql"):
        stock_sqlite(tmp_path / "memory.db", statement)


def test_the_commands_parse():
    lines = [line for page in PAGES for text in blocks(page, "sh") for line in text.splitlines()]
    commands = [
        shlex.split(found[1], comments=True)
        for line in lines
        if (found := re.search(r"(?:^|\| |bin/)cortexdb (.*)", line))
    ]
    assert len(commands) > 20
    for words in commands:
        with main.make_context("cortexdb", list(words)) as context:
            verb = next(word for word in words if word in main.commands)
            main.commands[verb].make_context(verb, words[words.index(verb) + 1 :], parent=context)


def test_the_example_of_tokens_loads(tmp_path):
    (file := tmp_path / "tokens.toml").write_text(*blocks("daemon.md", "toml"))
    assert len(read_tokens(None, file)) == 2


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES.values():
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, name, anchor))
    assert broken == []


def test_every_verb_method_and_setting_is_documented():
    manual = " ".join(page.read_text("utf-8") for page in PAGES.values())
    names = [name for name in dir(Cortex) if not name.startswith("_")]
    names += [field.name for field in fields(Settings)]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", manual)] == []
    verbs = PAGES["cli.md"].read_text("utf-8")
    assert [name for name in main.commands if f"`{name}" not in verbs] == []
