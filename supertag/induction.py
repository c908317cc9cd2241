"""Tagging without tagged text: EM under a dictionary, then minimisation and alternating EM."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ccg.errors import InputError
from ccg.progress import Progress, silent
from supertag import hmm, minimisation
from supertag.combinability import informed_transitions
from supertag.dictionary import TagDictionary
from supertag.hmm import Fit, Hmm, Trellis
from supertag.minimisation import Minimised
from supertag.tagged import TaggedSentence

STARTS = ("auto", "grammar", "uniform")
MINIMISERS = ("none", "greedy", "exact")

_ALTERNATIONS = 2
_ALTERNATION_ITERATIONS = 40


class Induced(NamedTuple):
    tagged: list[TaggedSentence]
    summary: list[str]  # how each stage ended
    first: list[TaggedSentence]  # the tags of EM alone, before any minimisation
    minimised: Minimised | None


def induce(
    sentences: Sequence[Sequence[str]],
    dictionary: TagDictionary,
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
    progress("Minimising", 0, 1)
    minimised = minimise_path(trellis, path, exact=minimise == "exact", time_limit=time_limit)
    progress("Minimising", 1, 1)
    fit = alternate(trellis, initial, minimised.grammar, iterations, progress)
    summary += [
        f"Covering every word bigram: {minimised.cover}",
        f"Added to give every sentence a path: {minimised.paths}",
        f"Last run of the alternating EM: {_ending(fit)}",
    ]
    return Induced(tagged(hmm.viterbi(trellis, fit.hmm)), summary, first, minimised)


def _ending(fit: Fit) -> str:
    reason = "converged after" if fit.converged else "stopped at the limit of"
    return f"{reason} {fit.iterations} iterations"


def _transitions(tags: Sequence[str], start: str) -> tuple[str, np.ndarray]:
    # Italian or Finnish POS tags such as "PRE/ART" have slashes too, but few of them do.
    functors = sum("/" in tag or "\\" in tag for tag in tags)
    if start == "grammar" or (start == "auto" and 3 * functors >= len(tags)):
        return "grammar", informed_transitions(tags)
    return "uniform", np.ones((len(tags),) * 2)


def _bigrams(trellis: Trellis, path: np.ndarray) -> np.ndarray:
    tags = trellis.entry_tag[path]
    seen = np.zeros((len(trellis.tags),) * 2, bool)
    seen[tags[:-1], tags[1:]] = True
    return seen


def minimise_path(
    trellis: Trellis, path: np.ndarray, *, exact: bool = True, time_limit: float = 60.0
) -> Minimised:
    """Minimise among the tag bigrams and dictionary entries that a tagging uses."""
    return minimisation.minimise(
        trellis.restricted(path), _bigrams(trellis, path), exact=exact, time_limit=time_limit
    )


def alternate(
    trellis: Trellis,
    initial: Hmm,
    grammar: np.ndarray,
    iterations: int = _ALTERNATION_ITERATIONS,
    progress: Progress = silent,
) -> Fit:
    """Run EM by turns with a small grammar and the full dictionary, and the other way round.

    Each run starts afresh from `initial`, restricted to what the run before it used.
    """
    iterations = min(iterations, _ALTERNATION_ITERATIONS)
    for _ in range(_ALTERNATIONS):
        start = Hmm.from_counts(trellis, initial.transitions * grammar, initial.emissions)
        fit = hmm.fit(trellis, start, iterations, progress=progress)
        entries = np.unique(hmm.viterbi(trellis, fit.hmm))
        narrow = trellis.restricted(entries)
        start = Hmm.from_counts(narrow, initial.transitions, initial.emissions[entries])
        fit = hmm.fit(narrow, start, iterations, progress=progress)
        previous, grammar = grammar, _bigrams(narrow, hmm.viterbi(narrow, fit.hmm))
        if (grammar == previous).all():
            break
    emissions = np.zeros_like(initial.emissions)
    emissions[entries] = fit.hmm.emissions
    return fit._replace(hmm=Hmm(fit.hmm.transitions, emissions))
