"""Every command on a small input and on one ten times as large, to show how its cost grows."""

import csv
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ccg.base.progress import Progress, silent
from evaluation.benchmarks.process import time_command
from evaluation.data.datasets import load
from evaluation.report import Report
from srl import Sentence, write_corpus

SMALL, LARGE = 200, 2000

# In order: some read what earlier ones wrote.
COMMANDS = (
    "label text.txt",
    "label text.txt --format html",
    "label table.csv --text-column text --out frames.csv",
    "label corpus.conll --out labelled.conll",
    "score corpus.conll labelled.conll",
    "check corpus.conll",
    "train corpus.conll --passes 1 --out model",
    "train corpus.conll --method c-dep+ --out model",
    "train corpus.conll --method synt-tag --out model",
    "parse text.txt --format jsonl",
    "supertag lattices corpus.conll --charts corpus.chart",
    "parse corpus.chart --charts corpus.chart --format jsonl",
    "chart corpus.chart",
    "supertag dictionary tagged.txt --out dictionary",
    "supertag induce words.txt --dictionary dictionary --minimise exact",
    "supertag train tagged.txt --out tagger",
    "supertag tag words.txt --tagger tagger",
    "treebank corpus.conll",
    "treebank corpus.conll --grammar ccg",
)


def _write_inputs(folder: Path, sentences: Sequence[Sentence]) -> None:
    folder.mkdir()
    write_corpus(sentences, folder / "corpus.conll")
    plain = [" ".join(sentence.words) for sentence in sentences]
    tagged = [" ".join(map("{}|{}".format, s.words, s.pos or ())) for s in sentences]
    with open(folder / "table.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(plain)])
    for name, lines, end in [
        ("text", plain, "\n\n"),
        ("words", plain, "\n"),
        ("tagged", tagged, "\n"),
    ]:
        (folder / f"{name}.txt").write_text(end.join(lines) + "\n", "utf-8", newline="\n")


def run(progress: Progress = silent, commands: Sequence[str] = COMMANDS) -> Report:
    corpus, rows = load("ewt/train.gold_conll.gz"), []
    samples = [corpus[:: len(corpus) // size][:size] for size in (SMALL, LARGE)]
    with tempfile.TemporaryDirectory() as scratch:
        folders = Path(scratch, "small"), Path(scratch, "large")
        for folder, sentences in zip(folders, samples, strict=True):
            _write_inputs(folder, sentences)
        for done, command in enumerate(commands):
            progress("Timing the commands", done, len(commands))
            small, large = (time_command(*command.split(), folder=folder) for folder in folders)
            memory = [round(cost.megabytes or 0) for cost in (small, large)]
            rows.append([f"`{command}`", small.cpu, large.cpu, *memory])
    words = [sum(len(sentence.words) for sentence in sentences) for sentences in samples]
    report = Report("bench-commands", "Each command at two sizes")
    report.table(
        "",
        ["rolecall ...", "Small, CPU s", "Large, CPU s", "Small, peak MB", "Large, peak MB"],
        rows,
        f"The inputs are {SMALL} and {LARGE:,} sentences ({words[0]:,} and {words[1]:,} words), "
        "evenly spaced through EWT train. Start-up is included, and compiling is not.",
    )
    return report
