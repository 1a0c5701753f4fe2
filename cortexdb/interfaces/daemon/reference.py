"""The OpenAPI document as a page. Swagger UI would need the network."""

import re
from html import escape
from typing import Any


def page(document: dict[str, Any]) -> str:
    sections = [
        _operation(f"{method.upper()} {path}", operation, document["components"]["schemas"])
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    ]
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>cortexdb API</title>'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="/ui/icon.svg">'
        '<link rel="stylesheet" href="/ui/style.css"><main class="reference"><h1>cortexdb API</h1>'
        f'<p>{escape(document["info"]["description"])} As <a href="/openapi.json">OpenAPI</a>.</p>'
        f"{''.join(sections)}</main></html>"
    )


def _operation(line: str, operation: dict[str, Any], schemas: dict[str, Any]) -> str:
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
    schema = schemas.get(body.get("schema", {}).get("$ref", "").rpartition("/")[2], {})
    fields = schema.get("properties", {})
    fields = fields | {each["name"]: each["schema"] for each in operation.get("parameters", ())}
    items = "".join(
        f"<li><code>{escape(name)}</code> {escape(_type(field))}"
        f"{', required' * (name in schema.get('required', ()))}</li>"
        for name, field in fields.items()
    )
    about = re.sub("`(.+?)`", r"<code>\1</code>", escape(operation.get("description", "")))
    return f"<section><h2>{escape(line)}</h2><p>{about}</p><ul>{items}</ul></section>"


def _type(field: dict[str, Any]) -> str:
    return " or ".join(each.get("type", "object") for each in field.get("anyOf", [field]))
