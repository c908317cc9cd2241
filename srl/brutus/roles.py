"""Brutus's two stages: find the words that bear a role, then say which role."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse import csr_matrix
lazy from sklearn.linear_model import LogisticRegression

from ccg import Category, Forests, Trees
from ccg.base.arrayfile import Arrays, are_finite, are_indices, are_strings, require
from ccg.base.files import read_lines
from ccg.errors import InputError
from srl.brutus.edges import Joined, count_edges
from srl.brutus.features import (
    DEPENDENCY,
    NO_DEPENDENCY,
    SYNTAX,
    Candidates,
    candidates,
    dependency_name,
    join,
)
from srl.brutus.predicates import Senses
from srl.brutus.projection import Constituents
from srl.sentence import Frame, Sentence

IDENTIFIER_PRIOR, CLASSIFIER_PRIOR = 1.0, 5.0
_ITERATIONS = 500
# Counts of edges span five orders of magnitude, so the light instances settle late.
_TOLERANCE, _EDGE_TOLERANCE = 1e-3, 1e-5
_RAREST_ROLE = 0.001  # a role with a smaller share is all but never chosen, yet slows training
# A guess raises F1 if it is right more than about half F1 of the time.
_ROLE_RATE = 1 / 3


class Maxent(NamedTuple):
    """A linear model. Feature f has the weights in row `rows[f]`; row 0 is for unseen ones."""

    rows: np.ndarray
    weights: np.ndarray  # [rows, classes]
    bias: np.ndarray

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        labels: np.ndarray,
        weight: np.ndarray,
        size: int,
        prior: float,
        tolerance: float,
    ) -> Maxent:
        """Learn the classes 0 to max(labels), which all occur, under a Gaussian prior."""
        seen = np.bincount(features.ravel(), minlength=size) > 0
        rows = (np.cumsum(seen) * seen).astype(np.int32)
        classes = labels.max() + 1
        weights, bias = np.zeros((rows.max() + 1, classes), "f4"), np.zeros(classes, "f4")
        if classes > 1:
            starts = np.arange(len(features) + 1) * features.shape[1]
            matrix = csr_matrix((np.ones(features.size, "f4"), rows[features].ravel(), starts))
            model = LogisticRegression(
                alpha=1 / prior, solver="newton-cg", max_iter=_ITERATIONS, tol=tolerance
            )
            model.fit(matrix, labels, sample_weight=weight)
            fitted = len(model.intercept_)  # of two classes, scikit-learn scores only the second
            weights[:, -fitted:], bias[-fitted:] = model.coef_.T, model.intercept_
        return cls(rows, weights, bias)

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        scores = self.bias + sum(self.weights[column] for column in self.rows[features].T)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def _predicates(sentences: Sequence[Sentence], offsets: np.ndarray) -> list[tuple[int, Frame, int]]:
    """List each frame with the number of its sentence and its predicate's place in the batch."""
    return [
        (number, frame, first + frame.predicate)
        for number, (sentence, first) in enumerate(zip(sentences, offsets.tolist(), strict=False))
        for frame in sentence.frames
    ]


class Instances(NamedTuple):
    """How a chart's instances are weighed and labelled."""

    every_edge: Joined | None = None  # or else each weighs its share of the derivations
    heads_alone: bool = False  # or else a linked word of an argument's span bears the role too
    per_pair: bool = False  # scale the weights of each predicate and word to a sum of 1


BY_SHARE = Instances()


