"""`make data`: fetch the pinned archives, and install EWT's roles and PropBank's frame files.

PropBank publishes EWT's roles as skeletons without words, and Universal Dependencies publishes
its words. Joining them gives `.gold_conll` (role spans) and `.conllu` (roles on UD head words).
"""

import gzip
import hashlib
import shutil
import tarfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.request import urlopen

from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from ccg.errors import RolecallError
from evaluation.data.datasets import DOWNLOADED, EWT_SPLITS, data_root, staging
from srl.corpus.blocks import Block, read_blocks, split_spaces
from srl.corpus.brackets import read_spans
from srl.corpus.layouts import word_rows

GITHUB = "https://github.com"
_TIMEOUT = 60  # seconds without a byte


class Archive(NamedTuple):
    repository: str
    commit: str
    wanted: tuple[str, ...]  # the folders that are unpacked

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


ROLES = Archive(
    "propbank/propbank-release",
    "4abade0b53ce4a181e1d98b3518101c1a44d395a",
    ("data/google/ewt", "docs/evaluation"),
)
WORDS = Archive(  # release 2.6: later ones split some sentences and tokens differently
    "UniversalDependencies/UD_English-EWT",
    "e2228dfb3d6911a11ba2951540464242e570f5a1",
    ("not-to-release/sources",),
)
FRAMES = Archive(
    "propbank/propbank-frames", "c66e0ccf28b53f00051b187db83e937b5bee2e32", ("frames",)
)

# SHA-256 of what is installed, uncompressed. GitHub does not promise an archive's own bytes.
DIGESTS = {
    "ewt/train.gold_conll.gz": "4abadbdd3acedf92a96985726905e12a5d7e6d0eb171821db773694e08c18820",
    "ewt/dev.gold_conll.gz": "2b3d32c5693d28beb074283a2939e4a4209e6b1b0fb6bdc6f592897bb9f91e5a",
    "ewt/train.conllu.gz": "473020e48ec9df5e0563b884ddc520920df67cda3df1cb42aada395bd7d00c2a",
    "ewt/dev.conllu.gz": "e74ce85c8ee43021758913d6bdcb5104c8e35f260d417b27a2eebfa7aa28c9d1",
    "frames": "63f876bf507c0d4e86ed09625976ad4babefd42b2575c0c90650a1f725dabad2",
}


def install(
    root: StrPath | None = None, *, base_url: str = GITHUB, progress: Progress = silent
) -> list[Path]:
    """Install what `root` (by default $ROLECALL_DATA, or `data`) lacks, and return all the paths.

    `base_url` is GitHub or a mirror of its layout. Nothing changes until everything is checked,
    and a file that is already there is never replaced.
    """
    folder = data_root() if root is None else Path(root)
    missing = [name for name in DOWNLOADED if not _is_installed(folder / name)]
    if missing:
        with staging(folder) as draft:
            if missing != ["frames"]:
                roles, words = (
                    _fetch(source, base_url, draft, progress) for source in (ROLES, WORDS)
                )
                try:
                    _join_ewt(roles, words, draft / "ewt", progress)
                except (FileNotFoundError, ValueError, IndexError) as error:
                    cause = f"EWT from {base_url} is incomplete or damaged ({error})"
                    raise RolecallError(f"{cause}; use another mirror") from None
            if "frames" in missing:
                (_fetch(FRAMES, base_url, draft, progress) / "frames").rename(draft / "frames")
            for name in missing:
                if name in DIGESTS and digest(draft / name) != DIGESTS[name]:
                    raise RolecallError(
                        f"{name} from {base_url} does not match its pinned checksum, so nothing "
                        "was installed; try again, or use another mirror"
                    )
            for name in missing:
                (folder / name).parent.mkdir(exist_ok=True)
                (draft / name).rename(folder / name)
    return [folder / name for name in DOWNLOADED]


