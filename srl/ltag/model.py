"""The methods `synt-tag` and `sem-tag`: supertagging, then the LDA, then roles."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

from ccg.base.arrayfile import Arrays, are_strings, require
from ccg.base.progress import Progress, silent
from srl.ltag.candidates import Candidate, Parse
from srl.ltag.decision_tree import DecisionTree
from srl.ltag.predicates import Predicates
from srl.ltag.treebank import extractions
from srl.model import TrainOptions
from srl.sentence import Argument, Frame, Sentence
from supertag.ltag import DependencyAnalyzer, TrigramTagger
from supertag.roles import base_role, role_number

_DISTANT_LEAF = 5  # the fewest examples behind a decision on a modifier
_FRAME_SCORE = 1.0  # SEM-TAG's roles are read off the frame, with no second opinion


class Filler(NamedTuple):
    """A candidate with the role proposed for it."""

    candidate: Candidate
    role: str  # without a C- or R- prefix
    score: float


def gold_argument(parse: Parse, candidate: Candidate, frame: Frame) -> Argument | None:
    """The argument that holds a candidate's head word, or else its content word."""
    for word in (candidate.word, parse.content_word(candidate.word)):
        for argument in frame.arguments:
            if argument.start is None or argument.end is None:
                if argument.head == word:
                    return argument
            elif argument.start <= word < argument.end:
                return argument
    return None


