"""A whole frame in its predicate's MISC cell, which leaves CoNLL-U its ten columns.

    SrlSense=give_up.07|SrlArgs=ARG0:1-2:2:0.98,ARG1:5-6:6:0.9|SrlParticles=4

An argument is role:span:head:score, with words numbered as in ID and spans that include their ends.
"""

import re
from urllib.parse import quote, unquote

from ccg.errors import InputError
from srl.corpus.roles import make_frame
from srl.sentence import KINDS, Argument, Frame

KEYS = ("SrlSense=", "SrlArgs=", "SrlParticles=", "SrlLemma=", "SrlKind=", "SrlScore=")
_RESERVED = re.compile(r"[%|=,:\s]|^_$")
_SCORE = r"-?[0-9]{1,9}(?:\.[0-9]+)?(?:e-[0-9]+)?"
_WORD = "([0-9]{1,9})"
_ARGUMENT = re.compile(rf"([^:]+):(?:{_WORD}-{_WORD}|_):(?:{_WORD}|_)(?::({_SCORE}))?")


def misc_items(frame: Frame) -> list[str]:
    values = (
        _escaped(frame.sense) or "_",
        ",".join(map(_argument_item, frame.arguments)),
        ",".join(str(word + 1) for word in frame.particles),
        _escaped(frame.lemma),
        frame.kind,
        None if frame.score is None else f"{round(frame.score, 4):g}",
    )
    return [key + value for key, value in zip(KEYS, values, strict=True) if value]


def _escaped(text: str | None) -> str:
    return _RESERVED.sub(lambda match: quote(match[0]).replace("_", "%5F"), text or "")


def _argument_item(argument: Argument) -> str:
    role, start, end, head, score, *_ = argument
    span = "_" if start is None else f"{start + 1}-{end}"
    item = f"{_escaped(role)}:{span}:{'_' if head is None else head + 1}"
    return item if score is None else f"{item}:{round(score, 4):g}"


def read_misc(cell: str, predicate: int, length: int) -> Frame | None:
    """The frame in a word's cell, if it has one."""
    items = dict(item.split("=", 1) for item in cell.split("|") if item.startswith(KEYS))
    if not items:
        return None
    sense, arguments, particles, lemma, kind, score = (items.get(key[:-1], "_") for key in KEYS)
    labels = [_argument(item, length) for item in arguments.split(",") if item != "_"]
    labels += [
        Argument("C-V", head=_word(item, length)) for item in particles.split(",") if item != "_"
    ]
    if kind not in ("_", *KINDS):
        raise InputError(f"SrlKind must be one of {', '.join(KINDS)}")
    if score != "_" and not re.fullmatch(_SCORE, score):
        raise InputError("SrlScore must be a number, such as 0.98")
    sure = None if score == "_" else float(score)
    return make_frame(predicate, _text(sense), labels, _text(lemma), _text(kind), sure)


def _text(value: str) -> str | None:
    return None if value in ("_", "") else unquote(value)


def _word(number: str, length: int) -> int:
    if not re.fullmatch(_WORD, number) or not 1 <= int(number) <= length:
        raise InputError(f"{number[:20]!r} is no word of this sentence; give 1 to {length}")
    return int(number) - 1


def _argument(item: str, length: int) -> Argument:
    if (match := _ARGUMENT.fullmatch(item)) and (role := unquote(match[1]).strip()):
        head = _word(match[4], length) if match[4] else None
        score = float(match[5]) if match[5] else None
        if match[2] is None and head is not None:
            return Argument(role, None, None, head, score)
        if match[2] and (start := _word(match[2], length)) <= (last := _word(match[3], length)):
            return Argument(role, start, last + 1, head, score)
    raise InputError(f"{item[:40]!r} is no argument; write role:span:head, as in ARG0:1-2:2")
