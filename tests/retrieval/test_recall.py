import math
import time
from datetime import timedelta

import pytest
from fakes import START, ids, texts
from hypothesis import given
from hypothesis import strategies as st

from cortexdb import InputError
from cortexdb.learning.signals import weights_for

FILLER = [f"Unrelated remark number {n} about gardening" for n in range(20)]
LOOKALIKES = {
    "won't build": ("The app won't build on ARM", "We won the build contest"),
    "OPS-412": ("See OPS-412 for the outage", "See OPS-413 for the outage"),
    "2026-07-09": ("Released on 2026-07-09", "Released on 2026-09-07"),
    "17.204": ("The firmware is 17.204", "The firmware is 204.17"),
    "net::tls": ("A panic in net::tls today", "A panic in tls::net today"),
    "c++": ("The engine is written in C++", "The engine is written in C#"),
}


def chat(conversation, *turns, at=START):
    pairs = (turn.split(": ", 1) for turn in turns)
    return [{"speaker": s, "text": t, "conversation": conversation, "at": at} for s, t in pairs]


def test_the_real_model_finds_by_meaning(real):
    real.remember_many(["Staging moved to the Frankfurt cluster.", "I am allergic to peanuts."])
    assert "Frankfurt" in real.recall("Where is the test environment hosted?")[0].text
    assert "peanuts" in real.recall("Which foods must I avoid?")[0].text


@pytest.mark.parametrize("store", ["real", "keywords_only"])
def test_the_exact_identifier_comes_first(store, request):
    cortex = request.getfixturevalue(store)
    cortex.remember_many([text for pair in LOOKALIKES.values() for text in pair])
    assert {q: cortex.recall(q)[0].text for q in LOOKALIKES} == {
        query: right for query, (right, _) in LOOKALIKES.items()
    }


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("why does the nightly export keep failing", "Exports fail when the disk is full"),
        ("合同", "合同已经签好了"),
        ("nginx", "重启nginx以后"),
        ("猫", "我的猫很可爱"),
        ("किताबें", "मेरी किताब मेज़ पर है"),
        ("مدرسة", "ذهبتُ إلى المدرسةِ صباحا"),
        ("cafe", "Meet at the Café"),
        ("ＡＢＣ", "the abc module"),
        ("where is the war", "A war film"),
        ("who is my son", "The son of a baker"),
        ("what car is it", "A red car"),
        ("when did it die", "Old batteries die"),
        ("the who", "I saw The Who"),
        ("NEAR(a b)", "NEAR(a b) is FTS5 syntax"),
    ],
)
def test_found_by_keyword_alone(keywords_only, query, text):
    keywords_only.remember_many([text, "Unrelated gardening remark", "今天天气很好"])
    assert keywords_only.recall(query)[0].text == text


def test_no_query_is_syntax(cortex):
    cortex.remember_many(chat("c", "Ann: Hello there?", "Bo: I saw a zebra yesterday"))
    pieces = [
        '"',
        "'",
        "*",
        "(",
        ")",
        "^",
        ":",
        "-",
        "NEAR",
        " OR ",
        "text:",
        ";",
        "[",
        "ann",
        " in May",
    ]

    @given(st.lists(st.sampled_from(pieces) | st.text(min_size=1), min_size=1).map("".join))
    def check(query):
        if query.strip() and "\0" not in query:
            assert len(cortex.recall(query, strengthen=False)) == 2
            # As syntax, what stands around a word would keep it from matching.
            hits = cortex.recall(f"{query} zebra {query}", strengthen=False)
            assert 2 in ids(hit for hit in hits if hit.signals["keyword"] > 0)

    check()


def test_a_fact_at_the_end_of_a_long_note_is_found(real):
    note = "The garden needs water every day in summer. " * 400 + "The safe's code is 7391."
    real.remember_many([note, "The code review is on Monday.", "Stay safe on the road."])
    hits = real.recall("What is the code of the safe?")
    assert (hits[0].text, len(hits)) == (note, 3)
    assert hits[0].excerpt.endswith("7391.") and len(hits[0].excerpt) < 1500


@pytest.mark.slow
def test_one_long_memory_does_not_crowd_out_the_rest(cortex):
    cortex.remember_many(["apple pie. " * 20_000, "apple and other words", "something else"])
    assert len(cortex.recall("apple pie", limit=3)) == 3


def test_a_long_prompt_is_an_ordinary_query(keywords_only):
    cortex = keywords_only
    wanted = cortex.remember_many(["The zeppelin hangar is locked", *FILLER])[0]
    padding = " ".join(f"word{n}" for n in range(3500))
    assert cortex.recall(f"{padding} zeppelin {padding}")[0].id == wanted.id
    assert cortex.recall("x" * 65536) == []


