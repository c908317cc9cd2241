import os

import pytest

from ccg.errors import InputError


def test_plain_files_are_read_three_ways(toy, tmp_path):
    path = tmp_path / "story.txt"
    path.write_bytes(b"\xef\xbb\xbfAnn fed it. Bob did\r\nnot.\r\n")
    words = {kind: [s.words for s in toy.read(path, kind)] for kind in (None, "lines", "words")}
    assert words[None] == [("Ann", "fed", "it", "."), ("Bob", "did", "not", ".")]
    assert words["lines"] == [("Ann", "fed", "it", ".", "Bob", "did"), ("not", ".")]
    assert words["words"] == [("Ann", "fed", "it.", "Bob", "did"), ("not.",)]


def test_a_folder_of_texts_names_each_sentences_file(toy, tmp_path):
    for name in ("b.txt", "a.txt", ".hidden"):
        (tmp_path / name).write_text("It rained. We left.")
    found = [(s.id, s.offsets[0][0]) for s in toy.read(tmp_path, "text")]
    assert found == [("a.txt:1", 0), ("a.txt:2", 11), ("b.txt:1", 0), ("b.txt:2", 11)]


def test_every_file_of_a_mixed_folder_is_read_or_named(toy, tmp_path):
    folder, linked = tmp_path / "in", tmp_path / "elsewhere"
    folder.mkdir()
    linked.mkdir()
    (folder / "link").symlink_to(linked)
    (linked / "d.txt").write_text("Dee left.")
    (folder / "a.jsonl").write_text('{"text": "Ann left."}\n')
    (folder / "b.json").write_text('{"text": "Bob left."}\n')
    (folder / "c.txt").write_text("Cy left.")
    (folder / "README.txt").write_text("These are stories.")
    with pytest.warns(UserWarning, match="README.txt: passed over"):
        texts = [sentence.text for sentence in toy.read(str(folder))]
    assert texts == ["Ann left.", "Bob left.", "Cy left.", "Dee left."]


def test_a_file_of_a_folder_that_cannot_be_read_is_named(toy, tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4\n1 0 obj\n")
    (tmp_path / "b.md").write_text("Bob left.")
    with pytest.raises(InputError, match="a.pdf"):
        list(toy.read(tmp_path))
    errors = []
    assert [sentence.id for sentence in toy.read(tmp_path, on_error=errors.append)] == ["b.md:1"]
    assert [error.path.name for error in errors] == ["a.pdf"]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("id,text", "csv"),
        ('"Doc_ID";"Body";"when"', "csv"),
        ("name\ttext", "tsv"),
        ('[{"text": "a"}]', "jsonl"),
        *((line, None) for line in ["Text", "Yes,please", "Name, date, title", "Title\t"]),
    ],
)
def test_data_is_not_taken_for_running_text(toy, tmp_path, line, kind):
    (tmp_path / "in").write_text(f"\n{line}\nAnn left.\n")
    if kind is None:
        assert list(toy.read(tmp_path / "in"))
    else:
        with pytest.raises(InputError, match=f"in:2: .*--from {kind}"):
            list(toy.read(tmp_path / "in"))


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")
def test_a_pipe_of_running_text_gives_each_sentence_once_it_can_have_ended(toy):
    reader, writer = os.pipe()
    sentences, found = toy.read(f"/dev/fd/{reader}"), []
    lines = ["Ann fed it.\n", "A title\n\n", "Bob left. He saw Mr.\n", "Smith there.\n"]
    for line in lines:
        os.write(writer, line.encode())
        if "Mr." not in line:
            found.append(next(sentences))
    os.close(writer)
    found += sentences
    os.close(reader)
    assert found == toy.tokenizer.split("".join(lines))
