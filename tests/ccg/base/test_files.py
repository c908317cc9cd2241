"""Text is read, anything else is named, folders are listed whole, and files are written safely."""

import bz2
import gzip
import io
import lzma
import os
import sys
import tarfile
import zipfile
from compression import zstd
from pathlib import Path

import pytest

from ccg.base.files import atomic_write, files_below, read_lines
from ccg.errors import InputError

TEXT = "Ann fed the cat.\nIt purred.\n"
unix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and modes")


def zipped(name):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(name, TEXT)
    return data.getvalue()


def tarred():
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"), io.BytesIO())
    return data.getvalue()


NOT_TEXT = {
    "ascii.txt": (b"%PDF-1.1\n1 0 obj\n<< /Type /Catalog >>\n", "a PDF.*pdftotext"),
    "a.pdf": (b"%PDF-1.7\r%\xe2\xe3\xcf\xd3\r\n", "a PDF"),
    "a.ps": (b"%!PS-Adobe-3.0\n", "PostScript"),
    "rtf.txt": (b"{\\rtf1\\ansi Ann left.\\par}", "RTF.*plain text"),
    "page": (b"\xef\xbb\xbf\r\n<!DOCTYPE html>\r\n<p>Ann left.", "HTML.*extract"),
    "wrapped": (b'<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01//EN"\n "x">', "HTML"),
    "one-line": (b"<Html><body>" + b"<p>Ann left for the day.</p>" * 99, "HTML"),
    "part.htm": (b"<div><p>Ann left.</p></div>\n", "HTML"),
    "feed": (b'<?xml version="1.0"?>\n<rss/>', "XML"),
    "a.docx": (zipped("word/document.xml"), "office.*plain text"),
    "a.doc": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "office"),
    "a.zip": (zipped("a.txt"), "zip archive.*unpack"),
    "a.tar.gz": (gzip.compress(tarred()), "tar archive"),
    "gzip.txt": (gzip.compress(TEXT.encode()), r"gzip.*\.gz"),
    "a.bz2": (bz2.compress(TEXT.encode()), "bzip2.*unpack"),
    "a.xz": (lzma.compress(TEXT.encode()), "xz"),
    "a.zst": (zstd.compress(TEXT.encode()), "zstd"),
    "a.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary file.*Network Graphics"),
    "model": (b"ROLECALL\2\0\0\0\0\0\0\0", "rolecall model"),
    "marked": (TEXT.encode("utf-16"), "UTF-16.*UTF-8"),
    "little": (TEXT.encode("utf-16-le"), "UTF-16.*UTF-8"),
    "big": (TEXT.encode("utf-16-be"), "UTF-16.*UTF-8"),
    "russian": ("Да\nНет\n".encode("utf-16-le"), "UTF-16"),
    "word": ("Да\n".encode("utf-16-be"), "UTF-16"),
    "latin": ("BMW a été vendu.\n".encode("latin-1"), ":1: this is not UTF-8"),
    "late": (b"Fine.\n" * 9999 + b"caf\xe9\n", ":10000: this is not UTF-8"),
    "cut.gz": (gzip.compress(TEXT.encode())[:-9], "whole gzip"),
}


@pytest.mark.parametrize("name", NOT_TEXT)
def test_what_is_not_text_is_refused_by_what_it_is(tmp_path, name):
    data, message = NOT_TEXT[name]
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message) as caught:
        list(read_lines(tmp_path / name))
    assert caught.value.path == tmp_path / name


@pytest.mark.parametrize(
    "line",
    [
        *("BMW sold it.", "MZ built bikes.", "ID3 tags hold titles.", "GIF89a is old.", "BZh"),
        *("PK left.", "PAR1 binds it.", "ROLECALL is loud.", "%PDF starts a PDF.", "%! he swore"),
        *("<b>Ann</b> left.", "<b>Ann left.</b>", "<html> opens a page.", "<s> Ann left . </s>"),
        *("<!-- a note -->", '<h1 align="center">Title</h1>', "<3 you", "{\\rtf1 opens RTF."),
        *("<bodyguard> Stop! </bodyguard>", "<" + "x" * 72 + "text>", "x" * 257 + "ustar"),
        *("", "\x0cPage two", "Ann\0 left.", "x" * 2000 + "\0"),
    ],
    ids=lambda line: ascii(line[:20]),
)
def test_text_that_begins_like_a_signature_is_read(tmp_path, line):
    (tmp_path / "a").write_bytes(f"{line}\nAnn left.".encode())
    assert list(read_lines(str(tmp_path / "a"))) == [(1, line), (2, "Ann left.")]


def test_a_line_is_read_while_its_pipe_stays_open(monkeypatch):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)  # so that a read too many fails, where it would hang
    with open(reading) as stdin, open(writing, "wb", 0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        lines = read_lines("-")
        for number, line in enumerate(["a", "<b>"], 1):
            pipe.write(f"{line}\n".encode())
            assert next(lines) == (number, line)
        lines.close()


def test_a_closed_standard_input_is_named(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(InputError, match="standard input: it is closed"):
        list(read_lines("-"))


@unix
def test_a_folder_is_listed_through_links_and_each_part_once(tmp_path):
    for name in ["in/z/1", "in/b", "in/.git/x", "in/.hidden", "beside/2", "above"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    links = {"in/a": "z", "in/more": "../beside", "in/up": "..", "beside/back": "../in"}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    folder = tmp_path / "in"
    expected = [folder / name for name in ("b", "more/2", "z/1")]
    assert files_below(str(folder)) == expected

    (folder / "broken").symlink_to("nowhere")
    (folder / "loop").symlink_to("loop")
    os.mkfifo(folder / "pipe")
    errors = []
    assert files_below(folder, errors.append) == expected
    assert [error.path.name for error in errors] == ["broken", "loop", "pipe"]
    with pytest.raises(InputError, match="broken: this is a broken link"):
        files_below(folder)
    with pytest.raises(InputError, match="absent: cannot list it"):
        files_below(tmp_path / "absent")


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz"])
def test_writing_is_whole_or_nothing_and_repeats_exactly(tmp_path, name):
    path, written = tmp_path / name, set()
    for _ in range(2):
        with atomic_write(str(path)) as file:
            file.write("é\nb\r\n")
        written.add(path.read_bytes())
    with pytest.raises(KeyError), atomic_write(path) as file:
        file.write("lost")
        raise KeyError
    assert len(written) == 1 and list(tmp_path.iterdir()) == [path]
    assert [line for _, line in read_lines(path, keep_ends=True)] == ["é\n", "b\r\n"]


@unix
def test_a_private_file_is_private_while_it_is_written(tmp_path):
    (tmp_path / "a").touch(0o600)
    with atomic_write(tmp_path / "a"):
        assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 2


@unix
def test_writing_to_a_descriptor_keeps_what_its_file_holds(tmp_path):
    with open(tmp_path / "log", "a") as log:
        print("old", file=log, flush=True)
        with atomic_write(Path("/dev/fd", str(log.fileno()))) as file:
            file.write("new\n")
    assert (tmp_path / "log").read_text() == "old\nnew\n"
