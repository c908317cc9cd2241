"""The loops over characters and words. They fill arrays that their callers make.

`chars` is a text from `characters.encode`, `lexicon` a table from `lexicon.build`, and `words`
has a row for each word and the columns below. Saved networks depend on what each column holds.
"""

import numpy as np

from ccg.base.jit import jit
from srl.tokenizer.characters import (
    BULLET,
    CLOSER,
    COLON,
    COMMA,
    DIGIT,
    DOTS,
    EMOJI,
    LEFT_QUOTE,
    LOWER,
    MARK,
    OPENER,
    QUOTE,
    RIGHT_QUOTE,
    SPACE,
    STOP,
    SYMBOL,
    UNCASED,
    UNSPACED,
    UPPER,
)

START, END, HASH, KIND, SHAPE, SUFFIX, ENTRY = range(7)  # from `read_words`
# WORD is the hash of a common word, and USAGE what the lexicon counted. ENDING says how a sentence
# would end after the word, and OPENING how one would begin with it. BEHIND and AHEAD are the
# distances to the terminals on each side, LEAD the word after the one and GOAL the other.
PARAGRAPH, WORD, USAGE, CASE, ENDING, OPENING, BEHIND, AHEAD, LEAD, GOAL, NESTED = range(7, 18)
# CAPITALS has a bit for each of the last six words, and STYLE is the kind of the LEAD.
CAPITALS, STYLE, JOINS = 18, 19, 20
COLUMNS = 21

# Endings. Those from FULL_STOP on are terminals; a CLOSED one has a quote or bracket after it.
PLAIN, UNFINISHED, LIST_MARKER, TITLE, INITIAL, ABBREVIATION, DOUBTFUL = range(7)
FULL_STOP, EXCLAMATION, ELLIPSIS, CLOSED_STOP, CLOSED_EXCLAMATION = range(7, 12)
# Openings. A STARTER has a capital that it seldom has inside a sentence.
NEVER, SMALL, NUMBER, CAPITAL, STARTER, OTHER = range(6)

# Where the fields of a lexicon's entry begin. PERIOD has 2 bits for lower case and 2 for capitals.
FREQUENCY, CAPITALISED, FIRST, LAST, PERIOD, SPECIAL = 0, 2, 5, 8, 11, 15
SOMETIMES, ABBREVIATES, PRECEDES = 1, 2, 3  # what a period after the word does
INSIDE, ALWAYS = 1, 2  # where a period joins its word: inside a sentence, or even at its end

_MIX = 0x5851F42D4C957F2D


@jit
def _look_up(lexicon: np.ndarray, key: int) -> int:
    """The entry of a 32-bit hash, or 0. The table ends in an empty slot."""
    slot = (key * (len(lexicon) - 1)) >> 32
    while lexicon[slot] != 0 and lexicon[slot] >> 16 & 0xFFFF != key & 0xFFFF:
        slot += 1
    return lexicon[slot] & 0xFFFF


@jit
def cut_chunks(
    chars: np.ndarray, lexicon: np.ndarray, loose: np.ndarray, begins: np.ndarray, hard: np.ndarray
) -> int:
    """Mark in `begins` [chars] where words begin, and count the chunks left in `hard` [chunks, 2].

    `loose` [128, 128] says between which characters a word surely ends; `a` stands for any letter.
    `chars` ends in a space.
    """
    start = previous = key = count = 0
    easy = True
    for at in range(len(chars)):
        kind, code = chars[at] & 255, chars[at] >> 8
        symbol = 0 if kind == SPACE else 97 if kind <= UNCASED else code if code < 127 else 127
        if previous == 97 and symbol != 97 and _look_up(lexicon, key >> 32 & 0xFFFFFFFF) >> SPECIAL:
            easy = False
        if symbol == 0:
            if previous != 0 and not easy:
                begins[start + 1 : at] = 0
                hard[count, 0], hard[count, 1] = start, at
                count += 1
        elif previous == 0:
            begins[at], start, key, easy = 1, at, 0, symbol != 127
        elif symbol != previous or (symbol != 97 and symbol != 57):
            begins[at], key = 1, 0
            easy &= loose[previous, symbol]
        key = (key + code) * _MIX
        previous = symbol
    return count


