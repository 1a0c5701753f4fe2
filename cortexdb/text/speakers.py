"""Match a speaker with the word that a query would call them by."""

from cortexdb.text.languages import Language
from cortexdb.text.scripts import UNSPACED, WORD
from cortexdb.text.terms import words

# Roles are no names: "How does the user table work?" is not about what the user said.
_HUMAN_ROLES = {"user", "human"}
_MACHINE_ROLES = {"assistant", "ai", "agent", "bot", "model", "system", "tool"}
_ROLES = _HUMAN_ROLES | _MACHINE_ROLES
# The voice of a memory without a speaker.
USER = ""
_TITLES = {"dr", "mr", "mrs", "ms", "prof", "the"}


def speaker_key(speaker: str) -> str | None:
    """The first word of a name, as the keyword index has it."""
    if run := UNSPACED.match(speaker):
        return run[0][:2]
    key = next((word for word in words(speaker) if word not in _TITLES), None)
    return None if key in _ROLES else key


def voice_of(speaker: str | None) -> str:
    """Whose "I" a memory holds. No speaker, "user" and "Human" are all the user."""
    parts = set(words(speaker or ""))
    is_the_user = parts & _HUMAN_ROLES and parts <= _ROLES
    return USER if speaker is None or is_the_user else speaker.casefold()


def is_machine(speaker: str | None) -> bool:
    parts = set(words(speaker or ""))
    return bool(parts) and parts <= _MACHINE_ROLES


def possible_names(query: str, keywords: list[str], language: Language) -> list[str]:
    """The query's keywords, and stop words such as Will that it capitalises inside a sentence."""
    capitalised = [word.lower() for word in WORD.findall(query)[1:] if word.istitle()]
    return keywords + [word for word in capitalised if word in language.stop_words and word != "i"]


def spoken(speaker: str | None, text: str) -> str:
    """A chunk as the models read it."""
    return f"{speaker}: {text}" if speaker else text
