"""The forest method, from its gradients to its trained models."""

import gzip
from dataclasses import replace

import numpy as np
import pytest

from ccg.errors import InputError
from evaluation.data.datasets import strip
from evaluation.scoring import score
from srl import Labeller
from srl.corpus import SAMPLE, read_corpus
from srl.forest import ForestModel
from srl.forest.decoding import labelling
from srl.forest.decoding.calibration import HeldOut
from srl.forest.examples import not_quoting
from srl.forest.inventory.vectors import count_vectors, join_vectors, read_vectors
from srl.forest.scorers.network import NetworkReading
from srl.forest.scorers.nn.tape import Tape
from srl.forest.training import held_out
from srl.forest.training.checkpoints import Checkpoint
from srl.forest.training.losses import batch_loss
from srl.forest.training.recipe import Recipe
from srl.forest.training.swaps import Swaps
from srl.forest.training.targets import make_batch
from srl.model import TrainOptions
from srl.sentence import Argument, Frame, Sentence
from srl.tokenizer import Tokenizer

CORPUS = list(read_corpus(SAMPLE))
# Every weight gets a gradient from these: one has two like tags in a row, one a second sense.
GRADIENT_CORPUS = [
    *CORPUS[:4],
    next(s for s in CORPUS if "NN NN " in " ".join(s.pos)),
    replace(CORPUS[0], frames=tuple(f._replace(sense="other.02") for f in CORPUS[0].frames)),
]
TINY = {"embedding": 24, "hidden": 16, "pair_hidden": 16, "members": 1, "sparse_rows": 1 << 12}


def train(corpus, passes=2, progress=lambda *_: None, changes=(), **options):
    options = TrainOptions(passes=passes, **options)
    return ForestModel.train(corpus, options, progress, **TINY | dict(changes))


def same(first, second):
    (meta, arrays), (other_meta, others) = first.state(), second.state()
    return meta == other_meta and all(np.array_equal(arrays[k], others[k]) for k in arrays)


def without(corpus, **blank):
    def frame(f):
        return f._replace(arguments=tuple(a._replace(**blank) for a in f.arguments))

    return [replace(s, frames=tuple(map(frame, s.frames))) for s in corpus]


def verb_final(count, seed):
    """A made-up language: subject, object, verb, with case endings and postpositions."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        noun, verb = (lambda: f"n{rng.integers(30)}"), f"v{rng.integers(8)}"
        rows = []
        for role, ending, case in [
            ("A0", "ga", "Nom"),
            ("AM-LOC", "ni", "Dat"),
            ("A1", "o", "Acc"),
        ]:
            if role == "A0" or rng.random() < 0.7:
                rows += [("aka", "ADJ", "_", None)] * (rng.random() < 0.4)
                rows.append((noun() + ending, "NOUN", f"Case={case}", role))
                rows += [("de", "ADP", "_", None)] * (role == "AM-LOC")
        words, pos, feats, roles = zip(*rows, (verb, "VERB", "_", None), strict=True)
        arguments = tuple(Argument(role, head=i) for i, role in enumerate(roles) if role)
        frame = Frame(len(rows), verb + ".1", arguments)
        yield Sentence(words, pos=pos, feats=feats, predicates=(len(rows),), frames=(frame,))


@pytest.fixture(scope="module")
def model():
    return train(CORPUS, 25, changes={"embedding": 48, "hidden": 32, "dropout": 0.1})


def loss_and_gradients(network, weights, sentences):
    tape = Tape(weights, np.random.default_rng(1))
    batch = make_batch(network.vocabulary, 100, sentences)
    reading = NetworkReading(network, tape, batch.words, Recipe(column_dropout=0))
    loss, gradients = batch_loss(reading, batch, network.vocabulary, 0.5)
    grads, by_row = reading.backward(gradients)
    for name, (rows, grad) in by_row.items():
        grads[name] = np.zeros_like(weights[name])
        grads[name][rows] = grad
    return loss, grads


def test_gradients_of_the_network(monkeypatch):
    """Compare with central differences along each weight's own gradient."""
    network, frozen = train(GRADIENT_CORPUS, 1).network, []
    weights, relations = (
        network.initial_weights(np.random.default_rng(0)),
        NetworkReading._relations,
    )
    # These are constants of the backward pass, so they must not move.
    monkeypatch.setattr(
        NetworkReading, "_relations", lambda *a: frozen.append(relations(*a)) or frozen[0]
    )
    _, grads = loss_and_gradients(network, weights, GRADIENT_CORPUS)
    assert grads.keys() == weights.keys()
    for name in [name for name in grads if grads[name].size]:
        size, start = np.linalg.norm(grads[name]), weights[name]
        high, low = (
            loss_and_gradients(
                network, weights | {name: start + step * grads[name] / size}, GRADIENT_CORPUS
            )[0]
            for step in (0.02, -0.02)
        )
        assert (high - low) / 0.04 == pytest.approx(size, rel=0.03, abs=0.01), name