def test_signals_add_up_to_the_score(cortex):
    cortex.remember_many([*chat("c", "Ann: Which car?", "Bo: I drove a red car today"), *FILLER])
    hits = cortex.recall("When did Bo drive a car?", limit=10, recency_bias=1)
    assert [sum(hit.signals.values()) for hit in hits] == pytest.approx([h.score for h in hits])
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert all(0 <= hit.relevance <= 1 for hit in hits)
    assert hits.recall_id != cortex.recall("car").recall_id


def test_an_answer_is_found_through_the_question_before_it(cortex):
    said = chat("c", "Ann: What is your favourite dessert?", "Bo: Tiramisu, always")
    cortex.remember_many([*said, *chat("d", *(f"Cy: {text}" for text in FILLER * 4))])
    hits = cortex.recall("favourite dessert", limit=2)
    assert "Tiramisu, always" in texts(hits)


def test_a_forgotten_turn_lends_nothing_to_its_neighbours(keywords_only):
    question, _ = keywords_only.remember_many(chat("c", "Ann: Favourite dessert?", "Bo: Tiramisu"))
    keywords_only.forget(question.id)
    assert keywords_only.recall("favourite dessert") == []


def test_a_turn_gains_from_the_best_match_in_its_conversation(cortex):
    small_talk = [f"Bo: Filler {n}" for n in range(6)]
    ours = cortex.remember_many(chat("a", "Bo: Lisbon trip", *small_talk, "Bo: The hotel was loud"))
    cortex.remember_many(chat("b", "Bo: Oslo work", *small_talk, "Bo: The hotel was loud"))
    hits = cortex.recall("Lisbon trip hotel", limit=20)
    assert next(hit.id for hit in hits if "hotel" in hit.text) == ours[-1].id


@pytest.mark.parametrize(
    ("name", "called"), [("Ana Silva", "Ana's"), ("Will", "Will's"), ("张伟", "张伟的")]
)
def test_the_named_speaker_comes_first(keywords_only, name, called):
    keywords_only.remember_many(
        chat("a", f"{name}: My bike is green") + chat("b", "Bo: My bike is blue")
    )
    assert keywords_only.recall(f"What colour is {called} bike?")[0].speaker == name


@pytest.mark.parametrize(
    ("query", "days_ago"),
    [
        ("dentist yesterday", 1),
        ("dentist last week", 7),
        ("dentist in May 2025", 290),
        ("dentist in May", 290),
        ("Was war gestern mit dem dentist?", 1),
    ],
)
def test_time_in_a_query_is_understood(cortex, query, days_ago):
    visits = [{"text": "Saw the dentist", "at": START - timedelta(d)} for d in (1, 7, 100, 290)]
    cortex.remember_many(visits)
    assert cortex.recall(query)[0].at == START - timedelta(days_ago)


def test_a_period_brings_its_memories_into_the_search(keywords_only):
    keywords_only.remember_many({"text": text, "at": "2025-01-01"} for text in FILLER)
    keywords_only.remember("Rotated the keys", at=START - timedelta(1))
    assert texts(keywords_only.recall("What did we do yesterday?")) == ["Rotated the keys"]


def test_a_memorys_own_dates_count_from_when_it_was_said(cortex):
    said = [{"text": "I ran a marathon last year", "at": f"{year}-08-01"} for year in (2021, 2024)]
    cortex.remember_many(said)
    assert cortex.recall("marathon in 2020")[0].at.year == 2021


def test_notes_get_no_chat_signals(cortex):
    cortex.remember_many(["Is the car red?", "I bought my car yesterday", "car"])
    hits = cortex.recall("When was the car bought?")
    chat_signals = [[h.signals[n] for n in ("neighbours", "conversation", "time")] for h in hits]
    assert chat_signals == [[0, 0, 0]] * 3
    assert len({hit.signals["form"] for hit in hits}) == 1


def test_keywords_lead_where_the_model_cannot_read(real):
    facts = ["मेरी बहन दिल्ली में रहती है", "बैठक सोमवार को होगी", "गाड़ी की चाबी मेज़ पर है"]
    real.remember_many(facts)
    best = real.recall("चाबी कहाँ है?")[0]
    assert best.text == facts[2]
    assert best.signals["keyword"] > 4 * abs(best.signals["vector"])
    assert "multilingual" in real.stats().suggestions[0]


def test_use_orders_near_ties_and_buries_nothing(cortex, clock):
    code = cortex.remember("The door code is 4417")
    clock.advance(days=365)
    twins = cortex.remember_many({"text": "The door is blue", "tags": [tag]} for tag in "ab")
    for _ in range(50):
        cortex.get(twins[0].id)
    assert ids(cortex.recall("door code")) == [code.id, *ids(twins)]


def test_recency_bias_scales_the_match_before_any_cut(cortex):
    old = [{"text": "the deploy key", "at": START - timedelta(730 + n)} for n in range(200)]
    new = cortex.remember_many([*old, "the deploy key and other team matters", *FILLER])[200]
    plain = cortex.recall("the deploy key", limit=1, strengthen=False)[0]
    assert plain.at == START - timedelta(730)
    assert ids(cortex.recall("the deploy key", limit=1, recency_bias=2, strengthen=False)) == [
        new.id
    ]
    faded = cortex.recall("the deploy key", limit=300, recency_bias=0.5)
    score = next(hit.score for hit in faded if hit.id == plain.id)
    assert score == pytest.approx(plain.score * math.exp(-1))


