"""Senses are never made up, and are chosen with the roles in view."""

import pytest

from ccg.errors import InputError
from srl.forest.inventory.lemmas import read_inflections
from srl.forest.inventory.senses import Senses
from srl.rolesets import Roleset
from srl.sentence import Frame, Sentence

FORMS = {f"{stem}ed": stem for stem in "walk talk kick lick pick mark park bark work".split()}  # noqa: SIM905
FORMS |= {"took": "take", "shook": "shake", "forsook": "forsake"}
CORPUS = [Sentence((word,), frames=(Frame(0, f"{lemma}.01"),)) for word, lemma in FORMS.items()]
ROLESETS = [
    Roleset("wind.01", "", (("wind", "v"),), {}),
    Roleset("wound.01", "", (("wound", "v"), ("wound", "n")), {}),
    Roleset("wind_up.02", "", (("wind_up", "v"), ("windup", "n")), {}),
    Roleset("come_to_mind.09", "", (("leap_to_mind", "m"),), {}),
]
SENSES = Senses.learn(
    CORPUS, ROLESETS, [], {"wound": ["wind"], "leapt": ["leap"], "slew": ["slay"]}
)


@pytest.mark.parametrize(
    ("text", "senses"),
    [
        ("wound it", "wind.01 wound.01"),
        ("wound it up", "wind.01 wind_up.02 wound.01"),
        ("windup", "wind_up.02"),
        ("leapt from it", "leap.01"),
        ("leapt to mind", "come_to_mind.09 leap.01"),
        ("slew", "slay.01"),
        ("blorked", "blork.01"),
        ("overlook", "overlook.01"),
    ],
)
def test_candidates(text, senses):
    found = SENSES.candidates(Sentence(tuple(text.split())), 0)
    assert sorted(candidate.sense for candidate in found) == senses.split()


@pytest.mark.parametrize("text", ["lay lie\nlay lay\n", "\ufeffLay\tlie \r\n\r\nlay,lay;lie\r\n"])
def test_inflections_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "forms").write_text(text, newline="")
    assert read_inflections(tmp_path / "forms") == {"lay": ["lie", "lay"]}


def test_a_form_without_a_lemma_names_its_line(tmp_path):
    (tmp_path / "forms").write_text("lay lie\nwent\n")
    with pytest.raises(InputError, match="forms:2: expected a form, then its lemma"):
        read_inflections(tmp_path / "forms")
