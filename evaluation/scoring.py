"""Precision, recall and F1 of roles: exact spans, exact heads, and heads inside gold spans."""

import re
import unicodedata
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from ccg.base.files import StrPath
from ccg.errors import InputError
from srl.corpus import canonical_role, read_corpus
from srl.corpus.roles import PREDICATE_LABELS, position
from srl.corpus.source import OnError, Source, warn
from srl.sentence import Argument, Frame, Sentence
from supertag.roles import role_piece


class Counts(NamedTuple):
    """How many items were right, proposed and wanted. `p`, `r` and `f1` are in percent."""

    correct: int = 0
    predicted: int = 0
    gold: int = 0

    @property
    def p(self) -> float:
        return 100 * self.correct / self.predicted if self.predicted else 0.0

    @property
    def r(self) -> float:
        return 100 * self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 200 * self.correct / (self.predicted + self.gold) if self.correct else 0.0

    def to_json(self) -> dict[str, Any]:
        return {"p": self.p, "r": self.r, "f1": self.f1, **self._asdict()}


_shared_counts = lru_cache(4096)(Counts)  # most sentences have the same few counts


def add_counts(counts: Iterable[Sequence[int]]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


# What a scorer says of one sentence: the role of each correct, predicted and gold item.
type Outcome = tuple[list[str], list[str], list[str]]
type Matcher = Callable[[Sequence[Argument], Sequence[Argument]], Outcome]


@dataclass
class Score:
    """One metric over a corpus, kept by sentence (for the bootstrap) and by role."""

    sentences: list[Counts] = field(default_factory=list)
    _roles: tuple[Counter[str], ...] = field(
        default_factory=lambda: (Counter(), Counter(), Counter()), repr=False
    )

    def add(self, outcome: Outcome) -> None:
        self.sentences.append(_shared_counts(*map(len, outcome)))
        for counter, roles in zip(self._roles, outcome, strict=True):
            for role in roles:
                counter[role] += 1

    @property
    def total(self) -> Counts:
        return Counts(*(counter.total() for counter in self._roles))

    @property
    def p(self) -> float:
        return self.total.p

    @property
    def r(self) -> float:
        return self.total.r

    @property
    def f1(self) -> float:
        return self.total.f1

    @property
    def by_role(self) -> dict[str, Counts]:
        """Roles in their long spelling, sorted."""
        names = sorted(set().union(*self._roles))
        return {name: Counts(*(counter[name] for counter in self._roles)) for name in names}

    def to_json(self) -> dict[str, Any]:
        by_role = {role: counts.to_json() for role, counts in self.by_role.items()}
        return {**self.total.to_json(), "by_role": by_role}


def _join_pieces(arguments: Sequence[Argument]) -> list[tuple[str, tuple[Any, ...]]]:
    """As srl-eval.pl: a C- piece continues the last argument of its role, or else starts one."""
    joined: list[tuple[str, list[Any]]] = []
    last: dict[str, list[Any]] = {}
    for argument in sorted(arguments, key=position):
        role = argument.role[2:] if role_piece(argument.role) == "C" else argument.role
        if role == argument.role or role not in last:
            last[role] = []
            joined.append((role, last[role]))
        last[role].append(None if argument.start is None else (argument.start, argument.end))
    return [(role, tuple(pieces)) for role, pieces in joined]


def _match_exactly(gold: Sequence[tuple[str, Any]], found: Sequence[tuple[str, Any]]) -> Outcome:
    unused = list(gold)
    correct = []
    for item in found:
        if item in unused and None not in item[1]:
            unused.remove(item)
            correct.append(item[0])
    return correct, [role for role, _ in found], [role for role, _ in gold]


def _match_spans(gold: Sequence[Argument], found: Sequence[Argument]) -> Outcome:
    return _match_exactly(_join_pieces(gold), _join_pieces(found))


def _match_heads(gold: Sequence[Argument], found: Sequence[Argument]) -> Outcome:
    return _match_exactly(*([(a.role, (a.head,)) for a in side] for side in (gold, found)))


def _heads_inside(spans: Sequence[Argument], heads: Sequence[Argument]) -> list[str]:
    free = sorted((a.head, a.role) for a in heads if a.head is not None)
    correct = []
    # Giving the span that ends first its earliest head pairs as many as can be paired.
    for end, start, role in sorted((a.end, a.start or 0, a.role) for a in spans if a.end):
        for head in free:
            if head[1] == role and start <= head[0] < end:
                free.remove(head)
                correct.append(role)
                break
    return correct


def _match_head_in_span(gold: Sequence[Argument], found: Sequence[Argument]) -> Outcome:
    return _heads_inside(gold, found), [a.role for a in found], [a.role for a in gold]


def _match_span_on_head(gold: Sequence[Argument], found: Sequence[Argument]) -> Outcome:
    return _heads_inside(found, gold), [a.role for a in found], [a.role for a in gold]


def _arguments(frames: Sequence[Frame]) -> dict[int, list[Argument]]:
    """Each predicate's arguments, spelled the long way, without the predicate's own labels."""
    arguments: dict[int, list[Argument]] = defaultdict(list)
    for frame in frames:
        found = arguments[frame.predicate]
        for argument in frame.arguments:
            if (role := canonical_role(argument.role)) not in PREDICATE_LABELS:
                found.append(argument if role == argument.role else argument._replace(role=role))
    return arguments


def _judge(
    match: Matcher,
    gold: dict[int, list[Argument]],
    found: dict[int, list[Argument]],
    count_predicate: bool,
) -> Outcome:
    outcome: Outcome = ([], [], [])
    for predicate in gold.keys() | found.keys():
        part = match(gold.get(predicate, ()), found.get(predicate, ()))
        for roles, more in zip(outcome, part, strict=True):
            roles += more
    if count_predicate:
        for roles, predicates in zip(outcome, (gold.keys() & found, found, gold), strict=True):
            roles += ["V"] * len(predicates)
    return outcome


def _score(
    match: Matcher,
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    count_predicate: bool,
    roles: Callable[[str], bool] | None,
) -> Score:
    result = Score()
    for wanted, found in line_up(gold, predicted):
        outcome = _judge(
            match, _arguments(wanted.frames), _arguments(found.frames), count_predicate
        )
        for items in outcome if roles else ():
            items[:] = filter(roles, items)
        result.add(outcome)
    return result


def score_spans(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    *,
    count_predicate: bool = False,
    roles: Callable[[str], bool] | None = None,
) -> Score:
    """Exact spans, as CoNLL-2005's srl-eval.pl counts them.

    `count_predicate` makes each predicate an item, `V`, as Boxwell et al. do. `roles` is asked
    which roles to count, in their long spelling.
    """
    return _score(_match_spans, gold, predicted, count_predicate, roles)


def score_heads(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    *,
    count_predicate: bool = False,
    roles: Callable[[str], bool] | None = None,
) -> Score:
    """Exact head words; a `C-` piece is an item of its own. The options are `score_spans`'s."""
    return _score(_match_heads, gold, predicted, count_predicate, roles)


def score_head_in_span(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    *,
    count_predicate: bool = False,
    roles: Callable[[str], bool] | None = None,
) -> Score:
    """A head inside a gold span of its role, each span used once. Options as `score_spans`."""
    return _score(_match_head_in_span, gold, predicted, count_predicate, roles)


@dataclass(frozen=True)
class Scores:
    """Every metric. One that the corpora cannot support, for lack of spans or heads, is None."""

    span: Score | None
    head: Score | None
    head_in_span: Score | None
    predicate: Counts  # predicate detection
    sense: Counts | None  # of predicates that both have, those with a gold sense: `r` is accuracy
    semantic: Counts | None = None  # CoNLL-2009's labelled score: heads, and senses by their number

    def to_json(self) -> dict[str, Any]:
        return {name: value and value.to_json() for name, value in vars(self).items()}

    def tables(self) -> Iterator[tuple[str, list[str], list[tuple[Any, ...]]]]:
        """The title, column names and rows of each table that `rolecall score` prints."""
        named = {
            "Exact spans": self.span,
            "Exact heads": self.head,
            "Head in span": self.head_in_span,
        }
        metrics = {name: found for name, found in named.items() if found}
        others = {
            "Predicates": self.predicate,
            "Senses": self.sense,
            "CoNLL-2009 semantic": self.semantic,
        }
        tables = {f"{name}, by role": found.by_role for name, found in metrics.items()}
        tables["Overall"] = {name: found.total for name, found in metrics.items()}
        tables["Overall"] |= {name: counts for name, counts in others.items() if counts}
        for title, rows in tables.items():
            columns = ["", "P", "R", "F1", "Correct", "Predicted", "Gold"]
            yield title, columns, [(name, c.p, c.r, c.f1, *c) for name, c in rows.items()]


def score(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], *, count_predicate: bool = False
) -> Scores:
    """Compute every metric in one pass over two corpora of the same sentences."""
    matchers = (_match_spans, _match_heads, _match_head_in_span, _match_span_on_head)
    span, head, head_in_span, span_on_head = results = [Score() for _ in matchers]
    predicates = senses = semantic = Counts()
    has: tuple[set[str], set[str]] = (set(), set())
    for pair in line_up(gold, predicted):
        wanted, found = sides = [_arguments(sentence.frames) for sentence in pair]
        for kinds, side in zip(has, sides, strict=True):
            for arguments in side.values():
                kinds.update("span" for a in arguments if a.start is not None)
                kinds.update("head" for a in arguments if a.head is not None)
        for match, result in zip(matchers, results, strict=True):
            result.add(_judge(match, wanted, found, count_predicate))
        predicates = add_counts([predicates, (len(wanted.keys() & found), len(found), len(wanted))])
        senses = add_counts([senses, _count_senses(*pair)])
        right, given = map(_semantic_dependencies, pair, sides)
        semantic = add_counts([semantic, (len(right & given), len(given), len(right))])
    gold_has, found_has = (kinds or {"span", "head"} for kinds in has)
    inside = head_in_span if "span" in gold_has and "head" in found_has else None
    if "span" not in gold_has and "head" not in found_has:  # the only way to compare these two
        inside = span_on_head
    return Scores(
        span if "span" in gold_has & found_has else None,
        head if "head" in gold_has & found_has else None,
        inside,
        predicates,
        senses if senses.predicted else None,
        semantic if senses.gold and "head" in gold_has & found_has else None,
    )


