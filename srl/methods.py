"""The methods by name, and training one of them."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module

from ccg.base.progress import Progress
from ccg.errors import InputError
from srl.model import Model, TrainOptions
from srl.sentence import Sentence
from srl.tokenizer import Tokenizer
lazy from supertag.lexicon import default_lexicon

MODEL_FORMAT = 2

# Imported on demand, so that labelling with one method never loads another's libraries.
METHODS = {
    "forest": "srl.forest:ForestModel",
    "chart": "srl.brutus:BrutusModel",
    "c-dep": "srl.brutus:BrutusModel",
    "c-dep+": "srl.brutus:BrutusModel",
    "gold": "srl.brutus:BrutusModel",
    "synt-tag": "srl.ltag:TagModel",
    "sem-tag": "srl.ltag:TagModel",
}


# The options that only some methods read. The others refuse them, rather than ignore them.
_OPTION_METHODS = {
    "lexicon": ("forest", "chart", "c-dep", "c-dep+"),
    "charts": ("forest", "chart", "c-dep", "c-dep+"),
    **dict.fromkeys(
        ("vectors", "raw_text", "frames", "examples", "passes", "checkpoint"), ("forest",)
    ),
}


def model_class(method: str) -> type[Model]:
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; choose one of {', '.join(METHODS)}")
    module, name = METHODS[method].split(":")
    return getattr(import_module(module), name)


def train_model(
    corpus: Iterable[Sentence], options: TrainOptions, progress: Progress
) -> tuple[Model, Tokenizer]:
    method = model_class(options.method)
    for option, methods in _OPTION_METHODS.items():
        if getattr(options, option) is not None and options.method not in methods:
            flag = option.replace("_", "-")
            raise InputError(f"the {options.method} method has no use for --{flag}; drop it")
    sentences = [sentence for sentence in corpus if sentence.words]
    if not any(frame.arguments for sentence in sentences for frame in sentence.frames):
        raise InputError("the corpus has no roles to learn from; see `rolecall check`")
    if options.method in _OPTION_METHODS["lexicon"] and options.charts is None:
        tags = [tag for sentence in sentences for tag in sentence.pos or ()]
        options = replace(options, lexicon=options.lexicon or default_lexicon(tags))
        progress("lexicon", 1, 1, f"Seed lexicon: {options.lexicon}")
    model = method.train(sentences, options, progress)
    return model, Tokenizer.learn(sentences)
