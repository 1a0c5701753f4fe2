"""What is not judged when it is stored is judged later, with the same result."""

import apsw
import pytest
from fakes import texts

from cortexdb import CortexWarning
from cortexdb.encoders import cache
from cortexdb.errors import ModelError
from cortexdb.knowledge import backlog, detection

SAID = ["I'm learning Dutch", "Staging runs in Frankfurt.", "I gave up on Dutch"]


def outdated(cortex):
    return texts(conflict.older for conflict in cortex.conflicts())


@pytest.mark.parametrize("missing", ["lasting", "change"])
def test_without_a_judge_writes_warn_and_are_judged_later(open_cortex, monkeypatch, missing):
    def prepare(tuned, real=cache.prepare_tuned):
        if tuned.delta == missing:
            raise ModelError("No route to the hub.")
        return real(tuned)

    with monkeypatch.context() as offline:
        offline.setattr(cache, "prepare_tuned", prepare)
        cortex = open_cortex()
        with pytest.warns(CortexWarning, match="No route to the hub.*judged later"):
            assert texts(cortex.remember_many(SAID)) == SAID
            ports = ({"text": f"The API port is {n}.", "namespace": "api"} for n in (80, 90))
            assert cortex.remember_many(ports)[1].conflicts[0].reason == "80 became 90"
            assert cortex.consolidate().judged == 0
        assert outdated(cortex) == [] and cortex.stats().backlog > 0
    online = open_cortex()
    assert online.consolidate().judged > 0
    assert (outdated(online), online.stats().backlog) == (SAID[:1], 0)


def test_a_large_load_leaves_a_backlog_that_upkeep_clears(cortex, monkeypatch):
    monkeypatch.setattr(backlog, "JUDGED_AT_ONCE", 2)
    cortex.remember_many(SAID)
    assert (cortex.stats().backlog, outdated(cortex)) == (3, [])
    assert "cortexdb consolidate" in cortex.stats().suggestions[-1]
    cortex.run_upkeep()
    assert (cortex.stats().backlog, outdated(cortex)) == (0, SAID[:1])


def test_the_command_says_why_a_profile_may_be_short(cortex, cli, monkeypatch):
    monkeypatch.setattr(backlog, "JUDGED_AT_ONCE", 2)
    cortex.remember_many(SAID)
    assert "cortexdb consolidate" in cli("profile").stderr
    cortex.consolidate()
    assert "consolidate" not in cli("profile").stderr


def test_with_the_judges_off_only_what_is_certain_is_caught(open_cortex, monkeypatch):
    monkeypatch.delattr(cache, "prepare_tuned")
    cortex = open_cortex(judges=False)
    certain = ["The API listens on port 80.", "Guests can comment."]
    cortex.remember_many([*SAID, *certain, "The API listens on port 90.", "Guests can't comment."])
    assert sorted(outdated(cortex)) == sorted(certain)


def test_a_file_with_an_endpoint_is_judged_too(open_cortex, stand_in):
    cortex = open_cortex(model=stand_in.model)
    cortex.remember_many(SAID)
    assert outdated(cortex) == SAID[:1]


@pytest.mark.slow
def test_a_multilingual_file_gets_judges_that_read_its_languages(open_cortex):
    olders = [
        "Ich wohne in Köln.",
        "Soy vegetariana.",
        "Je travaille chez Renault.",
        "我住在北京。",
    ]
    newers = ["Ich bin nach Wien gezogen.", "He vuelto a comer carne."]
    newers += ["J'ai démissionné de chez Renault.", "我搬到上海了。"]
    cortex = open_cortex(model=None)
    for speaker, pair in enumerate(zip(olders, newers, strict=True)):
        cortex.remember_many({"text": text, "speaker": f"p{speaker}"} for text in pair)
    assert (outdated(cortex), cortex.profile()) == ([], [])
    cortex.reindex("multilingual")
    assert sorted(outdated(cortex)) == sorted(olders)
    assert texts(cortex.profile(speaker="p0")) == newers[:1]


LONG = "I own a grey cat. My sister lives in Lisbon. I work as a nurse. I gave up on Dutch."


def test_a_long_text_seeks_its_rivals_while_others_can_write(cortex, path, monkeypatch):
    def seek(db, ids, real=detection.rivalries):
        other = apsw.Connection(str(path))
        other.execute("BEGIN IMMEDIATE")
        other.close()
        return real(db, ids)

    cortex.remember(SAID[0])
    monkeypatch.setattr(detection, "_SOUGHT_UNDER_LOCK", 2)
    monkeypatch.setattr(detection, "_PAGE", 1)
    monkeypatch.setattr(detection, "rivalries", seek)
    assert cortex.remember(LONG).conflicts
    assert (outdated(cortex), cortex.stats().backlog) == ([SAID[0]], 0)


def test_a_long_text_whose_search_is_cut_short_waits_in_the_backlog(cortex, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    cortex.remember(SAID[0])
    monkeypatch.setattr(detection, "_SOUGHT_UNDER_LOCK", 2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(detection, "rivalries", interrupt)
        cortex.remember(LONG)
    assert (cortex.count(), cortex.stats().backlog) == (2, 1)
    assert (cortex.consolidate().judged, outdated(cortex)) == (1, [SAID[0]])


def test_a_long_text_that_is_purged_meanwhile_leaves_the_heirs_of_its_ids_alone(
    cortex, open_cortex, monkeypatch
):
    def purge_first(*given, real=detection.settle):
        monkeypatch.setattr(detection, "settle", real)
        other.purge(2, force=True)
        other.remember("Der Dienst liegt auf dem Port 2.", namespace="b")
        return real(*given)

    other = open_cortex()
    other.remember("Der Dienst liegt auf dem Port 1.", namespace="b")
    monkeypatch.setattr(detection, "_SOUGHT_UNDER_LOCK", 2)
    monkeypatch.setattr(detection, "settle", purge_first)
    assert not cortex.remember(LONG).conflicts
    assert len(other.conflicts(namespace="b")) == 1


def test_a_long_text_that_another_process_reads_anew_is_still_searched(
    cortex, open_cortex, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    def consolidate_first(*given, real=detection.settle):
        monkeypatch.setattr(detection, "settle", real)
        other = open_cortex()
        other.remember("The office printer jams on Mondays.")
        monkeypatch.setattr(detection, "settle", interrupt)
        with pytest.raises(KeyboardInterrupt):
            other.consolidate()
        return real(*given)

    cortex.remember(SAID[0])
    monkeypatch.setattr(detection, "_SOUGHT_UNDER_LOCK", 2)
    monkeypatch.setattr(detection, "settle", consolidate_first)
    cortex.remember(LONG)
    assert outdated(cortex) == [SAID[0]]


def test_the_rules_work_grows_in_line_with_a_text_of_like_sentences(open_cortex, tmp_path):
    def steps_for(sentences):
        cortex, steps = open_cortex(tmp_path / f"{sentences}.db", judges=False), []
        cortex.remember("Der Dienst liegt auf Port 1.")
        cortex._db.connection().set_progress_handler(lambda: bool(steps.append(1)), 100)
        cortex.remember(" ".join(f"Der Dienst liegt auf Port {n + 2}." for n in range(sentences)))
        assert len(cortex.conflicts()) == 1
        return len(steps)

    assert steps_for(1000) < 15 * steps_for(100)
