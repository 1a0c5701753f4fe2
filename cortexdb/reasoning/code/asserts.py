"""Find asserts, tell the vacuous ones, and make each record that it passed."""

import ast
import operator
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

# Each backend gives the code a dict of this name. A dunder is not mangled in a class.
PASSED = "__passed__"

_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], object]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def find(tree: ast.Module) -> list[ast.Assert]:
    """In the order of the source, which gives each its number."""
    found = [node for node in ast.walk(tree) if isinstance(node, ast.Assert)]
    return sorted(found, key=lambda node: (node.lineno, node.col_offset))


def marked(source: str, asserts: list[ast.Assert]) -> str:
    """The source with a mark after each assert, on its line so that line numbers hold."""
    lines = source.encode().split(b"\n")  # Columns count bytes.
    for number, node in reversed(list(enumerate(asserts))):
        row, end = (node.end_lineno or node.lineno) - 1, node.end_col_offset
        lines[row] = lines[row][:end] + f"; {PASSED}[{number}] = 1".encode() + lines[row][end:]
    return b"\n".join(lines).decode()


def vacuous(tree: ast.Module, asserts: list[ast.Assert]) -> list[ast.Assert]:
    """Those that hold whatever the rest of the code computes."""
    hollow = _hollow_names(tree)
    return [node for node in asserts if _always(node.test) or _from_false(node.test, hollow)]


def target(node: ast.Assert) -> str:
    """What an assert examines: the side of a comparison that is not a literal, or all of it."""
    test = node.test
    sides = [test.left, *test.comparators] if isinstance(test, ast.Compare) else []
    return ast.dump(next((side for side in sides if not _literal(side)), test))


def called(node: ast.AST) -> str:
    """The last name of what a call calls, as `add` in `solver.add(x)`."""
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "attr", getattr(function, "id", "")))


def _literal(node: ast.expr) -> list[Any]:
    """The value in a list, which is empty if the node is no literal."""
    with suppress(ValueError, TypeError, OverflowError):
        return [ast.literal_eval(node)]
    return []


def _always(test: ast.expr) -> bool:
    match test:
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return any(not isinstance(item, ast.Starred) for item in items)
        case ast.BoolOp(op=op, values=values):
            return (any if isinstance(op, ast.Or) else all)(map(_always, values))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return any(not value for value in _literal(operand))
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            with suppress(KeyError, TypeError, ValueError):
                (first,), (second,) = _literal(left), _literal(right)
                return bool(_COMPARISONS[type(op)](first, second))
            # Two calls can differ, so `f() == f()` does test something.
            return (
                isinstance(op, ast.Eq | ast.Is | ast.LtE | ast.GtE)
                and ast.dump(left) == ast.dump(right)
                and not any(isinstance(node, ast.Call) for node in ast.walk(left))
            )
    return any(_literal(test))


def _from_false(expression: ast.AST, hollow: set[str]) -> bool:
    """Whether it holds a Z3 implication from false, or a name that stands for one."""
    for node in ast.walk(expression):
        match node:
            case ast.Name(id=name) if name in hollow:
                return True
            case ast.Call(
                args=[ast.Constant(False) | ast.Call(args=[ast.Constant(False)]) as premise, _]
            ) if called(node) == "Implies" and called(premise) in ("", "BoolVal"):
                return True
    return False


def _hollow_names(tree: ast.Module) -> set[str]:
    """Formulas and solvers that were given nothing but implications from false."""
    given: defaultdict[str, list[ast.expr]] = defaultdict(list)
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]) if called(node.value) != "Solver":
                given[name].append(node.value)
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="add")):
                given[name] += node.args
    hollow: set[str] = set()
    for _ in range(3):  # From a formula to a solver to its answer.
        hollow = {n for n, vs in given.items() if vs and all(_from_false(v, hollow) for v in vs)}
    return hollow