class Examples:
    """The training instances of a corpus, gathered one batch of forests at a time."""

    def __init__(self, senses: Senses, instances: Instances = BY_SHARE) -> None:
        self.senses, self.instances = senses, instances
        self.vocabulary = {"": 0}
        self.roles = {"": 0}  # no role
        self.content_votes = 0
        self._batches: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def add(self, forests: Forests, sentences: Sequence[Sentence]) -> Trees:
        """Take a batch's instances. Return the parses that the roles were placed on."""
        trees = forests.best()
        offsets = forests.lattices.sentence_offsets
        frames = _predicates(sentences, offsets)
        if not frames:
            return trees
        places = np.array([place for _, _, place in frames])
        if self.instances.every_edge is None:
            shares = forests.marginals(penalty=0.0)
            entries, dependencies, unlinked = shares.entries, shares.dependencies, None
        else:
            dependencies, unlinked = count_edges(forests, places, self.instances.every_edge)
            entries = np.ones(offsets[-1])
        found = candidates(
            forests,
            entries,
            dependencies,
            [sentence.words for sentence in sentences],
            places,
            [self.senses.lemma(sentences[s].words[frame.predicate]) for s, frame, _ in frames],
            lambda value: self.vocabulary.setdefault(value, len(self.vocabulary)),
            unlinked=unlinked,
        )
        weight = found.weight
        if self.instances.per_pair:
            pair = np.unique(found.frame * offsets[-1] + found.word, return_inverse=True)[1]
            weight = weight / np.bincount(pair, weight)[pair]
        phrases = Constituents(trees, offsets)
        gold = []
        for number, (s, frame, place) in enumerate(frames):
            first = place - frame.predicate
            for argument in frame.arguments:
                start, end, head = phrases.place(s, frame.predicate, argument)
                if self.instances.heads_alone:
                    start, end = head, head + 1
                role = self.roles.setdefault(argument.role, len(self.roles))
                gold.append((number, first + start, first + end, first + head, role))
                if argument.start is None and argument.head is not None:
                    self.content_votes += phrases.marks_content(s, frame.predicate, argument.head)
        self._batches.append((found.features, _labels(found, gold), weight))
        return trees

    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the features, role and weight of each instance."""
        if not any(labels.any() for _, labels, _ in self._batches):
            raise InputError("the corpus has no arguments to learn from; give one with roles")
        features, labels, weight = map(np.concatenate, zip(*self._batches, strict=True))
        # Values were numbered as they came, but the model must not depend on the batches.
        used = np.bincount(features.ravel(), minlength=len(self.vocabulary)) > 0
        names = ["", *sorted(compress(self.vocabulary, used))]
        numbers = np.zeros(len(used), np.int32)
        numbers[[self.vocabulary[name] for name in names]] = range(len(names))
        self.vocabulary = {name: number for number, name in enumerate(names)}
        self._batches = [(numbers[features], labels, weight)]
        return self._batches[0]


def _labels(found: Candidates, gold: list[tuple[int, int, int, int, int]]) -> np.ndarray:
    """A role goes on its span's head, and on any word of the span that a parse links instead."""
    frame, start, end, head, role = np.array(gold, int).reshape(-1, 5).T
    i, j = join(found.frame, frame)
    word = found.word[i]
    bears = (word == head[j]) | (found.linked[i] & (start[j] <= word) & (word < end[j]))
    labels = np.zeros(len(found.word), np.int32)
    labels[i[bears]] = role[j[bears]]
    return labels


def auxiliary_dependencies() -> tuple[str, ...]:
    """The dependencies that the paper's C-DEP+ ignores."""
    lines = (line for _, line in read_lines(Path(__file__).parent / "data" / "auxiliaries.txt"))
    categories = [Category.parse(line) for line in lines if line.strip()[:1] not in ("", "#")]
    return tuple(
        dependency_name(category, slot, from_predicate)
        for category in categories
        for slot in range(1, category.arity + 1)
        for from_predicate in (True, False)
    )


def roleless_dependencies(examples: Examples) -> tuple[str, ...]:
    """The dependencies that seldom bear a role in a corpus: C-DEP+'s list for any language."""
    features, labels, weight = examples.arrays()
    size = len(examples.vocabulary)
    total = np.bincount(features[:, DEPENDENCY], weight, size)
    bearing = np.bincount(features[:, DEPENDENCY], weight * (labels > 0), size)
    seldom = bearing < _ROLE_RATE * total
    return tuple(name for name, number in examples.vocabulary.items() if seldom[number])


