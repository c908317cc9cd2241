import re

import pytest

from srl.corpus import read_corpus
from tests.docs import ROOT, run_page


@pytest.mark.parametrize("page", ["formats", "scoring", "tokenizer"])
def test_examples_run(page, tmp_path):
    assert run_page(f"docs/{page}.md", tmp_path)


@pytest.mark.parametrize(
    ("page", "kind", "extensions"),
    [("formats", "text", ["conllu", "conllu", "gold_conll"]), ("new-language", "json", ["jsonl"])],
)
def test_the_corpora_shown_can_be_read(page, kind, extensions, tmp_path):
    text = (ROOT / f"docs/{page}.md").read_text("utf-8")
    blocks = re.findall(rf"^```{kind}\n(.*?)^```", text, re.M | re.S)
    for block, extension in zip(blocks, extensions, strict=True):
        (tmp_path / f"a.{extension}").write_text(block, "utf-8")
        (sentence,) = read_corpus(tmp_path / f"a.{extension}")
        assert sentence.frames[0].arguments[0].role in ("A0", "ARG0")
