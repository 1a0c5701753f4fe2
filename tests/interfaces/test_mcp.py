import json
import os
import subprocess
import sys

import anyio
import apsw
from mcp import Client, StdioServerParameters

COMMAND = [sys.executable, "-m", "cortexdb", "mcp"]
# The model writes to file descriptor 1 as it works, as native libraries do.
NOISY = """
import os
from fakes import WordEmbedder
from cortexdb import Cortex
from cortexdb.interfaces.mcp import serve

class Noisy(WordEmbedder):
    def embed_query(self, text):
        os.write(1, b"noise")
        return super().embed_query(text)

serve(Cortex(model=Noisy(), lock_timeout=0.1))
"""


def session(scenario, command=COMMAND, **environment):
    async def run():
        env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **environment}
        async with Client(
            StdioServerParameters(command=command[0], args=command[1:], env=env)
        ) as client:

            async def call(tool, fails=False, **given):
                result = await client.call_tool(tool, given)
                assert result.is_error == fails, result.content
                return result.content[0].text

            with anyio.fail_after(120):
                await scenario(client, call)

    anyio.run(run)


def test_remember_recall_and_forget_on_the_real_model(real):
    async def scenario(_, call):
        assert (
            await call("remember", text="I am allergic to peanuts.", tags='["a","b"]')
            == "Remembered as #1."
        )
        await call("remember", text="Staging runs in Frankfurt.", at="2024-05-06")
        found = await call("recall", query="Which foods must I avoid?", limit="1")
        assert "\n#1 [" in found and found.endswith("] I am allergic to peanuts.")
        await call("feedback", recall_id=found.split()[1], used=[1])
        assert real.inspect(1).accesses[-1].kind == "used"
        assert real.get(1).tags == ("a", "b")
        await call("forget", id=1)
        assert await call("recall", query="peanuts", since="2025-01-01") == "No memories found."
        assert "no memory 9" in await call("forget", id=9, fails=True)
        assert "blank" in await call("remember", text=" ", fails=True)

    session(scenario)


def test_flat_tools_are_listed_before_any_model_is_fetched(tmp_path):
    async def scenario(client, _):
        tools = (await client.list_tools()).tools
        assert {"remember", "recall", "forget"} <= {tool.name for tool in tools}
        for tool in tools:
            for schema in tool.input_schema["properties"].values():
                assert isinstance(schema["type"], str) and "anyOf" not in json.dumps(schema)
                assert schema["type"] != "array" or schema["items"]

    session(scenario, CORTEXDB_CACHE=str(tmp_path / "cache"))
    assert not (tmp_path / "cache").exists()


def test_noise_a_legacy_code_page_and_a_held_lock_do_not_break_the_server(path):
    async def scenario(_, call):
        await call("remember", text="合同 signée")
        holder = apsw.Connection(str(path))
        holder.execute("BEGIN IMMEDIATE")
        assert "locked" in await call("remember", text="Another", fails=True)
        assert (await call("recall", query="合同")).endswith("合同 signée")
        holder.close()
        await call("remember", text="Another")

    session(scenario, [sys.executable, "-c", NOISY], PYTHONIOENCODING="cp1252")


def test_the_server_exits_when_its_stdin_closes():
    done = subprocess.run(COMMAND, input=b"", capture_output=True, timeout=60)
    assert (done.returncode, done.stdout) == (0, b"")
