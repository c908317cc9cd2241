"""`ForestModel`: the calls of the `Model` protocol."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self
lazy from pathlib import Path

from ccg.base.arrayfile import Arrays
from ccg.base.progress import Progress, silent
from ccg.errors import InputError, RolecallError
from srl.forest.inventory.vocabulary import PARTICLE, length_batches
from srl.forest.parts import SYNTAX, make_labeller, make_network
from srl.model import TrainOptions
from srl.sentence import Argument, Frame, Sentence
lazy from ccg import Forests, Parse
lazy from ccg.base.files import StrPath
lazy from srl.forest.inventory.shelves import shelve, unshelve
lazy from srl.forest.migration import from_format_1
lazy from srl.forest.syntax.learning import TEXT_WORDS, learn_grammar
lazy from srl.forest.training.inventory import Saved
lazy from srl.forest.training.roles import digest, learn_roles
lazy from srl.forest.training.teacher import LabelledText, label_text
lazy from srl.tokenizer import Tokenizer
lazy from supertag.lexicon import SeedLexicon, default_lexicon

_BATCH = 1024  # words labelled at once; more would leave the processor's cache


def _treebank_free(s: Sentence) -> Sentence:
    """Only what the method may read gets past this."""
    predicates = tuple(frame.predicate for frame in s.frames)
    frames = tuple(
        Frame(f.predicate, f.sense, tuple(Argument(*a[:4]) for a in f.arguments), f.particles)
        for f in s.frames
    )
    return Sentence(s.words, None, s.pos, s.xpos, s.lemmas, s.feats, predicates, frames)


def _is_labelled(s: Sentence) -> bool:
    """Whether its frames are a model's: a corpus's have no scores."""
    whole = s.predicates == tuple(frame.predicate for frame in s.frames)
    return whole and all(frame.score is not None for frame in s.frames)


class ForestModel:
    """Roles from one or more scorers, and a CCG grammar that is learned from those roles."""

    def __init__(self, meta: dict[str, Any], arrays: Arrays) -> None:
        self._meta, self._arrays = meta, arrays
        self.network = make_network(meta, arrays)
        self.labeller = make_labeller(meta, arrays, self.network)

    @classmethod
    def train(
        cls,
        corpus: Sequence[Sentence],
        options: TrainOptions,
        progress: Progress = silent,
        *,
        start: ForestModel | None = None,
        teacher: ForestModel | None = None,
        text: LabelledText | None = None,
        **changes: Any,
    ) -> Self:
        """Learn the roles, then the grammar. `changes` override fields of `Settings`.

        It goes on from `start`, and learns also from the `text` that `teacher.teach` has labelled.
        """
        if options.charts:
            raise InputError(
                "the forest method regrows its charts as it learns; "
                "leave out --charts, or choose --method chart, c-dep or c-dep+"
            )
        corpus = [_treebank_free(sentence) for sentence in corpus if sentence.words]
        tags = (tag for sentence in corpus for tag in sentence.pos or ())
        lexicon = SeedLexicon.load(options.lexicon or default_lexicon(tags))
        parents = [None if m is None else Saved(*unshelve(*m.state())) for m in (start, teacher)]
        meta, arrays = learn_roles(
            corpus, options, progress, parents[0], parents[1], text, **changes
        )
        if start and not options.lexicon and not start.network.shape.forest_features:
            # A few sentences would teach a worse grammar than the one that it has.
            arrays |= {k: v for k, v in start._arrays.items() if k.startswith(SYNTAX)}
            return cls(meta | {"syntax": start._meta["syntax"]}, arrays)
        more = text.sample(TEXT_WORDS) if text else ()
        return cls(meta, arrays).with_grammar(lexicon, corpus, more, options, progress)

    def teach(
        self, tokenizer: Tokenizer, paths: Sequence[StrPath], folder: StrPath, progress: Progress
    ) -> LabelledText:
        """Label raw text for a student, keeping the labels under `folder` for later runs."""
        meta, arrays = self.state()
        meta = {name: part for name, part in meta.items() if name != "syntax"}
        arrays = {k: v for k, v in arrays.items() if not k.startswith(SYNTAX)}
        own = digest([meta, tokenizer.state()], arrays, tokenizer.arrays())[:16]
        return label_text(self.labeller, tokenizer, paths, Path(folder, own), progress)

    def with_grammar(
        self,
        lexicon: SeedLexicon,
        corpus: Sequence[Sentence],
        text: Iterable[Sentence] = (),
        options: TrainOptions | None = None,
        progress: Progress = silent,
    ) -> Self:
        """The same scorers under a newly learned grammar. `text` has a teacher's frames."""
        scorer, vocabulary = self.labeller.scorers[0], self.network.vocabulary
        syntax, learned = learn_grammar(
            scorer, vocabulary, lexicon, corpus, text, options or TrainOptions(), progress
        )
        arrays = {k: v for k, v in self._arrays.items() if not k.startswith(SYNTAX)}
        arrays |= {SYNTAX + name: array for name, array in learned.items()}
        return type(self)(self._meta | {"syntax": syntax}, arrays)

    @property
    def threads(self) -> float:
        """How many jobs stay threads: an encoder is too large to copy into worker processes."""
        return math.inf if "encoder" in self._meta else 2

    @property
    def roles(self) -> list[str]:
        return [role for role in self.network.vocabulary.roles if role != PARTICLE]

    def label(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        labelled = [None if s.words else replace(s, frames=()) for s in sentences]
        for batch in length_batches(sentences, _BATCH):
            for i, frames in zip(batch, self._frames([sentences[i] for i in batch]), strict=True):
                labelled[i] = replace(sentences[i], frames=frames)
        return list(filter(None, labelled))

    def _frames(self, sentences: Sequence[Sentence]) -> list[tuple[Frame, ...]]:
        grammar = self.labeller.grammar
        if grammar and grammar.reads_frames and not grammar.vocabulary.spans:
            return grammar.with_spans(*self.labeller.read(sentences))
        return self.labeller(sentences)

    def forests(
        self, sentences: Sequence[Sentence], budget: int | None = None, gold: bool = False
    ) -> Forests:
        """The forests of a batch with no empty sentence, weighed by the frames that it finds.

        With `gold`, the sentences' own frames weigh them instead.
        """
        grammar = self.labeller.grammar
        if grammar is None:
            raise RolecallError("this model has no grammar; train it again")
        if gold and not grammar.reads_frames:
            raise RolecallError("this model is too old to parse under given roles; train it again")
        if grammar.reads_frames and not gold:
            return grammar.forests(*self.labeller.read(sentences), budget)
        words = self.network.vocabulary.encode(sentences)
        scores = self.labeller.scorers[0].read(words).scores
        return grammar.forests(words, scores, [s.frames for s in sentences], budget)

    def derivations(self, sentences: Sequence[Sentence]) -> list[Parse | None]:
        parses: list[Parse | None] = [None] * len(sentences)
        grammar = self.labeller.grammar
        if grammar is None:
            return parses
        # What has just been labelled is not labelled again.
        known = [grammar.reads_frames and _is_labelled(sentence) for sentence in sentences]
        for gold in set(known):
            places = [i for i, own in enumerate(known) if own == gold]
            for batch in length_batches([sentences[i] for i in places], 2 * _BATCH):
                best = self.forests([sentences[places[k]] for k in batch], gold=gold).best()
                for k, parse in zip(batch, best, strict=True):
                    parses[places[k]] = parse
        return parses

    def lexicon(self) -> dict[str, dict[str, float]]:
        """The learned lexicon: category probabilities for each POS tag, then for common words."""
        return self._meta["syntax"]["lexicon"]

    def state(self) -> tuple[dict[str, Any], Arrays]:
        return shelve(self._meta, self._arrays)

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        return cls(*from_format_1(meta, arrays)) if "settings" in meta else cls(meta, arrays)