def test_only_a_strengthening_recall_is_logged(cortex):
    memory = cortex.remember("A fact")
    cortex.recall("fact", strengthen=False)
    cortex.recall("fact")
    assert [access.kind for access in cortex.inspect(memory.id).accesses] == ["recall"]


def test_reciprocal_rank_fusion_is_a_setting_kept_in_the_file(open_cortex):
    open_cortex(fusion="rrf").remember_many(["red car", "an automobile", *FILLER])
    first, second = open_cortex().recall("red car", limit=2)
    assert (first.signals["vector"], first.signals["keyword"]) == pytest.approx((60 / 61,) * 2)
    assert (second.signals["vector"], second.signals["keyword"]) == pytest.approx((60 / 62, 0))


def test_the_weights_in_the_file_decide(cortex, path, stock_sqlite):
    cortex.remember_many(["red car", "blue boat"])
    turned = "json_set(value, '$.hybrid.note_vector', -100)"
    stock_sqlite(path, f"UPDATE setting SET value = {turned} WHERE name = 'weights'")
    assert cortex.recall("red car")[0].text == "blue boat"


def test_reranking_adds_a_signal_that_changes_the_order(cortex):
    query, answer = "How many people live in Berlin?", "Berlin has a population of 3.7 million."
    cortex.remember_many([answer, "Berlin has many parks.", "People like jam.", *FILLER])
    assert cortex.recall(query)[0].text != answer
    hits = cortex.recall(query, rerank=True)
    assert hits[0].text == answer
    assert [sum(hit.signals.values()) for hit in hits] == pytest.approx([h.score for h in hits])


def test_the_printed_statement_gives_the_same_ranking(cortex):
    cortex.remember_many([*({"text": t, "tags": ["it's -- :limit"]} for t in FILLER), "remark 3"])
    options = {"tags": ["it's -- :limit"], "since": "1960-01-01"}
    rows = cortex.sql(cortex.recall_sql("remark 3", **options))
    assert [(row["node_id"], row["score"]) for row in rows] == [
        (hit.id, pytest.approx(hit.score)) for hit in cortex.recall("remark 3", **options)
    ]


def test_day_bounds_are_in_utc_on_a_host_in_any_zone(cortex, monkeypatch):
    monkeypatch.setenv("TZ", "XXX-13")
    time.tzset()
    try:
        times = ("05T23:59:59", "06T00:00:00", "06T23:59:59.5", "07T00:00:00")
        stored = cortex.remember_many({"text": "tick", "at": f"2024-05-{at}"} for at in times)
        day = {"since": "2024-05-06", "until": "2024-05-06"}
        assert (
            ids(cortex.recall("tick", **day)) == ids(cortex.memories(**day)) == ids(stored)[2:0:-1]
        )
    finally:
        monkeypatch.undo()
        time.tzset()


@pytest.mark.parametrize(
    "bad",
    [
        {"query": " "},
        {"query": None},
        {"query": "x" * 65537},
        {"limit": 0},
        {"limit": 1001},
        {"limit": "5"},
        {"recency_bias": -1},
        {"recency_bias": float("nan")},
        {"since": "soon"},
        {"since": "2025-01-02", "until": "2025-01-01"},
        {"tags": 3},
        {"metadata": "x"},
        {"kind": "poem"},
        {"rerank": "yes"},
    ],
)
def test_bad_arguments_are_named(cortex, bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        cortex.recall(**{"query": "fact", **bad})


def test_a_matching_word_counts_for_more_in_a_long_note_than_in_a_short_one(real):
    short = real.remember("The boiler was serviced.", namespace="short")
    long = real.remember(short.text + " We then had tea in the garden." * 12, namespace="long")
    signals = [real.recall("boiler", namespace=m.namespace)[0].signals for m in (short, long)]
    assert signals[1]["keyword"] > 1.5 * signals[0]["keyword"] > 0
    assert signals[1]["form"] < signals[0]["form"]


def test_a_note_with_every_keyword_gains_more_than_its_words_add_up_to(keywords_only):
    keywords_only.remember_many(["boiler valve", "boiler room", "heart valve", *FILLER])
    both, *halves = (hit.signals["keyword"] for hit in keywords_only.recall("boiler valve"))
    assert len(halves) == 2 and both > sum(halves) + 1


def test_weights_that_were_fitted_without_a_refinement_do_not_get_it():
    model = {"model": {"name": "intfloat/e5-small-v2"}}
    older = model | {"weights": {"hybrid": {"note_terms": 2}}}
    new, old = (weights_for(each, trust=1, fusion="linear") for each in (model, older))
    assert new["long_note_terms"] > 0
    assert (old["note_terms"], old["long_note_terms"]) == (2, 0)
