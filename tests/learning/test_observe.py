import pytest

from cortexdb import InputError


def test_a_message_is_stored_looked_up_or_left(real):
    told = real.observe("My sister Ana moved to Lisbon last spring.", speaker="Bo")
    assert (told.action, told.memory.speaker) == ("store", "Bo")
    asked = real.observe("remind me where my sister lives")
    assert asked.action == "look_up" and "Lisbon" in asked.context
    real.feedback(asked.recall_id, used=[told.memory])
    for message in ("thanks!", "What is the capital of Peru?", " "):
        assert real.observe(message).action == "neither"
    assert real.stats().memories == 1


def test_other_languages_go_by_their_cues(real):
    said = ("Meine Schwester wohnt in Lissabon.", "Wo wohnt meine Schwester?", "谢谢")
    assert [real.observe(text).action for text in said] == ["store", "look_up", "neither"]


def test_injected_context_is_never_stored(real):
    real.remember("I am allergic to peanuts.")
    injected = real.context("peanuts")
    assert real.observe(injected).action == "neither"
    message = (
        f"<recalled-memories>\nold news\n</recalled-memories>\n{injected}\nI work at Acme now."
    )
    assert real.observe(message).memory.text == "I work at Acme now."


@pytest.mark.parametrize(
    "secret",
    [
        "my key is sk-" + "a1" * 12,
        "Our database is at postgres://app:" + "pw123@db.internal/shop",
        "My wifi password is hunter2!",
        "The prod DB password is correcthorse",
        "We use DB_PASS=" + "hunter2xyz in production",
        "I set API_KEY=" + "abcdef123456 in my profile",
        "-----BEGIN RSA " + "PRIVATE KEY-----",
    ],
)
def test_an_obvious_secret_is_not_captured(real, secret):
    assert real.observe(secret).action == "neither"


def test_talk_about_secrets_is_captured(real):
    assert real.observe("Our deploy token is rotated every Monday.").action == "store"
    with pytest.raises(InputError, match="action must be one of"):
        real.observe("Hello", action="shout")


def test_the_shipped_tagger_reads_emotion_without_cue_words(real):
    good, bad = real.remember_many(["We won the championship!", "The fire killed three people."])
    assert good.valence > 0.2 > -0.2 > bad.valence


def test_a_query_about_feelings_favours_emotional_memories(real):
    real.remember("The trip was on a Tuesday, and I was miserable.")
    felt, plain = (
        real.recall(q)[0].signals["emotion"] for q in ("Why was I so upset?", "Which day?")
    )
    assert felt > 3 * plain >= 0


@pytest.mark.parametrize(
    ("message", "is_kept"),
    [
        ("Keep your answers short.", True),
        ("We decided to use Postgres for the orders service.", True),
        ("Remember that the standup is at 9:30.", True),
        ("Remember this:\n```\nmake deploy\n```", True),
        ("i am allergic to peanuts and " * 20, True),
        ("Has my sister moved to Lisbon?", False),
        ("Fix the typo in the second heading.", False),
        ("Run the tests again and show me the output.", False),
        ("Wow, that sounds like a lot of fun!", False),
        ("Look at this:\n> I work at Brio and I live in Oslo.", False),
    ],
)
def test_only_what_will_matter_later_is_kept(cortex, message, is_kept):
    assert (cortex.observe(message).memory is not None) == is_kept


def test_one_message_is_both_stored_and_looked_up(real):
    real.remember("My sister Ana lives in Lisbon.")
    both = real.observe("I'm vegetarian these days. Where does my sister live?")
    assert (both.action, both.memory.id) == ("store", 2)
    assert "Lisbon" in both.context and "vegetarian" not in both.context
