"""JSON Lines: one sentence a line. The output of `label` is also a training format."""

import json
from collections.abc import Iterator
from typing import Any

from ccg.base.files import StrPath, read_lines
from ccg.errors import InputError
from srl.corpus.blocks import OnError, Source
from srl.corpus.roles import make_frame
from srl.sentence import Argument, Frame, Sentence

_COLUMNS = ("pos", "xpos", "lemmas", "feats")
_KEYS = frozenset({"id", "text", "words", "offsets", "predicates", "frames", "error", *_COLUMNS})
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def read(path: StrPath, on_error: OnError) -> Iterator[Sentence]:
    for number, line in read_lines(path):
        if line.strip():
            try:
                yield from_record(_decode(line), str(path), number)
            except InputError as error:
                on_error(InputError(error.message, path, number))


def _decode(line: str) -> Any:
    try:
        record = json.loads(line.lstrip("\ufeff"))
        if "\\ud" in line or "\\uD" in line:
            _encode(record).encode()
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


def from_record(record: Any, path: str = "", line: int = 0) -> Sentence:
    """Check one decoded line. A record with `text` alone gives a sentence without words."""
    if not isinstance(record, dict) or (record.get("words") is None and record.get("text") is None):
        raise InputError('expected an object with "words" or "text", such as {"text": "Hello."}')
    words = _strings(record, "words") or ()
    if not all(map(str.strip, words)):
        raise InputError('"words" holds a blank word; remove it')
    text = _optional(record, "text", str)
    columns: dict[str, Any] = {}
    for key in _COLUMNS:
        if (cells := _strings(record, key)) is None:
            continue
        columns[key] = tuple(map(str.strip, cells))
        if len(cells) != len(words):
            raise InputError(
                f'"{key}" has {len(cells)} items for {len(words)} words; give one each'
            )
    listed = _optional(record, "frames", list)
    frames = tuple(sorted((_frame(item, len(words)) for item in listed or ()), key=lambda f: f[0]))
    framed = tuple(frame.predicate for frame in frames)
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
        offsets=_offsets(_optional(record, "offsets", list), len(words)),
        error=error,
        source=Source("jsonl", path, line, others),
        **columns,
    )


def _optional(record: dict[str, Any], key: str, kind: type) -> Any:
    value = record.get(key)
    if value is not None and not isinstance(value, kind):
        wanted = "a string" if kind is str else "a list"
        raise InputError(f'"{key}" must be {wanted}, not {_encode(value)[:40]}')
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
            f"{name} {_encode(value)[:40]} is not a place in this sentence; "
            f"give a whole number from 0 to {max(limit - 1, 0)}, without quotes"
        )
    return value


def _offsets(pairs: list[Any] | None, length: int) -> tuple[tuple[int, int], ...] | None:
    if pairs is None:
        return None
    if len(pairs) != length or not all(
        type(pair) is list and list(map(type, pair)) == [int, int] for pair in pairs
    ):
        raise InputError('"offsets" must have a [start, end] for each word; mend or remove it')
    return tuple((start, end) for start, end in pairs)


def _frame(item: Any, length: int) -> Frame:
    if not length:
        raise InputError('"frames" count words, so give "words" too')
    if not isinstance(item, dict) or "predicate" not in item:
        raise InputError('each frame must be an object with a "predicate"')
    if "arguments" not in item and item.keys() - {"predicate", "sense", "particles"}:
        raise InputError('this frame has no "arguments"; check the spelling, or give []')
    labels = [_argument(found, length) for found in _optional(item, "arguments", list) or ()]
    for particle in _optional(item, "particles", list) or ():
        labels.append(Argument("C-V", head=_index(particle, "particle", length)))
    predicate = _index(item["predicate"], "predicate", length)
    return make_frame(predicate, _optional(item, "sense", str), labels)


def _argument(item: Any, length: int) -> Argument:
    role = item.get("role") if isinstance(item, dict) else None
    if not isinstance(role, str) or not role.strip():
        raise InputError('each argument must be an object with a "role", such as "ARG0"')
    start, end, head, score = map(item.get, ("start", "end", "head", "score"))
    if head is not None:
        head = _index(head, "head", length)
    if start is not None or end is not None:
        start, end = _index(start, "start", length), _index(end, "end", length + 1)
        if end <= start:
            raise InputError(f'{role} spans {start} to {end}; "end" is one past the last word')
    elif head is None:
        raise InputError(f'{role} has no place; give it "start" and "end", or "head"')
    if not isinstance(score, int | float | None):
        raise InputError(f'the "score" of {role} must be a number')
    text, description = _optional(item, "text", str), _optional(item, "description", str)
    return Argument(role.strip(), start, end, head, score, text, description)


def to_record(sentence: Sentence) -> dict[str, Any]:
    """A sentence as JSON values, with any other keys that its input line had."""
    record: dict[str, Any] = {}
    for key in ("id", "text", "words", "offsets", *_COLUMNS):
        if (value := getattr(sentence, key)) is not None:
            record[key] = value
    if isinstance(sentence.source, Source) and sentence.source.layout == "jsonl":
        record.update(sentence.source.kept)
    if sentence.predicates and not sentence.frames:
        record["predicates"] = sentence.predicates
    record["frames"] = [_frame_record(frame) for frame in sentence.frames]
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
    record: dict[str, Any] = {
        "predicate": frame.predicate,
        "sense": frame.sense,
        "arguments": arguments,
    }
    if frame.particles:
        record["particles"] = frame.particles
    return record


def write(sentence: Sentence) -> str:
    line = _encode(to_record(sentence))
    if not line.isascii():  # JSON allows these bare, but many programs end a line at them
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"