class TagModel:
    """Chen and Rambow's labeller. It learns from trees with roles, and labels words alone."""

    def __init__(
        self,
        tagger: TrigramTagger,
        predicates: Predicates,
        classifiers: dict[str, DecisionTree],
        roles: Sequence[str],
    ) -> None:
        """`classifiers` has "distant", and for SYNT-TAG "deep", unless it had no examples."""
        self.tagger, self.predicates = tagger, predicates
        self.analyzer = DependencyAnalyzer(tagger.frames)
        self._classifiers, self.roles = classifiers, tuple(sorted(roles))

    @classmethod
    def train(
        cls, corpus: Sequence[Sentence], options: TrainOptions, progress: Progress = silent
    ) -> Self:
        semantic = options.method == "sem-tag"
        extracted = extractions(corpus, semantic=semantic, progress=progress)
        parses = [Parse(s.words, e.analysis()) for s, e in zip(corpus, extracted, strict=True)]
        return cls.from_parses(corpus, parses, semantic, seed=options.seed, progress=progress)

    @classmethod
    def from_parses(
        cls,
        corpus: Sequence[Sentence],
        parses: Sequence[Parse],
        semantic: bool,
        *,
        distant: bool = True,
        seed: int = 0,
        progress: Progress = silent,
    ) -> Self:
        """Learn from gold parses. Without `distant`, label only what the paper does."""
        tagger = TrigramTagger.train(
            [sentence.words for sentence in corpus],
            [parse.analysis.frames for parse in parses],
            seed=seed,
            progress=progress,
        )
        predicates = Predicates.learn(corpus, parses)
        kinds = [kind for kind, wanted in (("deep", not semantic), ("distant", distant)) if wanted]
        classifiers = {}
        for done, kind in enumerate(kinds):
            progress("Growing decision trees", done, len(kinds))
            rows, labels = [], []
            for sentence, parse in zip(corpus, parses, strict=True):
                for frame in sentence.frames:
                    lemma = predicates.lemma(parse, frame.predicate)
                    for candidate, row in _described(kind, parse, frame.predicate, lemma):
                        gold = gold_argument(parse, candidate, frame)
                        rows.append(row)
                        labels.append(base_role(gold.role) if gold else "")
            if rows:
                least = 1 if kind == "deep" else _DISTANT_LEAF
                classifiers[kind] = DecisionTree.train(rows, labels, least=least, seed=seed)
            progress("Growing decision trees", done + 1, len(kinds))
        roles = {a.role for sentence in corpus for f in sentence.frames for a in f.arguments}
        return cls(tagger, predicates, classifiers, sorted(roles))

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Parse]:
        """Supertag the words, and link them."""
        analyses = self.analyzer.analyse(self.tagger.tag(sentences))
        return [Parse(*pair) for pair in zip(sentences, analyses, strict=True)]

    def _fillers(self, frames: Sequence[tuple[Parse, int]]) -> list[list[Filler]]:
        """For each (parse, predicate), the candidates that get a role, the local ones first."""
        found: list[list[Filler]] = [[] for _ in frames]
        if "deep" not in self._classifiers:
            for (parse, predicate), fillers in zip(frames, found, strict=True):
                for candidate in parse.local(predicate):
                    if role := parse.syntax(predicate).nodes[candidate.node].role:
                        fillers.append(Filler(candidate, base_role(role), _FRAME_SCORE))
        lemmas = [self.predicates.lemma(*frame) for frame in frames]
        for kind, classifier in sorted(self._classifiers.items()):
            described = [
                (fillers, candidate, row)
                for frame, lemma, fillers in zip(frames, lemmas, found, strict=True)
                for candidate, row in _described(kind, *frame, lemma)
            ]
            decisions = classifier.predict([row for *_, row in described])
            for (fillers, candidate, _), (role, score) in zip(described, decisions, strict=True):
                if role:
                    fillers.append(Filler(candidate, role, score))
        return found

    def _resolve(self, parse: Parse, fillers: list[Filler]) -> list[tuple[Candidate, Argument]]:
        """Keep arguments apart, and mark a repeated numbered role as a piece of the first."""
        kept: list[tuple[Candidate, Argument]] = []
        for candidate, role, score in sorted(fillers, key=lambda filler: _rank(*filler)):
            predicate, word, start, end = candidate[:4]
            is_pronoun = parse.frames[word].projections[0].startswith("WH")
            if any(a.role == role for _, a in kept) and (role_number(role) or is_pronoun):
                if candidate.node < 0 and not is_pronoun:
                    continue
                role = f"R-{role}" if is_pronoun else f"C-{role}"
            taken = [(predicate, predicate + 1), *((c.start, c.end) for c, _ in kept)]
            if role in self.roles and all(end <= a or b <= start for a, b in taken):
                head = parse.content_word(word)
                head = head if start <= head < end else word
                kept.append((candidate, Argument(role, start, end, head, score)))
        return sorted(kept, key=lambda pair: pair[0].start)

    def arguments(
        self, frames: Sequence[tuple[Parse, int]]
    ) -> list[list[tuple[Candidate, Argument]]]:
        """For each (parse, predicate), its arguments in order, each with its candidate."""
        found = zip(frames, self._fillers(frames), strict=True)
        return [self._resolve(parse, fillers) for (parse, _), fillers in found]

    def label(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        parses = self.parse([sentence.words for sentence in sentences])
        wanted = [
            self.predicates.find(parse) if sentence.predicates is None else sentence.predicates
            for sentence, parse in zip(sentences, parses, strict=True)
        ]
        pairs = [(parse, p) for parse, words in zip(parses, wanted, strict=True) for p in words]
        frames = (
            Frame(predicate, self.predicates.sense(parse, predicate), tuple(a for _, a in found))
            for (parse, predicate), found in zip(pairs, self.arguments(pairs), strict=True)
        )
        return [
            replace(sentence, frames=tuple(next(frames) for _ in words))
            for sentence, words in zip(sentences, wanted, strict=True)
        ]

    def derivations(self, sentences: Sequence[Sentence]) -> list[Any]:
        """These methods use no CCG."""
        return [None] * len(sentences)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        parts: dict[str, Any] = {"tagger": self.tagger, **self._classifiers}
        meta = {"predicates": self.predicates._asdict(), "roles": list(self.roles)}
        arrays: Arrays = {}
        for name, part in parts.items():
            meta[name], own = part.state()
            arrays |= {f"{name}.{key}": array for key, array in own.items()}
        return meta, arrays

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        def own(name: str) -> Arrays:
            return {k.split(".")[1]: a for k, a in arrays.items() if k.startswith(f"{name}.")}

        kinds = [kind for kind in ("deep", "distant") if kind in meta]
        usual, senses = Predicates(**meta["predicates"])
        require(isinstance(usual, dict) and are_strings([*senses.values()]), "the predicates")
        require(are_strings(meta["roles"]), "the roles")
        return cls(
            TrigramTagger.from_state(meta["tagger"], own("tagger")),
            Predicates(**meta["predicates"]),
            {kind: DecisionTree.from_state(meta[kind], own(kind)) for kind in kinds},
            meta["roles"],
        )


def _described(
    kind: str, parse: Parse, predicate: int, lemma: str
) -> list[tuple[Candidate, tuple[str, ...]]]:
    if kind == "deep":
        return [(c, parse.deep_features(c, lemma)) for c in parse.local(predicate)]
    return [(c, parse.distant_features(c, lemma)) for c in parse.distant(predicate)]


def _rank(candidate: Candidate, role: str, score: float) -> tuple[bool, float]:
    """Local arguments come first, from the left; then the others, the surest first."""
    return (False, candidate.start) if candidate.node >= 0 else (True, -score)
