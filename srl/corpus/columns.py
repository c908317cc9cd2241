"""Writing columns. A sentence that was read in the same layout keeps all of them but its roles."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from srl.corpus.blocks import Block, split_spaces, split_tabs
from srl.corpus.brackets import parse_column, span_column
from srl.corpus.conll import SENSE_NUMBER, find_targets
from srl.corpus.conllu import LAYOUTS as CONLLU_LAYOUTS
from srl.corpus.conllu import ud_cells
from srl.corpus.conllup import COLUMNS as CONLLUP_COLUMNS
from srl.corpus.conllup import place_cells
from srl.corpus.heads import head_column
from srl.corpus.layouts import word_rows
from srl.corpus.misc import misc_items
from srl.corpus.names import CONLL_LAYOUTS
from srl.corpus.roles import respell_frames
from srl.sentence import Frame, Sentence

_UPOS = frozenset(
    "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_ERROR, _HEADER = "# error = ", "# global.columns = "
# Their corpora spell roles A0 and AM-TMP, and their scorers compare the spelling.
_SHORT_ROLES = ("conll2005", "props", "conll2008", "conll2009", "conllup")
# The layouts whose lines each format can keep, if not just its own.
_KEEPS = frozendict(
    conllu=CONLLU_LAYOUTS,
    conllup=CONLLU_LAYOUTS,
    conll=CONLL_LAYOUTS,
    gold_conll=("gold_conll", "conll2012"),  # OntoNotes has this extension too
    props=("props", "conll2005"),
)
type Columns = list[Sequence[str]]


def write_columns(sentence: Sentence, format: str, number: int) -> str:
    """The lines of each sentence in a result. `number` is its place in the output, from 0."""
    header = f"{_HEADER}{' '.join(CONLLUP_COLUMNS)}\n"
    blocks = [_write(part, format, number) for part in sentence.parts()]
    return header * (format == "conllup" and not number) + "".join(blocks)


def _write(sentence: Sentence, format: str, number: int) -> str:
    kept = getattr(sentence.source, "kept", None)
    origin = kept if isinstance(kept, Block) else Block("")
    layout = sentence.source.layout if origin.lines else None
    block = origin if layout in _KEEPS.get(format, (format,)) else Block("")
    if format in ("conll", "gold_conll"):
        format = layout if layout and block.lines else "gold_conll"
    if not sentence.words:  # columns have no way to hold an empty sentence, so keep its place
        sentence = Sentence(("_",), sentence.id, error=sentence.error or "it has no words")
    if spelling := origin.spelling or ("A" if format in _SHORT_ROLES else None):
        sentence = replace(sentence, frames=respell_frames(sentence.frames, spelling))
    if format in ("conllu", "conllup"):
        block = block if block.lines else _ud_block(sentence)
        lines = _ud_lines(sentence, block, layout or "", format)
    elif format in ("conll2008", "conll2009"):
        lines = _head_lines(sentence, block, format)
    else:
        lines = _span_lines(sentence, block, format, number)
    stale = (_ERROR, _HEADER) if format == "conllup" else _ERROR
    comments = [comment for comment in block.comments if not comment[1].startswith(stale)]
    # Only CoNLL-U and OntoNotes have comments; the shared tasks' scorers would take one for a word.
    if sentence.error is not None and format in ("conllu", "conllup", "gold_conll", "conll2012"):
        opening = sum(place == 0 for place, _ in comments)
        comments.insert(opening, (0, _ERROR + _one_line(sentence.error)))
    for place, comment in reversed(comments):
        lines.insert(place, comment)
    return "\n".join(lines) + "\n\n"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _cells(values: Sequence[str] | None, length: int, space: str, blank: str = "_") -> list[str]:
    """A column in which no cell is empty, or holds white space other than `space`."""
    if values is None:
        return [blank] * length
    return [space.join(value.split()) or blank for value in values]


def _numbers(length: int, first: int) -> list[str]:
    return list(map(str, range(first, first + length)))


def _senses(sentence: Sentence) -> list[str]:
    senses = ["_"] * len(sentence.words)
    for frame in sentence.frames:
        senses[frame.predicate] = "_".join((frame.sense or "").split()) or "_"
    return senses


def _lemma(sentence: Sentence, frame: Frame) -> str:
    lemma = frame.lemma or (frame.sense or "").rpartition(".")[0] or sentence.words[frame.predicate]
    return "_".join(lemma.lower().replace("*", "_").split()).strip("-") or "_"


def _ud_block(sentence: Sentence) -> Block:
    """A sentence as ten columns and its comments, in the composed Unicode that UD asks for."""
    length = len(sentence.words)
    upos, xpos = sentence.pos, sentence.xpos
    if upos and not (_UPOS | {"_"}).issuperset(upos):
        upos, xpos = None, xpos or upos
    blank = misc = ["_"] * length
    if offsets := sentence.offsets:
        starts = {start for start, _ in offsets}
        misc = [f"{'SpaceAfter=No|' * (b in starts)}TokenRange={a}:{b}" for a, b in offsets]
    columns = [
        _numbers(length, 1),
        *(_cells(values, length, " ") for values in (sentence.words, sentence.lemmas)),
        *(_cells(values, length, "_") for values in (upos, xpos, sentence.feats)),
        *[blank] * 3,
        misc,
    ]
    about = (("sent_id", sentence.id), ("text", sentence.text))
    comments = [f"# {key} = {_one_line(value)}" for key, value in about if value and value.strip()]
    lines = [_composed("\t".join(row)) for row in zip(*columns, strict=True)]
    return Block("", lines, comments=[(0, _composed(comment)) for comment in comments])


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _ud_lines(sentence: Sentence, block: Block, layout: str, format: str) -> list[str]:
    """Ten columns, with the roles in columns after them, or else in MISC."""
    rows = [ud_cells(line, layout) for line in block.lines]
    words = [rows[i] for i in word_rows(block)]
    added: Columns = []
    if format == "conllup":
        places = {frame.predicate: place_cells(frame) for frame in sentence.frames}
        cells = (places.get(i, ("_", "_")) for i in range(len(words)))
        added = [_senses(sentence), *zip(*cells, strict=True)]
    elif block.role_columns:
        added = [_senses(sentence)]
        added += [head_column(frame, len(words), mark_predicate=True) for frame in sentence.frames]
    else:
        for frame in sentence.frames:
            row = words[frame.predicate]
            row[9] = _composed("|".join([row[9]] * (row[9] != "_") + misc_items(frame)))
    for row, more in zip(words, zip(*added, strict=True), strict=False):
        row += more
    return ["\t".join(row + ["_"] * (10 + len(added) - len(row))) for row in rows]


def _head_lines(sentence: Sentence, block: Block, layout: str) -> list[str]:
    """CoNLL-2008 and 2009."""
    length, width = len(sentence.words), 12 if layout == "conll2009" else 10
    if block.lines:
        columns = block.table([split_tabs(line, width) for line in block.lines])[:width]
    else:
        known = (sentence.words, sentence.lemmas, sentence.pos, sentence.feats, None)
        word, lemma, pos, feats, blank = (_cells(values, length, "_") for values in known)
        columns = [_numbers(length, 1), word, lemma]
        if layout == "conll2009":
            columns += [lemma, pos, pos, feats, feats, *[blank] * 4]
        else:
            columns += [pos, pos, word, lemma, pos, blank, blank]
    flags, senses = ["_"] * length, _senses(sentence)
    # The official scorers pair role columns with the words that have a sense.
    needed = layout == "conll2008" or any(frame.arguments for frame in sentence.frames)
    for frame in sentence.frames:
        flags[frame.predicate] = "Y"
        if needed and senses[frame.predicate] == "_":
            senses[frame.predicate] = f"{_lemma(sentence, frame)}.XX"
    columns += [flags, senses] if layout == "conll2009" else [senses]
    columns += [head_column(frame, length, mark_predicate=False) for frame in sentence.frames]
    return list(map("\t".join, zip(*columns, strict=True)))


def _span_lines(sentence: Sentence, block: Block, layout: str, number: int) -> list[str]:
    """CoNLL-2005 and its props, CoNLL-2012 and `.gold_conll`."""
    length = len(sentence.words)
    roles: Columns = [span_column(frame, length) for frame in sentence.frames]
    old: Columns = block.table([split_spaces(line) for line in block.lines])
    old = old or _bare_columns(sentence, layout, number)
    if layout in ("conll2005", "props"):
        columns = [*_columns_2005(sentence, old)[-1 if layout == "props" else 0 :], *roles]
    elif layout == "conll2012":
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
    return list(map(separator.join, zip(*columns, strict=True)))


def _bare_columns(sentence: Sentence, layout: str, number: int) -> Columns:
    """A sentence in a layout with spans, as if it had no predicates."""
    length = len(sentence.words)
    blank, parse = ["-"] * length, parse_column(sentence.tree, length)
    words, tags = _cells(sentence.words, length, "_"), _cells(sentence.pos, length, "_", "-")
    if layout == "props":
        return [blank]
    if layout == "conll2005":
        return [words, tags, *([parse] if parse else []), blank, blank]
    name = "_".join((sentence.id or "").split()).lstrip("#") or "-"
    document, _, part = name.rpartition(":")
    if not (document and part.isdigit()):
        document, part = name, str(number)
    columns: Columns = [[document] * length, [part] * length, _numbers(length, 0), words, tags]
    columns += [parse or blank, blank, blank]
    if layout == "conll2012":  # word sense, speaker, names and coreference
        columns += [blank, blank, ["*"] * length, blank]
    return columns


def _split_senses(sentence: Sentence, lemmas: Sequence[str]) -> tuple[list[str], list[str]]:
    """The lemma and number of each predicate's sense; other rows keep their `lemmas`."""
    lemmas, numbers = list(lemmas), ["-"] * len(lemmas)
    for row, sense in enumerate(_senses(sentence)):
        if sense != "_":
            lemma, _, number = sense.rpartition(".")
            lemmas[row], numbers[row] = (lemma, number) if lemma and number else ("-", sense)
    return lemmas, numbers


def _columns_2005(sentence: Sentence, old: Columns) -> Columns:
    """The columns up to that of the target verbs."""
    target, numbered = find_targets(old)
    lemmas, numbers = _split_senses(sentence, ["-"] * len(sentence.words))
    targets = ["-"] * len(lemmas)
    for frame in sentence.frames:
        # srl-eval.pl pairs predicates by this column, so a given target stays as it was.
        row = frame.predicate
        choices = (old[target][row], lemmas[row] if numbered else "-", _lemma(sentence, frame))
        targets[row] = next(choice for choice in choices if choice != "-" and "*" not in choice)
    numbers = [n if SENSE_NUMBER.fullmatch(n) else "-" for n in numbers]
    return [*old[: target - numbered], *[numbers] * numbered, targets]
