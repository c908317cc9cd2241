"""The calls and output shape of AllenNLP's semantic role predictor."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Self
lazy import json

from ccg.base.files import StrPath
from ccg.errors import InputError
from srl.integrations.ontonotes import verb_frames
from srl.sentence import Frame, Sentence
from srl.views.segments import segments
lazy from srl.labeller import Labeller

type Result = dict[str, Any]

MAX_TAGS = 100_000_000  # in one result, where each verb tags every word: about 25,000 words
# The file names of AllenNLP's role labellers, on whichever server or disk.
_PUBLISHED = re.compile(
    r"(srl-model|bert-base-srl|structured-prediction-srl-bert)([-.][0-9.]+)?\.(tar\.gz|tgz|tar)"
)
_ARCHIVE = re.compile(r"^\w\w+:/|\.(tar\.gz|tgz|tar)$")
# "structured-prediction-srl", without "-bert", is AllenNLP's Open IE model.
_MODEL_IDS = ("structured-prediction-srl-bert", "sp-srl-bert")
_PREDICTOR_NAMES = (None, "semantic_role_labeling", "semantic-role-labeling")


class Instance(NamedTuple):
    """A sentence and the place of one verb in it."""

    words: tuple[str, ...]
    verb: int


def to_allennlp(sentence: Sentence, all_predicates: bool = False) -> Result:
    """Return `{"verbs": [...], "words": [...]}`, with `error` too if a sentence was refused.

    `all_predicates` lists nouns and adjectives among the verbs.
    """
    words, frames = list(sentence.words), verb_frames(sentence, all_predicates)
    if len(frames) * len(words) > MAX_TAGS:
        raise InputError(
            f"this text's {len(frames):,} verbs would each have {len(words):,} tags, past the "
            f"limit of {MAX_TAGS:,} in all; give it a paragraph at a time, or use JSON Lines"
        )
    verbs = _entries(frames, words)
    result: Result = {"verbs": verbs, "words": words}
    if sentence.error:
        result["error"] = sentence.error
    return result


def _entries(frames: Iterable[Frame], words: Sequence[str]) -> list[Result]:
    text, letters = " ".join(words), [0, *accumulate(map(len, words))]
    entries = []
    for frame in frames:
        tags = ["O"] * len(words)
        labelled = [segment for segment in segments(frame, len(words)) if segment.label]
        for start, end, label, _ in labelled:
            tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
        # Only the frame's own stretch is walked, as the words may be a whole article.
        start, end = labelled[0].start, labelled[-1].end
        middle = Predictor.make_srl_string(words[start:end], tags[start:end])
        description = text[: letters[start] + start] + middle + text[letters[end] + end - 1 :]
        entries.append({"verb": words[frame.predicate], "description": description, "tags": tags})
    return entries


class Predictor:
    """Stands in for `allennlp.predictors.Predictor`, with its role labeller loaded."""

    cuda_device = -1

    def __init__(self, labeller: Labeller | None = None, *, all_predicates: bool = False) -> None:
        self.labeller, self.all_predicates = labeller or Labeller.load(), all_predicates

    @classmethod
    def from_path(
        cls,
        archive_path: StrPath | None = None,
        predictor_name: str | None = None,
        *_: Any,
        **options: Any,
    ) -> Self:
        """Load a rolecall model. The address of AllenNLP's role labeller means the bundled one."""
        return cls.from_archive(load_archive(archive_path), predictor_name, **options)

    @classmethod
    def from_archive(
        cls,
        archive: Labeller,
        predictor_name: str | None = None,
        *_: Any,
        all_predicates: bool = False,
        **__: Any,
    ) -> Self:
        """AllenNLP's other arguments, such as `cuda_device`, are accepted and have no effect."""
        if predictor_name not in _PREDICTOR_NAMES:
            raise _not_roles(predictor_name)
        return cls(archive, all_predicates=all_predicates)

    def predict(self, sentence: str) -> Result:
        return self.predict_json({"sentence": sentence})

    def predict_tokenized(self, tokenized_sentence: Sequence[str]) -> Result:
        return to_allennlp(self.labeller.label_words(tokenized_sentence), self.all_predicates)

    def predict_json(self, inputs: Mapping[str, str]) -> Result:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: Iterable[Mapping[str, str]]) -> list[Result]:
        texts = (_sentence_text(record, number) for number, record in enumerate(inputs))
        return [to_allennlp(s, self.all_predicates) for s in self.labeller.label(texts)]

    def tokens_to_instances(self, tokens: Iterable[Any]) -> list[Instance]:
        """An instance for each token, such as spaCy's, whose `pos_` is VERB or AUX."""
        tokens = list(tokens)
        words = tuple(token.text for token in tokens)
        return [
            Instance(words, i) for i, token in enumerate(tokens) if token.pos_ in ("VERB", "AUX")
        ]

    def predict_instances(self, instances: Sequence[Instance]) -> Result:
        """The result for one sentence, with exactly these verbs."""
        return {
            "verbs": self._label(instances),
            "words": list(instances[0].words if instances else ()),
        }

    def predict_instance(self, instance: Instance) -> Result:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: Sequence[Instance]) -> list[Result]:
        pairs = zip(instances, self._label(instances), strict=True)
        return [entry | {"words": list(instance.words)} for instance, entry in pairs]

    def _label(self, instances: Sequence[Instance]) -> list[Result]:
        # The predicates that the model finds are labelled too, for the nouns of light verbs.
        wanted: dict[tuple[str, ...], set[int]] = {}
        for words, verb in instances:
            wanted.setdefault(words, set()).add(verb)
        frames = {}
        for sentence in self.labeller.label(map(Sentence, wanted)):
            if sentence.error:
                raise InputError(sentence.error)
            found = {frame.predicate: frame for frame in verb_frames(sentence, True)}
            if missing := wanted[sentence.words] - found.keys():
                forced = self.labeller.label_words(sentence.words, missing)
                found = {frame.predicate: frame for frame in verb_frames(forced, True)} | found
            frames[sentence.words] = found
        return [_entries([frames[words][verb]], words)[0] for words, verb in instances]

    @staticmethod
    def make_srl_string(words: Sequence[str], tags: Sequence[str]) -> str:
        """The `description` of BIO tags: "[ARG0: Ann] [V: fed] [ARG1: the cat] ."."""
        pieces: list[str] = []
        for word, tag, following in zip(words, tags, [*tags[1 : len(words)], "O"], strict=False):
            if tag.startswith("B-"):
                word = f"[{tag[2:]}: {word}"
            elif tag.startswith("I-") and (not pieces or tags[len(pieces) - 1] == "O"):
                word = f"[{word}"
            pieces.append(word if tag == "O" or following.startswith("I-") else f"{word}]")
        return " ".join(pieces)

    def load_line(self, line: str) -> Result:
        return json.loads(line)

    def dump_line(self, outputs: Result) -> str:
        return json.dumps(outputs) + "\n"


