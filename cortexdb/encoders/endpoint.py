"""Models behind an OpenAI-compatible server. `CORTEXDB_API_KEY`, if set, is the bearer token."""

import json
import os
from typing import Any

# In seconds. A chat model on a laptop can be slow.
_TIMEOUTS = {"embeddings": 60, "chat/completions": 600}


class EndpointEmbedder:
    def __init__(self, base_url: str, model: str) -> None:
        self._base_url, self._model = base_url, model

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        entries = _post(self._base_url, "embeddings", model=self._model, input=texts)["data"]
        return [entry["embedding"] for entry in sorted(entries, key=lambda e: e.get("index", 0))]


def complete(base_url: str, model: str, messages: list[dict[str, str]]) -> Any:
    """What a chat model replies to these messages."""
    reply = _post(base_url, "chat/completions", model=model, messages=messages)
    return reply["choices"][0]["message"]["content"]


def _post(base_url: str, route: str, **body: Any) -> Any:
    import urllib.request  # Slow to import, and most processes call no endpoint.

    url = f"{base_url.rstrip('/').removesuffix(f'/{route}')}/{route}"
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    if key := os.environ.get("CORTEXDB_API_KEY"):
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    with urllib.request.urlopen(request, timeout=_TIMEOUTS[route]) as response:
        return json.load(response)
