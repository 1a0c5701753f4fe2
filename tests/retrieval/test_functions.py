import json
import math

import pandas
import pytest
from fakes import ids

import cortexdb
from cortexdb import InputError


def test_a_search_can_be_joined_and_never_strengthens(cortex):
    cortex.remember_many([{"text": "red car", "tags": ["x"]}, "blue boat"])
    rows = cortex.sql(
        "SELECT id, tags, signals FROM recall(?, 1) JOIN memories USING (id)", ["automobile"]
    )
    assert cortex.sql("SELECT * FROM accesses") == []
    hit = cortex.recall("automobile")[0]
    assert (rows[0]["id"], rows[0]["tags"], json.loads(rows[0][2])) == (1, '["x"]', hit.signals)


def test_recall_takes_its_query_from_a_column_and_a_namespace(cortex):
    cortex.remember_many(["red car", "blue boat"])
    theirs = cortex.remember_many({"text": text, "namespace": "other"} for text in ("car", "boat"))
    pairs = cortex.sql(
        "SELECT m.id, r.id FROM memories m, recall(m.text, 1, 'other') r "
        "WHERE m.namespace = 'default' ORDER BY 1"
    )
    assert pairs == list(zip((1, 2), ids(theirs), strict=True))


def test_embed_compares_with_the_vectors_view(cortex):
    cortex.remember_many(["boat", "car"])
    [(id, distance)] = cortex.sql(
        "SELECT memory_id, vec_distance_cosine(vec_int8(vector), vec_int8(embed(:q))) "
        "FROM vectors ORDER BY 2 LIMIT 1",
        {"q": "automobile"},
    )
    assert (id, distance) == (2, pytest.approx(0, abs=1e-6))


def test_activation_at_reads_the_past_and_the_future(cortex, clock):
    cortex.configure(salience=0)
    cortex.remember("A fact")
    clock.advance(days=10)
    cortex.get(1)
    times = ["2026-03-01", "2026-03-08T12:00", "2026-03-18T12:00"]
    [row] = cortex.sql(f"SELECT {'activation_at(id, ?), ' * 3} activation FROM activation", times)
    expected = [4**-0.5, 14**-0.5 + 4**-0.5, 10**-0.5 + 1440**0.5]
    assert row == (None, *(pytest.approx(math.log(value)) for value in expected))


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM node",
        "SELECT 1; DROP TABLE tag",
        "INSERT INTO chunk_fts (chunk_fts) VALUES ('delete-all')",
        "CREATE TEMP TABLE t (a)",
        "ATTACH '{other}' AS other",
        "VACUUM INTO '{other}'",
        "PRAGMA user_version = 9",
        "SELECT load_extension('{other}')",
        "SELECT zeroblob(1e9)",
        "SELEKT",
        "SELECT 1; SELECT 2, 3",
        "SELECT ?",
        "SELECT :missing",
        "SELECT * FROM recall('')",
    ],
)
def test_sql_only_reads_and_names_mistakes(cortex, tmp_path, statement):
    cortex.remember("A fact")
    with pytest.raises(InputError):
        cortex.sql(statement.format(other=tmp_path / "other.db"))
    assert (len(cortex.recall("fact")), (tmp_path / "other.db").exists()) == (1, False)


def test_an_endless_query_is_stopped(open_cortex):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    with pytest.raises(InputError, match="sql_timeout"):
        open_cortex(sql_timeout=0.05).sql(endless)


@pytest.mark.filterwarnings("ignore:pandas only supports")
def test_pandas_reads_through_connect(cortex, path, embedder):
    cortex.remember_many(["red car", "blue boat"])
    connection = cortexdb.connect(path, model=embedder)
    found = pandas.read_sql("SELECT text FROM recall('automobile', 1)", connection)
    empty = pandas.read_sql("SELECT id, text FROM memories WHERE 0", connection)
    connection.close()
    assert (found.text.tolist(), list(empty.columns)) == (["red car"], ["id", "text"])
