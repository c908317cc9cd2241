"""The `rolecall` command: arguments, progress and exit codes.

Imports are lazy, which keeps `--help` and small jobs quick.
"""

import argparse
import atexit
import gc
import json
import os
import shutil
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any
lazy from dataclasses import fields
lazy from tempfile import TemporaryFile

lazy from numba.core import event
lazy from rich import console, progress

lazy import ccg
lazy from ccg.base.files import atomic_write, read_lines
lazy from ccg.errors import InputError
lazy from evaluation.benchmarks.runner import run as run_benchmarks
lazy from evaluation.data.install import install
lazy from evaluation.scoring import score_files
lazy from srl import Labeller, Sentence, TrainOptions, ltag, propbank, read_corpus
lazy from srl.brutus import write_lattices
lazy from srl.check import check_corpus
lazy from srl.output import output_format, render
lazy from srl.parallel import BATCH_WORDS, dask_cluster, with_derivations
lazy from srl.rolesets import read_examples
lazy from srl.views.terminal import to_table
lazy from supertag import MaxentTagger, TagDictionary, induce, read_tagged, read_text

__version__ = "0.1.0"

FAILED, REFUSED, INTERRUPTED, CLOSED_PIPE = 1, 3, 130, 141  # argparse exits with 2

METHODS = ("forest", "chart", "c-dep", "c-dep+", "gold", "synt-tag", "sem-tag")
LABEL_FORMATS = ("pretty", "jsonl", "allennlp", "conll", "conllu", "html")
PARSE_FORMATS = ("pretty", "jsonl", "auto", "deps", "latex", "html")
EXPERIMENTS = {
    "boxwell": ("boxwell", "run"),
    "chen-rambow": ("chen_rambow", "run"),
    "compare": ("compare", "run"),
    "results": ("results", "run"),
    "ablations": ("results", "run_ablations"),
    "model": ("results", "build_model"),
}
BENCHMARKS = ("label", "parser", "supertag", "ltag", "commands")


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
            self._bars = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeElapsedColumn(),
                console=console.Console(stderr=True),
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

    def close(self) -> None:
        """Take the bars down, for good, before results are shown."""
        self.show_bars = False
        if self._bars is not None:
            self._bars.stop()


class Watch:
    """Counts the results of a stream as they pass, and reports the sentences that were refused."""

    def __init__(self, task: str, report: Reporter) -> None:
        self.task, self.report, self.count, self.code = task, report, 0, 0

    def __call__(self, result: Any, error: str | None) -> Any:
        self.count += 1
        if error:
            self.code = REFUSED
            self.report.note(f"rolecall: sentence {self.count} is refused: {error}")
        if not self.count % 100:
            self.report(self.task, self.count, None)
        return result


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


def refuse(message: str, path: str | None = None) -> Exception:

    return InputError(message, path)


@contextmanager
def output(path: str | None, report: Reporter) -> Iterator[IO[str]]:
    """Standard output, or a file that appears only when it is whole."""

    if path in (None, "-") and sys.stdout.isatty():
        report.close()
    with nullcontext(sys.stdout) if path is None or path == "-" else atomic_write(path) as file:
        yield file


def screen_width() -> int:
    return shutil.get_terminal_size((100, 24)).columns


def write_lines(lines: Iterable[object], path: str | None, report: Reporter) -> None:
    with output(path, report) as file:
        file.writelines(f"{line}\n" for line in lines)


def check_output(args: Namespace) -> None:
    """Refuse, before any long work, an output that cannot be written or that is also an input."""
    out = getattr(args, "out", None)
    if out == "-" and args.run in (train, supertag_induce, supertag_train, supertag_lattices):
        raise refuse("this result is not text, so it cannot go to standard output; name a file")
    if args.run is parse and args.charts:
        check_writable(args.charts)
    if out is None or out == "-":
        return
    check_writable(out)
    names = ("file", "model", "dictionary", "tagger", "vectors", "raw_text", "charts", "lexicon")
    inputs = [*getattr(args, "corpus", ()), *(getattr(args, name, None) for name in names)]
    for path in (Path(name).resolve() for name in inputs if name and Path(out).is_file()):
        # A model may lie in its corpus's folder; a text result there would be read as input.
        among = path in Path(out).resolve().parents and args.run in (label, parse, treebank)
        if among or (path.exists() and path.samefile(out)):
            raise refuse("this is an input too, and would be lost; choose another --out", out)