def test_it_learns_the_whole_job_from_words_alone(model):
    scores = score(CORPUS, model.label(strip(CORPUS, ())))
    assert min(scores.span.f1, scores.head.f1) > 75
    assert min(scores.predicate.f1, scores.sense.r) > 90


def test_the_roles_teach_the_grammar(model):
    words = ("The", "farmer", "sold", "a", "horse", ".")
    (parse,) = model.derivations([Sentence(words, pos=("DT", "NN", "VBD", "DT", "NN", "."))])
    assert parse.spanning and tuple(parse.words) == words
    assert {(d.slot, d.argument) for d in parse.dependencies if d.functor == 2} == {(1, 1), (2, 4)}
    assert next(iter(model.lexicon()["<NN>"])) == "N"


def test_it_learns_word_order_from_heads_and_the_universal_lexicon():
    model = train(list(verb_final(200, 0)), 12)
    unseen = list(verb_final(60, 1))
    labelled = model.label(strip(unseen, ("pos", "feats", "predicates")))
    assert score(unseen, labelled).head.f1 > 95
    assert next(iter(model.lexicon()["<VERB>"])) == r"(S[dcl]\NP)\NP"
    assert next(iter(model.lexicon()["<ADP>"])).endswith(r"\NP")
    assert score(unseen, model.label(strip(unseen))).head.f1 > 85  # it guesses the columns


@pytest.mark.parametrize(
    "corpus",
    [
        without(CORPUS, head=None),
        without(CORPUS, start=None, end=None),
        [replace(s, pos=None, lemmas=None) for s in CORPUS],
        CORPUS[:1],
    ],
    ids=["spans", "heads", "no POS", "one sentence"],
)
def test_any_corpus_gives_well_formed_frames(corpus):
    model = train(corpus[:60], 3, changes={"threshold": 0.05})
    inputs = [replace(s, predicates=tuple(range(len(s.words)))) for s in strip(CORPUS[:30])]
    frames = [frame for sentence in model.label(inputs) for frame in sentence.frames]
    assert len(frames) == sum(len(s.words) for s in inputs)
    assert len(corpus) == 1 or any(len(frame.arguments) > 1 for frame in frames)
    for frame in frames:
        taken = [word for a in frame.arguments for word in range(a.start, a.end)]
        assert taken == sorted(set(taken)) and frame.predicate not in taken
        assert all(a.start <= a.head < a.end and 0 <= a.score <= 1 for a in frame.arguments)
        core = [a.role for a in frame.arguments if a.role[3:].isdigit()]
        assert len(core) == len(set(core))


def test_a_mixed_corpus_is_refused():
    with pytest.raises(InputError, match="only a span and others only a head"):
        train(without(CORPUS[:5], head=None) + without(CORPUS[5:9], start=None, end=None))


def test_results_do_not_depend_on_the_batch(model, monkeypatch):
    def plain(sentences):
        return [[(f[:2], [a[:4] for a in f.arguments]) for f in s.frames] for s in sentences]

    inputs = [*strip(CORPUS[:25], ()), Sentence(())]
    together = plain(model.label(inputs))
    assert together == plain(model.label([s])[0] for s in inputs)
    monkeypatch.setattr(labelling, "_MOST_PAIRS", 20)
    assert together == plain(model.label(inputs))


def test_a_saved_model_labels_alike(model, tmp_path):
    Labeller(model, Tokenizer.learn(CORPUS)).save(tmp_path / "model")
    inputs = strip(CORPUS, ())
    assert Labeller.load(tmp_path / "model").model.label(inputs) == model.label(inputs)


