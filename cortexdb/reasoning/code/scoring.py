"""The eight signals of a piece of code, and the score that they make."""

import ast
from collections.abc import Mapping

from cortexdb.reasoning.code import asserts, scanning
from cortexdb.reasoning.code.run import Status

_LABELS = ((0.85, "excellent"), (0.65, "good"), (0.45, "acceptable"), (0.0, "poor"))
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BRANCHES = (ast.If, ast.IfExp, ast.For, ast.AsyncFor, ast.While, ast.ExceptHandler, ast.match_case)


def signals(tree: ast.Module, status: Status, passed: list[ast.Assert]) -> dict[str, float]:
    """E1 to E8, in order. `passed` holds the real asserts that passed."""
    nodes = list(ast.walk(tree))
    functions = [node for node in nodes if isinstance(node, _FUNCTIONS)]
    complexity = max(_complexity(scope) for scope in (tree, *functions))
    annotated = any(getattr(n, "annotation", None) or getattr(n, "returns", None) for n in nodes)
    return {
        "runs": float(status == "passed"),
        "asserts": 0.0 if status == "failed" else 1.0 if passed else 0.3,
        "complexity": 1.0 if complexity <= 7 else 0.7 if complexity <= 10 else 0.0,
        "annotations": 1.0 if annotated else 0.3,
        "safe_imports": 0.0 if scanning.hazards(tree) else 1.0,
        "determinism": 0.5 if scanning.uses_chance_or_time(tree) else 1.0,
        "coverage": min(1.0, max(0.1, len(passed) / max(1, len(functions)))),
        "diversity": len(set(map(asserts.target, passed))) / len(passed) if passed else 0.5,
    }


def score(e: Mapping[str, float]) -> float:
    # The gate multiplies, so that no amount of style makes up for code that does not run.
    gate = max(0.05, 0.7 * e["runs"] + 0.3 * e["annotations"])
    tested = 0.4 * e["asserts"] + 0.2 * e["coverage"] + 0.4 * e["diversity"]
    written = 0.4 * e["complexity"] + 0.3 * e["safe_imports"] + 0.3 * e["determinism"]
    return round(gate * (0.6 * tested + 0.4 * written), 4)


def label(value: float) -> str:
    return next(name for least, name in _LABELS if value >= least)


def _complexity(scope: ast.AST) -> int:
    """McCabe's count, without inner functions. Asserts are free, or tests would cost points."""
    count, pending = 1, list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        if isinstance(node, (*_FUNCTIONS, ast.Assert)):
            continue
        count += isinstance(node, _BRANCHES)
        count += len(node.values) - 1 if isinstance(node, ast.BoolOp) else 0
        count += len(node.ifs) + 1 if isinstance(node, ast.comprehension) else 0
        pending += ast.iter_child_nodes(node)
    return count
