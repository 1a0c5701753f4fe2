import re
from dataclasses import fields
from pathlib import Path

import pytest

from cortexdb import Cortex
from cortexdb.interfaces.cli import main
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


def test_links_lead_somewhere():
    broken = [
        target
        for page in PAGES.values()
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
        if not (page.parent / target).exists()
    ]
    assert broken == []


def test_every_verb_method_and_setting_is_documented():
    manual = " ".join(page.read_text("utf-8") for page in PAGES.values())
    names = [name for name in dir(Cortex) if not name.startswith("_")]
    names += [field.name for field in fields(Settings)]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", manual)] == []
    verbs = PAGES["cli.md"].read_text("utf-8")
    assert [name for name in main.commands if f"`{name}" not in verbs] == []