def _is_installed(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists()


def digest(path: Path) -> str:
    """The SHA-256 of a gzip file's contents, or of the names and contents of a folder's XML."""
    if path.is_file():
        with gzip.open(path) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    total = hashlib.sha256()
    for name in sorted(file.name for file in path.glob("*.xml")):
        total.update(name.encode() + b"\0" + (path / name).read_bytes())
    return total.hexdigest()


def _fetch(archive: Archive, base_url: str, draft: Path, progress: Progress) -> Path:
    """Download an archive, and return the folder that its wanted parts are unpacked in."""
    url = f"{base_url.rstrip('/')}/{archive.repository}/archive/{archive.commit}.tar.gz"
    packed, folder = draft / f"{archive.name}.tar.gz", draft / archive.name
    _download(url, packed, f"Downloading {archive.name}", progress)
    try:
        _unpack(packed, archive, folder)
    except tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile:
        raise RolecallError(f"{url} is not a whole .tar.gz archive; try again later") from None
    if not all((folder / part).is_dir() for part in archive.wanted):
        raise RolecallError(f"{url} does not hold commit {archive.commit[:8]}; use another mirror")
    packed.unlink()
    return folder


def _download(url: str, path: Path, task: str, progress: Progress) -> None:
    with path.open("wb") as file:
        for block, total in _blocks(url):
            file.write(block)
            progress(task, file.tell(), total)
        progress(task, file.tell(), file.tell())


def _blocks(url: str) -> Iterator[tuple[bytes, int | None]]:
    """A download's bytes and its announced size. Only the network's errors are caught here."""
    try:
        with urlopen(url, timeout=_TIMEOUT) as response:
            size = response.headers.get("Content-Length")
            while block := response.read(1 << 16):
                yield block, int(size) if size else None
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        message = f"cannot download {url}: {reason}; check the connection, or give --mirror"
        raise RolecallError(message) from None


def _unpack(packed: Path, archive: Archive, folder: Path) -> None:
    top = f"{archive.name}-{archive.commit}"
    wanted = tuple(f"{top}/{part}/" for part in archive.wanted)
    with gzip.open(packed) as stream, tarfile.open(fileobj=stream, mode="r|") as members:
        for member in members:
            parts = PurePosixPath(member.name).parts
            safe = ".." not in parts and "\\" not in member.name
            if member.isfile() and member.name.startswith(wanted) and safe:
                path = folder.joinpath(*parts[1:])
                path.parent.mkdir(parents=True, exist_ok=True)
                if contents := members.extractfile(member):
                    with path.open("wb") as file:
                        shutil.copyfileobj(contents, file)
        while stream.read(1 << 16):  # gzip checks its CRC only on reaching the end
            pass


def _join_ewt(roles: Path, words: Path, out: Path, progress: Progress) -> None:
    out.mkdir()
    for split in EWT_SPLITS:
        listed = (roles / f"docs/evaluation/ewt.{split}.txt").read_text("utf-8").split()
        spans: list[str] = []
        heads: list[str] = []
        for done, entry in enumerate(listed, 1):
            genre, _, document = entry.removesuffix(".conllu").split("/")
            skeleton = roles / "data/google/ewt" / f"{entry.removesuffix('.conllu')}.gold_skel"
            if skeleton.exists():  # a few listed documents were never released
                trees = words / "not-to-release/sources" / genre / f"{document}.conllu"
                for with_spans, with_heads in _join_document(
                    f"{genre}/{document}", skeleton, trees
                ):
                    spans.append(with_spans)
                    heads.append(with_heads)
            progress(f"Joining EWT {split}", done, len(listed))
        for kind, sentences in (("gold_conll", spans), ("conllu", heads)):
            packed = gzip.compress("".join(sentences).encode(), compresslevel=6, mtime=0)
            (out / f"{split}.{kind}.gz").write_bytes(packed)


def _join_document(name: str, skeleton: Path, trees: Path) -> Iterator[tuple[str, str]]:
    for bare, tree in zip(read_blocks(skeleton), read_blocks(trees), strict=False):
        rows = [split_spaces(line) for line in bare.lines]
        cells = [tree.lines[i].split("\t") for i in word_rows(tree)]
        if len(rows) != len(cells):  # the two releases disagree about one sentence's words
            continue
        spans = [[name, *row[1:3], ud[1], *row[4:]] for row, ud in zip(rows, cells, strict=True)]
        comments = [f"# {key} = {tree.comment(key)}" for key in ("sent_id", "text")]
        heads = map("\t".join, _with_head_roles(bare, rows, cells))
        yield _paragraph(map(" ".join, spans)), _paragraph([*comments, *heads])


def _paragraph(lines: Iterable[str]) -> str:
    return "\n".join(lines) + "\n\n"


def _with_head_roles(
    bare: Block, rows: Sequence[list[str]], cells: Sequence[list[str]]
) -> list[list[str]]:
    """UD's columns, the sense, and a column for each predicate with its roles on head words."""
    table = [[*ud[:8], "_", ud[9], "_"] for ud in cells]
    predicates = [i for i, row in enumerate(rows) if row[7] != "-"]
    for predicate, column in zip(predicates, bare.table(rows)[8:], strict=False):
        table[predicate][10] = rows[predicate][7]
        labels = {
            _head(s.start or 0, s.end or 0, cells): s.role
            for s in read_spans(column, bare)
            if s.role != "V"
        }
        labels[predicate] = "V"
        for i, row in enumerate(table):
            row.append(labels.get(i, "_"))
    return table


def _head(start: int, end: int, cells: Sequence[list[str]]) -> int:
    """The span's highest word in the UD tree, preferring not punctuation, and then the first."""

    def parent(word: int) -> int:
        return int(cells[word][6]) - 1

    def depth(word: int) -> int:
        steps = 0
        while word >= 0 and steps <= len(cells):
            word, steps = parent(word), steps + 1
        return steps

    tops = [word for word in range(start, end) if not start <= parent(word) < end] or [start]
    return min(tops, key=lambda word: (cells[word][3] == "PUNCT", depth(word)))
