"""Tag dictionaries: which tags each word may take, with no word on how likely they are."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from ccg.base.files import StrPath, atomic_write, read_lines
from ccg.errors import InputError
from supertag.tagged import TaggedSentence

_OPEN_CLASSES = 10


class TagDictionary:
    """Maps words to tags. Tags are sorted, so that their order gives no frequency away."""

    def __init__(self, entries: Mapping[str, Iterable[str]]) -> None:
        self.entries = {word: tuple(sorted(set(tags))) for word, tags in entries.items()}
        if not self.entries or not all(self.entries.values()):
            raise InputError("a tag dictionary needs words, and a tag for each of them")

    @classmethod
    def from_tagged(cls, sentences: Iterable[TaggedSentence], cutoff: float = 0.0) -> TagDictionary:
        """Give each word the tags with at least `cutoff` of its tokens, and its commonest."""
        if not 0 <= cutoff <= 1:
            raise InputError(f"the cutoff {cutoff} is not a share from 0 to 1; 10% is 0.1")
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for word, tag in zip(*sentence, strict=True):
                counts[word][tag] += 1
        entries = {}
        for word, tags in counts.items():
            total, most = tags.total(), max(tags.values())
            entries[word] = [tag for tag, n in tags.items() if n / total >= cutoff or n == most]
        return cls(entries)

    @classmethod
    def load(cls, path: StrPath) -> TagDictionary:
        """Read lines of a word and its tags. A word may have several lines."""
        entries: dict[str, list[str]] = defaultdict(list)
        for number, line in read_lines(path):
            fields = line.split()
            if len(fields) == 1:
                raise InputError(f"{fields[0]!r} has no tag; write `word tag...`", path, number)
            if fields:
                entries[fields[0]] += fields[1:]
        if not entries:
            raise InputError("the tag dictionary is empty; write `word tag...` lines", path)
        return cls(entries)

    @property
    def text(self) -> str:
        return "".join(f"{word}\t{' '.join(tags)}\n" for word, tags in sorted(self.entries.items()))

    def save(self, path: StrPath) -> None:
        with atomic_write(path) as file:
            file.write(self.text)

    @cached_property
    def open_tags(self) -> tuple[str, ...]:
        """The tags that the most words have: the likeliest for a word that is not listed."""
        counts = Counter(tag for tags in self.entries.values() for tag in tags)
        return tuple(sorted(sorted(counts, key=lambda tag: (-counts[tag], tag))[:_OPEN_CLASSES]))

    def __contains__(self, word: str) -> bool:
        return word in self.entries or word.lower() in self.entries

    def lookup(self, word: str) -> Sequence[str]:
        """Return the tags of the word, or else of its lower case, or else the open tags."""
        return self.entries.get(word) or self.entries.get(word.lower()) or self.open_tags
