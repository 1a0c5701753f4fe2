import pytest

FACTS = [
    "The mail relay listens on port 2525.",
    "The mail relay listens on port 587.",
    "Alice works at Google.",
    "I have a dog.",
    "Der Vertrag ist mit der Post gekommen.",
]
VERDICTS = {
    "The mail relay listens on port 587.": ("supported", [FACTS[1]]),
    "The mail relay listens on port 2525.": ("contradicted", [FACTS[1]]),
    "Alice is employed by Google.": ("supported", [FACTS[2]]),
    "Alice works at Stripe.": ("contradicted", [FACTS[2]]),
    "Bob works at Stripe.": ("unknown", []),
    "Alice lives in Paris.": ("unknown", []),
    "The metrics agent listens on port 9100.": ("unknown", []),
    "word " * 30: ("unknown", []),
    "I have a cat.": ("unknown", []),
    "Der Vertrag ist mit der Post gekommen.": ("unknown", []),
}


@pytest.mark.parametrize("claim", VERDICTS)
def test_a_claim_is_judged_by_current_memories_about_its_subject(cortex, claim):
    cortex.remember_many(FACTS)
    result = cortex.verify(claim)
    assert (result.verdict, [each.text for each in result.evidence]) == VERDICTS[claim]


def test_a_report_of_a_change_contradicts_what_it_ended(cortex):
    cortex.remember("We moved the mail relay to port 587.")
    assert cortex.verify(FACTS[0]).verdict == "contradicted"


def test_another_namespace_is_no_evidence(cortex):
    cortex.remember(FACTS[2], namespace="other")
    assert cortex.verify(FACTS[2]).verdict == "unknown"
