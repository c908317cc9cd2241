"""Tagging without tagged text: EM under a dictionary, then minimisation and alternating EM."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from ccg.errors import InputError
from supertag import hmm, minimisation
from supertag.combinability import informed_transitions
from supertag.dictionary import TagDictionary
from supertag.hmm import Fit, Hmm, Trellis
from supertag.minimisation import Minimised
from supertag.tagged import TaggedSentence

STARTS = ("auto", "grammar", "uniform")
MINIMISERS = ("none", "greedy", "exact")

_TURNS = _TURN_ITERATIONS = 3
_REOPENED = 0.01  # the weight of the initial parameters, which let in what a restriction shut out


class Induced(NamedTuple):
    """What `induce` returns."""

    tagged: list[TaggedSentence]
    summary: list[str]  # how each stage ended
    first: list[TaggedSentence]  # the tags of EM alone, before any minimisation
    minimised: Minimised | None


def induce(
    sentences: Sequence[Sequence[str]],
    dictionary: TagDictionary | StrPath,
    *,
    start: str = "auto",
    minimise: str = "none",
    iterations: int = 50,
    time_limit: float = 60.0,
    progress: Progress = silent,
) -> Induced:
    """Tag sentences, given only the tags that each word may take.

    `start` "auto" is "grammar" if the tags are CCG categories. `time_limit` is HiGHS's, in seconds.
    """
    if start not in STARTS:
        raise InputError(f"unknown start {start!r}; choose one of {', '.join(STARTS)}")
    if minimise not in MINIMISERS:
        raise InputError(f"unknown minimiser {minimise!r}; choose one of {', '.join(MINIMISERS)}")
    if iterations < 0 or not time_limit > 0:
        raise InputError("the iterations cannot be negative, and the time limit must be positive")
    if not any(sentences):
        raise InputError("there is no text to tag; give one tokenised sentence a line")
    if not isinstance(dictionary, TagDictionary):
        dictionary = TagDictionary.load(dictionary)
    trellis = Trellis.build(sentences, dictionary.lookup)
    start, transitions = _transitions(trellis.tags, start)
    summary = [f"{len(trellis.tags) - 1:,} tags, {start} start"]
    if unknown := sum(word not in dictionary for sentence in sentences for word in sentence):
        summary.append(f"{unknown:,} tokens are not in the dictionary; they may take its open tags")

    def tagged(path: np.ndarray) -> list[TaggedSentence]:
        tags = trellis.sentences([trellis.tags[tag] for tag in trellis.entry_tag[path].tolist()])
        return [TaggedSentence(tuple(w), t) for w, t in zip(sentences, tags, strict=True)]

    initial = Hmm.start(trellis, transitions)
    fit = hmm.fit(trellis, initial, iterations, progress=progress)
    path = hmm.viterbi(trellis, fit.hmm)
    first = tagged(path)
    summary.append(f"EM: {_ending(fit)}")
    if minimise == "none":
        return Induced(first, summary, first, None)
    minimised, fit = minimised_fit(
        trellis,
        initial,
        path,
        iterations,
        exact=minimise == "exact",
        time_limit=time_limit,
        progress=progress,
    )
    summary += [
        f"Covering every word bigram: {minimised.cover}",
        f"Added to give every sentence a path: {minimised.paths}",
        f"EM with those bigrams: {_ending(fit)}",
    ]
    path = hmm.viterbi(trellis, alternate(trellis, initial, fit.hmm))
    return Induced(tagged(path), summary, first, minimised)


def _ending(fit: Fit) -> str:
    reason = "converged after" if fit.converged else "stopped at the limit of"
    return f"{reason} {fit.iterations} iterations"


def _transitions(tags: Sequence[str], start: str) -> tuple[str, np.ndarray]:
    # A POS tag may have a slash too, but few of them do.
    functors = sum("/" in tag or "\\" in tag for tag in tags)
    if start == "grammar" or (start == "auto" and 3 * functors >= len(tags)):
        try:
            return "grammar", informed_transitions(tags)
        except InputError as error:
            raise InputError(f"{error}; if the tags are not CCG's, use --start uniform") from None
    return "uniform", np.ones((len(tags),) * 2)


def tag_bigrams(trellis: Trellis, path: np.ndarray) -> np.ndarray:
    """Return the Boolean matrix of the tag bigrams on a path."""
    tags = trellis.entry_tag[path]
    seen = np.zeros((len(trellis.tags),) * 2, bool)
    seen[tags[:-1], tags[1:]] = True
    return seen


def minimised_fit(
    trellis: Trellis,
    initial: Hmm,
    path: np.ndarray,
    iterations: int,
    *,
    exact: bool = True,
    time_limit: float = 60.0,
    progress: Progress = silent,
) -> tuple[Minimised, Fit]:
    """Minimise among the tag bigrams of EM's `path`, and run EM again with those that are left."""
    progress("Minimising", 0, 1)
    minimised = minimisation.minimise(
        trellis, tag_bigrams(trellis, path), exact=exact, time_limit=time_limit
    )
    progress("Minimising", 1, 1)
    start = Hmm.from_counts(trellis, initial.transitions * minimised.grammar, initial.emissions)
    return minimised, hmm.fit(trellis, start, iterations, progress=progress)


def alternate(trellis: Trellis, initial: Hmm, model: Hmm) -> Hmm:
    """Run EM by turns with only the dictionary entries, then the bigrams, of the last tagging.

    The runs are short, and each starts where the last ended. Given time and every tag bigram, EM
    goes back to giving "the" rare categories, which undoes the minimisation.
    """
    for turn in range(_TURNS):
        path = hmm.viterbi(trellis, model)
        if turn % 2 == 0:
            transitions = model.transitions + _REOPENED * initial.transitions
            entries = np.unique(path)
        else:
            transitions = model.transitions * tag_bigrams(trellis, path)
            entries = np.arange(len(initial.emissions))
        narrow = trellis.restricted(entries)
        emissions = model.emissions + _REOPENED * initial.emissions
        start = Hmm.from_counts(narrow, transitions, emissions[entries])
        transitions, learned = hmm.fit(narrow, start, _TURN_ITERATIONS).hmm
        model = Hmm(transitions, np.bincount(entries, learned, len(emissions)))
    return model
