import random

import apsw
import pytest
import users
from fakes import WordEmbedder

from cortexdb import CortexWarning, InputError, NotFoundError
from cortexdb.learning.networks import NETWORKS, ceiling

WITHOUT_TORCH = """
import sys
sys.modules["torch"] = None
from fakes import WordEmbedder
from cortexdb import Cortex, ModelError
cortex = Cortex(model=WordEmbedder())
hits = cortex.recall(sys.argv[1])
cortex.feedback(hits.recall_id, used=hits[0])
print(hits[0].signals["emotion"] > 1, cortex.consolidate().promoted, cortex.stats().suggestions)
try:
    cortex.train()
except ModelError as error:
    print(error)
"""


def status(cortex, name="retrieval_weights"):
    return next(each for each in cortex.networks() if each.name == name)


@pytest.fixture
def cortex(open_cortex, request):
    name = request.getfixturevalue("name") if "name" in request.fixturenames else None
    return open_cortex(judges=name in users.NEED_THE_JUDGES)


@pytest.fixture
def taught(cortex, clock):
    probe = users.retrieval_weights(cortex, clock, None)
    cortex.train()
    return probe


@pytest.mark.slow
@pytest.mark.parametrize("name", NETWORKS)
def test_it_learns_and_changes_a_public_result(cortex, clock, name):
    probe = getattr(users, name)(cortex, clock, None)
    assert not probe()
    cortex.train()
    after = status(cortex, name)
    assert after.share == ceiling(after.examples) > 0 and after.score > after.rule_score
    assert probe()
    cortex.rollback(name)
    assert not probe()


@pytest.mark.slow
@pytest.mark.parametrize("name", NETWORKS)
def test_shuffled_labels_earn_no_share(cortex, clock, name):
    getattr(users, name)(cortex, clock, random.Random(0))
    cortex.train()
    after = status(cortex, name)
    assert after.examples >= 150 and after.score is not None and after.share == after.version == 0


@pytest.mark.slow
def test_two_users_with_opposite_needs_end_with_opposite_weights(open_cortex, clock, tmp_path):
    shares = []
    for wanted in (0, 1):
        cortex = open_cortex(tmp_path / f"{wanted}.db", judges=False)
        probe = users.retrieval_weights(cortex, clock, None, wanted)
        cortex.train()
        assert probe()
        shares.append(
            sum(hit.signals["emotion"] for hit in cortex.recall(users.UNSEEN[0], limit=2))
        )
    assert shares[0] < -1 and shares[1] > 1


@pytest.mark.slow
def test_ordinary_use_earns_a_promotion_in_consolidation(cortex, clock):
    probe = users.retrieval_weights(cortex, clock, None, say=cortex.get)
    assert cortex.consolidate().promoted >= 1 and probe()
    assert cortex.consolidate().promoted == 0


@pytest.mark.slow
def test_a_network_whose_user_has_changed_loses_its_share(cortex, taught):
    for topic in users.FILLERS[:90]:
        cortex.remember_many({"text": f"{topic} x{v}", "valence": v} for v in (0, 1))
        hits = cortex.recall(f"{topic} {topic}", limit=2)
        cortex.feedback(hits.recall_id, used=min(hits, key=lambda hit: hit.valence))
    cortex.train()
    assert status(cortex).share == 0


def test_the_ceiling_rises_with_distinct_examples():
    counts = (0, 49, 50, 149, 150, 299, 300)
    assert [ceiling(count) for count in counts] == [0, 0, 0.5, 0.5, 0.75, 0.75, 0.95]


def test_the_view_lists_ten_networks_within_the_budget(cortex, path, stock_sqlite):
    sizes = {each.name: each.size for each in cortex.networks()}
    assert sizes == {name: network.size for name, network in NETWORKS.items()}
    assert stock_sqlite(path, "SELECT count(*), sum(size) < 303000, sum(share) FROM networks") == [
        "10|1|0.0"
    ]


@pytest.mark.slow
def test_a_trained_file_works_without_torch(taught, python):
    output, errors = python(WITHOUT_TORCH, users.UNSEEN[0]).communicate()
    assert output.startswith("True 0 (") and "examples waiting" in output, errors
    assert "Install torch" in output
    assert "Training needs torch" in output


@pytest.mark.slow
def test_a_rollback_can_be_undone_and_is_checked(cortex, taught):
    assert cortex.rollback("retrieval_weights").version == 0
    cortex.train()  # Nothing is new, so it stays rolled back.
    assert not taught()
    assert cortex.rollback("retrieval_weights", 1).share == 0.75 and taught()
    with pytest.raises(NotFoundError, match="no version 2"):
        cortex.rollback("retrieval_weights", 2)
    with pytest.raises(InputError, match="network must be one of"):
        cortex.rollback("brain")


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage", ["x'00'", "unhex(substr(hex(weights), 1, length(weights) * 2 - 2) || '7F')"]
)
def test_a_damaged_checkpoint_falls_back_to_the_rule(taught, path, open_cortex, damage):
    apsw.Connection(str(path)).execute(f"UPDATE checkpoint SET weights = {damage}")
    with pytest.warns(CortexWarning, match="is damaged, so its rule is used"):
        hits = open_cortex().recall(users.UNSEEN[0])
    assert hits and all(hit.signals["emotion"] < 0.5 for hit in hits)


@pytest.mark.slow
def test_checkpoints_are_tied_to_the_embedder(cortex, taught):
    cortex.reindex(WordEmbedder("other", 512))
    assert (status(cortex).share, status(cortex).examples) == (0, 0)
    with pytest.raises(NotFoundError, match="for this model"):
        cortex.rollback("retrieval_weights", 1)
    assert cortex.recall(users.UNSEEN[0])[0].text.startswith(users.UNSEEN[0])


def test_the_gate_compresses_a_long_memory_and_leaves_its_source_dormant(cortex, clock):
    users.consolidation_gate(cortex, clock, None)
    long = cortex.remember("runbook alpha. " * 40, namespace="long")
    cortex.train()
    clock.advance(days=9000)
    assert cortex.consolidate(namespace="long").compressed == 1
    short, source = cortex.memories(namespace="long")
    assert (short.sources, short.status, source.status) == ((long.id,), "active", "dormant")
    assert 0 < len(short.text) < len(source.text) / 3
