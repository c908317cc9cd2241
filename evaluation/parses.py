"""Scoring CCG parses: supertags, dependencies, and agreement with role spans or with links."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from ccg.base.files import StrPath, read_lines
from ccg.category import Category
from ccg.derivation import Dependency, Parse
from ccg.errors import InputError
from ccg.formats.auto import read_entries
from ccg.grammar.grammar import Grammar
from evaluation.scoring import Counts, add_counts
from srl.sentence import Sentence
from supertag.tagged import read_tagged

PARSE_FORMATS = ("stagged", "deps", "auto", "parses")
_SUFFIXES = frozendict(
    {".stagged": "stagged", ".supertagged": "stagged", ".deps": "deps", ".auto": "auto"}
)
_DEPENDENCY = re.compile(r"(\S+)_(\d+)\s+(\S+)\s+(\d+)\s+(\S+)_(\d+)(\s|$)")
_MARKUP = re.compile(r"\{[^}]*\}|<\d+>")  # C&C's head variables and slot numbers
_RANK = re.compile(r"#.*, parse (\d+) of \d+")


class Analysis(NamedTuple):
    """What a file says of one sentence; None for what its format lacks."""

    words: dict[int, str]  # by position: a file of dependencies does not name them all
    supertags: Sequence[Category] | None
    dependencies: Sequence[Dependency] | None

    @staticmethod
    def of(parse: Parse | None) -> Analysis:
        """A missing parse gets nothing right."""
        if parse is None:
            return Analysis({}, (), ())
        return Analysis(dict(enumerate(parse.words)), parse.supertags, parse.dependencies)


class ParseScores(NamedTuple):
    """Each sentence's counts; None for a metric that one side cannot give.

    The accuracy of supertags is their recall, as a sentence without a parse proposes none.
    """

    supertags: list[Counts] | None
    labelled: list[Counts] | None
    unlabelled: list[Counts] | None

    @property
    def totals(self) -> dict[str, Counts]:
        return {name: add_counts(rows) for name, rows in self._asdict().items() if rows is not None}

    def tables(self) -> Iterator[tuple[str, list[str], list[tuple[Any, ...]]]]:
        """What `rolecall score` prints: a title, columns and rows."""
        rows = [(name.capitalize(), c.p, c.r, c.f1, *c) for name, c in self.totals.items()]
        yield (
            "Supertags and dependencies",
            ["", "P", "R", "F1", "Correct", "Predicted", "Gold"],
            rows,
        )

    def to_json(self) -> dict[str, Any]:
        return {name: counts.to_json() for name, counts in self.totals.items()}


def parse_format(path: StrPath) -> str | None:
    """Which of `PARSE_FORMATS` a file is in, or None if it holds something else, such as roles."""
    suffix = Path(str(path).lower().removesuffix(".gz")).suffix
    if suffix in (".jsonl", ".json", ".ndjson") and Path(path).is_file():
        first = next((line for _, line in read_lines(path) if line.strip()), "")
        return "parses" if re.search(r'"supertags"\s*:', first) else None
    return _SUFFIXES.get(suffix)


def read_analyses(
    path: StrPath, format: str | None = None, grammar: StrPath = "english"
) -> list[Analysis]:
    """Each sentence's first parse. `grammar` works out the dependencies of AUTO trees."""
    match format or parse_format(path):
        case "stagged":
            try:
                return [
                    Analysis(dict(enumerate(words)), list(map(Category.parse, tags)), None)
                    for words, tags in read_tagged(path)
                ]
            except InputError as error:
                raise InputError(error.message, path, error.line) from None
        case "deps":
            return list(_read_deps(path))
        case "auto":
            return list(_read_auto(path, Grammar.load(grammar)))
        case "parses":
            return list(_read_json(path))
    raise InputError(
        "this is not a file of parses; name it .stagged, .deps or .auto, "
        "or write it with `rolecall parse --format jsonl`",
        path,
    )


def _read_deps(path: StrPath) -> Iterator[Analysis]:
    """A blank line ends each sentence, and also the comments with which C&C opens a file."""
    words: dict[int, str] = {}
    found: list[Dependency] = []
    rank, header, started = 1, False, False
    for number, line in read_lines(path):
        line = line.strip()
        if match := _DEPENDENCY.match(line):
            functor, argument = int(match[2]) - 1, int(match[6]) - 1
            words |= {functor: match[1], argument: match[5]}
            try:
                category = Category.parse(_MARKUP.sub("", match[3]))
            except InputError as error:
                raise InputError(error.message, path, number) from None
            found.append(Dependency(functor, category, int(match[4]), argument))
            header = False
        elif match := _RANK.match(line):
            rank = int(match[1])
        elif line.startswith(("#", "<c>")):
            header = header or not started
        elif line:
            raise InputError("write this line as: word_1 category slot word_2", path, number)
        else:
            if rank == 1 and not header:
                yield Analysis(words, None, found)
            words, found, rank, header = {}, [], 1, False
        started = True
    if found and rank == 1:
        yield Analysis(words, None, found)


def _read_auto(path: StrPath, grammar: Grammar) -> Iterator[Analysis]:
    previous = None
    for name, tree in read_entries(path):
        if name != previous:  # a sentence's other parses follow under the same id
            yield Analysis.of(grammar.analyse(tree) if tree else None)
        previous = name


