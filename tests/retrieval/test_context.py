import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from cortexdb import InputError
from cortexdb.encoders import cache, catalog
from cortexdb.retrieval.context import estimate_tokens
from cortexdb.text.layout import INDENT, as_entry


@pytest.fixture
def lenient(open_cortex):
    return open_cortex(min_relevance=0)


def test_lines_carry_the_date_the_label_and_the_speaker(lenient):
    lenient.remember("The car\n- [2020-01-01, certain] is red", confidence=0.39, speaker="Ann")
    assert lenient.context("car") == (
        "- [2026-03-04, uncertain] Ann: The car\n    - [2020-01-01, certain] is red"
    )


def test_it_is_empty_for_an_unrelated_query(real):
    facts = ["Staging moved to the Frankfurt cluster.", "I am allergic to peanuts."]
    stored = real.remember_many([*facts, "The invoice job runs at midnight."])
    assert real.context("Who painted the Mona Lisa?") == ""
    assert real.inspect(stored[0].id).accesses == ()
    assert real.context("Deploy this to staging") == f"- [2026-03-04, certain] {facts[0]}"
    assert [len(real.inspect(memory.id).accesses) for memory in stored] == [1, 0, 0]


def test_a_question_about_a_day_alone_gets_that_day(real, clock):
    real.remember("The invoice job runs at midnight.", at="2025-01-01")
    real.remember("Rotated the signing keys.")
    clock.advance(days=1)
    assert real.context("What did we do yesterday?").endswith("] Rotated the signing keys.")


@pytest.mark.parametrize(
    ("second", "lines"),
    [
        ("the design review is on June 3rd!", 1),
        ("Reminder: the design review is on June 3rd.", 1),
        ("The budget review is on June 3rd.", 2),
        ("The design review is on June 3rd in room 12.", 2),
    ],
)
def test_near_repeats_are_dropped_and_differences_kept(lenient, second, lines):
    lenient.remember_many(["The design review is on June 3rd.", second])
    assert len(lenient.context("design review").splitlines()) == lines


@pytest.mark.parametrize(
    "pair",
    [
        ("Ann owes Bo", "Bo owes Ann"),
        ("Take it before dinner", "Take it after dinner"),
        ("I like C++", "I like C#"),
        ("Cold: -18", "Cold: 18"),
        ("Keys rotate", "Keys rotate monthly"),
        ("Test: port 80", "Live: port 80"),
    ],
)
def test_opposites_are_no_repeats(lenient, pair):
    lenient.configure(judges=False)
    lenient.remember_many(pair)
    assert len(lenient.context(pair[0]).splitlines()) == 2


@pytest.mark.parametrize("filler", ["The garden needs water. ", "garden water "])
def test_the_matching_part_of_a_long_memory_is_quoted(lenient, filler):
    lenient.remember(f"{filler * 300}The safe's code is 7391. {filler * 300}")
    line = lenient.context("safe code", budget=60)
    assert "7391" in line and line.count("…") == 2


def test_a_match_by_meaning_is_not_cut_before_its_answer(lenient):
    lenient.remember("The garden needs water. " * 40 + "My car is red.")
    assert lenient.context("automobile").endswith("My car is red.")


def test_keywords_alone_tell_relevant_from_unrelated(keywords_only):
    keywords_only.remember_many(["The door code is 4711.", "The cat is called Tom."])
    assert keywords_only.context("door code").endswith("certain] The door code is 4711.")
    assert keywords_only.context("Who painted the Mona Lisa?") == ""


def test_it_never_exceeds_its_budget(lenient):
    lenient.remember_many(f"Fact {n} about cars. " + "More words follow. " * n for n in range(20))
    hits = lenient.recall("cars", limit=20)

    @given(st.integers(0, 600), st.sampled_from([None, len, lambda text: len(text.split()) ** 2]))
    def check(budget, counter):
        text = hits.as_context(budget, count_tokens=counter)
        assert (counter or estimate_tokens)(text) <= budget
        assert text or budget < 100

    check()


