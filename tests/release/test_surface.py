"""A program written against a release keeps working. Never edit a release's list."""

from pathlib import Path

import surface


def test_every_promise_of_every_release_holds():
    lists = Path(__file__).parent.glob("*.txt")
    promised = {line for file in lists for line in file.read_text("utf-8").splitlines()}
    assert len(promised) > 1000
    assert sorted(promised - surface.promises()) == []