def _read_json(path: StrPath) -> Iterator[Analysis]:
    for number, line in read_lines(path):
        try:
            if line.strip() and (record := json.loads(line)).get("rank", 1) == 1:
                yield Analysis(
                    dict(enumerate(map(str, record["words"]))),
                    list(map(Category.parse, record["supertags"])),
                    [
                        Dependency(int(functor), Category.parse(category), int(slot), int(argument))
                        for functor, category, slot, argument in record["dependencies"]
                    ],
                )
        except InputError, ValueError, KeyError, TypeError, AttributeError:
            message = "this is not a parse; write the file with `rolecall parse --format jsonl`"
            raise InputError(message, path, number) from None


def plain(category: Category) -> Category:
    """Without `[nb]`, which parsers place differently. Reading a category drops `[X]`."""
    return category.with_atoms(a.bare if a.feature == "nb" else a for _, a in category.atoms)


def _counts[Item](gold: Iterable[Item], predicted: Iterable[Item]) -> Counts:
    wanted, proposed = set(gold), set(predicted)
    return Counts(len(wanted & proposed), len(proposed), len(wanted))


def score_parses(gold: Sequence[Analysis], predicted: Sequence[Analysis]) -> ParseScores:
    """Compare the sentences in order.

    A labelled dependency is its functor, category, slot and argument; an unlabelled one is its
    functor and argument.
    """
    pairs = _paired(gold, predicted)
    supertags = labelled = unlabelled = None
    if all(side.supertags is not None for pair in pairs for side in pair):
        supertags = [
            _counts(*(enumerate(map(plain, side.supertags or ())) for side in pair))
            for pair in pairs
        ]
    if all(side.dependencies is not None for pair in pairs for side in pair):
        links = [[side.dependencies or () for side in pair] for pair in pairs]
        labelled = [
            _counts(*([(f, plain(c), s, a) for f, c, s, a in side] for side in pair))
            for pair in links
        ]
        unlabelled = [
            _counts(*([(f, a) for f, _, _, a in side] for side in pair)) for pair in links
        ]
    if supertags is None and labelled is None:
        raise InputError(
            "one file has only supertags and the other only dependencies; "
            "write the parses with `--format jsonl` or `--format auto`, which hold both"
        )
    return ParseScores(supertags, labelled, unlabelled)


def _paired(gold: Sequence[Analysis], predicted: Sequence[Analysis]) -> list[tuple[Analysis, ...]]:
    if not gold:
        raise InputError("there are no gold sentences to score; check the path")
    pairs: list[tuple[Analysis, ...]] = []
    for number, (ours, theirs) in enumerate(zip_longest(gold, predicted), 1):
        if ours is None or theirs is None:
            if (ours or theirs).words:  # blank lines at the end of a file are no sentences
                raise InputError(
                    f"there are {len(gold):,} gold sentences but {len(predicted):,} predicted; "
                    "parse the gold file's own words, with `--from words`"
                )
            continue
        for at in sorted(ours.words.keys() & theirs.words.keys()):
            if ours.words[at].casefold() != "_".join(theirs.words[at].split()).casefold():
                raise InputError(
                    f"word {at + 1} of sentence {number} is {ours.words[at]!r} in the gold file "
                    f"but {theirs.words[at]!r} in the other; parse the gold file's own words, "
                    "with `--from words`"
                )
        pairs.append((ours, theirs))
    return pairs


def score_parse_files(
    gold: StrPath,
    predicted: StrPath,
    gold_format: str | None = None,
    predicted_format: str | None = None,
) -> ParseScores:
    """`score_parses` of two files, whose names give their formats by default."""
    return score_parses(
        read_analyses(gold, gold_format), read_analyses(predicted, predicted_format)
    )


def _constituents(parse: Parse) -> Iterator[tuple[Any, int, int]]:
    end = 0
    for fragment in parse.fragments:
        for node, start, end in fragment.spans(end):  # noqa: B020
            yield node, start, end


def constituent_agreement(sentence: Sentence, parse: Parse) -> Counts:
    """How many arguments of two or more words are constituents, marks at their edges aside."""
    solid = [any(map(str.isalnum, word)) for word in sentence.words]

    def trimmed(start: int, end: int) -> tuple[int, int]:
        inner = [at for at in range(start, end) if solid[at]] or [start]
        return inner[0], inner[-1]

    built = {trimmed(start, end) for _, start, end in _constituents(parse)}
    spans = [
        trimmed(a.start, a.end)
        for frame in sentence.frames
        for a in frame.arguments
        if a.start is not None and a.end is not None and a.end - a.start > 1
    ]
    return Counts(sum(span in built for span in spans), len(spans), len(spans))


def link_agreement(heads: Sequence[int], content: Sequence[bool], parse: Parse) -> Counts:
    """How many of a dependency tree's links between `content` words the derivation makes.

    `heads` count from 0, with -1 for the root. A constituent's content word is its head child's
    or, where that child has none, the other's; each step links the other content word to it.
    """
    found, stack = [], []  # type: list[tuple[int, int]], list[int | None]
    for node, start, _ in _constituents(parse):
        if not node.children:
            stack.append(start if content[start] else None)
        elif len(node.children) == 2:
            pair = [stack.pop(), stack.pop()][::-1]
            head, other = pair[node.head], pair[1 - node.head]
            stack.append(other if head is None else head)
            if head is not None and other is not None:
                found.append((head, other))
    wanted = [(h, word) for word, h in enumerate(heads) if h >= 0 and content[h] and content[word]]
    return _counts(wanted, found)
