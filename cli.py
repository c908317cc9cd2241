"""The `rolecall` command: options, output, progress and exit codes.

Imports are lazy, which keeps `--help` and small jobs quick.
"""

import argparse
import atexit
import gc
import os
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from functools import partial
from importlib import import_module
from itertools import starmap
from typing import IO, Any, NoReturn
lazy import json
lazy import shutil
lazy from dataclasses import fields
lazy from pathlib import Path

lazy from numba.core import event
lazy from rich.console import Console
lazy from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
)

lazy import ccg
lazy from ccg.base.files import text_output
lazy from ccg.base.outputs import check_outputs
lazy from ccg.errors import InputError, RolecallError
lazy from evaluation.benchmarks.runner import run as run_benchmarks
lazy from evaluation.commands import score_any
lazy from evaluation.data.install import install
lazy from srl import Labeller, Sentence, TrainOptions, read_corpus
lazy from srl.brutus import write_lattices
lazy from srl.check import check_corpus
lazy from srl.commands import (
    default_checkpoint,
    is_supertagged,
    parse_with_model,
    train_to_file,
    write_treebank,
)
lazy from srl.corpus import SAMPLE, companions
lazy from srl.input import is_pipe
lazy from srl.labeller import model_path
lazy from srl.output import output_format, parse_format, render_batches
lazy from srl.parallel import as_they_come, batches, dask_cluster
lazy from srl.parsing import ParseOptions
lazy from srl.rolesets import read_examples
lazy from srl.tables.writing import Table
lazy from srl.views.terminal import to_table
lazy from supertag import MaxentTagger, TagDictionary, induce, read_tagged, read_text
lazy from supertag.commands import tag_file

__version__ = "0.2.0"

FAILED, REFUSED, INTERRUPTED, CLOSED_PIPE = 1, 3, 130, 141  # argparse exits with 2

METHODS = ("forest", "chart", "c-dep", "c-dep+", "gold", "synt-tag", "sem-tag")
LABEL_FORMATS = (
    *("pretty", "html", "csv", "tsv", "allennlp", "jsonl", "conllu", "conllup", "conll"),
    *("gold_conll", "conll2005", "props", "conll2008", "conll2009", "conll2012"),
)
PARSE_FORMATS = ("pretty", "jsonl", "auto", "deps", "latex", "html")
EXPERIMENTS = frozendict(
    {
        "boxwell": ("boxwell", "run"),
        "chen-rambow": ("chen_rambow", "run"),
        "compare": ("compare", "run"),
        "results": ("results", "run"),
        "ablations": ("ablations", "run"),
        "model": ("runs", "build_model"),
    }
)
BENCHMARKS = ("label", "parser", "supertag", "ltag", "commands")
# The options that name something to read, which no output may replace.
INPUTS = (
    *("file", "corpus", "gold", "predicted", "dev", "dictionary", "tagger", "lexicon", "grammar"),
    *("vectors", "raw_text", "frames", "examples", "encoder", "labels", "inflections"),
)
MODELS = ("model", "teacher", "start_from")
PIPE_PAUSE = 0.002  # seconds of silence after which what a pipe has sent is answered


class Reporter:
    """Progress on standard error: notes always, and bars on a terminal once work proves long."""

    def __init__(self) -> None:
        self.show_bars = sys.stderr.isatty()
        self.interrupted = False
        self._started = time.monotonic()
        self._bars: Any = None
        self._tasks: dict[str, Any] = {}

    def __call__(self, task: str, done: int, total: int | None, note: str = "") -> None:
        if self.interrupted:  # a compiled library swallowed the first KeyboardInterrupt
            raise KeyboardInterrupt
        if note:
            self.note(note)
        if total is not None and done >= total:
            if task in self._tasks:
                self._bars.remove_task(self._tasks.pop(task))
        elif self.show_bars and time.monotonic() > self._started + 0.5:
            self._draw(task, done, total)

    def _draw(self, task: str, done: int, total: int | None) -> None:
        if self._bars is None:
            self._bars = Progress(
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                MofNCompleteColumn(),
                TimeElapsedColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                refresh_per_second=4,
            )
            self._bars.start()
        if task not in self._tasks:
            self._tasks[task] = self._bars.add_task(task, total=total)
        self._bars.update(self._tasks[task], completed=done, total=total)

    def note(self, text: object) -> None:
        print(text, file=sys.stderr, flush=True)  # rich keeps it above any bars

    def aside(self, error: Exception) -> None:
        self.note(f"rolecall: {error}")

    def close(self) -> None:
        """Take the bars down, for good, before results are shown."""
        self.show_bars = False
        if self._bars is not None:
            self._bars.stop()


