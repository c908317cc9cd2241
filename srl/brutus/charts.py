"""Where a training corpus's charts come from: a seed lexicon, a chart file or a treebank."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import ccg
from ccg import Derivation, Forests, Grammar, Lattices, Parser
from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from ccg.errors import InputError
from srl.sentence import Sentence
from supertag import MaxentTagger, SeedLexicon, TaggedSentence, default_lexicon, seed_lattices
lazy from srl.propbank import gold_derivations

Tags = list[tuple[str, ...]]

_BATCH = 200  # sentences


class Charts(NamedTuple):
    """The forests of some sentences, in order and a batch at a time."""

    sentences: Sequence[Sentence]
    pos: Tags | None
    grammar: Grammar
    forests: Iterable[Forests]

    def batches(self) -> Iterator[tuple[Forests, Sequence[Sentence]]]:
        done = 0
        for forests in self.forests:
            yield forests, self.sentences[done : done + len(forests)]
            done += len(forests)


def pos_tags(corpus: Sequence[Sentence], known: Iterable[str] = ()) -> Tags | None:
    """Return the POS column with the most `known` tags; a tagger fills in sentences without it."""
    wanted = set(known)
    column = max(
        ([sentence.pos for sentence in corpus], [sentence.xpos for sentence in corpus]),
        key=lambda rows: sum(tag in wanted for row in rows for tag in row or ()),
    )
    tagged = [TaggedSentence(s.words, row) for s, row in zip(corpus, column, strict=True) if row]
    if len(tagged) in (0, len(corpus)):
        return [sentence.tags for sentence in tagged] or None
    guesses = MaxentTagger.train(tagged).tag([sentence.words for sentence in corpus])
    return [row or guess.tags for row, guess in zip(column, guesses, strict=True)]


def _lattices(
    corpus: Sequence[Sentence], name: StrPath | None, progress: Progress, minimise: bool = False
) -> tuple[Lattices, Tags | None, Grammar]:
    if name is None:
        name = default_lexicon(tag for sentence in corpus for tag in sentence.pos or ())
    lexicon = SeedLexicon.load(name)
    grammar = Grammar.load(lexicon.grammar)
    pos = pos_tags(corpus, lexicon.tags)
    words = [sentence.words for sentence in corpus]
    return seed_lattices(words, pos, lexicon, minimise=minimise, progress=progress), pos, grammar


def write_lattices(
    corpus: Sequence[Sentence],
    path: StrPath,
    lexicon: StrPath | None = None,
    progress: Progress = silent,
    *,
    minimise: bool = False,
) -> None:
    """Write to a chart file the supertag lattices that training makes from a seed lexicon."""
    lattices, _, grammar = _lattices(worded(corpus), lexicon, progress, minimise)
    ccg.save_chart(path, lattices, meta={"grammar": grammar.text})


def worded(corpus: Sequence[Sentence]) -> list[Sentence]:
    sentences = [sentence for sentence in corpus if sentence.words]
    if not sentences:
        raise InputError("the corpus has no words to learn from; give one with words and roles")
    return sentences


def seed_charts(
    corpus: Sequence[Sentence], lexicon: StrPath | None, jobs: int, progress: Progress
) -> Charts:
    lattices, pos, grammar = _lattices(corpus, lexicon, progress)
    return Charts(corpus, pos, grammar, Parser(grammar).batches(lattices, jobs=jobs))


def stored_charts(corpus: Sequence[Sentence], path: StrPath, jobs: int = 1) -> Charts:
    """Read a chart file of the corpus, and parse its lattices if it has no forests yet."""
    chart = ccg.load_chart(path)
    lattices, forests = chart.lattices, chart.forests
    remedy = "make it from this corpus with `rolecall supertag lattices`"
    if len(lattices) != len(corpus):
        raise InputError(
            f"it has {len(lattices)} sentences and the corpus {len(corpus)}; {remedy}", path
        )
    places = list(pairwise(lattices.sentence_offsets.tolist()))
    for number, (sentence, (a, b)) in enumerate(zip(corpus, places, strict=True), 1):
        words = sentence.words if lattices.words is None else tuple(lattices.words[a:b])
        if b - a != len(words) or words != sentence.words:
            raise InputError(f"its sentence {number} is not the corpus's; {remedy}", path)
    column = lattices.pos
    pos = pos_tags(corpus) if column is None else [tuple(column[a:b]) for a, b in places]
    match chart.grammar, chart.meta:
        case None, {"grammar": str(text)}:  # the seed lexicon's, from `write_lattices`
            grammar = Grammar(text, path)
        case own, _:
            grammar = own or Grammar.load("english")
    if forests is None:
        return Charts(corpus, pos, grammar, Parser(grammar).batches(lattices, jobs=jobs))
    batches = (forests[first : first + _BATCH] for first in range(0, len(corpus), _BATCH))
    return Charts(corpus, pos, grammar, batches)


def gold_charts(corpus: Sequence[Sentence], progress: Progress = silent) -> Charts:
    """The charts of the sentences whose trees convert to CCG."""
    pairs = zip(corpus, gold_derivations(corpus, progress), strict=True)
    converted = [(sentence, tree) for sentence, tree in pairs if tree is not None]
    if not converted:
        raise InputError("no tree of the corpus converts to CCG; train with another method")
    return derivation_charts([s for s, _ in converted], [tree for _, tree in converted])


def derivation_charts(
    sentences: Sequence[Sentence], trees: Sequence[Derivation], grammar: Grammar | str = "english"
) -> Charts:
    """Forests that hold one given derivation each."""
    parser = Parser(grammar)
    forests = (parser.forest_of(trees[i : i + _BATCH]) for i in range(0, len(trees), _BATCH))
    return Charts(sentences, pos_tags(sentences), parser.grammar, forests)