@jit
def read_words(
    chars: np.ndarray, begins: np.ndarray, lexicon: np.ndarray, words: np.ndarray
) -> None:
    """Fill the columns up to ENTRY. A word runs to the next space or mark in `begins`."""
    at = 0
    for i in range(len(words)):
        while begins[at] == 0:
            at += 1
        start, first = at, chars[at] & 255
        key = shape = suffix = previous = 0
        while at == start or (begins[at] == 0 and chars[at] & 255 != SPACE):
            kind, code = chars[at] & 255, chars[at] >> 8
            key = (key + code) * _MIX
            suffix = (suffix << 16 | code & 0xFFFF) & 0xFFFFFFFFFFFF
            form = kind if kind <= DIGIT else code
            if form != previous or (kind == UPPER and at == start + 1):
                shape = (shape * 131 + form) & 0xFFFFFFF
            previous = form
            at += 1
        key = key >> 32 & 0xFFFFFFFF
        if first == STOP and at > start + 1:
            first = DOTS if chars[start + 1] & 255 == STOP else SYMBOL
        elif COMMA <= first <= COLON and chars[at - 1] != chars[start]:
            first = EMOJI  # ":)"
        elif first > COLON and first != EMOJI and previous <= DIGIT:
            first = LOWER if chars[start] >> 8 == 39 else SYMBOL  # a clitic; "#tag"
        words[i, START], words[i, END], words[i, HASH], words[i, KIND] = start, at, key, first
        words[i, SHAPE], words[i, SUFFIX], words[i, ENTRY] = shape, suffix, _look_up(lexicon, key)


@jit
def look_behind(words: np.ndarray, initials: bool, ordinals: bool) -> None:
    """Fill the columns that depend on the words before; PARAGRAPH must be filled."""
    ending = behind = lead = brackets = quoted = capitals = period = joins = previous = style = 0
    for i in range(len(words)):
        kind, entry, size = words[i, KIND], words[i, ENTRY], words[i, END] - words[i, START]
        if i == 0 or words[i, PARAGRAPH] != words[i - 1, PARAGRAPH]:
            ending, behind, lead, brackets, quoted, capitals = FULL_STOP, 0, 0, 0, 0, 0
            previous, style = SPACE, 0
        glued = previous != SPACE and words[i - 1, END] == words[i, START]
        if QUOTE <= kind <= RIGHT_QUOTE:
            if glued != (i + 1 < len(words) and words[i + 1, START] == words[i, END]):
                opens = not glued
            else:
                opens = kind == LEFT_QUOTE or (kind == QUOTE and not glued and quoted == 0)
            kind, quoted = (OPENER, 60) if opens else (CLOSER, 0)
        elif kind in (OPENER, CLOSER):
            brackets = 40 if kind == OPENER else 0
        brackets, quoted = brackets - (brackets > 0), quoted - (quoted > 0)  # strays are forgotten

        opening, fresh = OTHER, ending >= FULL_STOP or previous == COLON
        if kind == UPPER:
            opening = STARTER if 0 < entry >> CAPITALISED & 7 <= 2 else CAPITAL
        elif kind in (LOWER, DIGIT):
            opening = SMALL if kind == LOWER else NUMBER
        elif STOP <= kind <= COLON or kind in (CLOSER, EMOJI):
            opening = NEVER
        if glued and not (
            ending >= TITLE
            and previous != OPENER
            and (kind in (UPPER, UNSPACED) or words[i, SHAPE] > 127 and kind == OPENER)
        ):
            opening = NEVER

        words[i, JOINS] = 0
        if kind == STOP and glued and previous <= DIGIT:
            ending, words[i, JOINS] = period, joins
            if period == INITIAL and words[i - 1, OPENING] == STARTER:
                words[i - 1, OPENING] = CAPITAL
        elif STOP <= kind <= MARK:
            spaced_dots = previous == STOP
            ending = EXCLAMATION if kind == MARK else ELLIPSIS
            ending = FULL_STOP if kind == STOP and not spaced_dots else ending
        elif (kind == BULLET and fresh and not glued and size == 1) or (
            kind == CLOSER and glued and LIST_MARKER in (ending, period)
        ):
            ending = LIST_MARKER
        elif ending > LIST_MARKER and (
            kind in (EMOJI, CLOSER)
            or (glued and opening == NEVER and kind == OPENER)
            or (glued and kind == DIGIT and previous == OPENER)
        ):  # closers and footnote marks leave the sentence ended
            if ending == DOUBTFUL:
                words[i - 1, JOINS] = 0
            if ending in (EXCLAMATION, CLOSED_EXCLAMATION):
                ending = CLOSED_EXCLAMATION
            else:
                ending = CLOSED_STOP if ending >= DOUBTFUL else ABBREVIATION
        else:
            ending = UNFINISHED if kind == OPENER or 0 < entry >> LAST & 7 <= 2 else PLAIN

        # What a period after this word would be.
        listed = entry >> (PERIOD + 2 * (kind == UPPER)) & 3
        dotted = (
            size <= 7 and (words[i, SUFFIX] >> 16 & 0xFFFF == 46) and words[i, SUFFIX] & 0xFFFF > 57
        )
        period, joins = FULL_STOP, 0
        if kind == DIGIT:
            period, joins = (DOUBTFUL, INSIDE) if ordinals else (FULL_STOP, 0)
        elif listed >= ABBREVIATES and (size > 1 or kind != UPPER):
            period, joins = TITLE if listed == PRECEDES else ABBREVIATION, ALWAYS
        elif dotted or (size == 1 and kind == UPPER):
            period, joins = INITIAL, initials * (ALWAYS if dotted else INSIDE)
        elif listed or (entry & 3 == 0 and size <= 6) or (size == 1 and kind == LOWER):
            period, joins = DOUBTFUL, initials * INSIDE
        if fresh and not glued and (kind == DIGIT and size <= 2 or kind == LOWER and size == 1):
            period = LIST_MARKER

        word = words[i, HASH] if entry & 3 >= 2 or kind >= DIGIT else 0
        if kind <= DIGIT:
            capitals = (capitals << 1 | (kind == UPPER)) & 63
            if behind == 0:
                lead, style = word, kind
            behind += 1
        words[i, KIND], words[i, WORD], words[i, CAPITALS] = kind, word, capitals
        words[i, USAGE] = entry >> FIRST & 63
        words[i, CASE] = (entry & 31) << 5 | kind
        words[i, ENDING], words[i, OPENING], words[i, LEAD] = ending, opening, lead
        words[i, BEHIND] = behind if behind < 6 else 6 if behind < 9 else 7 if behind < 16 else 8
        words[i, NESTED], words[i, STYLE] = 2 * (brackets > 0) + (quoted > 0), style
        if ending >= FULL_STOP or (ending == DOUBTFUL and behind > 2):
            behind = 0
        previous = kind