class Watch:
    """Counts the results of a stream as they pass, and reports what was refused."""

    def __init__(self, task: str, report: Reporter) -> None:
        self.task, self.report, self.count, self.code = task, report, 0, 0

    def __call__[Result](self, result: Result, error: str | None) -> Result:
        self.count += 1
        if error:
            several = getattr(result, "sentences", None)
            place = f"text {self.count}," if several else f"sentence {self.count} is refused:"
            for line in error.splitlines():
                self.refuse(f"{place} {line.replace(':', ' is refused:', 1) if several else line}")
        if not self.count % 100:
            self.report(self.task, self.count, None)
        return result

    def refuse(self, why: object) -> None:
        self.code = REFUSED
        self.report.note(f"rolecall: {why}")


@contextmanager
def compile_notice(report: Reporter) -> Iterator[None]:
    """Say so, once, if numba has to compile. It sends no event for what it finds in its cache."""

    class Notice(event.Listener):
        said = False

        def on_start(self, start: Any) -> None:
            if not self.said:
                self.said = True
                later = "Later runs reuse the code and start fast."
                if not start.data["dispatcher"].stats.cache_path:
                    later = "To do so only once, set NUMBA_CACHE_DIR to a writable folder."
                report.note(f"Compiling for this machine. {later}")

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield


def output(path: str | None, report: Reporter) -> AbstractContextManager[IO[str]]:
    """Standard output, or a file that appears only when it is whole."""
    if path in (None, "-") and sys.stdout.isatty():
        report.close()
    return text_output(path or "-")


def screen_width() -> int:
    return shutil.get_terminal_size((100, 24)).columns


def write_lines(lines: Iterable[object], path: str | None, report: Reporter) -> None:
    with output(path, report) as file:
        file.writelines(f"{line}\n" for line in lines)


def check_paths(args: Namespace) -> None:
    """Sort a command's files into inputs and outputs, to be checked before any long work."""
    given, run = vars(args), args.run
    inputs = [model_path(given[name]) for name in MODELS if given.get(name)]
    for value in map(given.get, INPUTS):
        inputs += value if isinstance(value, list) else [value] if value else []
    out, binary = given.get("out"), [given.get("checkpoint")]
    if out == "":
        raise InputError("the output's name is empty; name a file")
    if run in (train, supertag_induce, supertag_train, supertag_lattices):
        out, binary = "-" if run is supertag_induce else "", [*binary, out]
    if run in (label, parse):
        inputs += ["-"] * (not args.file and args.text is None)
        inputs += [model_path(None)] * (out is not None and args.model is None)
    if run is train and args.charts:
        inputs.append(args.charts)
    elif run is parse and args.charts:
        binary.append(args.charts)
        if args.file and (args.source or ccg.input_format(args.file)) == "chart" and not args.model:
            check_outputs([out or "-"], [args.file])
            inputs.remove(args.file)  # forests may be added to a chart file in place
    if run in (label, parse, train, treebank, supertag_lattices) and (out or any(binary)):
        corpora = given.get("corpus") or [args.file or "-"]
        inputs += [file for path in corpora for file in companions(path, args.source)]
    if "-" in binary:
        raise InputError("this result is not text, so it cannot go to standard output; name a file")
    check_outputs(filter(None, ["-" if out is None else out, *binary]), inputs)


def corpus_path(name: str) -> str:
    """The word `sample` names the bundled sample corpus, unless a file has that name."""
    return str(SAMPLE) if name == "sample" and not os.path.exists(name) else name


