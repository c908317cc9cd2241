import errno
import gzip
import io
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from select import select

import pytest

import ccg
import cli
from srl import Frame, Labeller, output, read_corpus
from srl.corpus import OUTPUT_FORMATS, SAMPLE
from srl.methods import METHODS
from tests.toy import ToyModel

CONLLU = (
    "# sent_id = a\n"
    "# note = kept\n"
    "1\tAnn\tAnn\tPROPN\tNNP\t_\t2\tnsubj\t_\t_\t_\tARG2\n"
    "2\tfeeds\tfeed\tVERB\tVBZ\t_\t0\troot\t_\tGloss=x\tfeed.01\tV\n"
    "\n"
)


@pytest.fixture
def label(rolecall, toy_file):
    return lambda *arguments, **options: rolecall(
        "label", "--model", toy_file, *arguments, **options
    )


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def one_line_error(outcome, *parts):
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1), outcome
    assert all(part in outcome.err for part in parts), outcome.err


def test_the_choices_in_the_help_are_the_librarys():
    assert tuple(METHODS) == cli.METHODS
    assert (*output.VIEWS, *OUTPUT_FORMATS) == cli.LABEL_FORMATS
    assert tuple(ccg.FORMATS) == cli.PARSE_FORMATS


def test_text_comes_from_an_option_a_file_or_a_pipe(label, tmp_path):
    text = "Ann fed the cat.  Bob chased it.\n"
    (tmp_path / "story.txt.gz").write_bytes(gzip.compress(text.encode()))
    given = label("--text", text, "--format", "jsonl")
    assert given == label(tmp_path / "story.txt.gz") == label(stdin=text) == label("-", stdin=text)
    assert [record["offsets"][0] for record in records(given.out)] == [[0, 3], [18, 21]]
    assert (given.code, given.err) == (0, "")


@pytest.mark.parametrize("name", ["out.jsonl", "out.conllu", "out.conll.gz"])
def test_the_extension_chooses_a_format_that_reads_back(label, tmp_path, name):
    assert label("--text", "Ann fed the cat.", "--out", tmp_path / name) == (0, "", "")
    [sentence] = read_corpus(tmp_path / name)
    assert [argument.role for argument in sentence.frames[0].arguments] == ["ARG0", "ARG1"]


def test_a_corpus_keeps_its_other_columns(label):
    done = label("--from", "conllu", "--format", "conllu", "--words-only", stdin=CONLLU)
    assert done.out == CONLLU.replace("ARG2", "ARG0").replace("feed.01", "feeds.01")
    found = label("--from", "conllu", "--find-predicates", stdin=CONLLU)
    assert records(found.out)[0]["frames"] == []


@pytest.mark.parametrize(("text", "kind"), [(CONLLU, "conllu"), ('\n{"text": "Hi"}\n', "jsonl")])
def test_piped_data_is_not_labelled_as_running_text(label, text, kind):
    one_line_error(label(stdin=text), f"--from {kind}")
    assert label("--from", "text", stdin=text).code == 0


def test_a_long_sentence_keeps_its_line_and_sets_the_exit_code(label):
    done = label("--from", "words", stdin=f"a fed b\n{'a ' * 1001}\nc fed d\n")
    lines = records(done.out)
    assert [bool(line.get("frames")) for line in lines] == [True, False, True]
    assert "1,001 words" in lines[1]["error"]
    assert done.code == cli.REFUSED and "sentence 2" in done.err


@pytest.mark.parametrize("format", cli.LABEL_FORMATS)
def test_bad_input_names_its_line_and_writes_nothing(label, tmp_path, format):
    (tmp_path / "in.jsonl").write_text('{"text": "Ann fed it."}\n{"words": 3}\n')
    one_line_error(label(tmp_path / "in.jsonl", "--format", format), "in.jsonl:2:")


