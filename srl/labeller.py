"""The labeller: a model of any method, with the tokeniser that matches its training corpus."""

import json
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from operator import index
from pathlib import Path
from typing import Any, Self

import numpy as np

from ccg.base.arrayfile import Arrays, checking, load_arrays, save_arrays
from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from ccg.errors import InputError, RolecallError
from srl.batch import MAX_WORDS, as_in_training, as_sentences, label_batch, single_sentences
from srl.methods import METHODS, MODEL_FORMAT, model_class, train_model
from srl.model import Model, TrainOptions
from srl.parallel import BATCH_WORDS, Batch, batches, job_count, map_batches
from srl.sentence import Frame, Sentence
from srl.tokenizer import Tokenizer
lazy from ccg import Forests, Parse
lazy from ccg.base.jit import global_compiler_lock
lazy from srl.input import read_input
lazy from srl.parsing import ParseOptions, text_forests
lazy from srl.tables.writing import Row, Table
lazy from srl.views.html import NOTEBOOK_SENTENCES, notebook_html

BUNDLED_MODEL = Path(__file__).with_name("data") / "english.rolecall"


def model_path(name: StrPath | None) -> StrPath:
    """None is the bundled model, and so is `english` unless a file has that name."""
    if name is None or (name == "english" and not os.path.isfile(name)):
        return BUNDLED_MODEL
    return name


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
        first = self[:NOTEBOOK_SENTENCES]
        parses = self._labeller.derivations(first) if self._labeller else [None] * len(first)
        return notebook_html(zip(first, parses, strict=True), len(self))


