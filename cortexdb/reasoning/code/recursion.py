"""Limit how deep the checked code's own functions call one another.

`sys.setrecursionlimit(100)` would count the frames of libraries too, and sympy needs more.
"""

import ast

from cortexdb.reasoning.code import limits, source

# The child gives the code a list of this name, which holds the count.
DEPTH = "__depth__"

_GUARD = """
try:
    {depth}[0] += 1
    if {depth}[0] > {most}:
        raise RecursionError("the code's calls are nested over {most} deep")
finally:
    {depth}[0] -= 1
"""


def limited(tree: ast.Module) -> ast.Module:
    """Changes the tree. A generator would count while paused, so Python's own limit holds it."""
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(function)):
            continue
        (guard,) = source.parse(_GUARD.format(depth=DEPTH, most=limits.RECURSION)).body
        assert isinstance(guard, ast.Try)
        for node in ast.walk(guard):
            ast.copy_location(node, function)
        start = int(ast.get_docstring(function) is not None)
        guard.body += function.body[start:]
        function.body[start:] = [guard]
    return tree
