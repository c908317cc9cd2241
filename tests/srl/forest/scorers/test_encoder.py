"""The PyTorch scorer, on a tiny encoder that is made here."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import cli
from ccg.errors import InputError, RolecallError
from evaluation.data.datasets import strip
from evaluation.scoring import score
from srl import Labeller, Sentence, TrainOptions
from srl.forest import ForestModel, parts
from srl.forest.scorers.network import NetworkScorer
from srl.forest.training.checkpoints import Checkpoint
from srl.forest.training.losses import batch_loss
from srl.forest.training.recipe import Recipe
from srl.forest.training.roles import learn_roles
from srl.forest.training.targets import make_batch
from srl.tokenizer import Tokenizer
from tests.srl.forest.test_model import CORPUS, TINY, same

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from srl.forest.scorers.encoder import Encoder, fetch, windows  # noqa: E402
from srl.forest.scorers.nn.torch_tape import _Recurrence  # noqa: E402
from srl.forest.scorers.torch_scorer import TorchScorer  # noqa: E402

SMALL = {"embedding": 64, "hidden": 32, "pair_hidden": 32, "rate": 0.01}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A BERT with a window of 24 pieces, in which long words are cut into letters."""
    folder = tmp_path_factory.mktemp("encoder")
    letters = "abcdefghijklmnopqrstuvwxyz.,"
    words = sorted({w.lower() for s in CORPUS for w in s.words if len(w) < 8} | set(letters))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *("##" + x for x in letters)]
    transformers.BertTokenizer(vocab={p: k for k, p in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(pieces), intermediate_size=16, max_position_embeddings=26, **sizes
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


def train(corpus, folder, passes, progress=lambda *_: None, **options):
    options = TrainOptions(encoder=folder, passes=passes, **options)
    return ForestModel(*learn_roles(corpus, options, progress, **SMALL))


@pytest.fixture(scope="module")
def model(folder):
    return ForestModel.train(CORPUS, TrainOptions(encoder=folder, passes=12), **SMALL)


def test_it_does_the_whole_job_and_moves_the_encoder(model, folder):
    scores = score(CORPUS, model.label(strip(CORPUS, ())))
    assert min(scores.span.f1, scores.head.f1) > 75
    assert min(scores.predicate.f1, scores.sense.r) > 90
    name = "encoder.layer.0.output.dense.weight"
    before = transformers.BertModel.from_pretrained(folder).state_dict()[name].numpy()
    assert np.abs(model.state()[1]["0/encoder/" + name] - before).max() > 1e-3


@pytest.mark.parametrize("kind", ["bert", "distilbert"])
def test_the_top_layers_are_dropped_and_the_lowest_frozen(folder, tmp_path, kind):
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "num_attention_heads": 2, "intermediate_size": 8, "hidden_dim": 8}
    config = transformers.AutoConfig.for_model(kind, num_hidden_layers=12, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    weights = Encoder(*fetch(tmp_path), torch.device("cpu")).model.named_parameters()
    learning = [name for name, w in weights if w.requires_grad and "pooler" not in name]
    assert {name.split(".")[2] for name in learning} == set("456789")


def test_an_encoder_that_lacks_weights_is_refused(folder, tmp_path):
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(tmp_path)
    model = transformers.BertModel.from_pretrained(folder, add_pooling_layer=False)
    model.save_pretrained(tmp_path)
    assert fetch(tmp_path)[0]["width"] == 16
    model.config.num_hidden_layers += 1
    model.config.save_pretrained(tmp_path)
    with pytest.raises(InputError, match=r"lack encoder\.layer\.1\."):
        fetch(tmp_path)


def test_the_commands_last_line_is_its_own(folder, tmp_path):
    command = ["train", "sample", "--encoder", folder, "--passes", "1", "--out", tmp_path / "model"]
    done = subprocess.run([sys.executable, cli.__file__, *command], capture_output=True, text=True)
    assert done.returncode == 0 and done.stderr.splitlines()[-1].startswith("Saved the")


def test_one_file_labels_without_the_encoders_folder(model, folder, tmp_path, rolecall):
    Labeller(model, Tokenizer.learn(CORPUS)).save(tmp_path / "model")
    assert str(folder).encode() not in (tmp_path / "model").read_bytes()
    state = torch.get_rng_state()
    loaded = Labeller.load(tmp_path / "model")
    assert loaded.model.label(strip(CORPUS[:9], ())) == model.label(strip(CORPUS[:9], ()))
    assert torch.equal(state, torch.get_rng_state())
    shown = rolecall(
        "label",
        "--model",
        tmp_path / "model",
        "--text",
        "The farmer sold a horse.",
        "--derivations",
    )
    assert shown.code == 0 and "sell.01" in shown.out and "NP" in shown.out


def test_a_sentence_longer_than_the_window_is_read_whole(model):
    words = ("Ann", "and", "[SEP]", "\u200b") * 20 + CORPUS[0].words
    (labelled,) = model.label([Sentence(words)])
    assert labelled.frames[-1].predicate == 80 + CORPUS[0].frames[-1].predicate
    encoder, starts = model.labeller.scorers[0].encoder, np.array([0, len(words)])
    changed = (encoder(words, starts) != encoder((*words[:-1], "cat"), starts)).any(1)
    assert changed[-5:].all() and not changed[:40].any()


@pytest.mark.parametrize("room", [1, 4, 9])
def test_windows_answer_for_each_piece_once(room):
    for size in range(1, 40):
        found = list(windows(3, 3 + size, room))
        assert [k for *_, first, stop in found for k in range(first, stop)] == list(
            range(3, 3 + size)
        )
        assert all(
            3 <= a <= first < stop <= b <= min(a + room, 3 + size) for a, b, first, stop in found
        )


def test_both_tapes_give_the_same_loss_and_gradients():
    network = ForestModel(
        *learn_roles(
            CORPUS[:9],
            TrainOptions(passes=1),
            lambda *_: None,
            **TINY | {"sparse_rows": 0, "relations": False},
        )
    ).network
    weights, batch = (
        network.initial_weights(np.random.default_rng(0)),
        make_batch(network.vocabulary, 9, CORPUS[:9]),
    )
    recipe, results = Recipe(dropout=0, recurrent_dropout=0), []
    for scorer in (NetworkScorer(network, weights), TorchScorer(network, weights, None)):
        rng = np.random.default_rng(0)
        if isinstance(scorer, NetworkScorer):
            rng.integers(1 << 62)  # as the other tape does, for its own generator
        reading = scorer.learner(recipe, 1).read(batch.words, rng)
        loss, gradients = batch_loss(reading, batch, network.vocabulary, 0.5)
        results.append((loss, *reading.backward(gradients)))
    (loss, dense, by_row), (other, grads, _) = results
    assert loss == pytest.approx(other, rel=1e-4)
    assert dense.keys() | by_row.keys() == grads.keys()
    for name, (rows, grad) in (
        by_row | {name: (..., grad) for name, grad in dense.items()}
    ).items():
        assert np.allclose(grads[name].cpu().numpy()[rows], grad, atol=2e-3, rtol=2e-3), name


def test_the_recurrences_gradient_under_dropout():
    inputs, weights = (
        torch.randn(shape, dtype=torch.float64, requires_grad=True)
        for shape in [(4, 2, 2, 6), (2, 2, 6)]
    )
    assert torch.autograd.gradcheck(
        _Recurrence.apply, (inputs, weights, torch.rand(2, 2, 2).double())
    )


def test_it_resumes_to_the_same_model(folder, tmp_path, monkeypatch):
    def interrupt(task, done, total, note=""):
        if done == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "due", True)
    with pytest.raises(KeyboardInterrupt):
        train(CORPUS[:40], folder, 3, interrupt, checkpoint=tmp_path / "run")
    assert same(
        train(CORPUS[:40], folder, 3, checkpoint=tmp_path / "run"), train(CORPUS[:40], folder, 3)
    )


def test_neither_the_encoder_nor_its_student_reads_a_tree(folder, tmp_path):
    (tmp_path / "raw.txt").write_text("The farmer fed a cat.\nAnn sold the horse.\n")
    tokenizer, models = Tokenizer.learn(CORPUS), []
    for k, tree in enumerate(("(S (X x))", None)):
        corpus = [replace(s, tree=tree, source=tree) for s in CORPUS[:12]]
        teacher = ForestModel.train(corpus, TrainOptions(encoder=folder, passes=1), **SMALL)
        text = teacher.teach(tokenizer, [tmp_path / "raw.txt"], tmp_path / str(k), lambda *_: None)
        models += [
            teacher,
            ForestModel.train(corpus, TrainOptions(passes=1), teacher=teacher, text=text, **SMALL),
        ]
    assert same(models[0], models[2]) and same(models[1], models[3])
    assert "encoder" not in models[1].state()[0]


def test_an_encoders_own_code_is_never_run(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}'
    )
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="cannot load the encoder"):
        train(CORPUS[:5], tmp_path, 1)
    assert not (tmp_path / "ran").exists()


def test_without_the_extra_the_message_says_what_to_install(model, folder, monkeypatch):
    monkeypatch.setattr(parts, "find_spec", lambda name: None)
    for use in (lambda: train(CORPUS[:5], folder, 1), lambda: ForestModel(*model.state())):
        with pytest.raises(RolecallError, match=r"pip install '\.\[transformers\]'"):
            use()


def test_the_core_never_imports_pytorch():
    script = (
        "import sys, srl, srl.corpus as c; srl.Labeller.load()('Ann left.');"
        "srl.Labeller.train(list(c.read_corpus(c.SAMPLE))[:5], srl.TrainOptions(passes=1));"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
