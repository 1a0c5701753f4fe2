"""Each stated limit on both sides, and far past it under a cap on memory."""

import pytest

from cortexdb import InputError

KB = 1024
FAR_PAST = """
import itertools, resource
from fakes import WordEmbedder
from cortexdb import Cortex, InputError
cortex, huge = Cortex(model=WordEmbedder()), "word " * 20_000_000
cortex.remember("warm"), cortex.reasoning.verify_code("1")
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 50 * 2**20,) * 2)
endless, loop = lambda: map(str, itertools.count()), {}
loop["self"] = loop
for call in (
    lambda: cortex.remember(huge), lambda: cortex.recall(huge), lambda: cortex.observe(huge),
    lambda: cortex.remember("x", tags=endless()), lambda: cortex.remember("x", speaker=huge),
    lambda: cortex.remember("x", metadata={"a": huge}), lambda: cortex.remember("x", metadata=loop),
    lambda: cortex.remember(fields={"a": huge}), lambda: cortex.working.add(huge),
    lambda: cortex.skills.record("x", endless(), success=True),
    lambda: cortex.reasoning.think(huge),
    lambda: cortex.reasoning.analyze(endless()), lambda: cortex.reasoning.verify_code(huge),
):
    try:
        call()
    except InputError:
        print("refused")
"""


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


LIMITS = {
    "text": (KB * KB, lambda c, n: c.remember("word".ljust(n))),
    "query": (64 * KB, lambda c, n: c.recall("q".ljust(n))),
    "metadata": (64 * KB, lambda c, n: c.remember("x", metadata={"a": "b" * (n - 8)})),
    "depth": (32, lambda c, n: c.remember("x", metadata=nested(n))),
    "tags": (100, lambda c, n: c.remember("x", tags=map(str, range(n)))),
    "name": (256, lambda c, n: c.remember("x", speaker="s" * n)),
    "limit": (1000, lambda c, n: c.recall("q", limit=n)),
    "working item": (4 * KB, lambda c, n: c.working.add("w" * n)),
    "goals": (20, lambda c, n: c.namespaces.set_goals("a", ["goal"] * n)),
    "steps": (100, lambda c, n: c.skills.record("x", ["step"] * n, success=True)),
    "thought": (64 * KB, lambda c, n: c.reasoning.think("t".ljust(n))),
    "step number": (1000, lambda c, n: c.reasoning.think("t", number=n)),
    "analysed steps": (200, lambda c, n: c.reasoning.analyze(["t"] * n)),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_holds_on_both_sides(cortex, name):
    most, call = LIMITS[name]
    call(cortex, most)
    with pytest.raises(InputError):
        call(cortex, most + 1)


def test_what_is_far_past_a_limit_is_refused_without_a_copy(python):
    assert python(FAR_PAST).communicate() == ("refused\n" * 13, "")
