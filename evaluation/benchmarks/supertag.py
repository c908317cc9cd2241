"""Time EM, minimisation and the maxent tagger on EWT train, with supertags from its trees."""

import logging
import sys
import time
from collections.abc import Callable
lazy import resource

import numpy as np
from threadpoolctl import threadpool_limits

from ccg.base.progress import Progress, silent
from evaluation.benchmarks.process import require_unix
from evaluation.data.datasets import load
from evaluation.experiments.boxwell.corpora import Split
from evaluation.experiments.boxwell.supertags import CUTOFFS
from evaluation.report import Report
from supertag import MaxentTagger, TagDictionary, TaggedSentence, hmm, induce
from supertag.combinability import informed_transitions
from supertag.induction import tag_bigrams
from supertag.minimisation import minimise

_EM_TARGETS = {"no cutoff": 300_000, "10% cutoff": 3_000_000}
_ITERATIONS = 50
_PEER_TOKENS = 300


def _timed[Result](
    work: Callable[..., Result], *arguments: object, **options: object
) -> tuple[Result, float]:
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def _peak_megabytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit // 2**20


def _hmmlearn(trellis: hmm.Trellis) -> int | None:
    """Tokens/s of hmmlearn's Baum-Welch, which visits every pair of tags."""
    try:
        from hmmlearn.hmm import CategoricalHMM
    except ImportError:
        return None
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # it warns that the sample is small
    peer = CategoricalHMM(len(trellis.tags), n_iter=1, implementation="scaling", random_state=0)
    return round(_PEER_TOKENS / _timed(peer.fit, trellis.tokens[:_PEER_TOKENS, None])[1])


def run(progress: Progress = silent) -> Report:
    require_unix()
    train = Split.of("train", load("ewt/train.gold_conll.gz"), progress)
    gold, pos = train.supertagged, [sentence.pos or () for sentence in train.sentences]
    words = [sentence.words for sentence in gold]
    tokens = sum(map(len, words))
    del train
    # Compile the kernels before the clock starts.
    induce(words[:20], TagDictionary.from_tagged(gold[:500]), minimise="exact")
    MaxentTagger.train(gold[:2]).tag(words[:1])

    em, programs, taggers = [], [], []
    with threadpool_limits(1):
        for name, cutoff in CUTOFFS.items():
            trellis = hmm.Trellis.build(words, TagDictionary.from_tagged(gold, cutoff).lookup)
            start = hmm.Hmm.start(trellis, informed_transitions(trellis.tags))
            fit, seconds = _timed(hmm.fit, trellis, start, _ITERATIONS, progress=progress)
            ambiguity = np.diff(trellis.first_node)[trellis.tokens > 0].mean()
            speed = round(tokens * fit.iterations / seconds)
            peer = _hmmlearn(trellis)
            em.append([name, len(trellis.tags) - 1, ambiguity, speed, _EM_TARGETS[name], peer])
            candidates = tag_bigrams(trellis, hmm.viterbi(trellis, fit.hmm))
            for solver in ("greedy", "HiGHS"):
                exact = solver == "HiGHS"
                found, seconds = _timed(minimise, trellis, candidates, exact=exact, time_limit=110)
                row = [name, solver, str(found.cover), str(found.paths)]
                programs.append([*row, seconds, _peak_megabytes()])
        for name, tagged, given in (
            ("POS", list(map(TaggedSentence, words, pos)), None),
            ("Supertags, from words and POS", gold, pos),
        ):
            tagger, training = _timed(MaxentTagger.train, tagged, given, progress=progress)
            tagging = _timed(tagger.tag, words, given)[1]
            taggers.append([name, len(tagger.tags), training, round(tokens / tagging)])

    report = Report("bench-supertag", f"Supertagging EWT train, {tokens:,} tokens, on one core")
    report.table(
        "One iteration of EM, in tokens a CPU second",
        ["Dictionary", "Tags", "Tags a token", "Tokens/s", "Target", "hmmlearn"],
        em,
    )
    report.table(
        "Both integer programs",
        ["Dictionary", "Solver", "Cover", "Added for paths", "CPU s", "Peak MB so far"],
        programs,
        "The target is 120 s and 2,000 MB, with a gap of at most 1%.",
    )
    report.table("The maxent tagger", ["Task", "Tags", "Training, CPU s", "Tokens/s"], taggers)
    return report
