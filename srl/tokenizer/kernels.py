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

START, END, HASH, KIND, SHAPE, SUFFIX, ENTRY, PARAGRAPH = range(8)
WORD, USAGE, CASE = 8, 9, 10  # the hash, unless the word is rare; parts of the entry
NESTED = 11  # whether it is in brackets, and in quotes
OPENING, ENDING = 12, 13  # how a sentence would begin with it, and end with it
DOTTED = 14  # how one would end with it and a period
JOINS = 15  # where this period belongs to the word before
BEHIND, AHEAD = 16, 17  # how far the terminal on each side is
LEAD, STYLE, GOAL = 18, 19, 20  # WORD and KIND just after the one; KIND of the other
CAPITALS = 21  # a bit for each of the last six words
COLUMNS = 22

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
_FAR = np.digitize(np.arange(17), [1, 2, 3, 4, 5, 6, 9, 16])
_OPENINGS = np.full(SPACE, OTHER)  # by kind
_OPENINGS[[LOWER, UPPER, DIGIT]] = SMALL, CAPITAL, NUMBER
_OPENINGS[[STOP, DOTS, MARK, COMMA, COLON, CLOSER, EMOJI]] = NEVER
_CLOSED = np.full(CLOSED_EXCLAMATION + 1, CLOSED_STOP)  # by the ending before a closer or footnote
_CLOSED[[EXCLAMATION, CLOSED_EXCLAMATION]] = CLOSED_EXCLAMATION
_CLOSED[:DOUBTFUL] = ABBREVIATION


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
def describe_words(words: np.ndarray, initials: bool, ordinals: bool) -> None:
    """Fill the columns from WORD to JOINS, and let each quote's KIND say whether it opens."""
    brackets = quoted = 0  # each counts down, so that a stray one is forgotten
    for i in range(len(words)):
        row = words[i]
        kind, entry, size = row[KIND], row[ENTRY], row[END] - row[START]
        if row[PARAGRAPH] != words[i - 1, PARAGRAPH]:
            brackets = quoted = 0
        if QUOTE <= kind <= RIGHT_QUOTE:
            before = words[i - 1, END] == row[START]
            after = i + 1 < len(words) and words[i + 1, START] == row[END]
            opens = after
            if before == after:
                opens = kind == LEFT_QUOTE or (kind == QUOTE and not before and quoted == 0)
            kind, quoted = (OPENER, 60) if opens else (CLOSER, 0)
        elif OPENER <= kind <= CLOSER:
            brackets = 40 * (kind == OPENER)
        brackets, quoted = brackets - (brackets > 0), quoted - (quoted > 0)
        row[KIND], row[NESTED] = kind, 2 * (brackets > 0) + (quoted > 0)
        row[WORD] = row[HASH] * ((entry & 3 >= 2) | (kind >= DIGIT))
        row[USAGE], row[CASE] = entry >> FIRST & 63, (entry & 31) << 5 | kind
        row[OPENING] = _OPENINGS[kind]
        if kind == UPPER and 0 < entry >> CAPITALISED & 7 <= 2:
            row[OPENING] = STARTER

        listed = entry >> (PERIOD + 2 * (kind == UPPER)) & 3
        dotted = (size <= 7) & (row[SUFFIX] >> 16 & 0xFFFF == 46) & (row[SUFFIX] & 0xFFFF > 57)
        if kind == DIGIT:
            row[DOTTED], row[JOINS] = DOUBTFUL if ordinals else FULL_STOP, ordinals * INSIDE
        elif size == 1 and kind == UPPER:
            row[DOTTED], row[JOINS] = INITIAL, initials * INSIDE
        elif listed >= ABBREVIATES:
            row[DOTTED], row[JOINS] = TITLE if listed == PRECEDES else ABBREVIATION, ALWAYS
        elif dotted:
            row[DOTTED], row[JOINS] = INITIAL, initials * ALWAYS
        elif (listed > 0) | (size == 1) | ((entry & 3 == 0) & (size <= 6)):
            row[DOTTED], row[JOINS] = DOUBTFUL, initials * INSIDE
        else:
            row[DOTTED] = FULL_STOP


