"""Reading a corpus's habits off its tokens, with the help of its raw text where it has any."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from srl.sentence import Sentence
from srl.tokenizer.characters import fold, shape
from srl.tokenizer.habits import Habits
from srl.tokenizer.words import WordCutter

# What holds unless a corpus shows otherwise.
_JOINED = ("a-a", "a-9", "9-a", "9-9", "a'a", "9'a", "9'9", "9.9", "9,9", "9:9", "9/9", "a&a")
_JOINED_IN_NAMES = ("a.a", "a.9", "a_a", "a_9", "9_a", "9_9", "^@a", "^#a")
# Other spellings of one token.
_VARIANTS = [("(", "-LRB-"), (")", "-RRB-"), ("[", "-LSB-"), ("]", "-RSB-"), ("{", "-LCB-")]
_VARIANTS += [("}", "-RCB-"), ("...", "…"), ("--", "—"), ("-", "–")]
_QUOTES = (('"', "“", "``"), ('"', "”", "''"))

_CONTEXT = re.compile(r"(?=([a9^][^a9^$hmzer][a9$]))")
_SUFFIX = re.compile(r"a*'a+|(?:-a+)+")
_PREFIX = re.compile(r"a+'")


class _Counts:
    """Tokens and their neighbours. A pair is `glued` where the text has no space inside it."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = [sentence.words for sentence in sentences]
        self.words = Counter(word for words in self.sentences for word in words)
        self.pairs: Counter[tuple[str, str]] = Counter()
        self.glued: Counter[tuple[str, str]] = Counter()
        self.unsure: Counter[tuple[str, str]] = Counter()  # pairs from sentences without text
        self.gaps = [_gaps(sentence) for sentence in sentences]
        known = [gap for gaps in self.gaps if gaps for gap in gaps]
        if 100 * known.count(False) < len(known):  # the "text" is only the tokens, with spaces
            self.gaps = [None] * len(sentences)
        for words, gaps in zip(self.sentences, self.gaps, strict=True):
            self.pairs.update(pairwise(words))
            if gaps is None:
                self.unsure.update(pairwise(words))
            else:
                self.glued.update(
                    p for p, gap in zip(pairwise(words), gaps, strict=True) if not gap
                )
        self.shapes = {word: shape(word).replace("m", "a") for word in self.words}
        self.folds = {word: fold(word) for word in self.words}
        self.folded: Counter[str] = Counter()
        for word, count in self.words.items():
            self.folded[self.folds[word]] += count


def _gaps(sentence: Sentence) -> list[bool] | None:
    """Whether a space follows each word but the last, or None if the text does not show."""
    chunks = (sentence.text or "").split()
    words = ["".join(word.split()) for word in sentence.words]
    if "".join(chunks) != "".join(words):
        return None
    spaces = set(accumulate(map(len, chunks)))
    return [end in spaces for end in accumulate(map(len, words[:-1]))]


def learn_habits(sentences: Iterable[Sentence]) -> Habits:
    counts = _Counts([sentence for sentence in sentences if sentence.words])
    habits = Habits()
    habits.unspaced = {w: n for w, n in sorted(counts.words.items()) if counts.shapes[w][0] == "h"}
    if 10 * sum(habits.unspaced.values()) < counts.words.total():  # only a few quoted names
        habits.unspaced = {}
    _learn_clitics(habits, counts)
    _learn_symbols(habits, counts)
    _learn_fusions(habits, counts)
    _learn_periods(habits, counts)
    _learn_spellings(habits, counts)
    _learn_exceptions(habits, counts)
    return habits


