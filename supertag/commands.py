"""Whole jobs, one call each: tag a file."""

import json
from collections.abc import Iterator
from itertools import batched

from ccg.base.files import StrPath
from supertag.maxent import MaxentTagger
from supertag.tagged import read_text


def tag_file(
    tagger: MaxentTagger, path: StrPath, nbest: int | None = None, beta: float | None = None
) -> Iterator[str]:
    """A line for each sentence: `word|tag` pairs or, with `nbest` or `beta`, a JSON lattice."""
    for batch in batched(read_text(path), 500, strict=False):
        if nbest is None and beta is None:
            yield from map(str, tagger.tag(batch))
            continue
        for words, tags in zip(batch, tagger.nbest(batch, n=nbest, beta=beta or 0.0), strict=True):
            yield json.dumps({"words": words, "supertags": tags}, ensure_ascii=False)
