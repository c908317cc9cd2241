"""The spaCy pipeline component, `nlp.add_pipe("rolecall")`, which labels a Doc's own tokens.

spaCy imports this module whenever it builds any pipeline, so the labeller is imported late.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.util import minibatch

from srl.sentence import Sentence
lazy from srl.labeller import Labeller

# Results are kept as plain values in Doc.user_data, so that a Doc still serialises.
_FRAMES, _ERRORS = "rolecall.frames", "rolecall.errors"


class DocArgument(NamedTuple):
    role: str
    span: Span
    head: Token
    score: float | None
    description: str | None


class DocFrame(NamedTuple):
    predicate: Token
    sense: str | None
    arguments: tuple[DocArgument, ...]


def _frame(doc: Doc, predicate: int) -> DocFrame | None:
    stored = doc.user_data.get(_FRAMES, {}).get(str(predicate))
    if stored is None:
        return None
    sense, arguments = stored
    return DocFrame(
        doc[predicate],
        sense,
        tuple(
            DocArgument(role, Span(doc, start, end, role), doc[head], score, description)
            for role, start, end, head, score, description in arguments
        ),
    )


def _frames(tokens: Doc | Span) -> list[DocFrame]:
    return [frame for token in tokens if (frame := _frame(token.doc, token.i))]


def _errors(doc: Doc) -> list[tuple[Span, str]]:
    return [(doc[start:end], error) for start, end, error in doc.user_data.get(_ERRORS, ())]


class RoleComponent:
    """Sets `doc._.frames`, `span._.frames`, `token._.frame` and `doc._.frame_errors`."""

    def __init__(self, model: str | None = None) -> None:

        self.labeller = Labeller.load(model)
        Doc.set_extension("frames", getter=_frames, force=True)
        Doc.set_extension("frame_errors", getter=_errors, force=True)
        Span.set_extension("frames", getter=_frames, force=True)
        Token.set_extension("frame", getter=lambda token: _frame(token.doc, token.i), force=True)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            split = [self._sentences(doc) for doc in batch]
            labelled = self.labeller.label(
                Sentence(tuple(token.text for token in tokens))
                for sentences in split
                for tokens in sentences
            )
            for doc, sentences in zip(batch, split, strict=True):
                doc.user_data[_FRAMES], doc.user_data[_ERRORS] = {}, []
                results = islice(labelled, len(sentences))
                for tokens, sentence in zip(sentences, results, strict=True):
                    _store(doc, [token.i for token in tokens], sentence)
                yield doc

    def _sentences(self, doc: Doc) -> list[list[Token]]:
        """The Doc's sentences without whitespace tokens; ours where the pipeline sets none."""
        if doc.has_annotation("SENT_START"):
            spans = list(doc.sents)
        else:
            places = [token.idx for token in doc]
            found = self.labeller.tokenizer.split(doc.text)
            starts = {bisect_left(places, s.offsets[0][0]) for s in found if s.offsets}
            spans = [doc[start:end] for start, end in pairwise(sorted({0, *starts, len(doc)}))]
        sentences = ([token for token in span if not token.is_space] for span in spans)
        return [tokens for tokens in sentences if tokens]


def _store(doc: Doc, places: list[int], sentence: Sentence) -> None:
    """Record a sentence's frames, turning its word numbers into the Doc's token numbers."""
    if sentence.error:
        doc.user_data[_ERRORS].append((places[0], places[-1] + 1, sentence.error))
    for frame in sentence.frames:
        arguments = [
            (role, places[start], places[end - 1] + 1, places[head], score, description)
            for role, start, end, head, score, _, description in frame.arguments
            if start is not None and end is not None and head is not None
        ]
        doc.user_data[_FRAMES][str(places[frame.predicate])] = (frame.sense, arguments)


@Language.factory(
    "rolecall", default_config={"model": None}, assigns=["doc._.frames", "token._.frame"]
)
def make_component(nlp: Language, name: str, model: str | None) -> RoleComponent:
    return RoleComponent(model)
