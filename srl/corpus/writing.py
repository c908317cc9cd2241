"""Sentences as text. One that was read from columns keeps all of them but its roles."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ccg.base.files import StrPath, atomic_write
from ccg.errors import InputError
from srl.corpus import conll, conllu, jsonl
from srl.corpus.blocks import Block, Source, split_spaces, split_tabs
from srl.corpus.brackets import parse_column, span_column
from srl.corpus.heads import head_column
from srl.corpus.reading import corpus_format
from srl.sentence import Sentence

OUTPUT_FORMATS = ("jsonl", "conll", "conllu")
_UPOS = frozenset(
    "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_ERROR = "# error = "
Columns = list[Sequence[str]]


def format_sentence(sentence: Sentence, format: str, number: int = 0) -> str:
    """A sentence's lines, with their ends. `number` is its place in the output, from 0."""
    if format == "jsonl":
        return jsonl.write(sentence)
    if format not in OUTPUT_FORMATS:
        raise InputError(f"cannot write {format!r}; choose one of {', '.join(OUTPUT_FORMATS)}")
    source = sentence.source if isinstance(sentence.source, Source) else Source("", "", 0)
    if not sentence.words:  # columns have no way to hold an empty sentence, so keep its place
        sentence = Sentence(("_",), sentence.id, error=sentence.error or "it has no words")
    if format == "conllu":
        block, lines = _conllu(sentence, source)
    else:
        block, lines = _conll(sentence, source, number)
    comments = [comment for comment in block.comments if not comment[1].startswith(_ERROR)]
    if sentence.error is not None:
        opening = sum(place == 0 for place, _ in comments)
        comments.insert(opening, (0, _ERROR + _one_line(sentence.error)))
    for place, comment in reversed(comments):
        lines.insert(place, comment)
    return "\n".join(lines) + "\n\n"


def write_corpus(sentences: Iterable[Sentence], path: StrPath, format: str | None = None) -> None:
    """Write a corpus atomically, in the format that `path`'s extension stands for by default."""
    format = format or corpus_format(path) or Path(path).suffix
    if format in conll.LAYOUTS:
        format = "conll"
    with atomic_write(path) as file:
        for number, sentence in enumerate(sentences):
            file.write(format_sentence(sentence, format, number))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _cells(values: Sequence[str] | None, length: int, space: str, blank: str = "_") -> list[str]:
    """A column in which no cell is empty, or holds white space other than `space`."""
    if values is None:
        return [blank] * length
    return [space.join(value.split()) or blank for value in values]


def _senses(sentence: Sentence) -> list[str]:
    senses = ["_"] * len(sentence.words)
    for frame in sentence.frames:
        senses[frame.predicate] = "_".join((frame.sense or "_").split())
    return senses


def _conllu(sentence: Sentence, source: Source) -> tuple[Block, list[str]]:
    length = len(sentence.words)
    roles = [head_column(frame, length, mark_predicate=True) for frame in sentence.frames]
    added = map("\t".join, zip(_senses(sentence), *roles, strict=True))
    if source.layout not in conllu.LAYOUTS:
        about = (("sent_id", sentence.id), ("text", sentence.text))
        comments = [(0, f"# {key} = {_one_line(value)}") for key, value in about if value]
        rows = zip(*_ten_columns(sentence), added, strict=True)
        return Block("", comments=comments), list(map("\t".join, rows))
    block: Block = source.kept
    words = set(conllu.word_rows(block))
    padding = "\t".join("_" * (1 + len(roles)))
    return block, [
        "\t".join([*conllu.ud_cells(line, source.layout), next(added) if i in words else padding])
        for i, line in enumerate(block.lines)
    ]


