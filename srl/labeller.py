"""The labeller: a model of any method, with the tokeniser that matches its training corpus."""

import os
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np

from ccg.base.arrayfile import Arrays, load_arrays, save_arrays
from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from ccg.errors import InputError, RolecallError
from srl.input import read_input
from srl.methods import METHODS, MODEL_FORMAT, model_class, train_model
from srl.model import Model, TrainOptions
from srl.parallel import (
    BATCH_WORDS,
    batches,
    collector_paused,
    job_settings,
    map_batches,
)
from srl.sentence import Argument, Frame, Sentence, span_of, span_text
from srl.tokenizer import Tokenizer
lazy from ccg import Parse
lazy from srl.views.html import notebook_html

BUNDLED_MODEL = Path(__file__).with_name("data") / "english.rolecall"
MAX_WORDS = 1000


class Document(list[Sentence]):
    """The labelled sentences of one text. A notebook shows it as the HTML page does."""

    def __init__(self, sentences: Iterable[Sentence] = (), labeller: Labeller | None = None):
        super().__init__(sentences)
        self._labeller = labeller

    def __reduce__(self) -> tuple[Any, ...]:
        return Document, (list(self),)  # without the model

    @property
    def frames(self) -> list[Frame]:
        """Every sentence's frames, in order. Their word numbers count within the sentence."""
        return [frame for sentence in self for frame in sentence.frames]

    def _repr_html_(self) -> str:

        return notebook_html(self, self._labeller.derivations if self._labeller else None)


