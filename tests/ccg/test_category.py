"""A category's text is how models and chart files save it."""

import pytest

from ccg import Category, InputError


def test_a_category_reads_back_whatever_a_change_of_case_makes_of_its_letters():
    changing = [c for c in map(chr, range(0x10000)) if len(c.upper() + c.lower()) > 2]
    assert {"İ", "ß", "ǰ"} <= set(changing)
    for letter in changing:
        category = Category.parse(f"{letter}[{letter}]/s:{letter}")
        assert Category.parse(str(category)) is category


@pytest.mark.parametrize("text", ["\ud800", "S/\x1b", "!\u0345"])
def test_what_could_not_be_written_or_shown_is_no_category(text):
    with pytest.raises(InputError, match="is not a category"):
        Category.parse(text)
