"""What a file is, when it is not plain text, and what to do about it.

puremagic knows the signatures. Many are a few letters that may begin a sentence too, such as `BM`,
so it is asked only about bytes that are not text, or a first line that is all markup.
"""

import codecs
import os
import re

lazy import puremagic

from ccg.errors import InputError

_HEAD = 1024  # bytes
_MARKUP_LINE = re.compile(rb"%PDF-\d\.\d|%!PS-Adobe-\d|\{\\rtf\d[\\{]|<(?:[^>]*|.*>\s*)$")
_PAGE = re.compile(rb"<(!doctype|html|body|\?xml)\b")  # a comment or heading may open Markdown

_SAVE = "save it as plain text, in UTF-8"
_UNPACK = "unpack it first"
_HTML = "an HTML page", "extract its text first, such as with `pandoc -t plain`"
_XML = "an XML file", "extract its text first"
_BY_NAME = frozendict({".html": _HTML, ".htm": _HTML, ".xhtml": _HTML, ".xml": _XML})
_BY_SIGNATURE = frozendict(
    {
        ".pdf": ("a PDF file", "extract its text first, such as with `pdftotext`"),
        ".ps": ("a PostScript file", "extract its text first, such as with `ps2ascii`"),
        ".rtf": ("an RTF document", _SAVE),
        ".html": _HTML,
        ".xml": _XML,
        ".doc": ("an office document", f"{_SAVE}, or as CSV if it is a table"),
        ".zip": ("a zip archive", _UNPACK),
        ".tar": ("a tar archive", _UNPACK),
        ".7z": ("a 7-Zip archive", _UNPACK),
        ".rar": ("a RAR archive", _UNPACK),
        ".gz": ("compressed with gzip", f"{_UNPACK}, or end its name in .gz"),
        ".bz2": ("compressed with bzip2", _UNPACK),
        ".xz": ("compressed with xz", _UNPACK),
        ".zst": ("compressed with zstd", _UNPACK),
        ".parquet": ("a Parquet table", "save it as CSV or JSON Lines"),
    }
)
# Zip archives inside, which only their names tell apart.
_OFFICE = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".epub", ".pages")
# What Windows calls "Unicode". UTF-32's marks begin with one of these, or with a NUL.
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def check_text(head: bytes, path: str | os.PathLike[str]) -> None:
    """Refuse a file whose first bytes show that it is not plain text."""
    head = head[:_HEAD]
    if head.startswith(_UTF16_MARKS):
        raise InputError("this is UTF-16 or UTF-32 text; save the file as UTF-8", path, 1)
    # Scraped text may have a stray NUL. UTF-16 has one in each space and line end.
    if head.count(b"\0") > 1 or head.endswith((b"\n\0", b"\0\n")):
        raise _named(head, path) or InputError(
            "this is UTF-16 text or a binary file, as it has NUL bytes; save the file as UTF-8",
            path,
            1 + head.count(b"\n", 0, head.index(b"\0")),
        )
    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    line = start.partition(b"\n")[0]
    if len(head) == _HEAD and line == start:  # cut short, as a page on one line is
        line = line[: line.rfind(b">") + 1] if line.count(b"<") > 2 else line
    if _MARKUP_LINE.match(line):
        if line.startswith(b"<"):
            if kind := _BY_NAME.get(_extension(path)):
                raise _refusal(*kind, path)
            line = line.lower() if _PAGE.match(line.lower()) else b""
        if line and (error := _named(line, path)):
            raise error


def not_utf8(head: bytes, path: str | os.PathLike[str], line: int) -> InputError:
    """The error for a line that does not decode, in a file that begins with `head`."""
    named = _named(head[:_HEAD], path) if line == 1 else None
    return named or InputError("this is not UTF-8 text; save the file as UTF-8", path, line)


def _extension(path: str | os.PathLike[str]) -> str:
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]


def _refusal(what: str, remedy: str, path: str | os.PathLike[str]) -> InputError:
    return InputError(f"this is {what}, not plain text; {remedy}", path)


def _named(head: bytes, path: str | os.PathLike[str]) -> InputError | None:
    if head.startswith(b"ROLECALL") and b"\0" in head[:16]:
        return _refusal("a rolecall model or chart file", "check the path", path)
    binary = b"\0" in head
    # In text, a signature further in is a word: "text" marks OpenDocument, "ustar" a tar archive.
    matches = [m for m in puremagic.magic_string(head) if binary or not m.offset]
    for extension in (match.extension for match in matches):
        if extension == ".zip" and _extension(path) in _OFFICE:
            extension = ".doc"
        if extension in _BY_SIGNATURE:
            return _refusal(*_BY_SIGNATURE[extension], path)
    if binary and matches and len(matches[0].byte_match.strip(b"\0")) > 2:
        return _refusal(f"a binary file ({matches[0].name})", "check the path", path)
    return None
