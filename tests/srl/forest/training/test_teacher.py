"""A student learns from text that its teacher labels, and a model adapts to a new corpus."""

import textwrap
from dataclasses import replace

import numpy as np
import pytest

from ccg.errors import InputError
from evaluation.data.datasets import strip
from evaluation.scoring import score
from srl import Labeller, TrainOptions
from srl.forest import ForestModel
from srl.forest.training import teacher as teaching
from srl.forest.training.recipe import Recipe
from srl.forest.training.roles import learn_roles
from srl.forest.training.sources import Curriculum, Source
from srl.sentence import Argument, Frame, Sentence
from srl.tokenizer import Tokenizer
from tests.srl.forest.test_model import CORPUS, same, verb_final, without
from tests.test_released_files import FOLDER

SMALL = {"embedding": 32, "hidden": 32, "pair_hidden": 32, "members": 1, "rate": 0.01}
TEXT, UNSEEN = list(verb_final(300, 1)), list(verb_final(50, 2))


def silent(*_):
    pass


def learn(corpus, passes, *parents, **changes):
    return learn_roles(corpus, TrainOptions(passes=passes), silent, *parents, **changes)


@pytest.fixture(scope="module")
def teacher():
    return learn(list(verb_final(200, 0)), 8, **SMALL)


@pytest.fixture
def teach(teacher, tmp_path, monkeypatch):
    monkeypatch.setattr(teaching, "_BLOCK", 600)
    (tmp_path / "raw.txt").write_text("".join(" ".join(s.words) + "\n" for s in TEXT))
    model, tokenizer = ForestModel(*teacher), Tokenizer.learn(TEXT)
    return lambda: model.teach(tokenizer, [tmp_path / "raw.txt"], tmp_path / "labels", silent)


def test_the_kept_labels_are_the_teachers_frames_and_tags(teacher, teach):
    text = teach()
    kept = list(text.sample(10**6))
    assert len(text) > 5 and sorted(s.words for s in kept) == sorted(s.words for s in TEXT)
    direct = ForestModel(*teacher).label(strip(kept, ()))
    assert score(direct, kept).head.f1 == 100
    gold = {s.words: (s.pos, s.feats) for s in TEXT}
    assert np.mean([gold[s.words] == (s.pos, s.feats) for s in kept]) > 0.95
    soft = [a.score for s in replace(text, softness=1)[0] for f in s.frames for a in f.arguments]
    assert 0 < min(soft) < max(soft) <= 1


def test_text_is_labelled_once(teach, monkeypatch):
    first, labelled, label = teach(), [], teaching._label
    monkeypatch.setattr(teaching, "_label", lambda *a: labelled.append(a) or label(*a))
    first.files[2].unlink()  # as an interrupted run leaves it
    assert teach() == first and len(labelled) == 1


@pytest.mark.parametrize("softness", [0, 1])
def test_a_student_learns_what_its_corpus_cannot_teach(teacher, teach, softness):
    corpus = [s for s in verb_final(40, 3) if len(s.frames[0].arguments) == 1]
    student = ForestModel(*learn(corpus, 8, None, teacher, teach(), softness=softness, **SMALL))
    assert score(UNSEEN, student.label(strip(UNSEEN))).head.by_role["ARGM-LOC"].f1 > 90


def test_hard_wrapped_text_is_not_cut_at_its_line_ends(tmp_path):
    lines = [" ".join(s.words) for s in CORPUS]
    (tmp_path / "lines").write_text("\n".join(lines))
    (tmp_path / "wrapped").write_text(textwrap.fill(" ".join(lines), 60))
    assert [next(teaching._blocks(tmp_path / name))[1] for name in ("lines", "wrapped")] == [
        False,
        True,
    ]


def test_rounds_read_each_source_by_its_weight(teacher):
    first, second = TEXT[:10], TEXT[10:40]
    sources = [Source.of(first, np.full(4, 1.5)), Source.of(second, np.full(4, 0.25))]
    curriculum = Curriculum(sources, ForestModel(*teacher).network.vocabulary, 9, Recipe(), [0])
    read = [
        w for steps in curriculum.feed(range(4), 0) for s in steps for b in s for w in b.words.text
    ]
    assert sorted(read) == sorted(w for s in 6 * first + second for w in s.words)


def test_the_command_distils_from_a_folder_of_text(rolecall, tmp_path):
    (tmp_path / "text").mkdir()
    (tmp_path / "text" / "a.txt").write_text("Ann fed the cat.\nThe farmer sold a horse.\n")
    common = (
        "train",
        "sample",
        "--passes",
        1,
        "--out",
        tmp_path / "m",
        "--teacher",
        FOLDER / "1" / "forest.rolecall",
    )
    assert "--teacher needs --raw-text" in rolecall(*common).err
    done = rolecall(*common, "--raw-text", tmp_path / "text", "--labels", tmp_path / "kept")
    assert done.code == 0 and len(list((tmp_path / "kept").rglob("*.labels"))) == 1
    assert Labeller.load(tmp_path / "m").label_words(["Ann", "left"], [1]).frames
    (tmp_path / "text" / "a.txt").write_text("\n")
    assert "there is no text here" in rolecall(*common, "--raw-text", tmp_path / "text").err


def with_new_role(sentence):
    (frame,) = sentence.frames
    moved = (
        a._replace(head=a.head + 1, role=a.role.replace("A0", "ARG0")) for a in frame.arguments
    )
    frame = Frame(frame.predicate + 1, frame.sense, (Argument("AM-TMP", head=0), *moved))
    return Sentence(("kinou", *sentence.words), predicates=(frame.predicate,), frames=(frame,))


def test_a_start_learns_a_new_word_and_role_and_keeps_the_old(teacher):
    adapted = ForestModel(*learn(list(map(with_new_role, TEXT[:120])), None, teacher))
    new = list(map(with_new_role, UNSEEN))
    labelled = adapted.label(strip(new))
    assert score(new, labelled).head.by_role["ARGM-TMP"].f1 > 90
    assert {a.role for s in labelled for a in s.frames[0].arguments} == {
        "A0",
        "A1",
        "AM-LOC",
        "AM-TMP",
    }
    assert score(UNSEEN, adapted.label(strip(UNSEEN))).head.f1 > 90


def test_a_start_that_does_not_move_labels_as_before(teacher):
    still = ForestModel(*learn(list(map(with_new_role, TEXT[:20])), 1, teacher, rate=0))
    before = ForestModel(*teacher).label(strip(UNSEEN))
    assert score(before, still.label(strip(UNSEEN))).head.r == 100
    assert not same(still, ForestModel(*teacher))


def test_a_released_model_is_a_start_for_a_corpus_of_its_kind():
    options = TrainOptions(start_from=FOLDER / "1" / "forest.rolecall", passes=1)
    (frame,) = Labeller.train(CORPUS[:20], options)("Ann fed the cat.").frames
    assert [a.role for a in frame.arguments] == ["ARG0", "ARG2"]
    with pytest.raises(InputError, match="learned from spans"):
        Labeller.train(without(CORPUS[:20], start=None, end=None), options)
