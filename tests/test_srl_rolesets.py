import pytest

from ccg.errors import InputError
from srl.rolesets import Roleset, read_rolesets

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
