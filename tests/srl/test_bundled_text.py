"""Text as people have it, through the bundled model."""

import pytest

from srl import Labeller


@pytest.fixture(scope="module")
def labeller():
    return Labeller.load()


def roles(document):
    return [(frame.sense, [a.role for a in frame.arguments]) for frame in document.frames]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Moreno et al. tested the alloy.", 1),
        ("The hon. Lady raised it.", 1),
        ("We met Prof. Jones.", 1),
        ("Rep. Diaz thanked Gen. Park.", 1),
        ("Is the oven hot?We need it now.", 2),
        ("The jury . . . found the driver guilty.", 1),
        ('"Who took the map?" Nadia asked.', 1),
        ("a. Wash the plate.\nb. Dry the spoon.", 2),
        ("1) Wash the plate.\n2) Dry the spoon.", 2),
        ("1.) Wash the plate.\n2.) Dry the spoon.", 2),
        ("• Wash the plate.\n• Dry the spoon.", 2),
        ("Yesterday the company sold\nAnn the house.", 1),
    ],
)
def test_sentences(labeller, text, count):
    assert len(labeller(text)) == count


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("The government ap-\nproved the plan.", "The government approved the plan."),
        ("The clerk veriﬁed the ﬁgures.", "The clerk verified the figures."),
        ("They didnʼt sign.", "They didn't sign."),
        ("The **company** sold [the house](x.html).", "The company sold the house."),
    ],
)
def test_spelling_and_marks_change_no_role(labeller, text, clean):
    expected = roles(labeller(clean))
    assert any(found for _, found in expected) and roles(labeller(text)) == expected


def test_a_transcript_without_marks_is_cut_and_labelled(labeller):
    document = labeller("so we sold the boat and then my brother bought a truck\n" * 100)
    assert sum(len(sentence.words) for sentence in document) == 1200
    assert not any(sentence.error for sentence in document)
    assert sum(frame.sense == "sell.01" for frame in document.frames) == 100


def test_a_subject_of_127_words_is_found(labeller):
    towns = ["Oslo", "Lima", "Cairo", "Delhi", "Quito"] * 5
    subject = " , ".join(f"the mayor of {town}" for town in towns) + " and their aides"
    sentence = labeller.label_words(f"{subject} signed the treaty .".split())
    (frame,) = [frame for frame in sentence.frames if frame.sense.startswith("sign.")]
    assert ("ARG0", 0, 127) in [a[:3] for a in frame.arguments]