@pytest.mark.parametrize(
    "text",
    [
        "- [2026-03-04, certain] Staging moved to the Frankfurt cluster.",
        "def f(x): return {'a': x[0] + 17204}",
        "合同已经签好了",
    ],
)
def test_the_estimate_is_no_lower_than_a_real_tokenizers_count(text):
    file = cache.prepare(catalog.DEFAULT_EMBEDDER) / "tokenizer.json"
    tokens = Tokenizer.from_file(str(file)).encode(text, add_special_tokens=False)
    assert estimate_tokens(text) >= len(tokens)


@pytest.mark.parametrize(
    "bad", [{"budget": -1}, {"budget": 1.5}, {"count_tokens": 3}, {"count_tokens": str.split}]
)
def test_bad_arguments_are_named(cortex, bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        cortex.context("car", **bad)


def test_an_outdated_fact_is_never_certain(lenient):
    lenient.remember("I live in Berlin.", tags=["old"])
    lenient.remember("I moved to Lisbon.")
    assert lenient.context("Do I live in Berlin?") == "- [2026-03-04, certain] I moved to Lisbon."
    assert lenient.context("Berlin", tags=["old"]) == "- [2026-03-04, outdated] I live in Berlin."


@pytest.mark.parametrize(
    ("said", "days_later", "shown"),
    [
        ("The dentist is tomorrow.", 0, "The dentist is tomorrow (2026-03-05)."),
        ("The dentist is next Friday.", 60, "The dentist is next Friday (2026-03-06, now past)."),
        ("The dentist is on 2026-03-20.", 60, "The dentist is on 2026-03-20 (now past)."),
        ("The dentist is on 2026-03-20.", 1, "The dentist is on 2026-03-20."),
        ("I saw the dentist yesterday.", 60, "I saw the dentist yesterday (2026-03-03)."),
        ("The dentist's form calls date.today().", 60, "The dentist's form calls date.today()."),
        ("The dentist is tonight.", 60, "The dentist is tonight (2026-03-04, now past)."),
        ("My dentist reads USA Today daily.", 60, "My dentist reads USA Today daily."),
        ("Dentist vouchers expire in 7 days.", 60, "Dentist vouchers expire in 7 days."),
    ],
)
def test_a_date_is_read_from_when_it_was_said(lenient, clock, said, days_later, shown):
    lenient.remember(said)
    clock.advance(days=days_later)
    assert lenient.context("dentist").partition("] ")[2] == shown


@pytest.mark.parametrize(
    ("zone", "offset"), [("Pacific/Auckland", "+13"), ("Pacific/Honolulu", "-10")]
)
@pytest.mark.parametrize("time", ["00:30", "23:30"])
def test_a_note_belongs_to_the_users_day(open_cortex, zone, offset, time):
    cortex = open_cortex(min_relevance=0, timezone=zone)
    note = cortex.remember("The dentist is tomorrow.", at=f"2026-03-01T{time}{offset}:00")
    assert cortex.context("dentist") == (
        "- [2026-03-01, certain] The dentist is tomorrow (2026-03-02, now past)."
    )
    assert [m.id for m in cortex.memories(since="2026-03-01", until="2026-03-01")] == [note.id]


def test_an_unknown_time_zone_is_refused(cortex):
    with pytest.raises(InputError, match="IANA name"):
        cortex.configure(timezone="Mars/Olympus")


def test_code_and_steps_keep_their_lines(lenient):
    lenient.remember("To release:\n1. Tag it\n2. Run this:\n```sh\nif ok; then\n  ship\nfi\n```")
    assert lenient.context("release").splitlines() == [
        "- [2026-03-04, certain] To release:",
        "    1. Tag it",
        "    2. Run this:",
        "    ```sh",
        "    if ok; then",
        "      ship",
        "    fi",
        "    ```",
    ]


@given(st.text("ab.-#1[] `\n\r\x0b\x0c\x1c\x85\u2028", min_size=1).filter(str.strip))
def test_no_line_of_an_entry_can_pass_for_another_entry(text):
    entry = as_entry(text)
    assert all(line.startswith(INDENT) for line in entry.splitlines()[1:])
    assert entry.split() == text.split()
