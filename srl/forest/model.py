"""`ForestModel`: what is learned, how it is saved, and the calls of the `Model` protocol."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np

from ccg import Grammar, Parse
from ccg.base.arrayfile import Arrays
from ccg.base.files import read_lines
from ccg.base.progress import Progress, silent
from ccg.errors import InputError
from srl.forest.decoding.constraints import Constraints
from srl.forest.decoding.labelling import BatchLabeller, Calibration
from srl.forest.decoding.pairs import choose_cues
from srl.forest.examples import usable
from srl.forest.inventory.senses import Senses
from srl.forest.inventory.vectors import (
    NO_VECTORS,
    Vectors,
    count_vectors,
    join_vectors,
    read_vectors,
)
from srl.forest.inventory.vocabulary import Vocabulary
from srl.forest.scorers.network import Network
from srl.forest.scorers.nn.tape import Tape
from srl.forest.scorers.storage import pack, unpack
from srl.forest.settings import Settings
from srl.forest.syntax.chart import Chart, Syntax, slot_kinds
from srl.forest.syntax.lattice import Prior
from srl.forest.training.loop import fit, length_batches
from srl.model import TrainOptions
from srl.rolesets import read_rolesets
from srl.sentence import Sentence
from srl.tokenizer import Tokenizer
from supertag.lexicon import SeedLexicon, default_lexicon

_BATCH = 2048  # words labelled at once; more would leave the processor's cache
_LEXICON_SAMPLE = 60_000  # words parsed to summarise the learned lexicon
_LEXICON_WORDS = 1000
_RULES = "rules/"  # the parser's tables, without which a model starts a fifth slower
_RULES_SAMPLE = 250_000  # words parsed to fill them


def _network(meta: dict[str, Any], arrays: Arrays) -> Network:
    settings, lexicon = Settings(**meta["settings"]), SeedLexicon.from_text(meta["seed"])
    vocabulary = Vocabulary(
        meta["tables"], Senses(**meta["senses"]), meta["vectors"], lexicon.words
    )
    prior, grammar = Prior(lexicon, vocabulary.pos), Grammar(meta["grammar"])
    tables = {k.removeprefix(_RULES): v for k, v in arrays.items() if k.startswith(_RULES)}
    syntax = Syntax(prior, grammar, meta["kinds"], settings, tables)
    return Network(settings, vocabulary, unpack(arrays, "vectors/")["table"], syntax, meta["cues"])


def _vectors(corpus: Sequence[Sentence], options: TrainOptions) -> Vectors:
    vectors = NO_VECTORS
    if options.vectors:
        vectors = read_vectors(options.vectors, {w.lower() for s in corpus for w in s.words})
    if path := options.raw_text:
        if path == "-":
            raise InputError("raw text is read twice, so it must be a file, not standard input")
        tokenizer = Tokenizer.learn(corpus)

        def text() -> Iterator[Sequence[str]]:
            lines = (line for _, line in read_lines(path, keep_ends=True))
            yield from (tokenizer.normalise(s.words) for s in tokenizer.stream(lines))
            yield from (sentence.words for sentence in corpus)

        vectors = join_vectors(vectors, count_vectors(text))
    return vectors


def _treebank_free(s: Sentence) -> Sentence:
    """Only what the method may read gets past this."""
    predicates = tuple(frame.predicate for frame in s.frames)
    return Sentence(s.words, None, s.pos, s.xpos, s.lemmas, s.feats, predicates, s.frames)


def _sample(corpus: Sequence[Sentence], words: int) -> Sequence[Sentence]:
    return corpus[:: sum(len(s.words) for s in corpus) // words + 1]


class ForestModel:
    """Roles from a network that drives a CCG chart, trained from the roles alone."""

    def __init__(self, meta: dict[str, Any], arrays: Arrays) -> None:
        self._meta, self._arrays = meta, arrays
        self.network = _network(meta, arrays)
        self._members = [unpack(arrays, f"{k}/") for k in range(self.network.settings.members)]
        self.constraints = Constraints(*meta["constraints"])
        calibration = Calibration(*meta["calibration"])
        self._label = BatchLabeller(self.network, self._members, self.constraints, calibration)

    @classmethod
    def train(
        cls,
        corpus: Sequence[Sentence],
        options: TrainOptions,
        progress: Progress = silent,
        **changes: Any,
    ) -> Self:
        """Learn from sentences with frames. `changes` override fields of `Settings`."""
        if options.charts:
            raise InputError(
                "the forest method regrows its charts as it learns; "
                "leave out --charts, or choose --method chart, c-dep or c-dep+"
            )
        corpus = [_treebank_free(sentence) for sentence in corpus if sentence.words]
        tags = (tag for sentence in corpus for tag in sentence.pos or ())
        lexicon = SeedLexicon.load(options.lexicon or default_lexicon(tags))
        grammar = Grammar.load(lexicon.grammar)
        rolesets = read_rolesets(options.frames) if options.frames else {}
        examples = usable(options.examples or (), corpus)
        senses = Senses.learn(corpus, list(rolesets.values()), examples)
        tables = Vocabulary.count(corpus, senses, examples)
        settings = Settings.for_corpus(sum(len(s.words) for s in corpus), tables["spans"])
        settings = replace(settings, **{"passes": options.passes or settings.passes, **changes})
        vectors = _vectors(corpus, options)
        meta: dict[str, Any] = {
            "settings": asdict(settings),
            "seed": lexicon.text,
            "grammar": grammar.text,
            "kinds": slot_kinds(Prior(lexicon, []).categories, grammar),
            "tables": tables,
            "senses": senses.state(),
            "vectors": vectors.words,
            "cues": choose_cues(Vocabulary(tables, senses, [], []), corpus),
            "constraints": Constraints.learn(f for sentence in corpus for f in sentence.frames),
        }
        arrays = pack({"table": np.pad(vectors.table, ((0, 1), (0, 0)))}, "vectors/")

        run = hashlib.sha256(json.dumps([meta, options.seed, repr([corpus, examples])]).encode())
        run.update(arrays["vectors/table"].tobytes())
        members, meta["calibration"] = fit(
            _network(meta, arrays),
            corpus,
            examples,
            meta["constraints"],
            options,
            run.hexdigest(),
            progress,
        )
        for number, weights in enumerate(members):
            arrays |= pack(weights, f"{number}/")
        model = cls(meta, arrays)
        meta["lexicon"] = {}
        if settings.forest:
            meta["lexicon"] = model._count_lexicon(_sample(corpus, _LEXICON_SAMPLE))
            arrays |= model._fill_rules(_sample(corpus, _RULES_SAMPLE))
        return model

    def label(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        labelled = [None if s.words else replace(s, frames=()) for s in sentences]
        for batch in length_batches(sentences, _BATCH):
            for i, frames in zip(batch, self._label([sentences[i] for i in batch]), strict=True):
                labelled[i] = replace(sentences[i], frames=frames)
        return list(filter(None, labelled))

    def derivations(self, sentences: Sequence[Sentence]) -> list[Parse | None]:
        parses: list[Parse | None] = [None] * len(sentences)
        for batch, chart in self._charts(sentences):
            for i, parse in zip(batch, chart.best(), strict=True):
                parses[i] = parse
        return parses

    def lexicon(self) -> dict[str, dict[str, float]]:
        """The learned lexicon: category probabilities for each POS tag, then for common words."""
        return self._meta["lexicon"]

    def state(self) -> tuple[dict[str, Any], Arrays]:
        return self._meta, self._arrays

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        return cls(meta, arrays)

    def _charts(
        self, sentences: Sequence[Sentence], thorough: bool = True
    ) -> Iterator[tuple[list[int], Chart]]:
        network = self.network
        for batch in length_batches(sentences, _BATCH):
            tape, words = (
                Tape(self._members[0]),
                network.vocabulary.encode([sentences[i] for i in batch]),
            )
            beam = np.full(len(batch), network.settings.beam)
            yield batch, network.parse(tape, words, network.read(tape, words), beam, thorough)

    def _fill_rules(self, sample: Sequence[Sentence]) -> Arrays:
        """Parse bare words, whose lattices are the widest, and keep what the parser works out."""
        for _ in self._charts([Sentence(sentence.words) for sentence in sample], thorough=False):
            pass
        return {_RULES + name: rows for name, rows in self.network.syntax.parser.tables().items()}

    def _count_lexicon(self, sample: Sequence[Sentence]) -> dict[str, dict[str, float]]:
        """Count the categories of the best derivations."""
        names = [str(category) for category in self.network.syntax.categories]
        by_tag: dict[str, Counter[str]] = defaultdict(Counter)
        by_word: dict[str, Counter[str]] = defaultdict(Counter)
        for batch, chart in self._charts(sample):
            categories = iter(chart.best().tags.tolist())
            for sentence in (sample[i] for i in batch):
                for k, word in enumerate(sentence.words):
                    name = names[next(categories)]
                    by_word[word.lower()][name] += 1
                    if sentence.pos:
                        by_tag[f"<{sentence.pos[k]}>"][name] += 1
        return {
            key: {name: round(count / counts.total(), 3) for name, count in counts.most_common(8)}
            for table in (by_tag, by_word)
            for key, counts in sorted(table.items(), key=lambda kv: -kv[1].total())[:_LEXICON_WORDS]
        }
