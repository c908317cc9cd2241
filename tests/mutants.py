"""Seeded mutants of valid files, and what every reader owes them."""

import copy
import faulthandler
import random
import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ccg.errors import InputError

PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"#$'()*,-./09:;<=>[\\]_{|}\xff"),
    *(b"\n\n", b"-1", b"1e999", b"nan", b"null", b"[]", b"{}", b"9" * 5000, b"(" * 3000),
    *(b"[conj]", b"\\ud800", *(x.encode() for x in "\ufeff\u2028\x85\xa0²٣ßİ")),
]
VALUES = [None, True, 0, -1, 1, 3, 2**31, 2**70, 0.5, float("nan"), "", "x", [], [0], ["x"], {}]


def mutate_text(data, rng):
    """Change a few bytes, words or lines."""
    for _ in range(rng.choice((1, 1, 2, 3))):
        parts = re.findall(rng.choice((rb"(?s).", rb"\w+|\W", rb"\S+|\s+", rb".+\n?|\n")), data)
        at, other = rng.randrange(len(parts) + 1), rng.choice(parts or [b""])
        match rng.randrange(7):
            case 0:
                del parts[at : at + 1]
            case 1:
                del parts[at:]
            case 2 | 3:
                parts[at : at + rng.randrange(2)] = [other]
            case _:
                parts[at : at + rng.randrange(2)] = [rng.choice(PIECES)]
        data = b"".join(parts)
    return data


def mutate_json(value, rng):
    """A copy with one part, at any depth, dropped, doubled or replaced."""
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        value = copy.copy(value)
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if (chance := rng.random()) < 0.08:
            del value[key]
        elif chance < 0.16 and isinstance(value, list):
            value.append(value[key])
        else:
            value[key] = mutate_json(value[key], rng)
        return value
    if isinstance(value, str) and rng.random() < 0.5:
        return mutate_text(value.encode(), rng).decode(errors="replace")
    if type(value) is int and rng.random() < 0.5:
        return value + rng.choice((-1, 1))
    return rng.choice(VALUES)


def mutate_arrays(arrays, rng):
    """A copy with one array dropped, or changed in its shape, its type or one number."""
    name = rng.choice(list(arrays))
    arrays = dict(arrays)
    array = np.atleast_1d(np.array(arrays.pop(name)))
    match rng.randrange(12):
        case 0:
            return arrays
        case 1:
            array = rng.choice((array[:-1], array[:0], array[..., :-1], array[None]))
        case 2:
            with np.errstate(all="ignore"):
                array = array.astype(rng.choice(("i1", "u4", "i8", "f4", "?", ">i4")))
        case _ if array.size:
            at, old = rng.randrange(array.size), rng.choice(array.flat).item()
            if array.dtype.kind in "iu":
                near, limits = array.flat[at].item(), np.iinfo(array.dtype)
                new = rng.choice((old, near - 1, near + 1, -1, 0, 9999, limits.min, limits.max))
                array.flat[at] = min(max(new, limits.min), limits.max)
            else:
                array.flat[at] = rng.choice((old, 0, -6e4, 6e4, np.nan, np.inf, -np.inf))
    return arrays | {name: array}


@contextmanager
def deadline(seconds=120):
    """End the run, with a traceback, on a hang: nothing gentler stops a kernel."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=2)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def check_mutants(path, write, read, count, lines=True):
    """Each mutant that `write(rng)` makes is read, or is refused with its file and line.

    An error about the file as a whole has no line; `lines` may be a pattern for those.
    """
    refused = 0
    with deadline():
        for seed in range(count):
            write(random.Random(seed))
            try:
                read(str(path))
            except InputError as error:
                refused += 1
                assert Path(error.path or "") in (path, path.parent), f"mutant {seed}: {error}"
                if error.line is not None:
                    assert 1 <= error.line <= len(path.read_bytes().splitlines()) + 1
                elif lines:
                    whole = lines is not True and re.search(lines, error.message)
                    assert whole, f"mutant {seed} has no line: {error}"
            except Exception as error:
                error.add_note(f"mutant {seed}")
                raise
    assert 0 < refused < count, "the mutants should be of both kinds"