class Labeller:
    """Finds predicates and their roles. Threads may share one."""

    def __init__(self, model: Model, tokenizer: Tokenizer, method: str = "forest") -> None:
        self.model, self.tokenizer, self.method = model, tokenizer, method
        self._key = os.urandom(16)  # tells other processes that they have this labeller already

    @classmethod
    def train(
        cls,
        corpus: Iterable[Sentence],
        options: TrainOptions | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Learn a model and a tokeniser from sentences with frames."""
        options = options or TrainOptions()
        return cls(*train_model(corpus, options, progress), options.method)

    def save(self, path: StrPath) -> None:
        """Write one self-contained file, atomically."""
        save_arrays(path, "model", MODEL_FORMAT, *self._state())

    @classmethod
    def load(cls, path: StrPath | None = None) -> Self:
        """Open a saved model, or the bundled English one."""
        path = BUNDLED_MODEL if path is None else path
        meta, arrays = load_arrays(path, "model", MODEL_FORMAT)
        try:
            if meta["method"] not in METHODS:
                raise InputError(f"its method, {meta['method']!r}, is new; upgrade rolecall")
            return cls._from_state(meta, arrays)
        except InputError as error:
            raise InputError(error.message, path) from None
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"this model is incomplete ({error!r}); train it again", path
            ) from error

    def _state(self) -> tuple[dict[str, Any], Arrays]:
        model, arrays = self.model.state()
        return {"method": self.method, "model": model, "tokenizer": self.tokenizer.state()}, arrays

    @classmethod
    def _from_state(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        model = model_class(meta["method"]).from_state(meta["model"], arrays)
        return cls(model, Tokenizer.from_state(meta["tokenizer"]), meta["method"])

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel to other processes as the saved form, whatever the model holds at run time."""
        return _arrive, (self._key, self._packed)

    @cached_property
    def _packed(self) -> np.ndarray:
        """One array, which joblib shares with its workers once rather than copying it each time."""
        meta, arrays = self._state()
        return np.frombuffer(pickle.dumps((meta, dict(arrays))), np.uint8)

    def __call__(self, text: str) -> Document:
        """Split text into sentences and words, and label it."""
        if not isinstance(text, str):
            raise TypeError(f"expected text, not {type(text).__name__}; for words use label_words")
        return Document(self.label(self.tokenizer.split(text)), self)

    def label_words(
        self, words: Iterable[str], predicates: Iterable[int] | None = None
    ) -> Sentence:
        """Label one sentence that is already tokenised; `predicates` count from 0."""
        if isinstance(words, str):
            raise TypeError("expected a list of words; for text, call the labeller itself")
        given = None if predicates is None else tuple(sorted(set(predicates)))
        return self._label_batch([Sentence(tuple(words), predicates=given)])[0]

    def label(
        self, sentences: Iterable[Sentence | str], *, jobs: int = 1, batch_words: int = BATCH_WORDS
    ) -> Iterator[Sentence]:
        """Label a stream lazily, in order and in constant memory. A string is one sentence.

        A sentence that is refused comes back with an `error` and no frames. `jobs` is joblib's
        `n_jobs`: threads, or processes where they are faster, unless `joblib.parallel_config` names
        a backend.
        """
        if isinstance(sentences, str):
            raise TypeError("expected sentences; for text, call the labeller itself")
        stream = batches(map(self._tokenised, sentences), batch_words)
        # The forest method holds the GIL for a third of its time, so two threads seldom wait.
        threads = 2 if self.method == "forest" else 1
        results = map_batches(Labeller._label_batch, self, stream, jobs, threads)
        return chain.from_iterable(results)

    @staticmethod
    def forget(sentence: Sentence, tags: bool = True, predicates: bool = False) -> Sentence:
        """Hide a corpus sentence's tags, lemmas and tree, or its predicates, from the model."""
        if tags:
            sentence = replace(sentence, pos=None, xpos=None, lemmas=None, feats=None, tree=None)
        return replace(sentence, predicates=None, frames=()) if predicates else sentence

    def read(self, path: StrPath, format: str | None = None) -> Iterator[Sentence]:
        """Stream the sentences of a file or folder, ready for `label`.

        `format` is a corpus format, "text" (running text), "lines" (a sentence a line) or "words"
        (the same, already tokenised). By default the extension tells, or else it is "text".
        """
        return read_input(path, format, self.tokenizer)

    def derivations(self, sentences: Iterable[Sentence], *, jobs: int = 1) -> list[Parse | None]:
        """Each sentence's best CCG parse; None if it is refused or the method has none."""
        stream = batches(map(self._tokenised, sentences), BATCH_WORDS // abs(jobs))
        return list(chain.from_iterable(map_batches(Labeller._derive_batch, self, stream, jobs)))

    def _derive_batch(self, sentences: list[Sentence]) -> list[Parse | None]:
        wanted = [i for i, sentence in enumerate(sentences) if 0 < len(sentence.words) <= MAX_WORDS]
        with job_settings():
            inputs = [self._as_in_training(sentences[i]) for i in wanted]
            found = dict(zip(wanted, self.model.derivations(inputs) if inputs else [], strict=True))
        return [_own_words(found.get(i), sentence) for i, sentence in enumerate(sentences)]

    def lexicon(self, *names: str) -> dict[str, dict[str, float]]:
        """The learned category probabilities of the named POS tags or words, or of them all.

        In the result a tag is spelled `<NN>`, and a word in lower case.
        """
        if not hasattr(self.model, "lexicon"):
            raise RolecallError(f"only forest models learn a lexicon; this one is {self.method}")
        entries, chosen = self.model.lexicon(), {}
        for name in names:
            keys = [key for key in (f"<{name}>", name, name.lower()) if key in entries]
            if not keys:
                raise InputError(f"the lexicon lists tags and common words only, and not {name!r}")
            chosen[keys[0]] = entries[keys[0]]
        return chosen or entries

    def _tokenised(self, sentence: Sentence | str) -> Sentence:
        if isinstance(sentence, str):
            return self.tokenizer.sentence(sentence)
        if sentence.words or sentence.text is None:
            return sentence
        tokenised = self.tokenizer.sentence(sentence.text)
        return replace(sentence, words=tokenised.words, offsets=tokenised.offsets)

    def _as_in_training(self, sentence: Sentence) -> Sentence:
        words = self.tokenizer.normalise(sentence.words)
        unchanged = words == sentence.words and sentence.error is None
        return sentence if unchanged else replace(sentence, words=words, error=None)

    @collector_paused()
    def _label_batch(self, batch: list[Sentence]) -> list[Sentence]:
        results = [_without_model(sentence) for sentence in batch]
        inputs = [self._as_in_training(s) for s, r in zip(batch, results, strict=True) if not r]
        with job_settings():
            labelled = iter(self.model.label(inputs) if inputs else ())
        return [r or _finish(s, next(labelled)) for s, r in zip(batch, results, strict=True)]


_arrived: dict[bytes, Labeller] = {}


def _arrive(key: bytes, packed: np.ndarray) -> Labeller:
    """A worker process is sent the labeller with each batch, but sets it up only once."""
    labeller = _arrived.get(key)
    if labeller is None:
        _arrived.clear()
        labeller = _arrived[key] = Labeller._from_state(*pickle.loads(packed.data))
    return labeller


def _without_model(sentence: Sentence) -> Sentence | None:
    """The result for a sentence that is refused or empty; None for one that the model gets."""
    length, error = len(sentence.words), None
    outside = [word for word in sentence.predicates or () if not 0 <= word < length]
    if length > MAX_WORDS:
        error = f"the sentence has {length:,} words, past the limit of {MAX_WORDS:,}; split it"
    elif outside:
        error = f"predicate {outside[0]} is not among the {length} words; count from 0"
    elif length:
        return None
    return replace(sentence, frames=(), error=error)


def _own_words(parse: Parse | None, sentence: Sentence) -> Parse | None:
    if parse is None:
        return None
    for leaf, word in zip(parse.leaves(), sentence.words, strict=True):
        leaf.word = word
    return replace(parse, id=sentence.id)


def _finish(sentence: Sentence, labelled: Sentence) -> Sentence:
    """Put the user's own words back, and give each argument its text."""

    def with_text(a: Argument) -> Argument:  # several times as fast as _replace
        text = span_text(sentence, *span_of(a))
        return Argument(a.role, a.start, a.end, a.head, a.score, text, a.description)

    frames = tuple(
        Frame(f.predicate, f.sense, tuple(map(with_text, f.arguments)), *f[3:])
        for f in labelled.frames
    )
    predicates = sentence.predicates if labelled.error else tuple(f.predicate for f in frames)
    return replace(
        labelled, words=sentence.words, source=sentence.source, predicates=predicates, frames=frames
    )
