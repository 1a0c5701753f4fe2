"""Stand-ins simple enough to work out by hand."""

import re
import zlib
from datetime import UTC, datetime, timedelta

import numpy as np

START = datetime(2026, 3, 4, 12, tzinfo=UTC)  # A Wednesday.
SYNONYMS = {"automobile": "car", "physician": "doctor", "canine": "dog"}


class WordEmbedder:
    """The sum of a fixed random vector for each word. Synonyms share theirs."""

    def __init__(self, name="words", dimensions=128):
        self.name = name
        self.dimensions = dimensions
        self.works = True

    def embed_query(self, text):
        if not self.works:
            raise ConnectionError("no route to the model")
        words = [SYNONYMS.get(word, word) for word in re.findall(r"\w+", text.lower())] or [""]
        seeds = [zlib.crc32(word.encode()) for word in set(words)]
        return sum(np.random.default_rng(seed).normal(size=self.dimensions) for seed in seeds)

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]


class Clock:
    def __init__(self):
        self.now = START

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


def ids(memories):
    return [memory.id for memory in memories]


def texts(memories):
    return [memory.text for memory in memories]


def stored_bytes(path):
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))
