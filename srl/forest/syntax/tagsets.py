"""Fitting a corpus's POS tags to a seed lexicon that has no lines for them."""

from collections import Counter
from collections.abc import Sequence

from srl.forest.syntax.evidence import CORE, role_kind
from srl.sentence import Sentence
from supertag.lexicon import SeedLexicon

# What each class is called in the bundled lexicons. Any other word takes the `other` line.
_NAMES = frozendict(
    mark=("PUNCT", ","),
    verb=("VERB", "VBD"),
    noun=("NOUN", "NN"),
    adverb=("ADV", "RB"),
    adjective=("ADJ", "JJ"),
    other=(),
)
_CLOSED = 40  # a tag with fewer distinct words than this, each well used, is of function words


def seed_tag(lexicon: SeedLexicon, kind: str) -> str:
    """The lexicon's tag for a class of `_NAMES`, or "" if it has none."""
    return next((tag for tag in _NAMES[kind] if tag in lexicon.tags), "")


def word_classes(tags: Sequence[str], corpus: Sequence[Sentence]) -> dict[str, str]:
    """Each tag's class, judged by its words' spelling and by their parts in the frames."""
    tokens, marks, predicates = Counter[str](), Counter[str](), Counter[str]()
    cores, adjuncts, capitals = Counter[str](), Counter[str](), Counter[str]()
    types: dict[str, set[str]] = {}
    for sentence in corpus:
        pos = sentence.pos or ()
        tokens.update(pos)
        for word, tag in zip(sentence.words, pos, strict=False):
            marks[tag] += not any(map(str.isalnum, word))
            capitals[tag] += word.istitle()
            types.setdefault(tag, set()).add(word.lower())
        for frame in sentence.frames if pos else ():
            predicates[pos[frame.predicate]] += 1
            for argument in frame.arguments:
                # Without a head, a span's last word stands for it.
                at = (argument.end or 1) - 1 if argument.head is None else argument.head
                (cores if role_kind(argument.role) == CORE else adjuncts)[pos[at]] += 1

    def shares(counts: Counter[str]) -> dict[str, float]:
        """Relative to the tag that has most: a corpus may annotate only some of its verbs."""
        found = {tag: counts[tag] / (tokens[tag] + 5) for tag in tags}
        return {tag: share / (max(found.values()) or 1) for tag, share in found.items()}

    verbal, nominal, adverbial = shares(predicates), shares(cores), shares(adjuncts)

    def kind(tag: str) -> str:
        if 2 * marks[tag] > tokens[tag]:
            return "mark"
        if verbal[tag] > 0.4:
            return "verb"
        if adverbial[tag] > 0.3 and adjuncts[tag] > 2 * cores[tag]:
            return "adverb"
        if nominal[tag] > (0.1 if 2 * capitals[tag] > tokens[tag] else 0.35):  # names come in rows
            return "noun"
        distinct = len(types.get(tag, ()))
        return "other" if distinct < _CLOSED or 12 * distinct < tokens[tag] else "adjective"

    return {tag: kind(tag) for tag in tags}


def fit_tags(
    lexicon: SeedLexicon, tags: Sequence[str], corpus: Sequence[Sentence]
) -> tuple[list[str], str]:
    """The lexicon's tag for each of the corpus's, and a note on those that had to be guessed."""
    fitted = {t: name for t in tags for name in (t.upper(), t) if name in lexicon.tags}
    if len(fitted) == len(tags):
        return [fitted[tag] for tag in tags], ""
    guessed = {tag: kind for tag, kind in word_classes(tags, corpus).items() if tag not in fitted}
    fitted |= {tag: seed_tag(lexicon, kind) for tag, kind in guessed.items()}
    groups = {kind: [tag for tag in guessed if guessed[tag] == kind] for kind in _NAMES}
    listed = "; ".join(f"{kind}: {' '.join(own)}" for kind, own in groups.items() if own)
    note = (
        f"The seed lexicon lacks {len(guessed)} of the corpus's tags, so their classes come from "
        f"the roles ({listed}). To choose them, give --lexicon a file with `same` lines."
    )
    return [fitted[tag] for tag in tags], note