def load_archive(archive_file: StrPath | None = None, *_: Any, **__: Any) -> Labeller:
    """Stands in for `allennlp.models.archival.load_archive`. It never fetches anything."""
    if archive_file is None:
        return Labeller.load()
    name = os.fspath(archive_file).partition("?")[0]
    try:
        return Labeller.load(archive_file)  # first, as a rolecall model may have any name
    except InputError:
        if _PUBLISHED.fullmatch(os.path.basename(name)):
            return Labeller.load()
        if _ARCHIVE.search(name):
            raise _not_roles(name) from None
        raise


def load_predictor(model_id: str, *_: Any, all_predicates: bool = False, **__: Any) -> Predictor:
    """Stands in for `allennlp_models.pretrained.load_predictor`."""
    if model_id not in _MODEL_IDS:
        raise _not_roles(model_id)
    return Predictor(all_predicates=all_predicates)


def _not_roles(name: object) -> InputError:
    return InputError(
        f"{name!r} is not AllenNLP's published role labeller, the only one of its models that "
        f"rolecall stands in for; use load_predictor({_MODEL_IDS[0]!r}), or a rolecall model's path"
    )


def _sentence_text(record: Mapping[str, str], number: int) -> str:
    text = record.get("sentence") if isinstance(record, Mapping) else None
    if not isinstance(text, str):
        raise InputError(f'item {number} is {record!r:.60}; give {{"sentence": "some text"}}')
    return text