class Labeller:
    """Finds predicates and their roles. Threads may share one."""

    def __init__(self, model: Model, tokenizer: Tokenizer, method: str = "forest") -> None:
        self.model, self.tokenizer, self.method = model, tokenizer, method
        self._key = os.urandom(16)  # tells other processes that they have this labeller already
        self._warm: set[str] = set()

    @classmethod
    def train(
        cls,
        corpus: Iterable[Sentence],
        options: TrainOptions | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Learn a model and a tokeniser from sentences with frames."""
        options = options or TrainOptions()
        sentences = (part for sentence in corpus for part in sentence.parts())
        return cls(*train_model(sentences, options, progress, cls.load), options.method)

    def save(self, path: StrPath) -> None:
        """Write one self-contained file, atomically."""
        save_arrays(path, "model", MODEL_FORMAT, *self._state())

    @classmethod
    def load(cls, path: StrPath | None = None) -> Self:
        """Open a saved model, or the bundled one, whose name is "english"."""
        path = model_path(path)
        meta, arrays = load_arrays(path, "model", MODEL_FORMAT)
        with checking(path, "model"):
            if meta["method"] not in METHODS:
                raise InputError(f"its method, {meta['method']!r}, is new; upgrade rolecall", path)
            return cls._from_state(meta, arrays)

    def _state(self) -> tuple[dict[str, Any], Arrays]:
        model, arrays = self.model.state()
        meta = {"method": self.method, "model": model, "tokenizer": self.tokenizer.state()}
        return meta, {**arrays, **self.tokenizer.arrays()}

    @classmethod
    def _from_state(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        own = {name: array for name, array in arrays.items() if not name.startswith("tokenizer/")}
        model = model_class(meta["method"]).from_state(meta["model"], own)
        return cls(model, Tokenizer.from_state(meta["tokenizer"], arrays), meta["method"])

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel to other processes as the saved form, whatever the model holds at run time."""
        return _arrive, (self._key, *self._packed)

    @cached_property
    def _packed(self) -> tuple[np.ndarray, Arrays]:
        """All arrays, which joblib shares with its workers rather than copying them each time."""
        meta, arrays = self._state()
        return np.frombuffer(json.dumps(meta).encode(), np.uint8), dict(arrays)

    @property
    def roles(self) -> Sequence[str]:
        """The roles that the model can give."""
        return self.model.roles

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
        given = None if predicates is None else tuple(sorted(set(map(index, predicates))))
        return self._label_batch([*as_sentences([Sentence(tuple(words), predicates=given)])])[0]

    def label(
        self, sentences: Iterable[Sentence | str], *, jobs: int = 1, batch_words: int = BATCH_WORDS
    ) -> Generator[Sentence]:
        """Label a stream lazily, in order and in constant memory: one result for each input.

        A text may hold several sentences; given words are never split. A sentence that is refused
        has no frames, and its result an `error`. `jobs` is joblib's `n_jobs`: threads, or processes
        where they are faster, unless `joblib.parallel_config` names a backend.
        """
        stream = batches(as_sentences(sentences), batch_words)
        return _flattened(self.label_batches(stream, jobs=jobs))

    def label_batches(self, stream: Iterable[Batch], *, jobs: int = 1) -> Generator[Batch]:
        """`label` for batches of one's own. An empty one is a pause: all before it are answered."""
        # The forest method holds the GIL for a third of its time, so two threads seldom wait.
        threads = getattr(self.model, "threads", 2 if self.method == "forest" else 1)
        return map_batches(Labeller._label_batch, self, stream, jobs, threads)

    def _label_batch(self, batch: Batch) -> Batch:
        with self._until_warm("label"):
            results = label_batch(self.model, self.tokenizer, batch)
        if any(frame.arguments for result in results for frame in result.frames):
            self._warm.add("label")
        return results

    def _until_warm(self, work: str) -> AbstractContextManager[Any]:
        """First batches import modules, and a child forked meanwhile would wait for those for ever.

        So until one has gone the whole way, they hold the lock that a fork waits for.
        """
        return nullcontext() if work in self._warm else global_compiler_lock

    def table(
        self, texts: Iterable[Sentence | str], ids: Iterable[Any] | None = None, *, jobs: int = 1
    ) -> list[Row]:
        """A row for each frame, as dicts that `pandas.DataFrame` takes.

        A text's id is by default its position, from 0; a `Sentence` keeps its own.
        """
        table, rows, missing = Table(self.roles), [], object()
        with closing(self.label(texts, jobs=jobs)) as results:
            pairs: Any = zip_longest(() if ids is None else ids, results, fillvalue=missing)
            for position, (name, result) in enumerate(pairs):
                if ids is None:
                    name = position if result.id is None else result.id
                elif name is missing or result is missing:
                    short = "ids" if name is missing else "texts"
                    raise InputError(f"the {short} end after {position:,}; give each text one id")
                rows += table.of(result, name)
        return rows

    @staticmethod
    def forget(sentence: Sentence, tags: bool = True, predicates: bool = False) -> Sentence:
        """Hide a corpus sentence's tags, lemmas and tree, or its predicates, from the model."""
        if tags:
            sentence = replace(sentence, pos=None, xpos=None, lemmas=None, feats=None, tree=None)
        return replace(sentence, predicates=None, frames=()) if predicates else sentence

    def read(self, path: StrPath, format: str | None = None, **options: Any) -> Iterator[Sentence]:
        """Stream the sentences or documents of a file or folder, ready for `label`.

        `format` is a corpus format, "csv", "tsv", "text" (running text), "lines" (a sentence a
        line) or "words" (the same, already tokenised). By default the extension tells, or else it
        is "text". `read_input` has the `options`, such as a table's `text_column`.
        """
        return read_input(path, format, self.tokenizer, **options)

    def derivations(
        self, sentences: Iterable[Sentence | str], *, jobs: int = 1
    ) -> list[Parse | None]:
        """Each sentence's best CCG parse; None if it is refused or the method has none.

        A text of several sentences gives a parse for each.
        """
        stream = batches(as_sentences(sentences), BATCH_WORDS // job_count(jobs))
        return list(_flattened(map_batches(Labeller._derive_batch, self, stream, jobs)))

    def _derive_batch(self, batch: Batch) -> list[Parse | None]:
        sentences = single_sentences(batch, self.tokenizer)
        wanted = [i for i, sentence in enumerate(sentences) if 0 < len(sentence.words) <= MAX_WORDS]
        inputs = [as_in_training(sentences[i], self.tokenizer) for i in wanted]
        with self._until_warm("derive"):
            found = dict(zip(wanted, self.model.derivations(inputs) if inputs else [], strict=True))
        if found:
            self._warm.add("derive")
        return [_own_words(found.get(i), sentence) for i, sentence in enumerate(sentences)]

    def forests(
        self,
        text: str | Iterable[Sentence | str],
        *,
        budget: int | None = None,
        gold_roles: bool = False,
    ) -> Forests:
        """Each sentence's packed CCG forest, whose `best()` and `kbest(i, k)` give parses.

        It is weighed by the frames that the model finds or, with `gold_roles`, by the input's own.
        """
        options = ParseOptions(budget=budget, gold_roles=gold_roles)
        return text_forests(self.model, self.tokenizer, text, options)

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


_arrived: dict[bytes, Labeller] = {}


def _arrive(key: bytes, meta: np.ndarray, arrays: Arrays) -> Labeller:
    """joblib sends the labeller to a worker with each batch, but it is set up only once."""
    labeller = _arrived.get(key)
    if labeller is None:
        _arrived.clear()
        labeller = _arrived[key] = Labeller._from_state(json.loads(meta.tobytes()), arrays)
    return labeller


def _flattened[Item](stream: Generator[list[Item]]) -> Generator[Item]:
    with closing(stream):  # which ends its workers
        for batch in stream:
            yield from batch


def _own_words(parse: Parse | None, sentence: Sentence) -> Parse | None:
    if parse is None:
        return None
    for leaf, word in zip(parse.leaves(), sentence.words, strict=True):
        leaf.word = word
    return replace(parse, id=sentence.id)