@jit
def find_endings(words: np.ndarray) -> None:
    """Fill ENDING, move JOINS from words to their periods, and forbid breaks inside chunks."""
    ending = previous = joins = 0
    for i in range(len(words)):
        row, last = words[i], words[i - 1]
        kind, size = row[KIND], row[END] - row[START]
        if i == 0 or row[PARAGRAPH] != last[PARAGRAPH]:
            ending, previous = FULL_STOP, SPACE
        glued = (previous != SPACE) & (last[END] == row[START])
        wide = (kind == UNSPACED) | ((kind == OPENER) & (row[SHAPE] > 127))
        if glued and not ((ending >= TITLE) & (previous != OPENER) & (wide | (kind == UPPER))):
            row[OPENING] = NEVER
        if kind == DIGIT and previous == STOP and last[JOINS]:
            stem = words[i - 2]
            if ending > TITLE and stem[ENTRY] >> (PERIOD + 2 * (stem[KIND] == UPPER)) & 3:
                ending = last[ENDING] = TITLE  # "No. 5"
        fresh = ((ending >= FULL_STOP) | (previous == COLON)) & (not glued)
        if fresh & (((kind == DIGIT) & (size <= 2)) | ((kind == LOWER) & (size == 1))):
            row[DOTTED] = LIST_MARKER

        joins, row[JOINS] = row[JOINS], joins * ((kind == STOP) & glued & (previous <= DIGIT))
        footnote = glued & ((kind == OPENER) | ((kind == DIGIT) & (previous == OPENER)))
        if (kind == STOP) & glued & (previous <= DIGIT):
            ending = last[DOTTED]
            if ending == INITIAL and last[OPENING] == STARTER:  # "J. A. Smith"
                last[OPENING] = CAPITAL
        elif kind == MARK:
            ending = EXCLAMATION
        elif STOP <= kind <= DOTS:
            ending = ELLIPSIS if (kind == DOTS) | (previous == STOP) else FULL_STOP
        elif ((kind == BULLET) & fresh & (size == 1)) | (
            (kind == CLOSER) & glued & ((ending == LIST_MARKER) | (last[DOTTED] == LIST_MARKER))
        ):
            ending = LIST_MARKER
        elif ending > LIST_MARKER and (
            (kind == CLOSER) | (kind == EMOJI) | (footnote & (row[OPENING] == NEVER))
        ):
            if ending == DOUBTFUL and previous == STOP:
                last[JOINS] = 0
            ending = _CLOSED[ending]
        else:
            unfinished = (kind == OPENER) | (0 < row[ENTRY] >> LAST & 7 <= 2)
            ending = UNFINISHED if unfinished else PLAIN
        row[ENDING], previous = ending, kind


@jit
def measure_context(words: np.ndarray) -> None:
    """Fill the columns from BEHIND on, and give a quote or bracket its next word's OPENING."""
    behind = lead = style = capitals = 0
    for i in range(len(words)):
        row = words[i]
        if row[PARAGRAPH] != words[i - 1, PARAGRAPH]:
            behind = lead = style = capitals = 0
        if row[KIND] <= DIGIT:
            capitals = (capitals << 1 | (row[KIND] == UPPER)) & 63
            if behind == 0:
                lead, style = row[WORD], row[KIND]
            behind += behind < 16
        row[BEHIND], row[LEAD], row[STYLE], row[CAPITALS] = _FAR[behind], lead, style, capitals
        if row[ENDING] >= FULL_STOP - (behind > 2):
            behind = 0
    ahead = goal = following = 0
    paragraph = -1
    for i in range(len(words) - 1, -1, -1):
        row = words[i]
        if row[PARAGRAPH] != paragraph:
            ahead, goal, following, paragraph = 0, 0, OTHER, row[PARAGRAPH]
        if (STOP <= row[KIND] <= MARK) & (row[ENDING] >= DOUBTFUL):
            ahead, goal = 0, row[KIND]
        ahead += (row[KIND] <= DIGIT) & (ahead < 16)
        row[AHEAD], row[GOAL] = _FAR[ahead], goal
        if row[KIND] != OPENER:
            starter = (row[KIND] == UPPER) & (0 < row[ENTRY] >> CAPITALISED & 7 <= 2)
            following = STARTER if starter else _OPENINGS[row[KIND]]
        elif row[OPENING] != NEVER:
            row[OPENING] = following if following != NEVER else OTHER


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
