"""Weights in seed lexicons."""

import pytest

from ccg.errors import InputError
from supertag.lexicon import SeedLexicon


def test_a_number_weighs_the_categories_after_it_and_lookup_keeps_the_common_ones():
    lexicon = SeedLexicon.from_text("tag NN  N  0.5 N/N .  .001 NP\nother N NP")
    assert lexicon.weights("cat", "NN") == {"N": 1, "N/N": 0.5, ".": 0.5, "NP": 0.001}
    assert lexicon.lookup("cat", "NN") == ("N", "N/N", ".")
    assert lexicon.weights("cat") == {"N": 1, "NP": 2**-0.7}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tag NN N 0.5", "a weight comes before"),
        ("tag NN N 0 NP", "'0' is not a weight"),
        ("tag NN N 0,5 NP", "'0,5' is not a weight"),
        ("same Nc NOUN", "tag NOUN has no line above"),
        ("base french", "the base must be english or universal"),
    ],
)
def test_a_bad_weight_or_mapping_is_named(line, message):
    with pytest.raises(InputError, match=f"line 2: {message}"):
        SeedLexicon.from_text(f"other N\n{line}")
