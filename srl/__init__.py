"""Semantic role labelling: sentences and frames, corpora, the models, and text in and out.

    from srl import Labeller

    for frame in Labeller.load()("Ann fed the cat.").frames:
        print(frame.sense, {argument.role: argument.text for argument in frame.arguments})

- `Labeller` trains, saves, loads and labels; `TrainOptions` holds the settings of training.
- `Document`, `Sentence`, `Frame` and `Argument` are what it returns.
- `read_corpus` and `write_corpus` handle corpus files; `render` gives any output format.
- `Predictor` has AllenNLP's calls and output shape.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from srl.allennlp import Predictor
    from srl.corpus import read_corpus, write_corpus
    from srl.labeller import Document, Labeller
    from srl.model import TrainOptions
    from srl.output import render
    from srl.sentence import Argument, Frame, Sentence

__all__ = [
    "Argument",
    "Document",
    "Frame",
    "Labeller",
    "Predictor",
    "Sentence",
    "TrainOptions",
    "read_corpus",
    "render",
    "write_corpus",
]

# Imported on first use: spaCy loads this package, for its component, into every pipeline.
_MODULES = {
    "allennlp": ("Predictor",),
    "corpus": ("read_corpus", "write_corpus"),
    "labeller": ("Document", "Labeller"),
    "model": ("TrainOptions",),
    "output": ("render",),
    "sentence": ("Argument", "Frame", "Sentence"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"srl.{module}"), name)
    raise AttributeError(f"module 'srl' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