def check_writable(name: str) -> None:

    path = Path(name)
    if path.is_dir():
        raise refuse("this is a folder; name a file to write", name)
    if path.is_file() or not path.exists():
        try:
            TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise refuse(f"cannot write it: {error.strerror}; choose another path", name) from None


def corpus_path(name: str) -> str:
    """The word `sample` names the bundled sample corpus, unless a file has that name."""
    if name == "sample" and not Path(name).exists():
        return str(import_module("srl.corpus").SAMPLE)
    return name


def read_corpora(args: Namespace) -> list[Sentence]:

    return [sentence for path in args.corpus for sentence in read_corpus(path, args.source)]


def labeller_and_input(args: Namespace) -> tuple[Any, Iterable[Sentence]]:

    if args.text is None and args.file is None and sys.stdin.isatty():
        raise refuse('give a file, --text "some text", or - to type into standard input')
    labeller = Labeller.load(args.model)
    if args.text is not None:
        return labeller, labeller.tokenizer.split(args.text)
    return labeller, labeller.read(args.file or "-", args.source)


def label(args: Namespace, report: Reporter) -> int:

    labeller, sentences = labeller_and_input(args)
    if args.words_only or args.find_predicates:
        sentences = (labeller.forget(s, args.words_only, args.find_predicates) for s in sentences)
    to_screen = args.out in (None, "-") and sys.stdout.isatty()
    default = "pretty" if to_screen or args.text is not None else "jsonl"
    format = args.format or output_format(args.out or "") or default
    typed = args.text is None and args.file in (None, "-") and sys.stdin.isatty()
    watch = Watch("Labelling sentences", report)
    cluster = dask_cluster(args.cluster, labeller) if args.cluster else nullcontext()
    with cluster, output(args.out, report) as file:
        jobs = args.jobs or (-1 if args.cluster else 1)
        labelled = labeller.label(sentences, jobs=jobs, batch_words=1 if typed else BATCH_WORDS)
        derive = format == "html" if args.derivations is None else args.derivations
        colour = bool(to_screen or os.getenv("FORCE_COLOR")) and not os.getenv("NO_COLOR")
        file.writelines(
            render(
                (watch(sentence, sentence.error) for sentence in labelled),
                format,
                derivations=partial(labeller.derivations, jobs=args.jobs or 1) if derive else None,
                colour=colour and args.out in (None, "-"),
                width=screen_width(),
            )
        )
    return watch.code


def train(args: Namespace, report: Reporter) -> None:

    args.examples = None if args.examples is None else read_examples(args.examples)
    is_device = Path(args.out).exists() and not Path(args.out).is_file()
    if args.method == "forest" and not args.checkpoint and not is_device:
        args.checkpoint = f"{args.out}.checkpoint"
    given = {field.name: getattr(args, field.name) for field in fields(TrainOptions)}
    options = TrainOptions(**{name: value for name, value in given.items() if value is not None})
    Labeller.train(read_corpora(args), options, report).save(args.out)
    if args.checkpoint and Path(args.checkpoint).resolve() != Path(args.out).resolve():
        Path(args.checkpoint).unlink(missing_ok=True)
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

    scores = score_files(
        args.gold,
        args.predicted,
        gold_format=args.gold_from or args.source,
        predicted_format=args.source,
        count_predicate=args.count_predicate,
    )
    if args.json:
        print(json.dumps(scores.to_json(), ensure_ascii=False))
        return
    metrics = {"Exact spans": scores.span, "Exact heads": scores.head}
    metrics["Head in span"] = scores.head_in_span
    tables = {f"{name}, by role": found.by_role for name, found in metrics.items() if found}
    tables["Overall"] = {name: found.total for name, found in metrics.items() if found}
    tables["Overall"]["Predicates"] = scores.predicate
    if scores.sense:
        tables["Overall"]["Senses"] = scores.sense
    for title, counts in tables.items():
        rows = [(name, c.p, c.r, c.f1, *c) for name, c in counts.items()]
        print(to_table(title, ["", "P", "R", "F1", "Correct", "Predicted", "Gold"], rows))


