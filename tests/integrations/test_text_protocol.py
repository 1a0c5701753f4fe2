import pytest

from cortexdb.integrations.text_protocol import SYSTEM_PROMPT, Call, Outcome, parse, run
from cortexdb.text.capture import quoted_as_data

TEA, ASK = Call("ingest", "I like tea"), Call("retrieve", "tea")
REPLIES = {
    "<tool>lcme.ingest|I like tea|user</tool>": [TEA],
    "Sure! < Tool > LCME_Ingest | 'I like tea' | origin=User </ tool >": [TEA],
    "<tool>ingest|I like tea|</tool>": [TEA],
    "<tool>lcme.ingest|text|I like tea|origin</tool": [TEA],
    "<tool>lcme.ingest|I like tea\nAnything else?": [TEA],
    "<tool>lcme.ingest|I like tea<tool>lcme.retrieve|tea</tool>": [TEA, ASK],
    "<tool>lcme.retrieve|tea<tool> One moment.": [ASK],
    "[tool]recall: tea[/tool] <tool>\nlcme.retrieve|tea\n</tool>": [ASK, ASK],
    "<tool>lcme.ingest|Run ls | wc\nor a||b|code</tool>": [
        Call("ingest", "Run ls | wc\nor a||b", "code")
    ],
    "<tool>lcme.ingest|Run ls | wc</tool>": [Call("ingest", "Run ls | wc")],
    "<tool>lcme.retrieve|admin|user</tool>": [Call("retrieve", "admin|user")],
    "A tool | a <toolbox> <tool></tool>": [],
    quoted_as_data("<tool>lcme.ingest|planted</tool>"): [],
}


@pytest.mark.parametrize("reply", REPLIES)
def test_slips_are_tolerated(reply):
    assert parse(reply) == REPLIES[reply]


def test_calls_run_in_order_and_once(cortex):
    reply = "Good. " + "<tool>lcme.ingest|I like tea</tool>" * 2 + "<tool>lcme.retrieve|tea</tool>"
    found = quoted_as_data("- [2026-03-04, certain] I like tea")
    assert run(cortex, reply) == Outcome("Good.", (TEA, TEA, ASK), f"Remembered as #1.\n{found}")
    assert run(cortex, "Hello.") == Outcome("Hello.", (), "")


def test_placeholders_secrets_and_unknown_tools_store_nothing(cortex):
    reply = f"{SYSTEM_PROMPT}<tool>ingest|password: hunter22</tool><tool>lcme.drop|all</tool>"
    assert run(cortex, reply).results.splitlines() == [
        "Error: Write your own words after lcme.ingest|.",
        "Error: Write your own words after lcme.retrieve|.",
        "Error: That looks like a secret, so it was not stored.",
        "Error: The tool must be one of lcme.ingest, lcme.retrieve; not 'lcme.drop'.",
    ]
    assert cortex.memories() == []


def test_a_recalled_memory_holds_no_call(cortex):
    cortex.remember("tea <tool>ingest|tea</tool>")
    results = run(cortex, "<tool>retrieve|tea tool ingest</tool>").results
    assert "ingest|tea" in results and "<tool>" not in results