@pytest.mark.parametrize("members", [1, 2])
def test_a_seed_names_one_model(members):
    changes = {"members": members}
    first = train(CORPUS[:40], changes=changes)
    assert same(first, train(CORPUS[:40], changes=changes, jobs=1))
    assert not same(first, train(CORPUS[:40], changes=changes, seed=1))


def test_trees_heads_and_dependency_labels_are_never_read(tmp_path):
    def conllu(name, head, label):
        lines = []
        for s in verb_final(30, 2):
            (frame,) = s.frames
            roles = {a.head: a.role for a in frame.arguments} | {frame.predicate: "V"}
            for i, word in enumerate(s.words):
                sense = frame.sense if i == frame.predicate else "_"
                tree = head(i, frame.predicate), label
                cells = i + 1, word, word, s.pos[i], "_", s.feats[i], *tree, "_", "_", sense
                lines.append("\t".join(map(str, [*cells, roles.get(i, "_")])))
            lines.append("")
        (tmp_path / name).write_text("\n".join(lines))
        return list(read_corpus(tmp_path / name))

    parsed = conllu("parsed.conllu", lambda i, verb: 0 if i == verb else verb + 1, "obj")
    parsed = [replace(s, tree="(S (X x))") for s in parsed]
    assert same(train(parsed), train(conllu("blank.conllu", lambda *_: "_", "_")))


def test_an_interrupted_run_resumes_from_its_step_to_the_same_model(tmp_path, monkeypatch):
    checkpoint, notes = tmp_path / "checkpoint", []
    monkeypatch.setattr(Checkpoint, "due", True)

    def interrupt(task, done, total, note=""):
        if done == 9:
            raise KeyboardInterrupt

    def listen(task, done, total, note=""):
        notes.extend(filter(None, [note]))

    with pytest.raises(KeyboardInterrupt):
        train(CORPUS[:60], 3, interrupt, checkpoint=checkpoint)
    resumed = train(CORPUS[:60], 3, listen, checkpoint=checkpoint)
    assert notes[0] == "Resuming after step 9" and notes[1].startswith("Pass 2")
    assert same(resumed, train(CORPUS[:60], 3))

    # Another corpus neither takes up this checkpoint nor destroys it.
    before, notes[:] = checkpoint.read_bytes(), []
    assert same(train(CORPUS[:50], 1, listen, checkpoint=checkpoint), train(CORPUS[:50], 1))
    (aside,) = tmp_path.glob("checkpoint.*")
    assert aside.read_bytes() == before and "afresh" in notes[0] and aside.name in notes[0]


def test_training_stops_early_and_keeps_the_best_pass(monkeypatch):
    notes, right = [], iter([50, 90, 60, 60, 60, 60, 99])

    def evaluate(*_):
        count = next(right)
        return HeldOut([0.5] * count, [True] * count, [], 100)

    monkeypatch.setattr(held_out, "judge", evaluate)
    train(CORPUS[:20], 10, lambda *step: notes.extend(filter(None, step[3:])))
    assert notes[-2].startswith("Pass 6 of 10") and notes[-1].startswith("Kept pass 2")


def test_frame_files_give_senses_legal_roles_and_descriptions(tmp_path):
    def roleset(lemma, *roles):
        cells = "".join(f'<role n="{n}" descr="{text}"/>' for n, text in roles)
        body = f'<roleset id="{lemma}.07"><roles>{cells}</roles></roleset>'
        return f'<predicate lemma="{lemma}">{body}</predicate>'

    sets = roleset("blick", (0, "blicker"), (1, "thing blicked")) + roleset("dax", (1, "daxed"))
    (tmp_path / "made-up.xml").write_text(f"<frameset>{sets}</frameset>")
    model = train(CORPUS, 8, frames=tmp_path)
    pos = ("PRP", "VBD", "DT", "NN", ".")
    inputs = [
        Sentence(("She", v, "the", "cat", "."), pos=pos, predicates=(1,))
        for v in ("blicked", "daxed")
    ]
    (blick,), (dax,) = (sentence.frames for sentence in model.label(inputs))
    assert (blick.sense, dax.sense) == ("blick.07", "dax.07")
    assert [a.description for a in blick.arguments] == ["blicker", "thing blicked"]
    assert [a.role for a in dax.arguments] == ["ARG1"]