def _ten_columns(sentence: Sentence) -> Columns:
    length = len(sentence.words)
    upos, xpos = sentence.pos, sentence.xpos
    if upos and xpos is None and not _UPOS.issuperset(upos):
        upos, xpos = None, upos
    blank = misc = ["_"] * length
    if offsets := sentence.offsets:
        starts = {start for start, _ in offsets}
        misc = [f"{'SpaceAfter=No|' * (b in starts)}TokenRange={a}:{b}" for a, b in offsets]
    return [
        [str(i + 1) for i in range(length)],
        *(_cells(values, length, " ") for values in (sentence.words, sentence.lemmas)),
        *(_cells(values, length, "_") for values in (upos, xpos, sentence.feats)),
        blank,
        blank,
        blank,
        misc,
    ]


def _conll(sentence: Sentence, source: Source, number: int) -> tuple[Block, list[str]]:
    length = len(sentence.words)
    if source.layout == "conll2009":
        block: Block = source.kept
        kept = block.table([split_tabs(line, 13) for line in block.lines])[:12]
        rows = {frame.predicate for frame in sentence.frames}
        columns = [*kept, ["Y" if row in rows else "_" for row in range(length)], _senses(sentence)]
        columns += [head_column(frame, length, mark_predicate=False) for frame in sentence.frames]
        return block, list(map("\t".join, zip(*columns, strict=True)))
    roles: Columns = [span_column(frame, length) for frame in sentence.frames]
    if source.layout in conll.LAYOUTS:
        block = source.kept
        old = block.table([split_spaces(line) for line in block.lines])
    else:
        block, old = Block(""), _gold_conll_columns(sentence, number)
    if source.layout == "conll2005":
        columns = [*_columns_2005(sentence, old), *roles]
    elif source.layout == "conll2012":
        lemmas, numbers = _split_senses(sentence, old[6])
        columns = [*old[:6], lemmas, numbers, *old[8:11], *roles, old[-1]]
    else:
        senses = ["-" if sense == "_" else sense for sense in _senses(sentence)]
        # The lemma column names the frame file, which the roleset does not always show.
        lemmas = [
            lemma if sense == before != "-" else sense.rpartition(".")[0] or "-"
            for sense, lemma, before in zip(senses, old[6], old[7], strict=True)
        ]
        columns = [*old[:6], lemmas, senses, *roles]
    separator = "\t" if block.lines and "\t" in block.lines[0] else " "
    return block, list(map(separator.join, zip(*columns, strict=True)))


def _gold_conll_columns(sentence: Sentence, number: int) -> Columns:
    length = len(sentence.words)
    name = "_".join((sentence.id or "").split()).lstrip("#") or "-"
    document, _, part = name.rpartition(":")
    if not (document and part.isdigit()):
        document, part = name, str(number)
    blank = ["-"] * length
    return [
        [document] * length,
        [part] * length,
        list(map(str, range(length))),
        _cells(sentence.words, length, "_"),
        _cells(sentence.pos, length, "_", "-"),
        parse_column(sentence.tree, length) or blank,
        blank,
        blank,
    ]


def _split_senses(sentence: Sentence, lemmas: Sequence[str]) -> tuple[list[str], list[str]]:
    """The lemma and number of each predicate's sense; other rows keep their `lemmas`."""
    lemmas, numbers = list(lemmas), ["-"] * len(lemmas)
    for row, sense in enumerate(_senses(sentence)):
        if sense != "_":
            lemma, _, numbers[row] = sense.rpartition(".")
            lemmas[row] = lemma or "-"
    return lemmas, numbers


def _columns_2005(sentence: Sentence, old: Columns) -> Columns:
    target, numbered = conll.find_targets(old)
    lemmas, numbers = _split_senses(sentence, ["-"] * len(sentence.words))
    targets = ["-"] * len(lemmas)
    for row, *_ in sentence.frames:
        # srl-eval.pl pairs predicates by this column, so a given target stays as it was.
        choices = (old[target][row], lemmas[row], sentence.words[row].lower(), "_")
        targets[row] = next(choice for choice in choices if choice != "-")
    numbers = [n if conll.SENSE_NUMBER.fullmatch(n) else "-" for n in numbers]
    return [*old[: target - numbered], *[numbers] * numbered, targets]
