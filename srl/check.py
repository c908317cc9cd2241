"""`rolecall check`: what a corpus holds, and what would spoil training on it."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from ccg.base.files import StrPath
from ccg.errors import InputError
from srl.batch import MAX_WORDS
from srl.corpus import canonical_role, read_corpus
from srl.sentence import Frame, Sentence
from supertag.lexicon import SeedLexicon, default_lexicon
from supertag.roles import base_role, role_number, role_piece

RARE = 5  # a role with fewer examples than this is too rare to learn, or a slip
_SHOWN = 20  # bad lines, labels or tags in a table; the JSON has them all
_COLUMNS = ("pos", "xpos", "lemmas", "feats", "text", "tree")


@dataclass
class _Tally:
    """Counts over one corpus, gathered in a single pass."""

    counts: Counter[str] = field(default_factory=Counter)
    roles: Counter[str] = field(default_factory=Counter)
    senses: Counter[str] = field(default_factory=Counter)
    tokens: Counter[tuple[str, str | None]] = field(default_factory=Counter)  # with their tags
    predicate_tags: Counter[str | None] = field(default_factory=Counter)
    sentences: Counter[int] = field(default_factory=Counter)  # by the hash of their words
    oddities: dict[str, dict[str, Any]] = field(default_factory=dict)
    longest: int = 0

    def add(self, sentence: Sentence) -> None:
        words, counts = sentence.words, self.counts
        tags: Sequence[str | None] = sentence.pos or [None] * len(words)
        counts["sentences"] += 1
        counts["words"] += len(words)
        counts["sentences_with_predicates"] += bool(sentence.frames)
        counts.update(name for name in _COLUMNS if getattr(sentence, name))
        self.longest = max(self.longest, len(words))
        self.tokens.update(zip(words, tags, strict=True))
        self.sentences[hash(tuple(map(str.casefold, words)) or sentence.text)] += 1
        found = [f"sentences past the limit of {MAX_WORDS:,} words"] * (len(words) > MAX_WORDS)
        found += ["records with text but no words"] * (not words)
        for frame in sentence.frames:
            counts["predicates"] += 1
            self.predicate_tags[tags[frame.predicate]] += 1
            if frame.sense:
                self.senses[frame.sense] += 1
            for argument in frame.arguments:
                self.roles[argument.role] += 1
                counts["arguments_with_spans"] += argument.start is not None
                counts["arguments_with_heads"] += argument.head is not None
            found += _oddities(frame)
        for name in found:
            place = f"{sentence.source.path}:{sentence.source.line}" if sentence.source else None
            self.oddities.setdefault(name, {"count": 0, "first": place})["count"] += 1


def _oddities(frame: Frame) -> Iterator[str]:
    """What is legal, and usual in some corpora, but in others a sign of a faulty conversion."""
    roles = [canonical_role(argument.role) for argument in frame.arguments]
    core = [role for role in roles if role_number(role) and not role_piece(role)]
    spans = [(a.start, a.end, a.head) for a in frame.arguments if a.start is not None and a.end]
    if len(set(core)) < len(core):
        yield "frames that repeat a core role"
    if any(base_role(role) not in roles for role in roles):
        yield "frames with a C- or R- piece but not its base"
    if any(left[1] > right[0] for left, right in pairwise(spans)):
        yield "frames whose arguments overlap"
    if any(start <= frame.predicate < end for start, end, _ in spans):
        yield "frames with an argument that holds the predicate"
    if any(head is not None and not start <= head < end for start, end, head in spans):
        yield "frames with a head outside its span"


@dataclass(frozen=True)
class CorpusReport:
    """The findings of `check_corpus`. Shares are in percent."""

    counts: dict[str, int]
    columns: dict[str, int]  # how many sentences have each optional column
    bad_lines: list[str]  # the sentences that these lie in are left out of every count
    passed_over: list[str]  # the files of a folder that were not read, and why
    roles: dict[str, int]
    rare_roles: dict[str, int]
    respelled_roles: list[list[str]]  # spellings of one role, which a model would keep apart
    oddities: dict[str, dict[str, Any]]
    predicate_tags: dict[str, float]  # the share of each tag's words that are predicates
    lexicon: dict[str, Any]
    overlap: dict[str, Any] | None

    @property
    def ok(self) -> bool:
        """Whether every line could be read."""
        return not self.bad_lines

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, **vars(self)}

    def sections(self) -> list[tuple[str, list[tuple[str, str]]]]:
        """Titled tables of (label, value), as plain text. Empty ones are left out."""
        sentences = self.counts["sentences"]
        columns = [
            name if count == sentences else f"{name} ({count:,} sentences)"
            for name, count in self.columns.items()
        ]
        common = {role: n for role, n in self.roles.items() if role not in self.rare_roles}
        roles = {"common": common, f"rare (under {RARE})": self.rare_roles}
        respelled = [("one role, spelled", ", ".join(names)) for names in self.respelled_roles]
        oddities = [
            (name, f"{found['count']:,}" + f", first at {found['first']}" * bool(found["first"]))
            for name, found in self.oddities.items()
        ]
        sections = [
            ("Counts", [*_rows(self.counts), ("columns", ", ".join(["words", *columns]))]),
            ("Roles", _rows({name: found for name, found in roles.items() if found}) + respelled),
            ("Words that are predicates, by tag", _rows(self.predicate_tags)),
            ("Worth a look", oddities),
            ("Seed lexicon", _rows(self.lexicon)),
            ("Dev against train", _rows(self.overlap or {})),
            ("Files passed over", _numbered(self.passed_over)),
            ("Bad lines", _numbered(self.bad_lines)),
        ]
        return [(title, rows) for title, rows in sections if rows]


def _numbered(lines: list[str]) -> list[tuple[str, str]]:
    more = ("…", f"and {len(lines) - _SHOWN:,} more; --json lists them all")
    rows = [(str(number), line) for number, line in enumerate(lines[:_SHOWN], 1)]
    return rows + [more] * (len(lines) > _SHOWN)


def _rows(values: dict[str, Any]) -> list[tuple[str, str]]:
    return [(name.replace("_", " "), _show(value)) for name, value in values.items()]


def _show(value: Any) -> str:
    if isinstance(value, dict):
        items = [f"{name} {count:,}" for name, count in value.items()]
        more = [f"and {len(items) - _SHOWN:,} more"] * (len(items) > _SHOWN)
        return ", ".join(items[:_SHOWN] + more) or "none"
    if isinstance(value, float):
        return f"{value:.1f}%"
    return f"{value:,}" if isinstance(value, int) else str(value)


def check_corpus(
    paths: StrPath | Iterable[StrPath],
    *,
    format: str | None = None,
    dev: StrPath | None = None,
    lexicon: StrPath | None = None,
) -> CorpusReport:
    """Read corpora to the end, past any bad lines, and describe them as one.

    `dev` is a held-out corpus to compare with. `lexicon` is as for training: "english",
    "universal" or a file, and by default the one that suits the tags.
    """
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    errors: list[InputError] = []
    skipped: list[InputError] = []
    train = _read(paths, format, errors, skipped)
    held_out = None if dev is None else _read([dev], format, errors, skipped)
    counts = train.counts
    spellings: dict[str, list[str]] = {}
    for role in train.roles:
        spellings.setdefault(canonical_role(role), []).append(role)
    tags: Counter[str] = Counter()
    for (_, tag), count in train.tokens.items():
        if tag is not None:
            tags[tag] += count
    roles = dict(train.roles.most_common())
    return CorpusReport(
        counts={
            "sentences": counts["sentences"],
            "repeated_sentences": counts["sentences"] - len(train.sentences),
            "sentences_with_predicates": counts["sentences_with_predicates"],
            "words": counts["words"],
            "longest_sentence": train.longest,
            "predicates": counts["predicates"],
            "senses": len(train.senses),
            "arguments": train.roles.total(),
            "arguments_with_spans": counts["arguments_with_spans"],
            "arguments_with_heads": counts["arguments_with_heads"],
        },
        columns={name: counts[name] for name in _COLUMNS if counts[name]},
        bad_lines=list(map(str, errors)),
        passed_over=list(map(str, skipped)),
        roles=roles,
        rare_roles={role: count for role, count in roles.items() if count < RARE},
        respelled_roles=[names for names in spellings.values() if len(names) > 1],
        oddities=train.oddities,
        predicate_tags={
            tag: _share(count, tags[tag])
            for tag, count in train.predicate_tags.most_common(8)
            if tag is not None
        },
        lexicon=_coverage(train, tags, lexicon or default_lexicon(tags.elements())),
        overlap=None if held_out is None else _overlap(train, held_out),
    )


def _read(
    paths: Sequence[StrPath],
    format: str | None,
    errors: list[InputError],
    skipped: list[InputError],
) -> _Tally:
    tally = _Tally()
    for path in paths:
        before = tally.counts["sentences"] + len(errors)
        for record in read_corpus(path, format, on_error=errors.append, on_skip=skipped.append):
            for sentence in record.parts():
                tally.add(sentence)
        if tally.counts["sentences"] + len(errors) == before:
            raise InputError("it holds no sentences; check the path", path)
    return tally


def _share(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0


def _coverage(train: _Tally, tags: Counter[str], name: StrPath) -> dict[str, Any]:
    lexicon = SeedLexicon.load(name)
    listed, known = set(lexicon.words), set(lexicon.tags)
    by_word = covered = 0
    for (word, tag), count in train.tokens.items():
        by_word += count * (word.casefold() in listed)
        covered += count * (word.casefold() in listed or tag in known)
    return {
        "name": str(name),
        "words_covered": _share(covered, train.tokens.total()),
        "words_with_their_own_line": _share(by_word, train.tokens.total()),
        "tags_without_a_line": {tag: n for tag, n in tags.most_common() if tag not in known},
    }


def _overlap(train: _Tally, dev: _Tally) -> dict[str, Any]:
    vocabulary = {word.casefold() for word, _ in train.tokens}
    unseen = sum(n for (word, _), n in dev.tokens.items() if word.casefold() not in vocabulary)
    new_senses = sum(n for sense, n in dev.senses.items() if sense not in train.senses)
    roles = set(map(canonical_role, train.roles))
    return {
        "sentences": dev.counts["sentences"],
        "sentences_also_in_train": sum(
            n for key, n in dev.sentences.items() if key in train.sentences
        ),
        "words_not_in_train": _share(unseen, dev.tokens.total()),
        "senses_not_in_train": _share(new_senses, dev.senses.total()),
        "roles_not_in_train": {
            r: n for r, n in dev.roles.most_common() if canonical_role(r) not in roles
        },
    }
