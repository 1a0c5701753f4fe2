"""The benchmark programs save their figures, and compare them with a baseline."""

import json

import harness
import pytest


@pytest.fixture
def run(monkeypatch, capsys):
    monkeypatch.setattr(harness, "_figures", harness.Figures())

    def run(options, *tables):
        monkeypatch.setattr("sys.argv", ["benchmark", "data", *map(str, options)])
        harness.command_line("", {})
        for rows in tables:
            harness.table(("Ranking", "R@10", "ms"), rows)
        return capsys.readouterr().out

    return run


def test_numbers_are_saved_and_shown_beside_their_ratios(run, tmp_path):
    file = tmp_path / "baseline.json"
    shown = run(["--save", file], [("words", [0, 1], "1,000"), ("both", 0.0, 4)])
    assert "| words | 0.500 | 1,000 |" in shown
    saved = {"words": {"R@10": 0.5, "ms": 1000}, "both": {"R@10": 0, "ms": 4}}
    assert json.loads(file.read_bytes()) == {"Ranking | R@10 | ms": saved}

    rows = [("new", 0.1, 1), ("both", 0.2, 8), ("words", 0.75, "500")]
    assert run(["--compare", file, "--save", file], rows).splitlines()[2:5] == [
        "| new | 0.100 | 1 |",
        "| both | 0.200 | 8 (×2.00) |",
        "| words | 0.750 (×1.50) | 500 (×0.50) |",
    ]


def test_tables_and_rows_with_the_same_words_are_matched_in_order(run, tmp_path):
    file, tables = tmp_path / "baseline.json", ([("a", 1, 2), ("a", 3, 4)], [("a", 5, 6)])
    run(["--save", file], *tables)
    assert run(["--compare", file], *tables).count("(×1.00)") == 6


@pytest.mark.parametrize("option", ["--save", "--compare"])
def test_a_wrong_path_is_refused_before_the_run(run, tmp_path, option):
    with pytest.raises(SystemExit):
        run([option, tmp_path / "missing" / "baseline.json"])
