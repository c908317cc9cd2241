import re

import pytest

from tests.docs import ROOT, run_page


@pytest.mark.parametrize("page", ["docs/commands.md", "docs/python.md"])
def test_examples_run(page, tmp_path):
    assert run_page(page, tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/tables.md"])
def test_examples_with_pandas_run(page, tmp_path):
    pytest.importorskip("pandas")
    assert run_page(page, tmp_path)


def test_integration_examples_run(tmp_path):
    pytest.importorskip("distributed")
    pytest.importorskip("spacy")
    import srl.integrations.spacy_component  # noqa: F401  (the entry point needs an installed copy)

    assert run_page("docs/integrations.md", tmp_path)


def test_a_wrong_example_fails(tmp_path):
    for block in ["console\n$ echo ARG0 0.5\nARG1 0.9", "pycon\n>>> 'feed.01'\n'feed.02'"]:
        (tmp_path / "page.md").write_text(f"```{block}\n```\n")
        with pytest.raises(AssertionError):
            run_page(str(tmp_path / "page.md"), tmp_path)


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    def links(page):
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.S)
        found = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
        return {(page.parent / link).resolve() for link in found}

    readme, pages = ROOT / "README.md", set((ROOT / "docs").resolve().glob("*.md"))
    assert [link for page in {readme, *pages} for link in links(page) if not link.exists()] == []
    assert pages - links(readme) == set()