def _learn_clitics(habits: Habits, counts: _Counts) -> None:
    """A clitic is a token with an apostrophe or hyphen that longer tokens seldom contain."""
    marked = {word: n for word, n in counts.folded.items() if "'" in word or "-" in word}
    for word, count in marked.items():
        classes = shape(word)
        if count >= (3 if classes[0] == "-" else 1 if classes[0] == "'" else 2):
            if _SUFFIX.fullmatch(classes) and len(word) <= 6:
                longer = sum(n for other, n in marked.items() if other.endswith(word)) - count
                shorter = max(marked.get(word[i:], 0) for i in range(1, len(word)))
                # One with letters before its apostrophe might as well be a name, if it is rare.
                common = classes[0] != "a" or count >= 0.0002 * counts.words.total()
                if count > max(longer, shorter) and common and (count > 1 or len(word) <= 3):
                    habits.suffixes.add(word)
            elif _PREFIX.fullmatch(classes):
                longer = sum(n for other, n in marked.items() if other.startswith(word)) - count
                if count > longer:
                    habits.prefixes.add(word)


def _learn_symbols(habits: Habits, counts: _Counts) -> None:
    """Weigh how often each symbol is inside a token against how often it was cut out of a word."""
    inside: Counter[str] = Counter()
    stems: Counter[str] = Counter()
    for word, count in counts.words.items():
        if not word.isalnum() and "//" not in word and "@" not in word[1:]:
            for context in set(_CONTEXT.findall(f"^{counts.shapes[word]}$")):
                inside[context] += count
            if match := re.match(r"a+-(?=[a9])", counts.shapes[word]):
                stems[fold(word[: match.end()])] += count
    cut: Counter[str] = Counter()
    cut_stems: Counter[str] = Counter()
    scale = 10  # counts in tenths
    for words, gaps in zip(counts.sentences, counts.gaps, strict=True):
        for i, word in enumerate(words):
            if len(word) > 1 or word.isalnum():
                continue
            symbol = counts.shapes[word]
            left = counts.shapes[words[i - 1]][-1] if i else "^"
            right = counts.shapes[words[i + 1]][0] if i + 1 < len(words) else "$"
            if gaps is None:
                # Hyphens and slashes are mostly written without spaces; other symbols are not.
                weight = 8 if symbol in "-/" else 1
                cut[left + symbol + right] += weight
                cut[f"^{symbol}{right}"] += scale // 2
                cut[f"{left}{symbol}$"] += scale // 2
            else:
                weight = scale * (0 < i < len(gaps) and not gaps[i - 1] and not gaps[i])
                left = left if i and not gaps[i - 1] and left in "a9" else "^"
                right = right if i < len(gaps) and not gaps[i] and right in "a9" else "$"
                cut[left + symbol + right] += scale
            if symbol == "-" and i:
                cut_stems[counts.folds[words[i - 1]] + "-"] += weight
    usual = {*_JOINED, *_JOINED_IN_NAMES}
    for context in usual | inside.keys():
        at_edge = context[0] == "^" or context[2] == "$"
        if context == "^" + context[1] + "$" or (at_edge and context[1] in ".'"):
            continue  # abbreviations and clitics are learned one by one
        if scale * (inside[context] + (1 if context in usual else -1)) > cut[context]:
            habits.joined.add(context)
    if "a-a" not in habits.joined:
        habits.bound = {stem for stem, n in stems.items() if scale * n > cut_stems[stem]}
    for word, classes in counts.shapes.items():
        if len(word) == 1 and classes not in "a9hmzer":
            twice = counts.glued[word, word] + counts.unsure[word, word]
            if twice > counts.words[word * 2] + counts.words[word * 3]:
                habits.repeated.add(classes)
    habits.repeated |= set('()[]{}"')


