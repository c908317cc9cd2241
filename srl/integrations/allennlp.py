"""The calls and output shape of AllenNLP's semantic role predictor."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from ccg.base.files import StrPath
from ccg.errors import InputError
from srl.labeller import Labeller
from srl.sentence import Sentence
from srl.views.segments import segments

Result = dict[str, Any]


def to_allennlp(sentence: Sentence) -> Result:
    """Return `{"verbs": [...], "words": [...]}`, with `error` too if the sentence was refused."""
    verbs = []
    for frame in sentence.frames:
        tags, pieces = [], []
        for start, end, label, _ in segments(frame, len(sentence.words)):
            words = " ".join(sentence.words[start:end])
            if label is None:
                tags += ["O"] * (end - start)
                pieces.append(words)
            else:
                tags += [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
                pieces.append(f"[{label}: {words}]")
        verb = sentence.words[frame.predicate]
        verbs.append({"verb": verb, "description": " ".join(pieces), "tags": tags})
    result: Result = {"verbs": verbs, "words": list(sentence.words)}
    if sentence.error:
        result["error"] = sentence.error
    return result


class Predictor:
    """Stands in for `allennlp.predictors.Predictor`. Each input is one sentence."""

    def __init__(self, labeller: Labeller | None = None) -> None:
        self.labeller = labeller or Labeller.load()

    @classmethod
    def from_path(cls, archive_path: StrPath | None = None, *_: Any, **__: Any) -> Self:
        """Load a rolecall model. The address of AllenNLP's own model means the bundled one.

        AllenNLP's other arguments, such as `cuda_device`, are accepted and have no effect.
        """
        published = "/allennlp-public-models/" in str(archive_path)
        return cls(Labeller.load(None if published else archive_path))

    def predict(self, sentence: str) -> Result:
        return self.predict_json({"sentence": sentence})

    def predict_tokenized(self, tokenized_sentence: Sequence[str]) -> Result:
        return to_allennlp(self.labeller.label_words(tokenized_sentence))

    def predict_json(self, inputs: Mapping[str, str]) -> Result:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: Iterable[Mapping[str, str]]) -> list[Result]:
        return [to_allennlp(s) for s in self.labeller.label(map(_sentence_text, inputs))]


def _sentence_text(record: Mapping[str, str]) -> str:
    text = record.get("sentence") if isinstance(record, Mapping) else None
    if not isinstance(text, str):
        raise InputError(f'expected {{"sentence": "some text"}}, not {record!r:.60}')
    return text
