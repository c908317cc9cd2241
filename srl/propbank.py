"""Treebank-annotated role corpora: Penn trees with PropBank I pointers, and gold derivations."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ccg import Derivation
from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from ccg.errors import InputError
from srl.sentence import Argument, Frame, Sentence
from supertag.treebank import (
    Instance,
    PointedTree,
    Roles,
    Tree,
    align,
    document_name,
    english_grammar,
    has_function_tags,
    keep_words,
    parse_tree,
    read_ccgbank,
    read_pointers,
    read_trees,
    section_files,
    to_ccg,
)

_LEVELS_SEARCHED = 4  # from wsj/00/ or treebank/combined/ up to the folder of the corpora


def find_pointers(trees: Path) -> Path:
    """The `prop.txt` beside or above a file or folder of trees."""
    trees = trees.resolve()
    for folder in [trees, *trees.parents][trees.is_file() :][:_LEVELS_SEARCHED]:
        for name in ("prop.txt", "prop.txt.gz", "propbank/prop.txt"):
            if (folder / name).is_file():
                return folder / name
    raise InputError("found no PropBank pointers; put prop.txt beside these trees", trees)


@lru_cache(maxsize=1)
def _pointers(path: Path, _changed: int) -> dict[str, list[Instance]]:
    """Kept from call to call, as a corpus may be named file by file."""
    return read_pointers(path)


def _instances(files: list[Path], path: Path) -> dict[str, list[Instance]]:
    instances = _pointers(path, path.stat().st_mtime_ns if path.exists() else 0)
    # One document may well have no verbs, but a whole folder has the wrong names.
    if len(files) > 1 and not any(document_name(file.name) in instances for file in files):
        raise InputError("this annotates none of the .mrg files; check their names", path)
    return instances


def _sentence(name: str, tree: Tree, frames: Sequence[Frame]) -> Sentence:
    leaves = tree.leaves()
    return Sentence(
        words=tuple(leaf.word or "" for leaf in leaves),
        id=name,
        pos=tuple(leaf.label for leaf in leaves),
        predicates=tuple(frame.predicate for frame in frames),
        frames=tuple(frames),
        tree=tree.brackets(),
    )


def _document_frames(trees: list[Tree], instances: list[Instance], path: Path) -> list[list[Frame]]:
    pointed = [PointedTree(tree) for tree in trees]
    frames: list[dict[int, Frame]] = [{} for _ in trees]
    misfits = []
    for instance in instances:
        known = instance.sentence < len(trees)
        found = pointed[instance.sentence].resolve(instance) if known else None
        if found is None:
            misfits.append(instance)
            continue
        arguments = tuple(Argument(*argument) for argument in found.arguments)
        frame = Frame(found.predicate, found.sense, arguments, found.particles)
        frames[instance.sentence].setdefault(frame.predicate, frame)
    if misfits:
        message = f"this points outside the trees of {path.name}; use the trees that it annotates"
        raise InputError(message, misfits[0].path, misfits[0].line)
    return [[by_word[word] for word in sorted(by_word)] for by_word in frames]


def _on_ccgbank(sentence: Sentence, tree: Tree, derivation: Derivation) -> Sentence | None:
    """Renumber a sentence to the words that CCGbank keeps."""
    kept = align(sentence.words, derivation.words)
    if kept is None:
        return None
    frames = []
    for frame in sentence.frames:
        spans = [
            Argument(role, bisect_left(kept, start), bisect_left(kept, end))
            for role, start, end in _spans(frame)
        ]
        arguments = tuple(span for span in spans if span.start != span.end)
        particles = tuple(bisect_left(kept, word) for word in frame.particles)
        frames.append(Frame(bisect_left(kept, frame.predicate), frame.sense, arguments, particles))
    aligned = _sentence(sentence.id or "", keep_words(tree, set(kept)), frames)
    return replace(aligned, source=derivation)


def read_propbank(
    trees: StrPath,
    pointers: StrPath | None = None,
    *,
    sections: Collection[int] | None = None,
    ccgbank: StrPath | None = None,
) -> Iterator[Sentence]:
    """Yield the sentences of a `.mrg` file or folder, with the roles of PropBank I's `prop.txt`.

    By default `pointers` is looked for beside and above the trees. With the folder `ccgbank`,
    only its sentences and words are kept, and `gold_derivation` returns its derivations.
    """
    files = section_files(trees, ".mrg", sections)
    derivations = None if ccgbank is None else dict(read_ccgbank(ccgbank, sections))
    instances = None
    for file in files:
        document, parsed = document_name(file.name), list(read_trees(file))
        if instances is None:  # after the first trees, whose faults are the likelier cause
            instances = _instances(files, Path(pointers or find_pointers(Path(trees))))
        frames = _document_frames(parsed, instances.get(document, []), file)
        for number, tree in enumerate(parsed):
            name = f"{document}.{number + 1}"
            sentence = _sentence(name, tree, frames[number])
            if derivations is None:
                yield sentence
            elif name in derivations and (kept := _on_ccgbank(sentence, tree, derivations[name])):
                yield kept


def _spans(frame: Frame) -> list[tuple[str, int, int]]:
    """A frame's arguments; one that has only a head spans that word."""
    return [
        (a.role, a.start, a.end)
        if a.start is not None and a.end is not None
        else (a.role, a.head or 0, (a.head or 0) + 1)
        for a in frame.arguments
    ]


def gold_tree(sentence: Sentence) -> tuple[Tree, Roles]:
    """A sentence's tree, spelled as its words are, and its roles."""
    place = getattr(sentence.source, "path", None), getattr(sentence.source, "line", None)
    if sentence.tree is None:
        message = "this sentence has no tree; use a .gold_conll or .mrg corpus with its trees"
        raise InputError(f"{message}, or a method that needs none", *place)
    try:
        tree = parse_tree(sentence.tree)
    except InputError as error:
        raise InputError(f"bad tree: {error.message}", *place) from None
    leaves = tree.leaves()
    if len(leaves) != len(sentence.words):
        message = f"the tree has {len(leaves)} words, but the sentence {len(sentence.words)}"
        raise InputError(message, *place)
    for leaf, word in zip(leaves, sentence.words, strict=True):
        leaf.word = word
    return tree, {frame.predicate: _spans(frame) for frame in sentence.frames}


def complements_from_roles(sentence: Sentence) -> bool:
    """Whether the sentence's gold derivation depends on its roles, for want of function tags."""
    converted = not isinstance(sentence.source, Derivation)
    return converted and not has_function_tags(gold_tree(sentence)[0])


def gold_derivation(sentence: Sentence) -> Derivation | None:
    """CCGbank's derivation, or else the converted tree if the English grammar accepts it."""
    if isinstance(sentence.source, Derivation):
        return sentence.source
    derivation = to_ccg(*gold_tree(sentence))
    return derivation if english_grammar().accepts(derivation) else None


def gold_derivations(
    sentences: Sequence[Sentence], progress: Progress = silent
) -> list[Derivation | None]:
    derivations = []
    for sentence in sentences:
        derivations.append(gold_derivation(sentence))
        progress("Converting trees to CCG", len(derivations), len(sentences))
    return derivations