def _learn_fusions(habits: Habits, counts: _Counts) -> None:
    """Words that are written as one and cut in two: "cannot", "dont", "5pm"."""
    glued: Counter[tuple[str, str]] = Counter()
    unsure: Counter[tuple[str, str]] = Counter()
    for pairs, folded in ((counts.glued, glued), (counts.unsure, unsure)):
        for (a, b), count in pairs.items():
            if b.isalpha() and counts.shapes[b][0] == "a":
                number = a[0].isdigit() and a[-1].isdigit()
                folded["9" if number else counts.folds[a], counts.folds[b]] += count
    attached: Counter[str] = Counter()
    for word, count in counts.folded.items():
        if match := re.fullmatch(r"\d+(\D+)", word):
            attached[match[1]] += count
    bare_clitics = {suffix.replace("'", "") for suffix in habits.suffixes}
    for a, b in sorted(glued.keys() | unsure.keys()):
        sure, guessed = glued[a, b], unsure[a, b]
        if a == "9":
            if sure + guessed / 2 > attached[b] and (sure or len(b) <= 3):
                habits.units.add(b)
        elif a.isalpha() and len(a + b) <= 24:
            inseparable = 2 * guessed > counts.folded[a] and 3 * guessed > counts.folded[b]
            # Had the corpus a word spelled like a frequent pair, the word would have turned up.
            frequent = guessed >= 20 and len(a + b) >= 6 and min(len(a), len(b)) >= 3
            # A one-letter clitic without its apostrophe looks like an inflection.
            clitic = b in bare_clitics and guessed >= (2 if len(b) > 1 else 10)
            likely = clitic or (inseparable and guessed > 2) or frequent
            whole = counts.folded[a + b]
            if sure > 2 * whole + 1 or (likely and guessed > (20 if frequent else 2) * whole):
                habits.fused[a + b] = [len(a)]


def _learn_periods(habits: Habits, counts: _Counts) -> None:
    dotted = {
        word[:-1]: count
        for word, count in counts.words.items()
        if word.endswith(".") and word[:-1][-1:].isalnum()
    }
    for stem, count in dotted.items():
        if not stem.isdigit():
            plain = counts.folded[fold(stem)]
            # An abbreviation also turns up bare, or with the sentence's own period cut off it.
            is_word = plain > 3 * count + 2 and (len(stem) > 1 or not stem.isupper())
            (habits.ambiguous if is_word else habits.abbreviations).add(stem)
    for word in counts.words:
        if len(word) == 1 and word.isupper() and counts.pairs[word, "."] > dotted.get(word, 0) + 3:
            habits.ambiguous.add(word)  # more often a word than an initial
    habits.abbreviations -= habits.ambiguous
    inner_periods = sum(words[:-2].count(".") for words in counts.sentences)
    habits.initials = sum(dotted.values()) >= inner_periods / 2
    habits.ordinals = sum(n for stem, n in dotted.items() if stem.isdigit()) > max(
        2, counts.words.total() / 10_000
    )
    lead = 0
    for words in counts.sentences:
        if len(words) > 1:
            lead += words[-1] == "." and words[-2] in habits.abbreviations
            lead -= words[-1][:-1] in dotted and words[-1].endswith(".")
            lead -= words[-1] == "." and words[-2][:-1] in dotted and words[-2].endswith(".")
    habits.shared_period = lead >= 0


def _learn_spellings(habits: Habits, counts: _Counts) -> None:
    """A spelling gives way to one that the corpus uses ten times as often."""
    for variants in (*_VARIANTS, *_QUOTES):
        usual = max(variants, key=counts.words.__getitem__)
        for variant in variants:
            if 10 * counts.words[variant] < counts.words[usual]:
                habits.spellings[variant] = usual
    if habits.spellings.pop('"', None):
        habits.quotes = [max(variants[1:], key=counts.words.__getitem__) for variants in _QUOTES]
    letters = Counter(
        mark
        for word in counts.words.elements()
        if not word.isalnum() or "ʼ" in word
        for mark in word
        if mark in "'’ʼ"
    )
    if letters and 10 * (letters.total() - max(letters.values())) < letters.total():
        habits.apostrophe = letters.most_common(1)[0][0]
    decomposed = sum(not unicodedata.is_normalized("NFC", word) for word in counts.words)
    habits.composed = 100 * decomposed <= len(counts.words)


def _learn_exceptions(habits: Habits, counts: _Counts) -> None:
    """List the tokens that the habits would cut, though the corpus mostly leaves them whole."""
    cutter = WordCutter(habits)
    whole = set()
    for word, count in counts.words.items():
        if count > 1 and not word.isalpha() and not word.endswith(".") and len(word) <= 24:
            parts = cutter.cut(word)
            if len(parts) > 1 and count > min(counts.pairs[pair] for pair in pairwise(parts)):
                whole.add(word)
    habits.whole = whole