def read_corpora(args: Namespace, report: Reporter) -> list[Sentence]:
    corpora = (read_corpus(path, args.source, on_skip=report.aside) for path in args.corpus)
    return [part for corpus in corpora for sentence in corpus for part in sentence.parts()]


def model_input(args: Namespace, watch: Watch) -> tuple[Labeller, Iterable[Sentence]]:
    if args.text is None and args.file is None and sys.stdin and sys.stdin.isatty():
        raise InputError('give a file, --text "some text", or - to type into standard input')
    labeller = Labeller.load(args.model)
    if args.text is not None:
        return labeller, labeller.tokenizer.split(args.text)
    options = {"text_column": args.text_column, "id_column": args.id_column}
    options.update(on_skip=watch.report.aside, on_error=watch.refuse)
    return labeller, labeller.read(args.file or "-", args.source, **options)


def in_batches(sentences: Iterable[Sentence], args: Namespace, file: IO[str]) -> Iterator[Any]:
    """Large batches, but when a pipe falls silent, all that it has sent is answered."""
    piped = args.text is None and is_pipe(args.file or "-")
    for batch in batches(as_they_come(sentences, PIPE_PAUSE) if piped else sentences):
        yield batch
        if not batch:
            file.flush()


def label(args: Namespace, report: Reporter) -> int:
    to_stdout = args.out in (None, "-")
    to_screen = to_stdout and sys.stdout.isatty()
    format = args.format or (None if to_stdout else output_format(args.out))
    format = format or ("pretty" if to_screen or args.text is not None else "jsonl")
    colour = to_stdout and bool(to_screen or os.getenv("FORCE_COLOR")) and not os.getenv("NO_COLOR")
    watch = Watch("Labelling", report)
    labeller, sentences = model_input(args, watch)
    if args.words_only or args.find_predicates:
        sentences = (labeller.forget(s, args.words_only, args.find_predicates) for s in sentences)
    table = Table(labeller.roles) if format in ("csv", "tsv") else None
    derive, width = None, 0
    if format == "html" if args.derivations is None else args.derivations:
        derive, width = partial(labeller.derivations, jobs=args.jobs or 1), screen_width()
    with ExitStack() as stack:
        if args.cluster:
            stack.enter_context(dask_cluster(args.cluster, labeller))
        file = stack.enter_context(output(args.out, report))
        jobs = args.jobs or (-1 if args.cluster else 1)
        labelled = labeller.label_batches(in_batches(sentences, args, file), jobs=jobs)
        stack.enter_context(closing(labelled))
        watched = ([watch(sentence, sentence.error) for sentence in batch] for batch in labelled)
        file.writelines(
            render_batches(watched, format, derive, table, colour, width, args.all_predicates)
        )
    if table and table.rowless:
        report.note(f"{table.rowless:,} of {table.documents:,} documents had no frame, so no row")
    return watch.code


def train(args: Namespace, report: Reporter) -> None:
    given = {field.name: getattr(args, field.name) for field in fields(TrainOptions)}
    given["examples"] = None if args.examples is None else read_examples(args.examples)
    options = TrainOptions(**{name: value for name, value in given.items() if value is not None})
    train_to_file(read_corpora(args, report), args.out, options, report)
    report.note(f"Saved the {args.method} model to {args.out}")


def lexicon(args: Namespace, report: Reporter) -> None:
    entries = Labeller.load(args.model).lexicon(*args.entries)
    if args.json:
        print(json.dumps(entries, ensure_ascii=False))
        return
    for entry, categories in entries.items():
        ranked = sorted(categories.items(), key=lambda item: -item[1])
        print(entry, *(f"{name} {p:.2f}" for name, p in ranked if p >= 0.005), sep="\t")


def score(args: Namespace, report: Reporter) -> None:
    formats = args.gold_from or args.source, args.source
    scores = score_any(args.gold, args.predicted, *formats, args.count_predicate, report.aside)
    if args.json:
        print(json.dumps(scores.to_json(), ensure_ascii=False))
    else:
        write_lines(starmap(to_table, scores.tables()), None, report)