def _semantic_dependencies(
    sentence: Sentence, arguments: dict[int, list[Argument]]
) -> set[tuple[Any, ...]]:
    """The items of eval09.pl: each predicate with its sense, and each argument's head and role."""
    items: set[tuple[Any, ...]] = {(f.predicate, _sense_number(f.sense)) for f in sentence.frames}
    return items | {(word, a.head, a.role) for word, found in arguments.items() for a in found}


def _sense_number(sense: str | None) -> str:
    """As eval09.pl: go.01 and went.1 are one sense, and one without a single dot counts whole."""
    match = re.fullmatch(r"[^.]+\.([^.]+)", sense or "")
    number = match[1] if match else sense or ""
    return number.lstrip("0") or "0" if number.isdigit() else number


def _count_senses(gold: Sentence, predicted: Sentence) -> Counts:
    found = {frame.predicate: frame.sense for frame in predicted.frames}
    pairs = [(f.sense, found[f.predicate]) for f in gold.frames if f.sense and f.predicate in found]
    right = sum(wanted == given for wanted, given in pairs)
    return Counts(right, sum(given is not None for _, given in pairs), len(pairs))


def score_files(
    gold: StrPath,
    predicted: StrPath,
    *,
    gold_format: str | None = None,
    predicted_format: str | None = None,
    count_predicate: bool = False,
    on_skip: OnError = warn,
) -> Scores:
    """`rolecall score`: compare two corpora, in any two formats."""
    if gold == predicted == "-":
        raise InputError("only one of the two corpora can be standard input; name a file")
    scores = score(
        read_corpus(gold, gold_format, on_skip=on_skip, need_words=False),
        read_corpus(predicted, predicted_format, on_skip=on_skip, need_words=False),
        count_predicate=count_predicate,
    )
    if not scores.predicate.gold:
        raise InputError("it has no frames to score against; give the gold corpus first", gold)
    return scores