def parse(args: Namespace, report: Reporter) -> int:

    source = args.source or ccg.input_format(args.file or "-")
    names = ("lexicon", "grammar", "charts", "kbest", "budget", "jobs")
    options = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    supertagged = source != "text" and source in ccg.INPUT_FORMATS
    if source == "jsonl" and Path(args.file or "-").is_file():  # lattices, or `label`'s input?
        supertagged = '"supertags"' in next((x for _, x in read_lines(args.file) if x.strip()), "")
    if args.text is not None or args.model or not (supertagged or args.lexicon):
        if unused := options.keys() - {"jobs"}:
            raise refuse(f"--{min(unused)} is for a file of supertags, or a file with --lexicon")
        return parse_with_model(args, report)
    with output(args.out, report) as file:
        options.update(input_format=source, width=screen_width(), progress=report)
        summary = ccg.parse_file(args.file or "-", file, args.format, **options)
    report.note(summary)
    return 0


def parse_with_model(args: Namespace, report: Reporter) -> int:

    labeller, sentences = labeller_and_input(args)
    watch = Watch("Parsing sentences", report)
    derive = partial(labeller.derivations, jobs=args.jobs or 1)
    reason = "it has over 1,000 words, or the model's method makes no CCG derivations"
    parses = (
        watch(parse, reason if parse is None and (sentence.words or sentence.text) else None)
        for sentence, parse in with_derivations(sentences, derive)
    )
    with output(args.out, report) as file:
        ccg.write_parses(parses, file, args.format, width=screen_width())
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

    tagger, sentences = MaxentTagger.load(args.tagger), iter(read_text(args.file))

    def lines(batch: list[tuple[str, ...]]) -> Iterable[object]:
        if args.nbest is None and args.beta is None:
            return tagger.tag(batch)
        pairs = zip(batch, tagger.nbest(batch, n=args.nbest, beta=args.beta or 0.0), strict=True)
        return (json.dumps({"words": w, "supertags": t}, ensure_ascii=False) for w, t in pairs)

    batches = iter(lambda: list(islice(sentences, 500)), [])
    write_lines(chain.from_iterable(map(lines, batches)), args.out, report)


def supertag_lattices(args: Namespace, report: Reporter) -> None:

    corpus = read_corpora(args)
    write_lattices(corpus, args.out, lexicon=args.lexicon, minimise=args.minimise, progress=report)


