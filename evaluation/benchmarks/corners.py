"""The ways of labelling that are not one long file, each at two sizes."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import batched
from pathlib import Path
from typing import Any

lazy import spacy

from evaluation.benchmarks.texts import running_text
from evaluation.benchmarks.trials import TWENTY_WORDS, timed
lazy from srl import Labeller, render
lazy from srl.integrations.allennlp import Predictor
lazy from srl.integrations.spacy_component import make_component

SMALL, LARGE = 1500, 15_000  # words
_LONG = 8  # sentences are joined into one, of about 130 words, as in a contract

type Corner = Callable[[Sequence[str]], object]


def _corners(labeller: Labeller, folder: Path) -> dict[str, Corner]:
    def jsonl(inputs: Any) -> str:
        return "".join(render(labeller.label(inputs), "jsonl"))

    def messages(lines: Sequence[str]) -> str:
        return jsonl(" ".join(part) for line in lines for part in _groups(line.split(), 4))

    def long_sentences(lines: Sequence[str]) -> str:
        clauses = [line.rstrip(".?!") for line in lines]
        return jsonl(", and ".join(group) + "." for group in _groups(clauses, _LONG))

    def small_files(lines: Sequence[str]) -> str:
        own = Path(tempfile.mkdtemp(dir=folder))
        for number, group in enumerate(_groups(lines, 3)):
            (own / f"{number}.txt").write_text(" ".join(group), "utf-8")
        return jsonl(labeller.read(own))

    def page(lines: Sequence[str]) -> str:
        return "".join(
            render(labeller(running_text(lines)), "html", derivations=labeller.derivations)
        )

    predictor = Predictor(labeller)
    corners: dict[str, Corner] = {
        "Running text": lambda lines: jsonl(labeller.tokenizer.split(running_text(lines))),
        "Messages of four words": messages,
        f"Long sentences, {_LONG} joined in one": long_sentences,
        "Files of three sentences, writing them included": small_files,
        "One sentence a call": lambda lines: list(map(labeller, lines)),
        "`Predictor.predict`": lambda lines: list(map(predictor.predict, lines)),
        "`Predictor.predict_batch_json`": lambda lines: predictor.predict_batch_json(
            {"sentence": line} for line in lines
        ),
        "`Labeller.table`": labeller.table,
        "HTML, with derivations": page,
    }
    if find_spec("spacy"):
        pipeline = spacy.blank("en")
        component = make_component(pipeline, "rolecall", None)
        corners["The spaCy component, with spaCy's tokeniser"] = lambda lines: list(
            component.pipe(pipeline.pipe(lines))
        )
    return corners


def _groups(items: Sequence[str], size: int) -> Iterator[tuple[str, ...]]:
    return batched(items, size, strict=False)


def _take(lines: Iterator[str], words: int) -> tuple[list[str], int]:
    taken, count = [], 0
    while count < words and (line := next(lines, None)):
        taken.append(line)
        count += len(line.split())
    return taken, count


def corners(path: str) -> Iterator[Any]:
    """Rows of a name and two rates, in words between spaces a second. No text is used twice."""
    lines, rows = iter(Path(path).read_text("utf-8").splitlines()), []
    yield
    with tempfile.TemporaryDirectory() as folder:
        labeller = Labeller.load()
        for name, corner in _corners(labeller, Path(folder)).items():
            corner([TWENTY_WORDS, "Go."])
            rates = []
            for size in SMALL, LARGE:
                own, words = _take(lines, size)
                rates.append(round(words / timed(partial(corner, own))[1]))
            rows.append([name, *rates])
    yield rows