def line_up(
    gold: Iterable[Sentence], predicted: Iterable[Sentence]
) -> Iterator[tuple[Sentence, Sentence]]:
    """Pair two corpora's sentences, and refuse them at the first pair that differs."""
    remedy = "score the same sentences, in the same order and with the same words"
    for number, (wanted, found) in enumerate(_pairs(gold, predicted), 1):
        if wanted is None or found is None:
            other = "gold" if wanted is None else "predicted"
            problem = f"sentence {number} has no partner: the {other} corpus ends before it"
            raise _error_at(wanted or found, f"{problem}; {remedy}")
        if wanted.words != found.words and (difference := _difference(wanted.words, found.words)):
            place = wanted.source
            where = f" ({place.path}:{place.line})" if isinstance(place, Source) else ""
            raise _error_at(found, f"sentence {number} {difference}{where}; {remedy}")
        yield wanted, found


def _pairs(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> Iterator[tuple[Any, Any]]:
    """As `zip_longest`, with a text of several sentences cut up unless its partner is uncut."""
    streams = iter(gold), iter(predicted)
    waiting: tuple[deque[Sentence], ...] = deque(), deque()
    while True:
        a, b = (w.popleft() if w else next(s, None) for w, s in zip(waiting, streams, strict=True))
        if a is None and b is None:
            return
        if a and b and (len(a.words) != len(b.words) or a.sentences == b.sentences):
            for queue, whole in zip(waiting, (a, b), strict=True):
                queue.extendleft(reversed(whole.parts()))
            a, b = (queue.popleft() for queue in waiting)
        yield a, b


# Column formats cannot hold some words as they are, so these spellings are the same word.
_ESCAPES = frozendict(
    {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
    | {"``": '"', "''": '"', "/.": ".", "/?": "?", "/-": "-", "\\/": "/", "\\*": "*"}
)
_ESCAPE = re.compile("|".join([*map(re.escape, _ESCAPES), r"\s+"]))


def _plain(word: str) -> str:
    unescaped = _ESCAPE.sub(lambda match: _ESCAPES.get(match[0], "_"), word)
    return unicodedata.normalize("NFC", unescaped)


def _difference(gold: Sequence[str], found: Sequence[str]) -> str | None:
    if len(gold) != len(found):
        return f"has {len(found)} words, but {len(gold)} in the gold corpus"
    if {"_"} in (set(gold), set(found)):  # a CoNLL-2005 props file has no words
        return None
    for pair in zip(gold, found, strict=True):
        if _plain(pair[0]) != _plain(pair[1]):
            return f"has the word {pair[1]!r} where the gold corpus has {pair[0]!r}"
    return None


def _error_at(sentence: Sentence, message: str) -> InputError:
    place = sentence.source
    if isinstance(place, Source) and place.path:
        return InputError(message, place.path, place.line)
    return InputError(message)
