"""The formats' names, and the extensions that stand for them."""

import re
from pathlib import Path

from ccg.base.files import StrPath

# The layouts that `conll` may stand for.
CONLL_LAYOUTS = ("gold_conll", "conll2005", "props", "conll2008", "conll2009", "conll2012")
OUTPUT_FORMATS = ("jsonl", "conllu", "conllup", "conll", *CONLL_LAYOUTS)
FORMATS = (*OUTPUT_FORMATS, "mrg")
_EXTENSIONS = frozendict(
    {name: name for name in FORMATS},
    json="jsonl",
    ndjson="jsonl",
    conll05="conll2005",
    conll08="conll2008",
    conll09="conll2009",
    conll12="conll2012",
)


def corpus_format(path: StrPath) -> str | None:
    """The format that a file's extension stands for; None for any other file, such as text."""
    extension = Path(str(path).lower().removesuffix(".gz")).suffix[1:]
    if re.fullmatch(r"v\d+_\w+_conll", extension):  # OntoNotes: .v4_gold_conll, .v9_auto_conll
        return "conll2012"
    return "gold_conll" if extension.endswith("_conll") else _EXTENSIONS.get(extension)
