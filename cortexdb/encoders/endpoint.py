"""An embedder behind an OpenAI-compatible `/embeddings` route."""

import json
import os
import urllib.request

_TIMEOUT = 60


class EndpointEmbedder:
    """Sends `CORTEXDB_API_KEY`, if it is set, as a bearer token."""

    def __init__(self, base_url: str, model: str) -> None:
        self._url = f"{base_url.rstrip('/').removesuffix('/embeddings')}/embeddings"
        self._model = model

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        body = json.dumps({"model": self._model, "input": texts}).encode()
        request = urllib.request.Request(self._url, body, {"Content-Type": "application/json"})
        if key := os.environ.get("CORTEXDB_API_KEY"):
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        with urllib.request.urlopen(request, timeout=_TIMEOUT) as response:
            entries = json.load(response)["data"]
        return [entry["embedding"] for entry in sorted(entries, key=lambda e: e.get("index", 0))]
