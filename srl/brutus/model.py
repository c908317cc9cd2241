"""The pipeline of Boxwell et al. (2011): POS, supertags, the best parse, roles on its heads."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from ccg import Forests, Grammar, Parse, Parser
from ccg.base.arrayfile import Arrays, require, under
from ccg.base.progress import Progress, silent
from ccg.errors import InputError
from srl.brutus.charts import Charts, Tags, gold_charts, seed_charts, stored_charts, worded
from srl.brutus.predicates import Senses, find_predicates, train_finder
from srl.brutus.roles import (
    BY_SHARE,
    Examples,
    Instances,
    RoleModel,
    auxiliary_dependencies,
    roleless_dependencies,
)
from srl.model import TrainOptions
from srl.sentence import Frame, Sentence
from supertag import MaxentTagger, TaggedSentence, widening
from supertag.lattices import BETAS, WIDEST

_TAGGERS = ("supertagger", "finder", "pos_tagger")
_REHEARSED = 2000  # sentences that training parses as labelling would, to fill the rule tables


class Harvest(NamedTuple):
    """What one pass over the charts yields."""

    examples: Examples
    supertagged: list[TaggedSentence]  # from the best parses, to teach the secondary supertagger

    @classmethod
    def gather(
        cls, charts: Charts, progress: Progress = silent, instances: Instances = BY_SHARE
    ) -> Harvest:
        examples, tagged = Examples(Senses.learn(charts.sentences), instances), []
        for forests, sentences in charts.batches():
            names = [str(category) for category in forests.lattices.categories]
            tags = iter(examples.add(forests, sentences).tags.tolist())
            tagged += [
                TaggedSentence(s.words, tuple(names[next(tags)] for _ in s.words))
                for s in sentences
            ]
            progress("Reading the charts", len(tagged), len(charts.sentences))
        return cls(examples, tagged)


def tag_and_parse(
    supertagger: MaxentTagger, parser: Parser, sentences: Sequence[Sentence], pos: Tags | None
) -> Iterator[tuple[list[int], Forests]]:
    """Parse with beta-best supertags; see `supertag.widening`."""
    words = [sentence.words for sentence in sentences]
    return widening(parser, supertagger.nbest(words, pos, n=WIDEST, beta=BETAS[-1]), words)


@dataclass(frozen=True)
class BrutusModel:
    """The methods `chart`, `c-dep`, `c-dep+` and `gold`; see `srl.model.Model`."""

    parser: Parser
    role_model: RoleModel
    supertagger: MaxentTagger
    finder: MaxentTagger
    pos_tagger: MaxentTagger | None = None
    rules: Arrays = field(kw_only=True)  # `parser`'s, as training left them

    @classmethod
    def train(
        cls, corpus: Sequence[Sentence], options: TrainOptions, progress: Progress = silent
    ) -> Self:
        corpus = worded(corpus)
        charts = _charts(corpus, options, progress)
        examples, supertagged = Harvest.gather(charts, progress)
        progress("Training the role models", 0, 1)
        roles = RoleModel.train(examples, identifier=options.method in ("chart", "gold"))
        if options.method == "c-dep+":
            exceptions = {*auxiliary_dependencies(), *roleless_dependencies(examples)}
            roles = replace(roles, exceptions=tuple(sorted(exceptions)))
        progress("Training the role models", 1, 1)
        pos, seed = charts.pos, options.seed
        pos_tagger = None
        if pos:
            tagged = [TaggedSentence(s.words, row) for s, row in zip(supertagged, pos, strict=True)]
            pos_tagger = MaxentTagger.train(tagged, seed=seed, progress=progress)
        supertagger = MaxentTagger.train(supertagged, pos, seed=seed, progress=progress)
        finder = train_finder(charts.sentences, pos, seed)
        parser, every = Parser(charts.grammar), len(charts.sentences) // _REHEARSED + 1
        sample = charts.sentences[::every], pos and pos[::every]
        deque(tag_and_parse(supertagger, parser, *sample), 0)
        return cls(parser, roles, supertagger, finder, pos_tagger, rules=parser.tables())

    @property
    def roles(self) -> tuple[str, ...]:
        return self.role_model.roles

    def label(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        pos = self._pos(sentences)
        sense = self.role_model.senses.sense
        labelled = [
            replace(s, predicates=found, frames=tuple(Frame(i, sense(s.words[i])) for i in found))
            for s, found in zip(
                sentences, find_predicates(self.finder, sentences, pos), strict=True
            )
        ]
        wanted = [i for i, sentence in enumerate(labelled) if sentence.frames]
        todo = [labelled[i] for i in wanted]
        pos = pos and [pos[i] for i in wanted]
        for numbers, forests in tag_and_parse(self.supertagger, self.parser, todo, pos):
            found = self.role_model.label(forests, forests.best(), [todo[i] for i in numbers])
            for i, frames in zip(numbers, found, strict=True):
                labelled[wanted[i]] = replace(todo[i], frames=frames)
        return labelled

    def derivations(self, sentences: Sequence[Sentence]) -> list[Parse | None]:
        parses: list[Parse | None] = [None] * len(sentences)
        pos = self._pos(sentences)
        for numbers, forests in tag_and_parse(self.supertagger, self.parser, sentences, pos):
            for i, parse in zip(numbers, forests.best(), strict=True):
                parses[i] = parse
        return parses

    def _pos(self, sentences: Sequence[Sentence]) -> Tags | None:
        """Use a sentence's own tags if they are of the training corpus's set, else predict them."""
        if self.pos_tagger is None:
            return None
        known = set(self.pos_tagger.tags)
        given = [
            next((row for row in (s.pos, s.xpos) if row and known.issuperset(row)), None)
            for s in sentences
        ]
        bare = [s.words for s, row in zip(sentences, given, strict=True) if row is None]
        guesses = iter(self.pos_tagger.tag(bare))
        return [row or next(guesses).tags for row in given]

    def state(self) -> tuple[dict[str, Any], Arrays]:
        meta: dict[str, Any] = {"grammar": self.parser.grammar.text}
        arrays = {f"rules/{name}": array for name, array in self.rules.items()}
        parts = {"roles": self.role_model} | {name: getattr(self, name) for name in _TAGGERS}
        for name, part in parts.items():
            if part:
                meta[name], own = part.state()
                arrays.update({f"{name}/{key}": array for key, array in own.items()})
        return meta, arrays

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        def part(name: str) -> tuple[dict[str, Any], Arrays]:
            return meta[name], under(arrays, f"{name}/")

        taggers = [MaxentTagger.from_state(*part(name)) for name in _TAGGERS if name in meta]
        require(all(name in meta for name in _TAGGERS[:2]), "the taggers")
        needed = ["pos_tagger" in meta] * 2 + [False]  # the POS tagger's tags go to the other two
        require([x.needs_pos for x in taggers] == needed[: len(taggers)], "the taggers")
        rules = under(arrays, "rules/")
        parser = Parser(Grammar(meta["grammar"]), rules)
        return cls(parser, RoleModel.from_state(*part("roles")), *taggers, rules=rules)


def _charts(corpus: Sequence[Sentence], options: TrainOptions, progress: Progress) -> Charts:
    if options.method == "gold":
        if options.charts is not None:
            raise InputError("the gold method learns from the corpus's trees; leave out --charts")
        return gold_charts(corpus, progress)
    if options.charts is not None:
        return stored_charts(corpus, options.charts, options.jobs)
    return seed_charts(corpus, options.lexicon, options.jobs, progress)
