import pytest
from fakes import texts

from cortexdb import ModelError
from cortexdb.integrations.chat import Chat
from cortexdb.text.capture import quoted_as_data

FACT, QUESTION = "My sister moved to Lisbon.", "Has my sister moved to Lisbon?"


@pytest.fixture
def chat(cli, stand_in):
    def run(stdin, *words, url=stand_in.base_url, status=0):
        command = ["--model", stand_in.model, "chat", "--base-url", url, "--model", "talker"]
        return cli(*command, *words, stdin=stdin, status=status)

    return run


def test_what_one_chat_is_told_the_next_recalls(chat, cli, stand_in):
    first = chat(f"\ufeff{FACT}\r\n\n/exit\nNever sent.\n", "--show-memory")
    assert (first.stdout, first.stderr) == ("Noted.\n", "Remembered as #1.\n")
    second = chat(QUESTION, "--show-memory", "--system", "Be brief.")
    assert second.stderr.endswith(f"user: {FACT}\n")
    assert stand_in.chats[1:] == [
        [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": f"{quoted_as_data(second.stderr.strip())}\n\n{QUESTION}"},
        ]
    ]
    assert ("/v1/chat/completions", "talker", None) in stand_in.requests


def test_only_what_the_user_tells_is_stored(cortex, stand_in):
    stand_in.reply = "Your brother moved to Oslo."
    Chat(cortex, stand_in.base_url, "m", remember=False).say("My aunt moved to Rome.")
    chat = Chat(cortex, stand_in.base_url, "m")
    for message in (FACT, QUESTION, "My password is hunter2!x"):
        chat.say(message)
    assert texts(cortex.memories()) == [FACT]


def test_history_is_bounded_and_holds_no_memories(cortex, stand_in):
    cortex.remember("one two six ten")
    chat = Chat(cortex, stand_in.base_url, "m", history=8, remember=False)
    for message in ("one", "two", "six", "ten"):
        chat.say(message)
    assert [m["content"] for m in stand_in.chats[-1][1:-1]] == ["two", "Noted.", "six", "Noted."]


def test_a_reply_cannot_control_the_terminal(chat, stand_in):
    stand_in.reply = "\x1b[2J合同\ud83d"
    assert chat("Hello").stdout == "\ufffd[2J合同?\n"


def test_bad_input_is_named(chat, stand_in):
    assert "must be like http://" in chat("Hi", url="localhost/v1", status=1).stderr
    assert "Line 2 is not UTF-8" in chat(b"Hi\ncaf\xe9", status=1).stderr
    assert "one namespace" in chat("Hi", "-n", "*", status=1).stderr
    stand_in.reply = None
    assert "gave no chat completion" in chat("Hi", status=1).stderr


@pytest.mark.parametrize(
    ("status", "message"),
    [(401, "401: Nope. Set CORTEXDB_API_KEY"), (404, "404: Nope. Check"), (0, "did not answer")],
)
def test_a_failed_turn_is_explained_and_not_kept(cortex, stand_in, status, message):
    class Failing(stand_in.RequestHandlerClass):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            if status:
                self.send_response(status)
                self.end_headers()
                self.wfile.write(b"Nope")

    stand_in.RequestHandlerClass = Failing
    with pytest.raises(ModelError, match=message):
        Chat(cortex, stand_in.base_url, "m").say(FACT)
    assert cortex.memories() == []
