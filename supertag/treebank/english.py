"""The facts of `data/english.toml`, as sets and tables."""

import tomllib
from importlib.resources import files

_DATA = tomllib.loads(files(__package__).joinpath("data/english.toml").read_text("utf-8"))


def _sets(table: str) -> dict[str, frozenset[str]]:
    return {name: frozenset(items.split()) for name, items in _DATA[table].items()}


# For each phrase label, its searches: (from the right?, labels).
HEADS = {
    label: [(search[0] == "<", frozenset(search[1:].split())) for search in searches]
    for label, searches in _DATA["heads"].items()
}
COMPLEMENTS = _sets("complements")
LABELS = _sets("labels")
FUNCTION_TAGS = _sets("function_tags")
COMPLEMENT_ROLES = _sets("roles")["complement"]
PERFECT = _sets("words")["perfect"]
PASSIVE_AGENT: str = _DATA["words"]["passive_agent"]
DATIVE: str = _DATA["words"]["dative"]
VERB_FEATURES: dict[str, str] = _DATA["verb_features"]
COMPLEMENTISERS: dict[str, str] = _DATA["complementisers"]

VERBS, PUNCTUATION = LABELS["verb"], LABELS["punctuation"]