@pytest.fixture
def ctrl_c():
    """A shell starts its background jobs with SIGINT ignored, and the tests may be one."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("fault", "code", "message"),
    [
        (lambda: signal.raise_signal(signal.SIGINT), 130, "interrupted"),
        (lambda: signal.raise_signal(signal.SIGTERM), 130, "interrupted"),
        (lambda: exec(f"raise OSError({errno.ENOSPC}, 'No space left')"), 1, "No space left"),
    ],
)
@pytest.mark.usefixtures("ctrl_c")
def test_a_run_cut_short_leaves_the_old_file(label, tmp_path, monkeypatch, fault, code, message):
    out = tmp_path / "results" / "out.jsonl"
    out.parent.mkdir()
    out.write_text("old")
    first = iter([True])
    monkeypatch.setattr(ToyModel, "label", lambda _, batch: batch if next(first, 0) else fault())
    done = label("--out", out, stdin="Ann fed the cat. " * 2000)
    assert (done.code, done.err.count("\n")) == (code, 1) and message in done.err
    assert list(out.parent.iterdir()) == [out] and out.read_text() == "old"


def process(*arguments, **options):
    command = [sys.executable, cli.__file__, *map(str, arguments)]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **options)


def test_a_closed_pipe_ends_silently():
    reader, writer = os.pipe()
    os.close(reader)
    done = process("score", SAMPLE, SAMPLE, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (cli.CLOSED_PIPE, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_gets_one_line():
    with open("/dev/full", "w") as full:
        done = process("score", SAMPLE, SAMPLE, "--json", stdout=full)
    assert done.returncode == 1
    assert done.stderr == "rolecall: cannot write the output: No space left on device\n"


def test_train_checks_its_output_before_it_starts(rolecall, tmp_path, monkeypatch):
    monkeypatch.delattr(Labeller, "train")
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_bytes(SAMPLE.read_bytes())
    one_line_error(rolecall("train", corpus, "--out", tmp_path / "no" / "m"), "cannot write")
    one_line_error(rolecall("train", corpus, "--out", tmp_path), "folder")
    one_line_error(rolecall("train", corpus, "--out", corpus), "input too")


def test_label_does_not_overwrite_a_file_of_its_input_folder(label, tmp_path):
    (tmp_path / "a.conllu").write_text(CONLLU)
    one_line_error(label(tmp_path, "--out", tmp_path / "a.conllu"), "input too")


def test_parse_sends_only_lattices_past_the_model(rolecall, toy_file, tmp_path, monkeypatch):
    monkeypatch.setattr("srl.labeller.BUNDLED_MODEL", toy_file)
    file = tmp_path / "in.jsonl"
    file.write_text(json.dumps({"words": ["Ann", "slept"], "supertags": [{"NP": 1}, {"S\\NP": 1}]}))
    assert records(rolecall("parse", file, "--format", "jsonl").out)[0]["spanning"]
    file.write_text('{"text": "Ann slept."}')
    done = rolecall("parse", file)
    assert done.code == cli.REFUSED and "makes no CCG derivations" in done.err


def test_train_keeps_its_checkpoint_until_the_model_is_saved(rolecall, toy, tmp_path, monkeypatch):
    def train(corpus, options, progress):
        assert (options.seed, options.passes, options.raw_text) == (7, 2, ["a", "b"])
        if not Path(options.checkpoint).exists():
            Path(options.checkpoint).touch()
            raise KeyboardInterrupt
        return toy

    monkeypatch.setattr(Labeller, "train", train)
    command = ("train", "sample", "--out", tmp_path / "m", "--seed", 7, "--passes", 2)
    command += ("--raw-text", "a", "--raw-text", "b")
    assert "resumes" in rolecall(*command).err
    assert os.listdir(tmp_path) == ["m.checkpoint"]
    assert rolecall(*command).code == 0
    assert os.listdir(tmp_path) == ["m"]


def test_score_prints_json_or_tables(rolecall):
    scores = json.loads(rolecall("score", "sample", "sample", "--json").out)
    assert [scores[metric]["f1"] for metric in ("span", "head", "head_in_span")] == [100] * 3
    rows = [line.split() for line in rolecall("score", "sample", "sample").out.splitlines()]
    assert ["Exact", "spans", "100.0", "100.0", "100.0"] in [row[:5] for row in rows]


@pytest.mark.parametrize("arguments", [["label", "--jobs", "0"], ["label", "a", "--text", "b"]])
def test_bad_options_are_refused(rolecall, arguments):
    assert rolecall(*arguments).code == 2


def test_compiling_is_announced_once(capsys):
    import numba

    if numba.config.DISABLE_JIT:
        pytest.skip("nothing is compiled")
    with cli.compile_notice(cli.Reporter()):
        assert numba.njit(lambda: 1)() + numba.njit(lambda: 2)() == 3
    [notice] = capsys.readouterr().err.splitlines()
    assert "Compiling" in notice and "NUMBA_CACHE_DIR" in notice  # these two have no cache


def test_a_table_of_documents_becomes_a_table_of_frames(label, tmp_path):
    (tmp_path / "in.csv").write_text('name;body\na;"Ann fed it.\nBob fed her."\nb;\nc;Hello.\n')
    columns = ("--text-column", "body", "--id-column", "name")
    done = label(tmp_path / "in.csv", *columns, "--out", tmp_path / "out.csv")
    assert done == (0, "", "2 of 3 documents had no frame, so no row\n")
    assert (tmp_path / "out.csv").read_bytes().decode().split("\n") == [
        "\ufeffid,sentence,predicate,lemma,sense,kind,negated,score,start,end,ARG0,ARG1,text",
        "a,1,fed,fed,fed.01,,false,,4,7,Ann,it,Ann fed it.",
        "a,2,fed,fed,fed.01,,false,,16,19,Bob,her,Bob fed her.",
        "",
    ]
    assert [r["id"] for r in records(label(tmp_path / "in.csv", *columns).out)] == ["a", "b", "c"]
    one_line_error(label(tmp_path / "in.csv"), "'name', 'body'", "--text-column body")
    one_line_error(label("--text", "Hi", "--out", tmp_path / "out.xlsx"), ".csv")


def test_a_refused_sentence_of_a_text_is_named(label):
    record = {"words": ["a"] * 1002, "sentences": [[0, 1], [1, 1002]]}
    done = label("--from", "jsonl", stdin=json.dumps(record))
    assert done.code == cli.REFUSED and "text 1, sentence 2 is refused: " in done.err


def test_an_unreadable_file_of_a_folder_is_named_and_the_rest_labelled(label, tmp_path):
    (tmp_path / "a.txt").write_text("Ann fed it.")  # beside the model's file
    done = label(tmp_path)
    assert (done.code, len(records(done.out))) == (cli.REFUSED, 1) and "toy.rolecall" in done.err


@pytest.mark.parametrize(("name", "start"), [("p.html", "<!DOCTYPE"), ("p.auto", "ID=1")])
def test_parse_writes_the_format_of_its_extension(rolecall, tmp_path, name, start):
    stdin = "Ann|NNP|NP slept|VBD|S[dcl]\\NP\n"
    assert rolecall("parse", "--from", "stagged", "--out", tmp_path / name, stdin=stdin).code == 0
    assert (tmp_path / name).read_text("utf-8").startswith(start)
    one_line_error(rolecall("parse", "--out", tmp_path / "p.csv", stdin=stdin), "cannot write")


@pytest.mark.parametrize(
    "command",
    [
        "label f --out hard",
        "label soft --out ./f",
        "label --text a --model f --out soft",
        "label folder --out f",
        "parse s.stagged --grammar f --out f",
        "parse f --from stagged --charts hard",
        "parse f --from chart --charts f --out f",
        "parse s.stagged --charts new --out ./new",
        "train folder --out f",
        "train sample --checkpoint f --vectors f --out m",
        "train sample --checkpoint new --out new",
        "train sample --raw-text a --raw-text f --out f",
        "train sample --start-from f --out f",
        "train sample --charts f --out f",
        "supertag tag a --tagger f --out f",
        "supertag lattices sample --lexicon f --charts f",
    ],
)
def test_no_output_replaces_an_input_or_another_output(rolecall, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    Path("f").write_text("mine")
    Path("hard").hardlink_to("f")
    Path("soft").symlink_to("f")
    Path("folder").mkdir()
    Path("folder/a.jsonl").symlink_to("../f")
    one_line_error(rolecall(*command.split()), "two outputs" if "new" in command else "input too")
    assert Path("f").read_text() == "mine"


def test_every_option_that_names_a_file_is_checked():
    def options(parser):
        for action in parser._actions:
            if isinstance(action.choices, dict):
                yield from (name for sub in action.choices.values() for name in options(sub))
            elif (
                action.type in (None, cli.corpus_path) and action.nargs != 0 and not action.choices
            ):
                yield action.dest

    outputs = {"out", "charts", "checkpoint", "folder"}
    names = {"source", "gold_from", "text_column", "id_column", "cluster", "mirror", "entries"}
    assert set(options(cli.build_parser())) == {*cli.INPUTS, *cli.MODELS, *outputs, *names}


def test_redirections_count_as_files(toy_file, tmp_path, monkeypatch, capsys):
    path = tmp_path / "in.txt"
    path.write_text("Ann fed it.")
    for stream, mode, arguments in (
        ("stdin", "r", ["--out", str(path)]),
        ("stdout", "a", [str(path)]),
    ):
        with path.open(mode) as file, monkeypatch.context() as patch:
            patch.setattr(sys, stream, file)
            assert cli.main(["label", "--model", str(toy_file), *arguments]) == 1
        assert "input too" in capsys.readouterr().err and path.read_text() == "Ann fed it."


def test_a_closed_stream_matters_only_if_it_is_needed(toy_file, tmp_path, monkeypatch, capsys):
    command = ["label", "--model", str(toy_file)]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", None)
        patch.setattr(sys, "stdout", None)
        out = ["--out", str(tmp_path / "out")]
        codes = [cli.main(command + more) for more in (["--text", "a"], out, ["--text", "a", *out])]
    assert codes == [1, 1, 0]
    assert ["closed" in line for line in capsys.readouterr().err.splitlines()] == [True, True]


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ([], "Ann fed it."),
        (["--from", "lines", "--jobs", "2"], "Ann fed it"),
        (["--from", "jsonl", "--format", "pretty", "--derivations"], '{"text": "Ann fed it"}'),
    ],
)
def test_a_pipe_is_answered_line_by_line(toy_file, monkeypatch, options, line):
    (stdin, ask), (hear, stdout) = os.pipe(), os.pipe()
    answers = []

    def talk():
        with open(ask, "wb", 0) as questions:
            for _ in range(2):
                questions.write(f"{line}\n".encode())
                answers.append(os.read(hear, 9999) if select([hear], [], [], 10)[0] else b"")

    threading.Thread(target=talk).start()
    with open(stdin) as source, open(stdout, "w") as sink, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", source)
        patch.setattr(sys, "stdout", sink)
        assert cli.main(["label", "--model", str(toy_file), *options]) == 0
    os.close(hear)
    assert [answer.count(b"fed.01") for answer in answers] == [1, 1]


def test_lines_end_in_lf_on_any_system(toy_file, monkeypatch):
    windows = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n")
    monkeypatch.setattr(sys, "stdout", windows)
    cli.main(["label", "--model", str(toy_file), "--text", "東京"])
    assert windows.buffer.getvalue() == "東京\n  (no predicates)\n".encode()


def test_allennlp_lists_nouns_only_on_request(label, monkeypatch):
    noun = Frame(0, "destroy.01", kind="noun")
    monkeypatch.setattr(ToyModel, "_frames", lambda *_: [noun])
    command = ("--text", "Destruction", "--format", "allennlp")
    found = [label(*command), label(*command, "--all-predicates")]
    assert [len(json.loads(done.out)["verbs"]) for done in found] == [0, 1]
