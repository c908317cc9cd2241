"""JSON Lines: one sentence a line. The output of `label` is also a training format."""

from bisect import bisect_right
from collections.abc import Generator
from itertools import chain
from operator import itemgetter
from typing import Any
lazy import json

from msgspec import DecodeError
from msgspec.json import Encoder, decode
from msgspec.json import format as format_json

from ccg.base.files import StrPath, read_lines
from ccg.errors import InputError
from srl.corpus.roles import make_frame, respell_frames
from srl.corpus.source import OnError, Source
from srl.sentence import KINDS, Argument, Frame, Sentence, span_of

_COLUMNS = ("pos", "xpos", "lemmas", "feats")
_KEYS = frozenset(
    {"id", "text", "words", "offsets", "sentences", "predicates", "frames", "error", *_COLUMNS}
)
_BARE_FRAME_KEYS = frozenset({"predicate", "sense", "particles", "lemma", "kind", "score"})
_encode = Encoder(enc_hook=lambda value: value.tolist()).encode  # numpy's numbers and strings


def read_jsonl(path: StrPath, on_error: OnError) -> Generator[Sentence]:
    name = str(path)
    for number, line in read_lines(path):
        if line and not line.isspace():
            try:
                sentence = from_record(_decode(line), name, number)
            except InputError as error:
                on_error(InputError(error.message, path, number))
            else:
                yield sentence


def _decode(line: str) -> Any:
    try:
        try:
            return decode(line)
        except DecodeError:  # Python's parser takes the NaN that it writes, and finds the column
            record = json.loads(line.lstrip("\ufeff"))
            _encode(record)
            return record
    except json.JSONDecodeError as error:
        if line.strip() in ("[", "{"):
            raise InputError("this JSON spans lines; write one whole object a line") from None
        cause = f"{error.msg} at column {error.colno}"
        raise InputError(f"this is not JSON ({cause}); write one whole object a line") from None
    except UnicodeEncodeError:
        raise InputError("a \\u escape holds half a character; remove or complete it") from None
    except RecursionError, ValueError:
        raise InputError("this JSON is too deep or has too long a number; simplify it") from None


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:40]


def from_record(record: Any, path: str = "", line: int = 0) -> Sentence:
    """Check one decoded line. A record with `text` alone gives a sentence without words."""
    if isinstance(record, list):
        raise InputError(
            "this is a JSON list; write one object a line, as pandas does with lines=True"
        )
    if not isinstance(record, dict) or (record.get("words") is None and record.get("text") is None):
        raise InputError('expected an object with "words" or "text", such as {"text": "Hello."}')
    words = _strings(record, "words") or ()
    if not all(map(str.strip, words)):
        raise InputError('"words" holds a blank word; remove it')
    text = _optional(record, "text", str)
    columns: dict[str, Any] = {}
    for key in _COLUMNS:
        if key not in record or (cells := _strings(record, key)) is None:
            continue
        columns[key] = tuple(map(str.strip, cells))
        if len(cells) != len(words):
            raise InputError(
                f'"{key}" has {len(cells)} items for {len(words)} words; give one each'
            )
    listed = _optional(record, "frames", list)
    frames = tuple(sorted([_frame(item, len(words)) for item in listed or ()], key=itemgetter(0)))
    framed = tuple([frame.predicate for frame in frames])
    if len(set(framed)) < len(framed):
        raise InputError("two frames have the same predicate; merge them")
    error = _optional(record, "error", str)
    predicates = framed if listed is not None and error is None else None
    if (given := _optional(record, "predicates", list)) is not None:
        limit = len(words or text or "")  # a text has no more words than characters
        predicates = tuple(sorted({_index(item, "predicate", limit) for item in given}))
    name = record.get("id")
    others = {key: record[key] for key in record if key not in _KEYS}
    if not isinstance(name, str | None):
        others["id"] = name  # so that a numeric id comes back as a number
    return Sentence(
        words,
        id=None if name is None else str(name),
        predicates=predicates,
        frames=frames,
        text=text,
        offsets=_offsets(record, len(words)),
        error=error,
        source=Source("jsonl", path, line, others),
        sentences=_ranges(record, len(words), frames),
        **columns,
    )


def _optional(record: dict[str, Any], key: str, kind: type) -> Any:
    value = record.get(key)
    if value is not None and not isinstance(value, kind):
        wanted = "a string" if kind is str else "a list"
        raise InputError(f'"{key}" must be {wanted}, not {_shown(value)}')
    return value


def _strings(record: dict[str, Any], key: str) -> tuple[str, ...] | None:
    items = _optional(record, key, list)
    if items is not None and not set(map(type, items)) <= {str}:
        raise InputError(f'"{key}" must be a list of strings; put each item in quotes')
    return None if items is None else tuple(items)


def _index(value: Any, name: str, limit: int) -> int:
    if type(value) is float and value.is_integer():  # as data frames write whole numbers
        value = int(value)
    if type(value) is not int or not 0 <= value < limit:
        raise InputError(
            f"{name} {_shown(value)} is not a place in this sentence; "
            f"give a whole number from 0 to {max(limit - 1, 0)}, without quotes"
        )
    return value


def _score(value: Any) -> float | None:
    if value is None or value != value:  # NaN is how data frames write a blank
        return None
    if type(value) not in (int, float) or not -1e9 < value < 1e9:
        raise InputError(f'a "score" must be a number, such as 0.98, not {_shown(value)}')
    return value


def _pairs(items: list[Any]) -> tuple[tuple[int, int], ...] | None:
    """A list of [start, end], or None if it is anything else."""
    try:
        pairs = tuple([(start, end) for start, end in items])
    except TypeError, ValueError:
        return None
    return pairs if set(map(type, chain.from_iterable(pairs))) <= {int} else None


