"""Results as JSON, for every interface."""

import json
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any


def to_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False, indent=indent)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, bytes):
        return value.hex()
    if hasattr(value, "recall_id"):  # Hits stay a list, and each names its recall.
        return [_plain(hit) | {"recall_id": value.recall_id} for hit in value]
    return list(value) if isinstance(value, Sequence) else str(value)