def parse(args: Namespace, report: Reporter) -> int:
    format = args.format or parse_format(args.out or "-")
    names = ("lexicon", "grammar", "charts", "kbest", "budget", "jobs")
    options = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    path, by_model = args.file or "-", args.model or args.gold_roles or args.text is not None
    if not by_model and (args.lexicon or is_supertagged(path, args.source)):
        with output(args.out, report) as file:
            options.update(input_format=args.source, width=screen_width(), progress=report)
            summary = ccg.parse_file(path, file, format, **options)
        report.note(summary)
        return 0
    if args.lexicon or args.grammar:
        raise InputError("a model has its own lexicon and grammar; drop --lexicon and --grammar")
    watch = Watch("Parsing sentences", report)
    labeller, sentences = model_input(args, watch)
    wanted = ParseOptions(
        format, args.kbest or 1, args.budget, args.gold_roles, args.charts, screen_width()
    )
    with output(args.out, report) as file:
        stream = in_batches(sentences, args, file)
        parse_with_model(labeller, stream, file, wanted, args.jobs or 1, partial(watch, None))
    return watch.code


def chart(args: Namespace, report: Reporter) -> None:
    ccg.describe_chart(args.file, sys.stdout, args.sentence, args.format, width=screen_width())


def supertag_dictionary(args: Namespace, report: Reporter) -> None:
    dictionary = TagDictionary.from_tagged(read_tagged(args.file, args.column), cutoff=args.cutoff)
    write_lines(dictionary.text.splitlines(), args.out, report)


def supertag_induce(args: Namespace, report: Reporter) -> None:
    settings = {k: getattr(args, k) for k in ("start", "minimise", "iterations", "time_limit")}
    dictionary = TagDictionary.load(args.dictionary)
    result = induce(read_text(args.file), dictionary, progress=report, **settings)
    report.note("\n".join(result.summary))
    if args.out:
        MaxentTagger.train(result.tagged, progress=report).save(args.out)
    write_lines(result.tagged, None, report)


def supertag_train(args: Namespace, report: Reporter) -> None:
    MaxentTagger.train(read_tagged(args.file, args.column), progress=report).save(args.out)


def supertag_tag(args: Namespace, report: Reporter) -> None:
    tagger = MaxentTagger.load(args.tagger)
    write_lines(tag_file(tagger, args.file, args.nbest, args.beta), args.out, report)


def supertag_lattices(args: Namespace, report: Reporter) -> None:
    corpus = read_corpora(args, report)
    write_lattices(corpus, args.out, lexicon=args.lexicon, minimise=args.minimise, progress=report)


def treebank(args: Namespace, report: Reporter) -> None:
    with output(args.out, report) as file:
        summary = write_treebank(read_corpora(args, report), file, args.grammar, args.draw, report)
    if summary:
        report.note(summary)


def check(args: Namespace, report: Reporter) -> int:
    found = check_corpus(args.corpus, format=args.source, dev=args.dev, lexicon=args.lexicon)
    if args.json:
        print(json.dumps(found.to_json(), ensure_ascii=False))
    else:
        for title, rows in found.sections():
            print(to_table(title, ["", ""], rows))
    return 0 if found.ok else FAILED


def data(args: Namespace, report: Reporter) -> None:
    mirror = {"base_url": args.mirror} if args.mirror else {}
    write_lines(install(args.folder, progress=report, **mirror), None, report)


def experiment(args: Namespace, report: Reporter) -> None:
    module, name = EXPERIMENTS[args.name]
    run = getattr(import_module(f"evaluation.experiments.{module}"), name)
    written = run(report) if args.name == "model" else run(Path(args.folder), report)
    if isinstance(written, Path) and written.suffix == ".md":
        write_lines(written.read_text("utf-8").splitlines(), None, report)
    if written:
        report.note(f"Wrote {written}")


def bench(args: Namespace, report: Reporter) -> int:
    report.close()  # drawing would be timed too
    tables, failures = run_benchmarks([args.name] if args.name else BENCHMARKS, args.folder, report)
    write_lines(tables, None, report)
    return FAILED if failures else 0