def _offsets(record: dict[str, Any], length: int) -> tuple[tuple[int, int], ...] | None:
    if (items := _optional(record, "offsets", list)) is None:
        return None
    if len(items) != length or (pairs := _pairs(items)) is None:
        raise InputError('"offsets" must have a [start, end] for each word; mend or remove it')
    return pairs


def _ranges(
    record: dict[str, Any], length: int, frames: tuple[Frame, ...]
) -> tuple[tuple[int, int], ...] | None:
    """The word ranges in `sentences`, each of which must hold its frames whole."""
    if (items := _optional(record, "sentences", list)) is None or not (items or length):
        return None
    ranges = _pairs(items) or ()
    ends = [end for _, end in ranges]
    if not ranges or [start for start, end in ranges if start < end] + [length] != [0, *ends]:
        raise InputError(
            '"sentences" must be [start, end] word ranges that follow one another from the first '
            "word to the last; mend, rename or remove it"
        )
    for frame in frames:
        first, last = ranges[bisect_right(ends, frame.predicate)]
        spans = [*map(span_of, frame.arguments), *((word, word + 1) for word in frame.particles)]
        spans += [(a.head, a.head + 1) for a in frame.arguments if a.head is not None]
        if any(start < first or last < end for start, end in spans):
            raise InputError(
                f'the frame of word {frame.predicate} leaves its sentence; mend it or "sentences"'
            )
    return ranges if len(ranges) > 1 else None


def _frame(item: Any, length: int) -> Frame:
    if not length:
        raise InputError('"frames" count words, so give "words" too')
    if not isinstance(item, dict) or "predicate" not in item:
        raise InputError('each frame must be an object with a "predicate"')
    if "arguments" not in item and item.keys() - _BARE_FRAME_KEYS:
        raise InputError('this frame has no "arguments"; check the spelling, or give []')
    labels = [_argument(found, length) for found in _optional(item, "arguments", list) or ()]
    if "particles" in item:
        for particle in _optional(item, "particles", list) or ():
            labels.append(Argument("C-V", head=_index(particle, "particle", length)))
    predicate = _index(item["predicate"], "predicate", length)
    if (kind := item.get("kind")) is not None and kind not in KINDS:
        raise InputError(f'"kind" must be one of {", ".join(KINDS)}, not {_shown(kind)}')
    sense, lemma = _optional(item, "sense", str), _optional(item, "lemma", str)
    return make_frame(predicate, sense, labels, lemma, kind, _score(item.get("score")))


def _argument(item: Any, length: int) -> Argument:
    role = item.get("role") if type(item) is dict else None
    if not isinstance(role, str) or not (role := role.strip()):
        raise InputError('each argument must be an object with a "role", such as "ARG0"')
    start, end, head = item.get("start"), item.get("end"), item.get("head")
    # The first test of each pair only spares the usual case a call.
    if not (type(head) is int and 0 <= head < length) and head is not None:
        head = _index(head, "head", length)
    if not (type(start) is type(end) is int and 0 <= start < end <= length):
        if start is not None or end is not None:
            start, end = _index(start, "start", length), _index(end, "end", length + 1)
            if end <= start:
                raise InputError(f'{role} spans {start} to {end}; "end" is one past the last word')
        elif head is None:
            raise InputError(f'{role} has no place; give it "start" and "end", or "head"')
    text, description = _optional(item, "text", str), _optional(item, "description", str)
    return Argument(role, start, end, head, _score(item.get("score")), text, description)


def to_record(sentence: Sentence) -> dict[str, Any]:
    """A sentence as JSON values, with any other keys that its input line had."""
    record: dict[str, Any] = {}
    for key in ("id", "text", "words", "offsets", "sentences", *_COLUMNS):
        if (value := getattr(sentence, key)) is not None:
            record[key] = value
    frames, source = sentence.frames, sentence.source
    if isinstance(source, Source) and source.layout == "jsonl":
        record.update(source.kept)
    elif isinstance(source, Source) and (spelling := getattr(source.kept, "spelling", None)):
        frames = respell_frames(frames, spelling)
    if sentence.predicates and not sentence.frames:
        record["predicates"] = sentence.predicates
    record["frames"] = [_frame_record(frame) for frame in frames]
    if sentence.error is not None:
        record["error"] = sentence.error
    return record


def _frame_record(frame: Frame) -> dict[str, Any]:
    arguments = []
    for role, start, end, head, score, text, description in frame.arguments:
        item: dict[str, Any] = {"role": role}
        if start is not None:
            item["start"], item["end"] = start, end
        if head is not None:
            item["head"] = head
        if text is not None:
            item["text"] = text
        if score is not None:
            item["score"] = round(score * 1e4) / 1e4
        if description is not None:
            item["description"] = description
        arguments.append(item)
    predicate, sense, _, particles, lemma, kind, score = frame
    record: dict[str, Any] = {"predicate": predicate, "sense": sense, "arguments": arguments}
    if particles:
        record["particles"] = particles
    if lemma is not None or kind is not None or score is not None:  # a model's frame has all three
        record["lemma"], record["kind"] = lemma, kind
        record["score"] = None if score is None else round(score * 1e4) / 1e4
    return record


def write_jsonl(sentence: Sentence) -> str:
    try:
        line = format_json(_encode(to_record(sentence)), indent=0).decode()
    except UnicodeEncodeError:
        raise InputError("this text holds half a character, a lone surrogate; remove it") from None
    if not line.isascii():  # JSON allows these bare, but many programs end a line at them
        for separator, escape in ("\x85", r"\u0085"), ("\u2028", r"\u2028"), ("\u2029", r"\u2029"):
            line = line.replace(separator, escape)
    return line + "\n"