@jit
def look_ahead(words: np.ndarray) -> None:
    """Fill AHEAD and GOAL, and let a quote or bracket open a sentence as its next word would."""
    ahead = goal = following = 0
    for i in range(len(words) - 1, -1, -1):
        kind = words[i, KIND]
        if i + 1 == len(words) or words[i, PARAGRAPH] != words[i + 1, PARAGRAPH]:
            ahead, goal, following = 0, 0, OTHER
        if STOP <= kind <= MARK and words[i, ENDING] >= DOUBTFUL:
            ahead, goal = 0, kind
        ahead += kind <= DIGIT
        if kind == OPENER and words[i, OPENING] != NEVER:
            words[i, OPENING] = following
        elif kind != OPENER:
            following = OTHER if kind > DIGIT else CAPITAL if kind >= UPPER else SMALL
            following = NUMBER if kind == DIGIT else following
            if kind == UPPER and 0 < words[i, ENTRY] >> CAPITALISED & 7 <= 2:
                following = STARTER
        words[i, AHEAD] = ahead if ahead < 6 else 6 if ahead < 9 else 7 if ahead < 16 else 8
        words[i, GOAL] = goal


@jit
def find_features(
    words: np.ndarray, gaps: np.ndarray, templates: np.ndarray, rows: int, features: np.ndarray
) -> None:
    """Hash each template into `features` [gaps, templates], below `rows`. Gap i precedes word i.

    `templates` [templates, parts, 2] holds columns, or -1, and their offsets from the gap.
    """
    for g in range(len(gaps)):
        gap = gaps[g]
        for t in range(len(templates)):
            key = t * _MIX
            for part in range(templates.shape[1]):
                column, i = templates[t, part, 0], gap + templates[t, part, 1]
                if column < 0:
                    break
                there = 0 <= i < len(words) and words[i, PARAGRAPH] == words[gap, PARAGRAPH]
                key = ((key ^ key >> 29) + (words[i, column] if there else -1)) * _MIX
            features[g, t] = ((key >> 32 & 0xFFFFFFFF) * rows) >> 32


@jit
def score_features(
    features: np.ndarray, table: np.ndarray, head: np.ndarray, hidden: np.ndarray, out: np.ndarray
) -> None:
    """Sum rows of `table` [rows, width] in `hidden` [width], rectify, and weigh them by `head`."""
    for g in range(len(features)):
        for d in range(len(hidden)):
            hidden[d] = 0
        for t in range(features.shape[1]):
            row = features[g, t]
            for d in range(len(hidden)):
                hidden[d] += table[row, d]
        total = 0.0
        for d in range(len(hidden)):
            if hidden[d] > 0:
                total += hidden[d] * head[d]
        out[g] = total
