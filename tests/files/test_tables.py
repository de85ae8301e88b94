import csv
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from saved_forms import every_form

from pysom import DataError, DataWarning
from pysom.files.tables import from_frame, parse_table, read_table
from pysom.files.tables.delimited import split

NAN = np.nan


def parse(text, **options):
    return parse_table([text.encode()], "t", **options)


def content(table):
    return {column.name: column.values().tolist() for column in table.columns}


PEOPLE = {"name": ["Zoé B", "007", "c"], "size": [1.5, None, 1234.25], "age": [3, 4, 5]}


@every_form
@pytest.mark.parametrize(
    "text",
    [
        "name,size,age\nZoé B,1.5,3\n007,,4\nc,1234.25,5\n",
        'name, size, age\n "Zoé B" , 1.5, 3\n007, N/A, 4\n# note\nc, "1,234.25", 5\n',
        "sep=;\nname;size;age;;\nZoé B;1,5;3;;\n;;;;\n007;#N/A;4;;\nc;1.234,25;5;;\n",
        "# made today\nname\tsize\tage\nZoé B\t1,5\t3\n007\t-\t4\nc\t1 234,25\t5\n",
        ' name     size age\n"Zoé B"   1.5   3\n007\tNA   4 \nc 1.23425e3 5\n',
        '"name" "size" "age"\n"1" "Zoé B" 1.5 3\n"2" "007" NA 4\n"3" "c" 1234.25 5\n',
        '"","name","size","age"\n"1","Zoé B",1.5,3\n"2","007",NA,4\n"3","c",1234.25,5\n',
        "# name,size,age\nZoé B,1.5,3\n007,nan,4\nc,1234.25,5\n",
        "#note\nname|size|age\nZoé B|1.5|3\n007|?|4\nc|1234.25|5\n",
    ],
)
def test_a_table_is_the_same_however_it_is_saved(write, text, form):
    assert content(read_table(write("t.csv", form(text)))) == PEOPLE


@pytest.mark.parametrize(
    "title", ["People\n\n", "People,,\n,,\n", "Who,What,\n", "People\nMade in May, 2020\n"]
)
def test_titles_are_skipped_and_reported(title):
    with pytest.warns(DataWarning, match="t:1: the text above"):
        table = parse(title + "name,size,age\nZoé B,1.5,3\n007,,4\nc,1234.25,5\n")
    assert content(table) == PEOPLE


@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(path),
        lambda frame, path: frame.to_csv(path, sep=";", decimal=",", index=False),
        lambda frame, path: frame.to_csv(path, sep=" ", na_rep="NA", index_label=False),
        lambda frame, path: frame.set_axis(list("xyz")).to_parquet(path),
        lambda frame, path: pl.from_pandas(frame).write_parquet(path),
        lambda frame, path: pl.from_pandas(frame).write_csv(path, separator="\t"),
    ],
)
def test_it_reads_what_pandas_and_polars_write(tmp_path, save):
    save(pd.DataFrame(PEOPLE), tmp_path / "t")
    assert content(read_table(tmp_path / "t")) == PEOPLE


def test_a_last_row_of_totals_is_skipped_and_reported():
    with pytest.warns(DataWarning, match="t:4: this row of totals"):
        assert parse("who,n\na,1\nb,2\nTotal,3\n").find("n").numbers().tolist() == [1, 2]


def test_a_category_is_the_same_however_its_accents_are_stored():
    texts, codes = parse("k,n\n\xe9,1\nNA,2\ne\u0301,3\n").find("k").categories()
    assert (texts, codes.tolist()) == (["é"], [0, -1, 0])


