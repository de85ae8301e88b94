import csv
import io
from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from saved_forms import every_form, line_ends, with_line_ends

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
        ("x\n1\n# note\n2\n", ["x"], 2),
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


def numbers(text, **options):
    return parse(text, **options).columns[-1].numbers().tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,200", "$950"], [1200, 950]),
        (["$1,200.50", "($30)", "-$4", "7"], [1200.5, -30, -4, 7]),
        (["1.200,50 €", "3,00 €"], [1200.5, 3]),
        (["R$ 1.200,50", "R$ 3,00"], [1200.5, 3]),
        (["7%", "12.5%", "-1%"], [7, 12.5, -1]),
        (["12 kg", "3.5 kg"], [12, 3.5]),
        (["1.250", "2.500"], [1.25, 2.5]),
    ],
)
def test_numbers_may_have_a_currency_or_a_unit(cells, expected):
    assert numbers("k\tv\n" + "".join(f"a\t{cell}\n" for cell in cells)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name;income\na;950\nb;1.200\nc;12.500\n", ":3: .*decimals or thousands"),
        ("name\tincome\na\t950\nb\t1.200\n", ":3: .*decimals or thousands"),
        ("k,v\na,1\nb,<0.5\nc,<0.5\nd,<0.5\n", ':3: the value "<0.5".*ignore'),
        ("k,v\na,0.1\nb,0.2\nc,7%\n", ':4: the value "7%"'),
        ("k,v\na,$1\nb,$2\nc,€7\n", ':4: the value "€7"'),
        ("k,v\na,1\nb,2\nv,k\n3,c\n", ":4: .*another order"),
    ],
)
def test_numbers_in_doubt_are_refused(text, message):
    with pytest.raises(DataError, match=message):
        numbers(text)


def test_a_marked_line_that_fits_the_table_is_a_row():
    table = parse('k,n\na,1\n# of cars,"2"\n# a note, with "a quote\n% urban,3\n# so, not\nb,4\n')
    assert content(table) == {"k": ["a", "# of cars", "% urban", "b"], "n": [1, 2, 3, 4]}


@pytest.mark.parametrize("index", [pd.Index(list("abc")), pd.Index(list("abc"), name="day"), None])
@pytest.mark.parametrize("second", [["x", "y"], ["x", "2020"]])
def test_two_levels_of_columns_are_one_header(index, second):
    levels = pd.MultiIndex.from_product([["A", "B"], second])
    frame = pd.DataFrame(np.arange(12.0).reshape(3, 4) + 0.5, index, levels)
    table = parse(frame.to_csv())
    assert content(from_frame(frame)).items() <= content(table).items()
    assert table.names[-4:] == [" ".join(pair) for pair in levels]


@pytest.mark.parametrize("units", [",cm,kg", ",-,-", "text,cm,kg"])
def test_a_row_of_units_is_reported(units):
    with pytest.warns(DataWarning, match="t:2: .*part of the header"):
        assert numbers(f"name,height,mass\n{units}\na,1,2\nb,3,4\n") == [2, 4]


def test_numbers_that_are_kept_as_text_are_reported():
    with pytest.warns(DataWarning, match='t:4: .*"about 3".*kept as text'):
        assert content(parse("n\n1\n2\nabout 3\n")) == {"n": ["1", "2", "about 3"]}


def test_columns_choose_from_a_header_or_stand_for_one():
    options = {"name_attribute": "id", "ignore": ["note"]}
    for table in (
        parse("id,x,y,note\n7,1,2,p\n9,3,4,q\n", columns=["Y", "x"], **options),
        parse("7,2,1,p\n9,4,3,q\n", columns=["id", "y", "x", "note"], **options),
    ):
        assert list(content(table).items()) == [("y", [2, 4]), ("x", [1, 3])]
        assert (table.row_names.texts(), table.left_out[0].texts()) == (["7", "9"], ["p", "q"])
    assert len(parse("hello,ham\nbuy,spam\n", columns=["text", "label"])) == 2
    assert len(parse("text,label\ntext,label \nhi,label\n", class_attribute="label")) == 1
    with pytest.raises(DataError, match="no column is called 'z'; it has x, y"):
        parse("x,y\n1,2\n", columns=["x", "z"])


def test_quotes_within_a_cell_are_text_and_a_cell_may_be_long():
    long = "word\n" * 100_000 + "end"
    table = parse(f'text\tlabel\n"Hello" she said\ta\n5" disk\tb\n"{long}"\tc\n')
    assert table.find("text").texts() == ['"Hello" she said', '5" disk', long]


@pytest.mark.parametrize("as_file", [False, True])
def test_typed_columns_keep_their_types(tmp_path, as_file):
    frame = pd.DataFrame(
        {
            "zip": pd.Categorical([10115, 20095, 10115]),
            "code": ["12", "13", "12"],
            "land": ["NA", None, "DE"],
            "big": pd.array([2**60 + 1, None, 3], "Int64"),
            "wait": pd.to_timedelta([1, 90, 3], "s").as_unit("ns"),
        }
    ).set_axis(pd.RangeIndex(1, 4, name="id"))
    frame.to_parquet(tmp_path / "t")
    table = read_table(tmp_path / "t" if as_file else frame)
    assert content(table) == {
        "zip": ["10115", "20095", "10115"],
        "code": ["12", "13", "12"],
        "land": ["NA", None, "DE"],
        "big": [2**60 + 1, None, 3],
        "wait": [1, 90, 3],
    }
    assert (table.row_names.name, table.row_names.texts()) == ("id", ["1", "2", "3"])


def test_a_folder_of_parquet_parts_is_one_table(tmp_path, write):
    frame = pd.DataFrame({"x": [1, 2, 3], "year": [2023, 2023, 2024]})
    frame.to_parquet(tmp_path / "t", partition_cols=["year"], index=False)
    write("t/_SUCCESS", ""), write("t/.part-0.parquet.crc", "\0")
    assert content(read_table(tmp_path / "t")) == {"x": [1, 2, 3], "year": ["2023", "2023", "2024"]}


@given(
    st.integers(0, 10**6), st.integers(3, 600), st.sampled_from(",;\t|"), line_ends, st.booleans()
)
def test_how_a_table_is_saved_or_joined_changes_nothing(seed, n_rows, mark, ends, is_twice):
    rng = np.random.default_rng(seed)
    texts = ["a, b; c", 'say "hi"', "two\nlines", "# tag", "% of it", "é|ü", "plain"]
    frame = pd.DataFrame(
        {
            "text": rng.choice(texts, n_rows),
            "size": rng.integers(10**5, size=n_rows) / 8 + 0.0625,
            "count": rng.integers(9, size=n_rows),
        }
    )
    text = ("\ufeff" + frame.to_csv(index=False, sep=mark, lineterminator="\n")) * (1 + is_twice)
    expected = pd.concat([frame] * (1 + is_twice)).to_dict("list")
    assert content(parse(with_line_ends(text, ends))) == expected


@given(st.text('a1 ,;"\n\t#%\xa0é', max_size=60), st.sampled_from(", \t"))
def test_any_text_is_split_or_refused(text, separator):
    with suppress(DataError):
        rows = split([text], "t", separator)
        rows.cells.validate(full=True)
        assert len(rows.cells) == 1 + rows.widths.clip(min=1).sum()
