"""The methods by name, and training one of them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib import import_module
from typing import Any, Protocol, cast

from ccg.base.files import StrPath
from ccg.base.progress import Progress
from ccg.errors import InputError
from srl.model import Model, TrainOptions
from srl.sentence import Sentence
from srl.tokenizer import Tokenizer
lazy from srl.forest import ForestModel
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
    **dict.fromkeys(("encoder", "teacher", "labels", "start_from", "inflections"), ("forest",)),
}


def model_class(method: str) -> type[Model]:
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; choose one of {', '.join(METHODS)}")
    module, name = METHODS[method].split(":")
    return getattr(import_module(module), name)


class Trained(Protocol):
    """A labeller, as training sees it."""

    model: Model
    tokenizer: Tokenizer
    method: str


def train_model(
    corpus: Iterable[Sentence],
    options: TrainOptions,
    progress: Progress,
    load: Callable[[StrPath], Trained],
) -> tuple[Model, Tokenizer]:
    """`load` opens the models that `options` name."""
    method = model_class(options.method)
    _check(options)
    sentences = [sentence for sentence in corpus if sentence.words]
    if not any(frame.arguments for sentence in sentences for frame in sentence.frames):
        raise InputError("the corpus has no roles to learn from; see `rolecall check`")
    raw_files = options.raw_files()
    if options.method in _OPTION_METHODS["lexicon"] and not (options.charts or options.start_from):
        tags = [tag for sentence in sentences for tag in sentence.pos or ()]
        options = replace(options, lexicon=options.lexicon or default_lexicon(tags))
        progress("lexicon", 1, 1, f"Seed lexicon: {options.lexicon}")
    start, teacher = (
        _forest(path, load) if path else None for path in (options.start_from, options.teacher)
    )
    tokenizer = start.tokenizer if start else Tokenizer.learn(sentences, raw_files)
    parents: dict[str, Any] = {"start": start.model} if start else {}
    if teacher:
        model, folder = (
            cast(ForestModel, teacher.model),
            options.labels or f"{options.teacher}.labels",
        )
        progress("teacher", 0, 0, f"The teacher's labels are kept in {folder}")
        parents |= {"teacher": model, "text": model.teach(tokenizer, raw_files, folder, progress)}
    return method.train(sentences, options, progress, **parents), tokenizer


def _check(options: TrainOptions) -> None:
    def flag(option: str) -> str:
        return "--" + option.replace("_", "-")

    for option, methods in _OPTION_METHODS.items():
        if getattr(options, option) is not None and options.method not in methods:
            raise InputError(f"the {options.method} method has no use for {flag(option)}; drop it")
    for option, needed in (("teacher", "raw_text"), ("labels", "teacher")):
        if getattr(options, option) and not getattr(options, needed):
            raise InputError(f"{flag(option)} needs {flag(needed)}; add that, or drop it")
    for option in ("encoder", "vectors", *([] if options.teacher else ["raw_text"])):
        if options.start_from and getattr(options, option):
            raise InputError(
                f"--start-from keeps its model's inputs, so it cannot take {flag(option)}; drop it"
            )


def _forest(path: StrPath, load: Callable[[StrPath], Trained]) -> Trained:
    found = load(path)
    if found.method != "forest":
        raise InputError(f"this is a {found.method} model; name one of the forest method", path)
    return found
