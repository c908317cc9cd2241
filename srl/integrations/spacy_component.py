"""The spaCy pipeline component, `nlp.add_pipe("rolecall")`, which labels a Doc's own tokens.

spaCy imports this module whenever it builds any pipeline, so the labeller is imported late.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from spacy.attrs import IDX, IS_SPACE, ORTH, SENT_START
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ccg.base.files import StrPath
from ccg.errors import InputError
from srl.integrations.spacy_frames import add_extensions, clear, store
from srl.sentence import Sentence
lazy from srl.labeller import Labeller

_FILE = "model.rolecall"  # in the component's folder of a saved pipeline


class RoleComponent:
    """Sets `doc._.frames`, `span._.frames`, `token._.frame` and `doc._.frame_errors`."""

    def __init__(self, model: str | None = None) -> None:
        self.model = model
        self._labeller: Labeller | None = None
        # A saved pipeline still names the path, but `from_disk` is about to bring the model.
        with suppress(InputError):
            self._labeller = Labeller.load(model)
        add_extensions(force=True)

    @property
    def labeller(self) -> Labeller:
        if self._labeller is None:
            self._labeller = Labeller.load(self.model)
        return self._labeller

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        add_extensions(force=True)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            split = [self._sentences(doc) for doc in batch]
            labelled = self.labeller.label([Sentence(w) for found in split for w, _ in found])
            for doc, sentences in zip(batch, split, strict=True):
                clear(doc)
                results = islice(labelled, len(sentences))
                for (_, starts), sentence in zip(sentences, results, strict=True):
                    store(doc, sentence, starts)
                yield doc

    def _sentences(self, doc: Doc) -> list[tuple[tuple[str, ...], list[int]]]:
        """Each sentence's words and offsets, less white space. Ours, if the pipeline sets none."""
        table = doc.to_array([ORTH, IDX, IS_SPACE, SENT_START])
        orths, offsets, _, _ = table[table[:, 2] == 0].T.tolist()
        if "sents" in doc.user_hooks:
            breaks = [sentence.start_char for sentence in doc.sents]
        elif doc.has_annotation("SENT_START"):
            breaks = table[table[:, 3] == 1, 1].tolist()
        else:
            breaks = [s.offsets[0][0] for s in self.labeller.tokenizer.split(doc.text) if s.offsets]
        words: tuple[Any, ...] = tuple(map(doc.vocab.strings.__getitem__, orths))
        firsts = sorted({0, *(bisect_left(offsets, place) for place in breaks), len(words)})
        return [(words[start:end], offsets[start:end]) for start, end in pairwise(firsts)]

    def to_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> None:
        """Save one's own model with the pipeline. The bundled one comes with rolecall."""
        Path(path).mkdir(parents=True, exist_ok=True)
        if self.model is None:
            Path(path, _FILE).unlink(missing_ok=True)  # that of a pipeline saved here before
        else:
            self.labeller.save(Path(path, _FILE))

    def from_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> Self:
        if (file := Path(path, _FILE)).exists():
            self._labeller, self.model = Labeller.load(file), str(file)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            return b"" if self.model is None else Path(folder, _FILE).read_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        if data:
            with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                Path(folder, _FILE).write_bytes(data)
                self.from_disk(folder)
        return self


@Language.factory(
    "rolecall",
    default_config={"model": None},
    assigns=["doc._.frames", "doc._.frame_errors", "span._.frames", "token._.frame"],
)
def make_component(nlp: Language, name: str, model: str | None) -> RoleComponent:
    return RoleComponent(model)