@dataclass(frozen=True)
class RoleModel:
    """Labels single parses. With no `identifier` it is C-DEP, and with `exceptions` C-DEP+."""

    vocabulary: dict[str, int]
    roles: tuple[str, ...]
    senses: Senses
    content_heads: bool  # an argument's head is its content word, as in most corpora
    classifier: Maxent
    identifier: Maxent | None = None
    exceptions: tuple[str, ...] = ()

    @classmethod
    def train(cls, examples: Examples, *, identifier: bool, syntax: bool = True) -> RoleModel:
        """Fit the classifier and, if asked, the identifier; without `syntax`, on words alone."""
        features, labels, weight = examples.arrays()
        features = features if syntax else features[:, :SYNTAX]
        size, bears, names = len(examples.vocabulary), labels > 0, list(examples.roles)
        totals = np.bincount(labels[bears], weight[bears])
        common = bears & (totals >= _RAREST_ROLE * totals.sum())[labels]
        roles, classes = np.unique(labels[common], return_inverse=True)
        tol = _TOLERANCE if examples.instances.every_edge is None else _EDGE_TOLERANCE
        return cls(
            examples.vocabulary,
            tuple(names[role] for role in roles),
            examples.senses,
            examples.content_votes >= 0,
            Maxent.fit(features[common], classes, weight[common], size, CLASSIFIER_PRIOR, tol),
            # If every candidate bears a role there is one class, and the last class is that one.
            Maxent.fit(
                features, bears - bears.min().astype(int), weight, size, IDENTIFIER_PRIOR, tol
            )
            if identifier
            else None,
        )

    @cached_property
    def _ignored(self) -> list[int]:
        return [
            self.vocabulary[name]
            for name in (NO_DEPENDENCY, *self.exceptions)
            if name in self.vocabulary
        ]

    def label(
        self, forests: Forests, trees: Trees, sentences: Sequence[Sentence]
    ) -> list[tuple[Frame, ...]]:
        """Give arguments to the frames of sentences, from their `trees` in `forests`."""
        offsets = forests.lattices.sentence_offsets
        frames = _predicates(sentences, offsets)
        if not frames:
            return [()] * len(sentences)
        entries, dependencies = (
            np.zeros(len(forests.lattices.tags)),
            np.zeros(len(forests.dep_slot)),
        )
        first_entry = np.repeat(forests.lattices.entry_offsets[:-1], np.diff(offsets))
        entries[first_entry + trees.entries], dependencies[trees.dependencies] = 1, 1
        found = candidates(
            forests,
            entries,
            dependencies,
            [sentence.words for sentence in sentences],
            np.array([place for _, _, place in frames]),
            [self.senses.lemma(sentences[s].words[frame.predicate]) for s, frame, _ in frames],
            lambda value: self.vocabulary.get(value, 0),
        )
        if self.identifier is None:
            bears = 1.0 * ~np.isin(found.features[:, DEPENDENCY], self._ignored)
        else:
            bears = self.identifier.probabilities(found.features)[:, -1]
        chosen = np.flatnonzero(bears > 0.5)
        scores = self.classifier.probabilities(found.features[chosen]) * bears[chosen, None]
        heads: list[dict[int, tuple[str, float]]] = [{} for _ in frames]
        rows = scores.max(axis=1), scores.argmax(axis=1), found.frame[chosen], found.word[chosen]
        # Of two dependencies between the same words, the surer one comes last and wins.
        for score, role, number, word in sorted(zip(*(row.tolist() for row in rows), strict=True)):
            _, frame, place = frames[number]
            heads[number][word - place + frame.predicate] = self.roles[role], round(score, 4)
        phrases = Constituents(trees, offsets)
        labelled: list[list[Frame]] = [[] for _ in sentences]
        for (s, frame, _), roles in zip(frames, heads, strict=True):
            arguments = phrases.arguments(s, frame.predicate, roles, self.content_heads)
            labelled[s].append(frame._replace(arguments=arguments))
        return [tuple(row) for row in labelled]

    def state(self) -> tuple[dict[str, Any], Arrays]:
        meta = {
            "vocabulary": list(self.vocabulary),
            "roles": self.roles,
            "senses": self.senses.by_word,
            "content_heads": self.content_heads,
            "exceptions": self.exceptions,
        }
        stages = {"classifier": self.classifier, "identifier": self.identifier}
        return meta, {
            f"{name}.{part}": array
            for name, stage in stages.items()
            if stage
            for part, array in stage._asdict().items()
        }

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> RoleModel:
        def stage(name: str) -> Maxent:
            rows, weights, bias = (arrays[f"{name}.{part}"] for part in Maxent._fields)
            require(rows.ndim == 1 and are_indices(rows, len(weights)), name)
            require(len(rows) >= len(meta["vocabulary"]), name)
            require(bias.ndim == 1 and bias.size and weights.shape[1:] == bias.shape, name)
            require(are_finite(weights) and are_finite(bias), name)
            return Maxent(rows, weights, bias)

        require(all(are_strings(meta[x]) for x in ("vocabulary", "roles", "exceptions")), "roles")
        return cls(
            {value: number for number, value in enumerate(meta["vocabulary"])},
            tuple(meta["roles"]),
            Senses(meta["senses"]),
            meta["content_heads"],
            stage("classifier"),
            stage("identifier") if "identifier.rows" in arrays else None,
            tuple(meta["exceptions"]),
        )
