import csv
import io
import random

import pytest

from ccg.errors import InputError
from srl.tables.reading import read_table
from tests.mutants import check_mutants, mutate_text


@pytest.fixture
def read(tmp_path):
    def run(text, format="csv", text_column="text", id_column=None):
        (tmp_path / "t").write_bytes(text.encode())
        return [(s.id, s.text) for s in read_table(tmp_path / "t", format, text_column, id_column)]

    return run


def saved(rng):
    """A random table as a spreadsheet might save it, and its documents."""
    pieces = ["Ann", "left", " ", ",", ";", "\t", '"', "\n", "\r\n", "|", "é", "text"]
    rows = [(f"d{i}", "x" + "".join(rng.choices(pieces, k=rng.randrange(6)))) for i in range(4)]
    rows[rng.randrange(4)] = ("blank", "")
    order, out = rng.sample(range(3), 3), io.StringIO()
    out.write(rng.choice(["", "\ufeff"]) + rng.choice(["", "\n", "Stories, 2020\n\n", "sep=;\n"]))
    writer = csv.writer(
        out,
        delimiter=rng.choice(",;\t"),
        lineterminator=rng.choice(["\n", "\r\n"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    for row in [(rng.choice(["id", "ID"]), rng.choice(["text", "Text "])), *rows]:
        writer.writerow([(*row, "n")[i] for i in order])
        writer.writerows(rng.choice([[], [], [[]], [["", "", ""]]]))
    return out.getvalue(), rows


def test_tables_read_as_they_were_saved(read):
    rng = random.Random(0)
    for text, rows in (saved(rng) for _ in range(100)):
        assert read(text, rng.choice(["csv", "tsv"]), id_column="id") == rows, text


def test_a_damaged_table_is_read_or_refused_with_its_line(tmp_path):
    path = tmp_path / "t.csv"
    check_mutants(
        path,
        lambda rng: path.write_bytes(mutate_text(saved(rng)[0].encode(), rng)),
        lambda name: list(read_table(name, "csv", "text", "id")),
        150,
        lines="empty|binary|UTF",
    )


def test_a_long_cell_is_read_and_pythons_own_limit_stays(read):
    limit = csv.field_size_limit()
    assert read(f'n,text\n1,"{"a" * 3 * limit}"\n') == [("1", "a" * 3 * limit)]
    assert csv.field_size_limit() == limit


def test_one_column_or_tabs_need_no_quotes(read):
    assert read('text\nWell, yes; no.\n\n""\n"A ""b"""\n') == [
        ("1", "Well, yes; no."),
        ("3", 'A "b"'),
    ]
    texts = ['"Go," she said.', '"Unclosed', "Plain.", 'It is 6"', '"Open']
    table = "n\ttext\n" + "".join(f"x\t{text}\n" for text in texts)
    assert [text for _, text in read(table, "tsv")] == texts


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("id,Body\n1,a\n", None, "1: .*'id', 'Body'.*--text-column Body"),
        ("Title\n\nid;story\n1;a\n", "text", "3: there is no column 'text'.*'id', 'story'"),
        ("kind,story\ntext,a\ntext,b\n", "text", "1: there is no column 'text'"),
        ("text,text\na,b\n", "text", "1: 2 columns"),
        ("id,text\n1,a\n2,Well, no\n", "text", "3: this row has 3 cell"),
        ("id,text,note\n1,a,\n2,Well, no,\n", "text", "3: this row has 4 cell"),
        ("id,text\n1,Ann\nleft\n", "text", "3: this row has 1 cell"),
        ('id,text\n1,"Ann\n2,Bob\n', "text", "2: a quoted cell"),
        ("\n", "text", "empty"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(read, text, column, message):
    with pytest.raises(InputError, match=message):
        read(text, text_column=column)
