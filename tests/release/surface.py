"""Describe the public surface of the cortexdb that is installed, as a set of promises.

    python tests/release/surface.py > tests/release/COMMIT.txt

Each line holds by itself, so a later version may add lines, and may lose none.
"""

import dataclasses
import importlib
import inspect
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import httpx

import cortexdb
from cortexdb.integrations.function_calling import Toolbox
from cortexdb.interfaces.cli import main

INTEGRATIONS = {
    "asynchronous": ["AsyncCortex"],
    "chat": ["Chat"],
    "function_calling": ["Toolbox"],
    "langchain": ["CortexRetriever"],
    "langgraph": ["CortexStore"],
    "lcme": ["LCME", "LCMEConfig"],
    "llama_index": ["CortexMemoryBlock"],
    "text_protocol": [],
}
PARTS = ("graph", "namespaces", "workspaces", "working", "skills", "fading", "reasoning")
VIEWS = ("memories", "activation", "accesses", "facts", "entities", "relations", "conflicts")
VIEWS += ("networks", "thoughts", "vectors", "chunk_fts")
TOOLSETS = "memory,admin,reasoning,post-cortex"


def of_function(name, function):
    """What is required is one line, so that a newly required argument breaks it."""
    parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    yield f"{name} requires {[p.name for p in named if p.default is p.empty]}"
    for place, parameter in enumerate(parameters):
        if parameter.kind is not parameter.KEYWORD_ONLY and parameter in named:
            yield f"{name} takes {parameter.name} in place {place}"
        is_plain = isinstance(parameter.default, str | int | float | tuple | None)
        if parameter in named and is_plain:
            yield f"{name} takes {parameter.name}={parameter.default!r}"


def of_object(name, found):
    yield f"{name} exists"
    if inspect.isfunction(found):
        yield from of_function(name, found)
    elif dataclasses.is_dataclass(found):
        yield from (f"{name} has {field.name}" for field in dataclasses.fields(found))
    elif hasattr(found, "model_fields"):  # Most of such a class is its framework's.
        yield from (f"{name} has {field}" for field in found.__annotations__)
    elif inspect.isclass(found):
        is_built = name != "Hits" and not name.startswith("Cortex.")  # Users only receive those.
        for member, value in inspect.getmembers(found, inspect.isfunction):
            is_public = not member.startswith("_") or (member == "__init__" and is_built)
            if is_public and value.__module__.startswith("cortexdb"):
                yield from of_function(f"{name}.{member}", value)


def of_python(cortex):
    for name in cortexdb.__all__:
        yield from of_object(name, getattr(cortexdb, name))
    for part in PARTS:
        yield from of_object(f"Cortex.{part}", type(getattr(cortex, part)))
    yield from (f"setting {item}" for item in dataclasses.asdict(cortex.settings).items())
    for module, names in INTEGRATIONS.items():
        found = importlib.import_module(f"cortexdb.integrations.{module}")
        for name in names or own_functions(found):
            yield from of_object(f"{module}.{name}", getattr(found, name))


def own_functions(module):
    functions = inspect.getmembers(module, inspect.isfunction)
    return [n for n, f in functions if f.__module__ == module.__name__ and not n.startswith("_")]


def of_command(name, command):
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    yield f"{name} requires {sum(p.required for p in command.params)} values"
    yield from (f"{name} takes {p.name} in place {n}" for n, p in enumerate(arguments))
    for option in (p for p in command.params if isinstance(p, click.Option)):
        yield from (f"{name} takes {flag}" for flag in option.opts + option.secondary_opts)
    for verb, inner in getattr(command, "commands", {}).items():
        yield from of_command(f"{name} {verb}", inner)


def of_sql(cortex):
    for view in VIEWS:
        for place, column in cortex.sql("SELECT cid, name FROM pragma_table_info(?)", [view]):
            yield f"view {view} has {column} in place {place}"
    for table, model in vars(cortex.tables).items():
        yield from (f"tables.{table} has {field}" for field in model._meta.fields)


def of_schema(name, schema):
    yield f"{name} requires {sorted(schema.get('required', []))}"
    yield from (f"{name} takes {field}" for field in schema.get("properties", {}))


def of_tools(cortex):
    for toolset in TOOLSETS.split(","):
        for tool in Toolbox(cortex, tools=toolset).definitions():
            name = f"tool {toolset}/{tool['function']['name']}"
            yield from of_schema(name, tool["function"]["parameters"])


def of_routes(path):
    command = [sys.executable, "-m", "cortexdb", "--db", path, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().split()[-1]
            reference = json.loads(httpx.get(f"{address}/openapi.json", trust_env=False).text)
        finally:
            server.terminate()
    for route, methods in reference["paths"].items():
        for method, operation in methods.items():
            name = f"route {method.upper()} {route}"
            yield from (f"{name} takes ?{p['name']}" for p in operation.get("parameters", []))
            yield from of_schema(name, body_of(operation, reference))


def body_of(operation, reference):
    content = operation.get("requestBody", {}).get("content", {})
    schema = content.get("application/json", {}).get("schema", {})
    named = schema.get("anyOf", [schema])[0].get("$ref", "").rpartition("/")[2]
    return reference["components"]["schemas"].get(named, schema)


def promises():
    with tempfile.TemporaryDirectory() as folder, cortexdb.Cortex(Path(folder, "a.db")) as cortex:
        found = [*of_python(cortex), *of_sql(cortex), *of_tools(cortex), *of_routes(cortex.path)]
    return {*found, *of_command("cortexdb", main)}


if __name__ == "__main__":
    print(*sorted(promises()), sep="\n")
