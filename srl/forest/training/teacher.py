"""Raw text as a teacher labels it, with its doubts, kept on disk in blocks."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ccg.base.arrayfile import Arrays, load_arrays, save_arrays
from ccg.base.files import StrPath, cannot_write, read_lines
from ccg.base.progress import Progress, silent
from ccg.errors import InputError
from srl.forest.decoding.labelling import BatchLabeller
from srl.forest.inventory.vocabulary import PARTICLE, length_batches
from srl.sentence import Argument, Frame, Sentence
from srl.tokenizer import Tokenizer

_FORMAT = 1
_BLOCK = 100_000  # characters; blocks are shuffled, so smaller ones mix the files better
_LONGEST = 100  # words; longer sentences are mostly lists and bad splits
_BATCH = 6000  # words
_STEPS = 250  # chances are kept in one byte


def label_text(
    teacher: BatchLabeller,
    tokenizer: Tokenizer,
    paths: Sequence[StrPath],
    folder: StrPath,
    progress: Progress = silent,
    part: slice = slice(None),
) -> LabelledText:
    """Label the blocks of text that `folder`, which is this teacher's, does not hold yet.

    Several processes can share the work, each with another `part` of the blocks.
    """
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(error, folder) from None
    files, words = [], 0
    for text, wrapped in islice(
        chain.from_iterable(map(_blocks, paths)), part.start, part.stop, part.step
    ):
        file = Path(folder, hashlib.sha256(text.encode()).hexdigest()[:20] + ".labels")
        if not file.exists():
            found = chain.from_iterable(
                map(tokenizer.split, [text] if wrapped else text.splitlines())
            )
            sentences = [
                Sentence(tokenizer.normalise(s.words))
                for s in found
                if 0 < len(s.words) <= _LONGEST
            ]
            save_arrays(file, "labels", _FORMAT, *_label(teacher, sentences))
        files.append(file)
        words += load_arrays(file, "labels", _FORMAT)[0]["words"]
        progress("words that the teacher has labelled", words, None)
    progress("words that the teacher has labelled", words, words)
    if not words:
        raise InputError("the raw text has no sentence for the teacher to label; name other files")
    return LabelledText(files)


def _blocks(path: StrPath) -> Iterator[tuple[str, bool]]:
    """Runs of whole lines, and whether they are hard-wrapped; if not, a line ends a sentence."""

    def block() -> tuple[str, bool]:
        widths = np.array([len(line) for line in lines if line.strip()] or [0])
        return "\n".join(lines), bool(np.mean(widths > 0.8 * np.percentile(widths, 98)) > 0.4)

    lines: list[str] = []
    size = 0
    for _, line in read_lines(path):
        lines.append(line)
        size += len(line) + 1
        if size > _BLOCK:
            yield block()
            lines, size = [], 0
    if lines:
        yield block()


def _label(teacher: BatchLabeller, sentences: list[Sentence]) -> tuple[dict[str, Any], Arrays]:
    """A block's saved form: rows of sentences, words, frames and their possible arguments."""
    vocabulary, senses = teacher.vocabulary, dict[str | None, int]()
    text: list[str] = []
    sizes, tags, frames, options = [], [], [], []
    for batch in length_batches(sentences, _BATCH):
        group = [sentences[i] for i in batch]
        proposals, chances = teacher.propose(group)
        parts = np.split(chances, vocabulary.bounds[1:-1], 1)
        tags.append(np.column_stack([part.argmax(1) for part in parts]))
        for sentence, own in zip(group, proposals, strict=True):
            text += sentence.words
            sizes.append((len(sentence.words), len(own)))
            for found in own:
                chosen, sense = teacher.decode(found.options), found.sense and found.sense.sense
                number, chance = senses.setdefault(sense, len(senses)), round(_STEPS * found.chance)
                frames.append((found.predicate, number, chance, len(found.options)))
                options += [
                    (
                        o.first,
                        o.last - o.first,
                        max(o.head - o.first, 0) * vocabulary.heads,
                        vocabulary.role_ids[o.role],
                        round(_STEPS * o.score),
                        o in chosen,
                    )
                    for o in found.options
                ]
    meta = {"words": len(text), "senses": list(senses), "roles": vocabulary.roles}
    meta |= {
        name: vocabulary.tables[name] for name in ("attributes", "from_xpos", "spans", "heads")
    }
    tables = {"sizes": (sizes, 2), "frames": (frames, 4), "options": (options, 6)}
    arrays = {
        name: np.array(rows, np.uint16).reshape(-1, n).T for name, (rows, n) in tables.items()
    }
    arrays["tags"] = np.vstack(tags or [np.empty((0, 1), int)]).astype(np.uint8)
    return meta, arrays | {"text": np.frombuffer("\n".join(text).encode(), np.uint8)}


