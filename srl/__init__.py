"""Semantic role labelling: sentences and frames, corpora, the models, and text in and out.

    from srl import Labeller

    for frame in Labeller.load()("Ann fed the cat.").frames:
        print(frame.sense, {argument.role: argument.text for argument in frame.arguments})

- `Labeller` trains, saves, loads and labels; `TrainOptions` holds the settings of training.
- `Document`, `Sentence`, `Frame` and `Argument` are what it returns.
- `read_corpus` and `write_corpus` handle corpus files; `render` gives any output format.
- `Predictor`, `load_predictor` and `load_archive` have AllenNLP's calls and output shape.
"""

# Lazy, because spaCy loads this package, for its component, into every pipeline.
lazy from srl.corpus import read_corpus, write_corpus
lazy from srl.integrations.allennlp import Predictor, load_archive, load_predictor
lazy from srl.labeller import Document, Labeller
lazy from srl.model import TrainOptions
lazy from srl.output import render
lazy from srl.sentence import Argument, Frame, Sentence

__all__ = [
    "Argument",
    "Document",
    "Frame",
    "Labeller",
    "Predictor",
    "Sentence",
    "TrainOptions",
    "load_archive",
    "load_predictor",
    "read_corpus",
    "render",
    "write_corpus",
]
