"""The store: what it makes again, and what it only marks as stale."""

import json

import pytest

from evaluation.report import Report
from evaluation.store import keep


class Workshop:
    """Some code, data and settings, and files that hold the count of all that were made."""

    def __init__(self, folder):
        self.folder, self.made, self.settings, self.rows = folder, 0, {"passes": 3}, [1, 2]
        self.write("package/deep/module.py", '"""Words."""\nx = 1\n')
        self.write("package/data/rules.txt", "a")
        self.write("corpus.txt", "a")

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def make(self, path):
        self.made += 1
        path.write_text(str(self.made))

    def keep(self, name="out/model.bin", make=None, **options):
        sources = {
            "code": [self.folder / "package"],
            "data": {"corpus": self.folder / "corpus.txt", "rows": self.rows},
            "settings": self.settings,
        }
        return keep(self.folder / name, make or self.make, **sources | options)


@pytest.fixture
def shop(tmp_path):
    return Workshop(tmp_path)


CHANGES = [
    ("code", lambda shop: shop.write("package/deep/module.py", "x = 2\n")),
    ("code", lambda shop: shop.write("package/data/rules.txt", "b")),
    ("code", lambda shop: shop.write("package/new.py", "")),
    ("data corpus", lambda shop: shop.write("corpus.txt", "b")),
    ("data rows", lambda shop: shop.rows.append(3)),
    ("settings", lambda shop: shop.settings.update(passes=4)),
]


@pytest.mark.parametrize(("cause", "change"), CHANGES)
def test_a_change_remakes_what_is_quick_and_marks_what_is_slow(shop, cause, change):
    for _ in range(2):
        assert shop.keep().path.read_text() == "1"
        assert not shop.keep("teacher", slow=True).stale
    change(shop)
    quick, slow = shop.keep(), shop.keep("teacher", slow=True)
    assert (quick.path.read_text(), quick.stale) == ("3", ())
    assert slow.path.read_text() == "2" and f"a change to {cause}" in slow.stale[0]
    fresh = shop.keep("teacher", slow=True, remake=True)
    assert (fresh.path.read_text(), fresh.stale) == ("4", ())


def test_comments_caches_and_the_file_itself_are_no_change(shop):
    shop.keep("package/data/model.bin")
    shop.write("package/deep/module.py", '"""Other words."""\n\nx = (1)  # one\n')
    shop.write("package/deep/__pycache__/module.pyc", "")
    shop.keep("package/data/model.bin")
    assert shop.made == 1


def test_staleness_is_handed_down_to_the_report(shop):
    shop.keep("teacher", slow=True)
    shop.settings["passes"] = 4
    teacher = shop.keep("teacher", slow=True)
    report = Report("r", "R")
    assert report.mark("alone", shop.keep()) == "alone"
    assert report.mark("pupil", shop.keep("pupil", data={"teacher": teacher})) == "pupil (stale)"
    page = report.write(shop.folder)
    assert "teacher was made before a change to settings" in page.read_text()
    assert json.loads(page.with_suffix(".json").read_text())["stale"] == list(teacher.stale)
    teacher.path.unlink()
    pupil = shop.keep("pupil", data={"teacher": shop.keep("teacher", slow=True)})
    assert (pupil.path.read_text(), pupil.stale) == ("5", ())


def test_a_file_without_a_record_is_not_trusted(shop):
    shop.write("found", "old")
    assert "no record" in shop.keep("found", slow=True).stale[0]
    assert shop.keep("found").path.read_text() == "1"


@pytest.mark.parametrize("slow", [False, True])
def test_an_interrupted_file_is_not_kept_and_a_slow_one_goes_on(shop, slow):
    def interrupted(path):
        path.write_text("half ")
        raise KeyboardInterrupt

    def append(path):
        with path.open("a") as file:
            file.write("whole")

    with pytest.raises(KeyboardInterrupt):
        shop.keep(make=interrupted, slow=slow)
    assert shop.keep(make=append, slow=slow).path.read_text() == "half " * slow + "whole"
