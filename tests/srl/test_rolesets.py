import pytest

from ccg.errors import InputError
from srl import Labeller
from srl.rolesets import Roleset, read_examples, read_rolesets
from srl.sentence import Argument, Frame, Sentence

FRAMES = """<frameset><predicate lemma="nap">
<roleset id="nap.01" name="sleep briefly">
  <aliases><alias pos="v">nap</alias><alias pos="l">take nap</alias></aliases>
  <roles><role n="0" descr="sleeper"/><role n="m" f="loc" descr="bed"/></roles>
  <example name="empty"/>
  <example src=unquoted>
    <arg>mismatched</rel></example>
</roleset>
<roleset id="nap.02"><roles><role n="1" descr="cloth"/></roles></roleset>
</predicate></frameset>"""


def test_rolesets_are_read_despite_damaged_examples(tmp_path):
    (tmp_path / "nap.xml").write_text(FRAMES)
    assert list(read_rolesets(tmp_path).values()) == [
        Roleset("nap.01", "sleep briefly", (("nap", "v"), ("take_nap", "l")), {"ARG0": "sleeper"}),
        Roleset("nap.02", "", (("nap", ""),), {"ARG1": "cloth"}),
    ]


def test_bad_folders_and_files_are_named(tmp_path):
    with pytest.raises(InputError, match="no rolesets"):
        read_rolesets(tmp_path)
    (tmp_path / "nap.xml").write_text(FRAMES.replace('n="1"', "n=1"))
    with pytest.raises(InputError, match="nap.xml:9: this is not well-formed"):
        read_rolesets(tmp_path)


EXAMPLE = """<example><text>Off she dozed at noon</text><propbank>
<rel relloc="2 0">dozed Off</rel>
<arg type="ARGM-TMP" start="3" end="4">at noon</arg><arg type="ARG0" start="1" end="1">she</arg>
</propbank></example>"""


def frame_file(folder, *examples):
    body = f'<roleset id="doze_off.02">{"".join(examples)}</roleset>'
    (folder / "doze.xml").write_text(f"<frameset><predicate>{body}</predicate></frameset>")
    return folder


@pytest.mark.parametrize(
    "old, new",
    [
        ('start="3"', 'start="2"'),
        ('start="3"', 'start="?"'),
        ('start="3" end="4"', 'start="-2" end="4"'),
        (' end="4"', ""),
        ('"2 0"', '"2 1"'),
        ('"2 0"', '"2 9"'),
        ('"2 0"', '""'),
        ("</rel>", "</arg>"),
    ],
)
def test_examples_are_read_unless_their_numbers_do_not_fit(tmp_path, old, new):
    arguments = Argument("ARG0", 1, 2), Argument("ARGM-TMP", 3, 5)
    frame = Frame(2, "doze_off.02", arguments, particles=(0,))
    expected = Sentence(("Off", "she", "dozed", "at", "noon"), frames=(frame,))
    assert read_examples(frame_file(tmp_path, EXAMPLE.replace(old, new), EXAMPLE)) == [expected]
    with pytest.raises(InputError, match="no examples with word numbers"):
        read_examples(frame_file(tmp_path, EXAMPLE.replace(old, new)))


def test_the_command_trains_on_examples(tmp_path, rolecall):
    train = "train", "sample", "--passes", 1, "--out", tmp_path / "model"
    assert rolecall(*train, "--examples", frame_file(tmp_path, EXAMPLE)).code == 0
    senses = Labeller.load(tmp_path / "model").model.network.vocabulary.senses
    found = senses.candidates(Sentence(("Ann", "dozed", "off")), 1)
    assert "doze_off.02" in [candidate.sense for candidate in found]


def test_the_root_of_a_clone_and_a_single_file_are_read(tmp_path):
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames" / "nap.xml").write_text(FRAMES)
    (tmp_path / "TEMPLATE.xml").write_text("<frameset><predicate lemma=>")
    for place in tmp_path, tmp_path / "frames" / "nap.xml":
        assert list(read_rolesets(str(place))) == ["nap.01", "nap.02"]


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('id="nap.02"', 'id=" "', "nap.xml:9: a <roleset> has no id"),
        ("<frameset>", '<?xml version="1.0" encoding="x"?><frameset>', "nap.xml:1: its encoding"),
        ('name="empty"/>', '></roleset><roleset id="nap.03">', "nap.xml:.: this is not well"),
    ],
)
def test_a_fault_loses_no_roleset_in_silence(tmp_path, old, new, message):
    (tmp_path / "nap.xml").write_text(FRAMES.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_rolesets(tmp_path)