@dataclass(frozen=True)
class LabelledText(Sequence[list[Sentence]]):
    """Blocks of sentences, each read from its file when it is asked for.

    With a `softness` of 0 they have the teacher's best frames. Above that, they have all that it
    thinks possible, and each `score` is a target: this share of it is the teacher's probability.
    """

    files: list[Path]
    softness: float = 0

    def __len__(self) -> int:
        return len(self.files)

    @cached_property
    def words(self) -> int:
        return sum(load_arrays(file, "labels", _FORMAT)[0]["words"] for file in self.files)

    def sample(self, words: int) -> Iterable[Sentence]:
        """About so many words, from blocks all over the text, with the teacher's best frames."""
        plain = replace(self, softness=0)
        order = np.random.default_rng(0).permutation(len(self))[
            : len(self) * words // self.words + 1
        ]
        return chain.from_iterable(map(plain.__getitem__, order.tolist()))

    def __getitem__(self, number: int) -> list[Sentence]:  # type: ignore[override]
        meta, arrays = load_arrays(self.files[number], "labels", _FORMAT)
        words = tuple(arrays["text"].tobytes().decode().split("\n"))
        columns = _tag_columns(meta, arrays["tags"])
        frames = iter(self._frames(meta, arrays))
        sentences, bounds = [], [0, *arrays["sizes"][0].cumsum().tolist()]
        for (low, high), count in zip(pairwise(bounds), arrays["sizes"][1].tolist(), strict=True):
            own = tuple(filter(None, islice(frames, count)))
            tags: Any = {name: column[low:high] for name, column in columns.items()}
            sentences.append(
                Sentence(
                    words[low:high],
                    predicates=tuple([f.predicate for f in own]),
                    frames=own,
                    **tags,
                )
            )
        return sentences

    def _frames(self, meta: dict[str, Any], arrays: Arrays) -> Iterator[Frame | None]:
        first, width, head, role, chance, chosen = arrays["options"].astype(int)
        weights = (self.softness * chance / _STEPS + (1 - self.softness) * chosen).tolist()
        nothing, soft = [None] * len(first), self.softness > 0
        spans = (
            (first.tolist(), (first + width + 1).tolist()) if meta["spans"] else (nothing, nothing)
        )
        heads = (first + head).tolist() if meta["heads"] else nothing
        options = map(Argument, [meta["roles"][k] for k in role.tolist()], *spans, heads, weights)
        for predicate, sense, chance, count in arrays["frames"].T.tolist():
            own = [option for option in islice(options, count) if option.score]
            if soft:
                yield Frame(predicate, meta["senses"][sense], tuple(own), score=chance / _STEPS)
            else:
                marked = [a.head if a.start is None else a.start for a in own if a.role == PARTICLE]
                arguments = tuple([a for a in own if a.role != PARTICLE])
                frame = Frame(predicate, meta["senses"][sense], arguments, tuple(marked))  # type: ignore[arg-type]
                yield frame if 2 * chance > _STEPS else None


def _tag_columns(meta: dict[str, Any], tags: np.ndarray) -> dict[str, tuple[str, ...]]:
    """The fields of a `Sentence` that hold these values of the attributes."""
    (_, pos), *others = meta["attributes"].items()
    columns = {"pos": tuple([pos[k] for k in tags[:, 0].tolist()])} if pos != [""] else {}
    if others:
        kinds, kind = np.unique(tags[:, 1:], axis=0, return_inverse=True)
        bundles = [
            "|".join(
                f"{name}={values[k]}" for (name, values), k in zip(others, row, strict=True) if k
            )
            or "_"
            for row in kinds.tolist()
        ]
        names = [bundle.removeprefix("XPOS=") for bundle in bundles]
        columns["xpos" if meta["from_xpos"] else "feats"] = tuple(
            [names[k] for k in kind.ravel().tolist()]
        )
    return columns
