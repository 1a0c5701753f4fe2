"""From a caller's text to Python source and its tree."""

import ast
import io
import re
import textwrap
import threading
import tokenize
import warnings
from contextlib import suppress
from types import CodeType

from cortexdb import arguments
from cortexdb.errors import InputError
from cortexdb.reasoning.code import limits

FILENAME = "<code>"
# The parser reports a very long chain, such as 1+1+1..., with the last two.
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)

_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})[ \t]*([\w+#-]*)")
_PYTHON = ("", "py", "py3", "python", "python3")
_BRACKETS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
# The compiler warns of the checked code's faults, and warning filters are shared by all threads.
_QUIET = threading.Lock()


def read(code: object) -> str | None:
    """The source, out of its fences. None if they hold only other languages."""
    unmarked = code.removeprefix("\ufeff") if isinstance(code, str) else code
    text = arguments.text("code", unmarked, limits.CODE_BYTES)
    text = re.sub(r"\r\n?", "\n", text)
    # A fence in text that parses is part of a string.
    if (blocks := _fenced(text)) and not _parses(text):
        python = ["\n".join(lines) for language, lines in blocks if language in _PYTHON]
        if not python:
            return None
        text = arguments.text("The fenced code", "\n".join(map(textwrap.dedent, python)))
    elif text.lstrip("\n")[0] in " \t":
        text = textwrap.dedent(text)
    _check_brackets(text)
    return text


def parse(source: str) -> ast.Module:
    with _QUIET, warnings.catch_warnings(action="ignore"):
        return ast.parse(source, FILENAME)


def compiled(source: str | ast.Module) -> CodeType:
    with _QUIET, warnings.catch_warnings(action="ignore"):
        # Under `python -O` the default would drop every assert.
        return compile(source, FILENAME, "exec", dont_inherit=True, optimize=0)


def _parses(text: str) -> bool:
    with suppress(*UNPARSABLE):
        return bool(parse(text))
    return False


def _fenced(text: str) -> list[tuple[str, list[str]]]:
    """The language and lines of each block. The last may be left open."""
    blocks: list[tuple[str, list[str]]] = []
    opening = ""
    for line in text.split("\n"):
        fence = _FENCE.match(line)
        if fence and not opening:
            opening = fence[1]
            blocks.append((fence[2].lower(), []))
        elif fence and fence[1].startswith(opening) and line.strip() == fence[1]:
            opening = ""
        elif opening:
            blocks[-1][1].append(line)
    return blocks


def _check_brackets(source: str) -> None:
    depth = 0
    # Whatever stops the tokenizer, the parser words better.
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.ERRORTOKEN:
                return
            depth += _BRACKETS.get(token.string, 0) if token.type == tokenize.OP else 0
            if depth > limits.BRACKET_DEPTH:
                raise InputError(
                    f"code has brackets nested over {limits.BRACKET_DEPTH} deep, "
                    f"on line {token.start[0]}. Flatten it."
                )
