"""What cortexdb asks of an embedder."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class Embedder(Protocol):
    """Turns text into vectors, as lists or arrays of floats. LangChain's embeddings fit.

    A file remembers its embedder by its `name` attribute if it has one, else by its class.
    """

    def embed_query(self, text: str, /) -> Any:
        """One vector."""

    def embed_documents(self, texts: list[str], /) -> Sequence[Any] | Any:
        """One vector a text, in order."""