def number(kind: type, low: float, high: float = float("inf")) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        with suppress(ValueError):
            if low <= kind(text) <= high:
                return kind(text)
        limits = f"{low} or more" if high == float("inf") else f"from {low} to {high}"
        noun = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"expected {noun}, {limits}, not {text!r}")

    return convert


def utf8(text: str) -> str:
    if any("\ud800" <= letter <= "\udfff" for letter in text):
        raise argparse.ArgumentTypeError("this is not UTF-8 text; set the terminal to UTF-8")
    return text


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rolecall",
        description="Find who did what to whom: PropBank roles, learned without a treebank.",
        epilog='Try: rolecall label --text "Ann fed the cat."',
    )
    parser.add_argument("--version", action="version", version=f"rolecall {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    count, share = number(int, 1), number(float, 0, 1)
    shared: dict[str, dict[str, Any]] = {
        "corpus": {"nargs": "+", "type": corpus_path, "help": "files, folders, or `sample`"},
        "--from": {
            "dest": "source",
            "metavar": "F",
            "help": "input format (default: by extension)",
        },
        "--model": {"help": "a model from `train` (default: the bundled `english`)"},
        "--out": {"metavar": "FILE", "help": "write here, and only when whole"},
        "--json": {"action": "store_true", "help": "print JSON"},
        "--jobs": {"type": count, "metavar": "N", "help": "use N cores"},
        "--lexicon": {"metavar": "L", "help": "english, universal or a file (default: by tag set)"},
        "--column": {"type": count, "metavar": "N", "help": "the tags' column, from 1"},
        "--results": {"dest": "folder", "default": "results", "help": "where reports go"},
    }

    def command(run: Callable[..., Any], summary: str, *common: str, under: Any = commands) -> Any:
        name = run.__name__.removeprefix("supertag_")
        sub = under.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        sub.set_defaults(run=run)
        if run in (label, parse):
            either = sub.add_mutually_exclusive_group()
            either.add_argument("file", nargs="?", type=corpus_path, help="default: standard input")
            either.add_argument("--text", type=utf8, help="take this text as the input")
            sub.add_argument("--text-column", metavar="NAME", help="a table's column of documents")
            sub.add_argument("--id-column", metavar="NAME", help="its column of their names")
        for option in common:
            sub.add_argument(option, **shared[option])
        return sub.add_argument

    add = command(label, "find the roles in text or a corpus", "--model", "--out", "--jobs")
    add("--from", dest="source", metavar="F", help="text, lines, words, csv or a corpus format")
    formats = f"{', '.join(LABEL_FORMATS)} (default: by --out; else pretty, or jsonl if piped)"
    add("--format", choices=LABEL_FORMATS, metavar="F", help=formats)
    add("--derivations", action=argparse.BooleanOptionalAction, help="in pretty and html")
    add("--all-predicates", action="store_true", help="in allennlp, list nouns and adjectives too")
    add("--words-only", action="store_true", help="hide a corpus's tags, lemmas and trees")
    add("--find-predicates", action="store_true", help="ignore a corpus's own predicates")
    add("--cluster", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")

    add = command(train, "learn a model from a role corpus", "corpus", "--from", "--lexicon")
    add("--out", required=True, metavar="MODEL", help="where to save the model")
    add("--method", choices=METHODS, default="forest", help="default: forest")
    add("--charts", metavar="FILE", help="train from this chart file")
    add("--vectors", metavar="FILE", help="word vectors, in word2vec's text format")
    add("--raw-text", metavar="PATH", action="append", help="unlabelled text; may be repeated")
    add("--encoder", metavar="NAME_OR_FOLDER", help="fine-tune this Hugging Face encoder")
    add("--teacher", metavar="MODEL", help="learn from --raw-text as this model labels it, too")
    add("--labels", metavar="FOLDER", help="keep the teacher's labels (default: TEACHER.labels)")
    add("--inflections", metavar="FILE", help="lines of an irregular form and its lemma")
    add("--start-from", metavar="MODEL", help="go on from this model, or from `english`")
    add("--frames", metavar="DIR", help="PropBank frame files, for legal roles and descriptions")
    add("--examples", metavar="DIR", help="PropBank frame files whose examples to learn from too")
    add("--passes", type=count, metavar="N", help="make at most N passes over the corpus")
    add("--checkpoint", metavar="FILE", help="to resume from (default: MODEL.checkpoint)")
    add("--seed", type=number(int, 0, 2**32 - 1), help="the same seed gives the same model")
    add("--jobs", **shared["--jobs"])

    add = command(score, "score roles or CCG parses against gold ones", "--from", "--json")
    add("gold", type=corpus_path, help="the corpus with the right roles")
    add("predicted", type=corpus_path, help="the same sentences, labelled")
    add("--gold-from", metavar="F", help="the gold file's format, if it differs from --from")
    add("--count-predicate", action="store_true", help="count it as a role, as Boxwell et al. do")

    add = command(parse, "parse text, supertags or lattices with CCG", "--from", "--model", "--out")
    add("--format", choices=PARSE_FORMATS, help="default: by --out's extension, or pretty")
    add("--lexicon", metavar="FILE", help="parse plain sentences with this lexicon, not a model")
    add("--grammar", metavar="G", help="english (the default), neutral or a file")
    add("--charts", metavar="FILE", help="save the forests in this chart file")
    add("--kbest", type=count, metavar="K", help="show the K best derivations")
    add("--gold-roles", action="store_true", help="parse a corpus under its own frames")
    add("--budget", type=count, metavar="N", help="the most edges that a sentence may take")
    add("--jobs", **shared["--jobs"])

    add = command(check, "report a corpus's counts and faults", "corpus", "--from", "--lexicon")
    add("--dev", type=corpus_path, metavar="FILE", help="report the overlap with this corpus")
    add("--json", **shared["--json"])

    add = command(lexicon, "print a model's learned lexicon", "--model", "--json")
    add("entries", nargs="*", metavar="ENTRY", help="words or POS tags (default: all)")

    add = command(chart, "summarise a chart file, or show one of its sentences")
    add("file", help="a chart file")
    add("--sentence", type=count, metavar="N", help="show sentence N, from 1")
    add("--format", choices=PARSE_FORMATS, default="pretty", help="default: pretty")

    tagging = commands.add_parser("supertag", help="build dictionaries, induce tags and tag text")
    actions = tagging.add_subparsers(title="actions", metavar="ACTION", required=True)
    tagged, plain = "word|tag sentences, or columns", "one tokenised sentence a line"
    add = command(supertag_dictionary, "list each word's tags", "--column", "--out", under=actions)
    add("file", help=tagged)
    add("--cutoff", type=share, default=0.1, help="drop tags under this share (default: 0.1)")
    add = command(supertag_induce, "tag text by EM under a dictionary", under=actions)
    add("file", help=plain)
    add("--dictionary", required=True, metavar="FILE", help="from `supertag dictionary`")
    add("--start", choices=("auto", "grammar", "uniform"), default="auto", help="EM's first model")
    add("--minimise", choices=("none", "greedy", "exact"), default="none", help="the tag bigrams")
    add("--iterations", type=count, default=50, metavar="N", help="of EM (default: 50)")
    add("--time-limit", type=number(float, 0), default=60.0, metavar="S", help="default: 60 s")
    add("--out", metavar="TAGGER", help="also train a tagger on the result")
    add = command(supertag_train, "train a tagger on tagged text", "--column", under=actions)
    add("file", help=tagged)
    add("--out", required=True, metavar="TAGGER", help="where to save the tagger")
    add = command(supertag_tag, "tag text with a trained tagger", "--out", under=actions)
    add("file", help=plain)
    add("--tagger", required=True, help="from `supertag train` or `supertag induce`")
    add("--nbest", type=count, metavar="N", help="write JSON lattices of up to N tags a word")
    add("--beta", type=share, help="write JSON lattices of the tags within this share of the best")
    summary = "write a corpus's supertag lattices to a chart file"
    add = command(supertag_lattices, summary, "corpus", "--from", "--lexicon", under=actions)
    add("--charts", dest="out", required=True, metavar="FILE", help="the chart file to write")
    add("--minimise", action="store_true", help="minimise the tag bigrams before EM")

    add = command(treebank, "extract a TAG, or CCG derivations", "corpus", "--from", "--out")
    add("--grammar", choices=("synt-tag", "sem-tag", "ccg"), default="synt-tag", help="which kind")
    add("--draw", type=count, metavar="N", help="draw sentence N, from 1")

    add = command(data, "download the English Web Treebank's roles and the frame files")
    add("folder", nargs="?", help="default: $ROLECALL_DATA, or data")
    add("--mirror", metavar="URL", help="a server with the same archives as GitHub")

    add = command(experiment, "run an experiment and write its report", "--results")
    add("name", choices=EXPERIMENTS)
    add = command(bench, "time the product beside its peers", "--results")
    add("name", nargs="?", choices=(*BENCHMARKS, "soak"), help="default: all but the soak")
    return parser


def run_command(args: Namespace, report: Reporter) -> int:
    def interrupt(*_: object) -> None:
        report.interrupted = True
        raise KeyboardInterrupt

    with ExitStack() as stack:
        stack.callback(report.close)
        for stop in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(stop) != signal.SIG_IGN:
                stack.callback(signal.signal, stop, signal.signal(stop, interrupt))
        if args.run is train:
            args.checkpoint = args.checkpoint or default_checkpoint(args.method, args.out)
        check_paths(args)
        if args.run not in (score, check, data, lexicon):
            stack.enter_context(compile_notice(report))
        code = args.run(args, report) or 0
        if sys.stdout:
            sys.stdout.flush()
        return code


def tune_process(args: Namespace) -> None:
    """Settings that are the whole process's, so the command makes them and the library does not."""
    if args.run in (label, parse, train, bench):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin at start-up
    # transformers would list, as unexpected, each weight of an encoder that training leaves out.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if args.run is not bench:  # which times the API as a user's own program would get it
        # Python's collector walks all of numba's objects, many times while they load and at exit.
        gc.set_threshold(50_000)
        # PyTorch's bindings would report what is frozen as leaked.
        atexit.register(lambda: None if "torch" in sys.modules else gc.freeze())
        # Or a job would wait 5 ms for the GIL after each kernel, and most take less.
        sys.setswitchinterval(1e-4)
    # Or the next file opened would take a closed stream's number, and get what is meant for it.
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
    os.close(number)
    sys.stderr = sys.stderr or open(2, "w", encoding="utf-8", closefd=False)  # noqa: SIM115


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    args = parser.parse_args(argv)
    if "run" not in args:
        parser.print_help()
        return 0
    if argv is None:
        tune_process(args)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    report = Reporter()
    try:
        return run_command(args, report)
    except BaseException as error:
        # A compiled kernel turns Ctrl-C into SystemError, so the flag tells, not the type.
        if report.interrupted or isinstance(error, KeyboardInterrupt):
            saved = getattr(args, "checkpoint", None) and Path(args.checkpoint).exists()
            report.note("rolecall: interrupted" + ("; the same command resumes" if saved else ""))
            return INTERRUPTED
        if isinstance(error, OSError):
            return end_on_os_error(error, args, report)
        if isinstance(error, RolecallError):
            report.aside(error)
            return FAILED
        raise


def end_on_os_error(error: OSError, args: Namespace, report: Reporter) -> int:
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:  # Python would try again as it exits, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return CLOSED_PIPE
    place = error.filename or f"cannot write {getattr(args, 'out', None) or 'the output'}"
    report.note(f"rolecall: {place}: {error.strerror or error}")
    return FAILED


def program() -> NoReturn:
    """`main`, and then the end of the process."""
    code = main()
    profiled = sys.gettrace() or any(map(sys.monitoring.get_tool, range(6)))
    if sys.argv[1:2] == ["label"] and not code and not profiled and "joblib" not in sys.modules:
        os._exit(0)  # all is flushed and closed, and taking numba apart would take 40 ms
    sys.exit(code)


if __name__ == "__main__":
    program()