def test_frames_are_tables():
    assert content(from_frame(pl.DataFrame(PEOPLE))) == PEOPLE
    assert from_frame(pd.DataFrame(PEOPLE)).row_names is None
    assert from_frame(pd.DataFrame(PEOPLE).set_index("name")).row_names.texts() == PEOPLE["name"]
    assert from_frame(pd.DataFrame({"a": [1, "x", None]})).columns[0].texts() == ["1", "x", ""]


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("1,2\n3,4\n", ["column 1", "column 2"], 2),
        (",0.5\n3,4\n", ["column 1", "column 2"], 2),
        ("a,1,2\nb,3,4\n", ["column 1", "column 2", "column 3"], 2),
        ("0,1\n0.5,0.25\n", ["0", "1"], 1),
        (",0,1\n0,5,7\n", ["0", "1"], 1),
        ("land,2019,2020\nPeru,5,7\n", ["land", "2019", "2020"], 1),
        ("colour,shape\nred,round\nred,flat\n", ["colour", "shape"], 2),
        ("red,round\nred,flat\n", ["column 1", "column 2"], 2),
        ("c,n\n#f00,1\n#0f0,2\n", ["c", "n"], 2),
        ("x\n1,5\n2,5\n", ["x"], 2),
        ("x\n1.5\n2\n", ["x"], 2),
    ],
)
def test_a_header_is_a_row_unlike_the_others(text, names, n_rows):
    table = parse(text)
    assert (table.names, len(table)) == (names, n_rows)
    assert (table.row_names is not None) == text.startswith(",0,1")


def test_options_settle_what_the_file_leaves_open():
    assert parse("1,2\n3,4\n", header=True).names == ["1", "2"]
    assert len(parse("a,b\nc,d\n", header=False)) == 2
    for decimal, value in [(",", 1.234), (".", 1234)]:
        assert parse("a\tb\nx\t1,234\n", decimal=decimal).find("B").numbers() == [value]
    assert_array_equal(parse("a;b\n1,5;1.234\n2;\n").find(2).numbers(), [1234, NAN])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n\n3,4,5\n6,7\n", "t:4: .*3 fields, not 2"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "t:4: .*2 fields, not 3"),
        ('a,b\n1,2\n"3,4\n5,6\n', "t:3: a quote is left open"),
        ('a,b\n"x\ny",2\nz,3\nw,four\n', 't:5: the value "four" in the column .b. is not a number'),
        ("a\tb\nx\t1,234\n", "t:2: .*decimals or thousands; set decimal"),
        ("a;b\nx;1.5\ny;2,5\n", "t:3: .*one decimal mark"),
        ("a,b\n", "no rows"),
        ("", "no rows"),
        ("PK\3\4", "workbook"),
        ("PAR1\0", "damaged"),
    ],
)
def test_a_bad_row_is_named_with_its_line(text, message):
    with pytest.raises(DataError, match=message):
        parse(text).columns[-1].numbers()


CELLS = st.text('ab1 ,;"\né\t', max_size=4).map(lambda text: f"x{text}x")


@given(st.lists(st.lists(CELLS, min_size=2, max_size=3), min_size=1, max_size=40), st.data())
def test_rows_and_lines_are_those_written_wherever_the_pieces_end(written, data):
    separator, stream, starts = data.draw(st.sampled_from(",;\t")), io.StringIO(), []
    for cells in written:
        starts.append(stream.getvalue().count("\n") + 1)
        csv.writer(stream, delimiter=separator, lineterminator="\n").writerow(cells)
    lines, step = io.StringIO(stream.getvalue()).readlines(), data.draw(st.integers(1, 9))
    pieces = ["".join(lines[at : at + step]) for at in range(0, len(lines), step)]
    rows = split(pieces, "t", separator)
    assert (rows.head, rows.lines.tolist()) == (written, starts)


@pytest.mark.parametrize(
    ("name", "shape", "gaps"),
    [("yeast.csv", (800, 78), 2643), ("soybean.csv", (683, 36), 2337), ("gvhd.csv.gz", (88559, 7), 0),
     ("mnist_5k.csv.gz", (5000, 785), 0)],
)  # fmt: skip
def test_real_tables(data, name, shape, gaps):
    table = read_table(data / "tables" / name)
    numeric = [column.numbers() for column in table.columns if column.is_numeric]
    assert ((len(table), len(table.columns)), np.isnan(numeric).sum()) == (shape, gaps)


def test_a_quoted_line_break_may_fall_between_two_pieces():
    pieces = ["a,b\n" * 1000 + '"x\n', 'y",z\n' + "a,b\n" * 1000]
    rows = split(pieces, "t", ",")[1000:1002]
    assert (rows.head, rows.lines.tolist()) == ([["x\ny", "z"], ["a", "b"]], [1001, 1003])
