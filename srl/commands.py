"""Whole jobs, one call each: train from files, parse with a model, and convert a treebank."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO

from ccg.base.files import StrPath, read_lines
from ccg.base.progress import Progress, silent
from ccg.errors import InputError
from srl.batch import single_sentences
from srl.labeller import Labeller
from srl.model import TrainOptions
from srl.output import with_derivations
from srl.parallel import Batch
from srl.sentence import Sentence
lazy import ccg
lazy from srl import ltag, propbank
lazy from srl.parsing import ParseOptions, write_model_parses


def default_checkpoint(method: str, out: StrPath) -> str | None:
    """Beside the model, unless the method cannot resume or the model goes to a device."""
    device = os.path.exists(out) and not os.path.isfile(out)
    return f"{out}.checkpoint" if method == "forest" and not device else None


def train_to_file(
    corpus: Iterable[Sentence], out: StrPath, options: TrainOptions, progress: Progress = silent
) -> None:
    """Train and save a model, then remove the checkpoint, which has served its purpose."""
    Labeller.train(corpus, options, progress).save(out)
    if options.checkpoint:
        Path(options.checkpoint).unlink(missing_ok=True)


def is_supertagged(path: StrPath, format: str | None) -> bool:
    """Whether an input is for the parser alone. JSON Lines may hold lattices, or texts."""
    format = format or ccg.input_format(path)
    if format == "jsonl" and os.path.isfile(path):
        return '"supertags"' in next((line for _, line in read_lines(path) if line.strip()), "")
    return format != "text" and format in ccg.INPUT_FORMATS


def parse_with_model(
    labeller: Labeller,
    stream: Iterable[Batch],
    out: IO[str],
    options: ParseOptions,
    jobs: int,
    on_sentence: Callable[[str | None], object],
) -> None:
    """Write each sentence's parses. `on_sentence` is told why it was refused, or None."""
    model, tokenizer = labeller.model, labeller.tokenizer
    best_only = options == ParseOptions(options.format, width=options.width)
    if hasattr(model, "forests") or not best_only:
        write_model_parses(model, tokenizer, stream, out, options, jobs, on_sentence)
        return

    def parses() -> Iterator[ccg.Parse | None]:
        reason = "it has over 1,000 words, or the model's method makes no CCG derivations"
        singles = (single_sentences(batch, tokenizer) for batch in stream)
        for sentence, parse in with_derivations(singles, partial(labeller.derivations, jobs=jobs)):
            on_sentence(reason if parse is None and sentence.words else None)
            yield parse

    ccg.write_parses(parses(), out, options.format, width=options.width)


def write_treebank(
    sentences: Sequence[Sentence],
    out: IO[str],
    grammar: str,
    draw: int | None = None,
    progress: Progress = silent,
) -> str:
    """Write the TAG, or for "ccg" the derivations, of Penn trees, and return a summary.

    `draw` asks instead for a picture of one sentence, counted from 1.
    """
    if draw and draw > len(sentences):
        raise InputError(f"there is no sentence {draw}; the corpus has {len(sentences)}")
    if grammar == "ccg":
        chosen = [sentences[draw - 1]] if draw else sentences
        derivations = propbank.gold_derivations(chosen, progress)
        ccg.write_parses(derivations, out, "pretty" if draw else "auto")
        return f"Converted {sum(d is not None for d in derivations)} of {len(chosen)} trees"
    if draw:
        picture = ltag.draw_sentence(sentences[draw - 1], semantic=grammar == "sem-tag")
        out.writelines(f"{line}\n" for line in picture.splitlines())
        return ""
    extracted = ltag.extract_grammar(sentences, semantic=grammar == "sem-tag", progress=progress)
    out.writelines(line.rstrip("\n") + "\n" for line in extracted.lines())
    return "\n".join(f"{name}: {value:g}" for name, value in extracted.summary().items())