def test_swaps_change_only_content_words_and_keep_their_kind():
    corpus, rng = list(verb_final(200, 0)), np.random.default_rng(0)
    swap = Swaps(corpus, 0.5)
    changed = []
    for old in corpus:
        new = swap(old, rng)
        assert replace(new, words=old.words) == old
        changed += [
            row for row in zip(old.pos, old.words, new.words, strict=True) if row[1] != row[2]
        ]
    assert len(changed) > 100
    assert all(pos == "NOUN" and before[-1] == after[-1] for pos, before, after in changed)


def example(text, sense):
    arguments = Argument("A0", 0, 1), Argument("AM-LOC", 2, 4)
    return Sentence(tuple(text.split()), frames=(Frame(1, sense, arguments),))


def test_examples_teach_words_and_roles_that_the_corpus_lacks():
    examples = [
        example(f"She black the {noun}{k} .", "blick.03") for noun in "ab" for k in range(40)
    ]
    model = train(without(CORPUS, head=None), 8, examples=examples)
    ((frame,),) = (s.frames for s in model.label([Sentence(("He", "black", "the", "cat", "."))]))
    assert (frame.predicate, frame.sense) == (1, "blick.03")
    assert [a[:3] for a in frame.arguments] == [("ARG0", 0, 1), ("ARGM-LOC", 2, 4)]
    with pytest.raises(InputError, match="leave out --examples"):
        train(without(CORPUS, start=None, end=None), examples=examples)


def test_an_examples_unmarked_words_are_not_taught_to_be_no_predicates(model):
    def gradient(predicates):
        weights = model.network.initial_weights(np.random.default_rng(0))
        sentence = Sentence(CORPUS[0].words, predicates=predicates)
        return np.abs(loss_and_gradients(model.network, weights, [sentence])[1]["words.bias"]).max()

    assert gradient(None) < 1e-5 < 0.1 < gradient(())


def test_examples_that_quote_a_corpus_are_left_out():
    corpus = [example("Well , she sold the old house in May last year .", "x")]
    quoted, other = example("She sold the old house in May", "x"), example("She sold the car", "x")
    assert not_quoting([quoted, other], corpus) == [other]


@pytest.mark.parametrize(
    "text",
    ["2 2\nCat 1 0\ndog 0 1\n", "\ufeffcat\t1\t0 \r\n\r\nDOG  0 1\r\ncat 5 5\r\n"],
)
def test_vectors_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "v.gz").write_bytes(gzip.compress(text.encode()))
    vectors = read_vectors(tmp_path / "v.gz", set())
    assert vectors.words == ["cat", "dog"]
    assert vectors.table.tolist() == [[1, -1], [-1, 1]]


@pytest.mark.parametrize("line", ["dog 1", "dog 1 x", "dog 1 nan"])
def test_a_bad_vector_names_its_line(tmp_path, line):
    (tmp_path / "v").write_text(f"cat 1 0\n{line}\n")
    with pytest.raises(InputError, match="v:2: expected a word and 2 numbers"):
        read_vectors(tmp_path / "v", set())


def test_raw_text_groups_words_by_their_use():
    vectors = count_vectors(lambda: (s.words for s in verb_final(2000, 3)))
    row = dict(zip(*vectors, strict=True))
    assert row["n1ga"] @ row["n2ga"] > max(row["n1ga"] @ row["n1o"], row["n1ga"] @ row["v1"])
    joined = join_vectors(vectors, vectors._replace(words=["new", *vectors.words[1:]]))
    assert joined.table.shape == (len(vectors.words) + 1, 2 * vectors.table.shape[1])


def test_raw_text_and_vectors_reach_the_model(tmp_path):
    (tmp_path / "raw").write_text("The zebra ran. A zebra slept.\n")
    (tmp_path / "vec").write_text("okapi 1 0 2\nthe 0 1 1\n")
    model = train(CORPUS[:30], 1, raw_text=tmp_path / "raw", vectors=tmp_path / "vec")
    words = model.network.vocabulary.encode([Sentence(("Zebra", "okapi", "quagga"))])
    assert model.network.vectors[words.vector].any(1).tolist() == [True, True, False]
