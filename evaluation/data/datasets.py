"""Where experiments find their corpora, and how they hide the answers from a labeller."""

import os
import sys
import tempfile
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ccg.errors import InputError, RolecallError
from srl.corpus import read_corpus
from srl.sentence import Sentence

_KEEPABLE = ("pos", "xpos", "lemmas", "feats", "predicates", "tree", "text")
EWT_SPLITS = ("train", "dev", "test")
# What `make data` installs, and where the rest comes from.
DOWNLOADED = (
    *(f"ewt/{split}.{kind}.gz" for split in EWT_SPLITS for kind in ("gold_conll", "conllu")),
    "frames",
)
_SOURCES = {
    "latvian": "github.com/LUMII-AILab/FullStack",
    "finnish": "github.com/TurkuNLP/Finnish_PropBank",
    "vectors": "any English word vectors in word2vec text format",
}


class MissingCorpus(RolecallError):
    """A corpus is not installed. The message says how to get it."""


def data_root() -> Path:
    return Path(os.environ.get("ROLECALL_DATA") or "data").expanduser()


def find(name: str) -> Path:
    """The file or folder `name` under $ROLECALL_DATA, as in `find("ewt/dev.gold_conll.gz")`."""
    path = data_root() / name
    if path.exists():
        return path
    if name in DOWNLOADED:
        remedy = "run `make data` (or `rolecall data`)"
    else:
        source = _SOURCES.get(Path(name).parts[0], "its authors")
        remedy = f"`make data` does not supply it, so get it from {source} (see docs/data.md)"
    raise MissingCorpus(f"{path} is missing; {remedy}, or set ROLECALL_DATA to where it is")


def load(name: str) -> list[Sentence]:
    """Read the role corpus `name` under $ROLECALL_DATA."""
    return list(read_corpus(find(name)))


def find_nltk(name: str) -> Path:
    """A folder of NLTK's corpora, such as "treebank/combined", unzipped if need be."""
    named = [root for root in os.environ.get("NLTK_DATA", "").split(os.pathsep) if root]
    usual = [Path.home(), Path(sys.prefix), Path(sys.prefix, "share"), Path(sys.prefix, "lib")]
    usual += [Path("/usr/share"), Path("/usr/local/share")]
    package = Path(name).parts[0]
    for root in [Path(root).expanduser() for root in named] or [p / "nltk_data" for p in usual]:
        if (root / "corpora" / name).exists():
            return root / "corpora" / name
        if (archive := root / "corpora" / f"{package}.zip").exists():
            return _unzip(archive) / name
    raise MissingCorpus(
        f"NLTK's corpus {package} is missing; run `pip install nltk` and "
        "`python -m nltk.downloader treebank propbank wordnet`, or set NLTK_DATA to where it is"
    )


def wsj_sample_files() -> tuple[Path, Path]:
    """The folder of the WSJ sample's trees, and its PropBank pointers."""
    return find_nltk("treebank/combined"), find_nltk("propbank") / "prop.txt"


def _unzip(archive: Path) -> Path:
    """NLTK's downloader leaves some corpora zipped, and its folder may be read-only."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "rolecall", "nltk")
    if not (cache / archive.stem).exists():
        try:
            with zipfile.ZipFile(archive) as files, staging(cache) as draft:
                files.extractall(draft)
                (draft / archive.stem).rename(cache / archive.stem)
        except zipfile.BadZipFile:
            raise InputError("this is not a whole zip file; download it again", archive) from None
    return cache


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A scratch folder inside `folder`, so that what is finished can be renamed into place."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".part-", dir=folder)
    except OSError as error:
        raise InputError(f"cannot write here: {error.strerror}; choose another", folder) from None
    with scratch as name:
        yield Path(name)


def strip(sentences: Iterable[Sentence], keep: Collection[str] = ("predicates",)) -> list[Sentence]:
    """Copy sentences with only their words, ids and the fields in `keep`: a labeller's input."""
    if not set(keep) <= set(_KEEPABLE):
        raise InputError(f"cannot keep {keep!r}; list some of {', '.join(_KEEPABLE)}")
    return [
        Sentence(sentence.words, sentence.id, **{name: getattr(sentence, name) for name in keep})
        for sentence in sentences
    ]