def treebank(args: Namespace, report: Reporter) -> None:

    sentences, semantic = read_corpora(args), args.grammar == "sem-tag"
    if args.draw and args.draw > len(sentences):
        raise refuse(f"there is no sentence {args.draw}; the corpus has {len(sentences)}")
    if args.grammar == "ccg":
        chosen = [sentences[args.draw - 1]] if args.draw else sentences
        derivations = propbank.gold_derivations(chosen, report)
        with output(args.out, report) as file:
            ccg.write_parses(derivations, file, "pretty" if args.draw else "auto")
        report.note(f"Converted {sum(d is not None for d in derivations)} of {len(chosen)} trees")
    elif args.draw:
        picture = ltag.draw_sentence(sentences[args.draw - 1], semantic=semantic)
        write_lines(picture.splitlines(), args.out, report)
    else:
        grammar = ltag.extract_grammar(sentences, semantic=semantic, progress=report)
        write_lines((line.rstrip("\n") for line in grammar.lines()), args.out, report)
        report.note("\n".join(f"{name}: {value:g}" for name, value in grammar.summary().items()))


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
        "--model": {"help": "a model from `train` (default: the bundled English one)"},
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
        for option in common:
            sub.add_argument(option, **shared[option])
        return sub.add_argument

    add = command(label, "find the roles in text or a corpus", "--model", "--out", "--jobs")
    add("--from", dest="source", metavar="F", help="text, lines, words or a corpus format")
    add("--format", choices=LABEL_FORMATS, help="default: pretty, or jsonl for a file in a pipe")
    add("--derivations", action=argparse.BooleanOptionalAction, help="in pretty and html")
    add("--words-only", action="store_true", help="hide a corpus's tags, lemmas and trees")
    add("--find-predicates", action="store_true", help="ignore a corpus's own predicates")
    add("--cluster", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")

    add = command(train, "learn a model from a role corpus", "corpus", "--from", "--lexicon")
    add("--out", required=True, metavar="MODEL", help="where to save the model")
    add("--method", choices=METHODS, default="forest", help="default: forest")
    add("--charts", metavar="FILE", help="train from this chart file")
    add("--vectors", metavar="FILE", help="word vectors, in word2vec's text format")
    add("--raw-text", metavar="FILE", help="unlabelled text in the same language")
    add("--frames", metavar="DIR", help="PropBank frame files, for legal roles and descriptions")
    add("--examples", metavar="DIR", help="PropBank frame files whose examples to learn from too")
    add("--passes", type=count, metavar="N", help="make at most N passes over the corpus")
    add("--checkpoint", metavar="FILE", help="to resume from (default: MODEL.checkpoint)")
    add("--seed", type=number(int, 0, 2**32 - 1), help="the same seed gives the same model")
    add("--jobs", **shared["--jobs"])

    add = command(score, "score predicted roles against gold ones", "--from", "--json")
    add("gold", type=corpus_path, help="the corpus with the right roles")
    add("predicted", type=corpus_path, help="the same sentences, labelled")
    add("--gold-from", metavar="F", help="the gold file's format, if it differs from --from")
    add("--count-predicate", action="store_true", help="count it as a role, as Boxwell et al. do")

    add = command(parse, "parse text, supertags or lattices with CCG", "--from", "--model", "--out")
    add("--format", choices=PARSE_FORMATS, default="pretty", help="default: pretty")
    add("--lexicon", metavar="FILE", help="parse plain sentences with this lexicon, not a model")
    add("--grammar", metavar="G", help="english (the default), neutral or a file")
    add("--charts", metavar="FILE", help="save the forests in this chart file")
    add("--kbest", type=count, metavar="K", help="show the K best derivations")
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
    add("name", nargs="?", choices=BENCHMARKS, help="default: all")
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
        check_output(args)
        if args.run not in (score, check, data, lexicon):
            stack.enter_context(compile_notice(report))
        code = args.run(args, report) or 0
        sys.stdout.flush()
        return code


def tune_process(args: Namespace) -> None:
    """Settings that are the whole process's, so the command makes them and the library does not."""
    if args.run in (label, parse, bench):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin at start-up
    if args.run is label:  # joblib tidies up after workers that are stopped, but warns as it does
        os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker:UserWarning")
    if args.run is not bench:  # which times the API as a user's own program would get it
        # Python's collector walks all of numba's objects, many times while they load and at exit.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    args = parser.parse_args(argv)
    if "run" not in args:
        parser.print_help()
        return 0
    if argv is None:
        tune_process(args)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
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
        if isinstance(error, import_module("ccg.errors").RolecallError):
            report.note(f"rolecall: {error}")
            return FAILED
        raise


def end_on_os_error(error: OSError, args: Namespace, report: Reporter) -> int:
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again as it exits, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return CLOSED_PIPE
    place = error.filename or f"cannot write {getattr(args, 'out', None) or 'the output'}"
    report.note(f"rolecall: {place}: {error.strerror or error}")
    return FAILED


if __name__ == "__main__":
    sys.exit(main())
