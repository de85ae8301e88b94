import csv

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved_forms import every_form, line_ends, with_line_ends

from pysom import DataError, DataWarning, read, read_labels

NAMES = ["x/a 1.xml", "x/b.xml"]
NUMBERED = sorted(f"{number}.xml" for number in range(1, 101))


@every_form
@pytest.mark.parametrize(
    "text",
    [
        "sci fi\nété\n",
        "Class\nsci fi\nété\n",
        '"x"\n"sci fi"\n"été"\n',
        '"","x"\n"1","sci fi"\n"2","été"\n',
        '"x"\n"1" "sci fi"\n"2" "été"\n',
        '"x"\n"b.xml" "été"\n"a 1.xml" "sci fi"\n',
        "x/b.xml,été\nx/a 1.xml,sci fi\n",
        "./x/b.xml|été\n#note\n/data/x/a 1.xml|sci fi\n",
        'My labels\nfile;class\n"a 1";"sci fi"\n;\nB.XML;été\n',
        "Labels, May\nfile,class\nb,été\na 1,sci fi\n",
        "label\tnote\tname\nsci fi\t-\tC:\\data\\x\\a 1.xml\nété\t-\tb.xml\n",
        "# file,type,class\nb,q,été\na 1,r,sci fi\n",
        '"a 1.xml" sci fi\nb.xml été\n',
        "Datei,Thema\nb,été\na 1,sci fi\nb.xml,été\n",
    ],
)
def test_labels_by_line_or_by_name(write, text, form):
    assert read_labels(write("labels.csv", form(text)), NAMES).tolist() == ["sci fi", "été"]


@pytest.mark.parametrize("names", ["{}.xml", "{}"])
@pytest.mark.parametrize("classes", [["ham", "spam", "eggs"], [1, 2, 3]])
@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(path),
        lambda frame, path: frame.to_csv(path, header=False),
        lambda frame, path: frame.to_csv(path, header=False, index=False, sep=" "),
        lambda frame, path: frame.iloc[:, ::-1].to_csv(path, header=False, index=False),
        lambda frame, path: frame.set_axis(range(1, 101)).to_csv(path, quoting=csv.QUOTE_ALL),
        lambda frame, path: frame.set_axis(range(1, 101)).to_csv(path, sep=" ", index_label=False),
        lambda frame, path: frame.sample(frac=1, random_state=1).to_csv(path),
        lambda frame, path: frame.rename_axis("id").to_csv(path),
        lambda frame, path: (
            frame.set_index("file").rename_axis(None)["class"].rename(0).to_csv(path)
        ),
        lambda frame, path: frame.set_index("file").to_parquet(path),
        lambda frame, path: pl.from_pandas(frame).with_row_index().write_parquet(path),
    ],
)
def test_row_numbers_are_not_taken_for_numbered_files(tmp_path, save, classes, names):
    numbers = np.random.default_rng(0).permutation(100) + 1
    frame = pd.DataFrame(
        {"file": map(names.format, numbers), "class": np.take(classes, numbers % 3)}
    )
    save(frame, tmp_path / "labels")
    expected = [classes[int(name[:-4]) % 3] for name in NUMBERED]
    assert read_labels(tmp_path / "labels", NUMBERED).tolist() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("b.xml,1\n", [None, 1, None]),
        ("file,class\na,NA\nb,+1.0\nc,\n", [None, 1, None]),
        ("a\nb\t1\nc\tN/A\nb\t1.0\n", [None, 1, None]),
        ("p\nNA\nNone\n", ["p", None, "None"]),
        ("p\n\nq\n", ["p", None, "q"]),
        ('a.xml,"rock, hard"\nb.xml,"pop, soft"\n', ["rock, hard", "pop, soft", None]),
    ],
)
def test_an_item_without_a_class_gets_none(write, text, expected):
    assert read_labels(write("l", text), ["a.xml", "b.xml", "c.xml.bz2"]).tolist() == expected


def test_rows_that_match_no_item_are_reported(write):
    with pytest.warns(DataWarning, match=r"l:1: no item matches 2 rows, such as 'c.xml'"):
        classes = read_labels(write("l", "c.xml,r\nb.xml,1\nd.xml,q\n"), NAMES)
    assert classes.tolist() == [None, 1]


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        ("p\nq\nr\n", NAMES, "3 classes"),
        ("b.xml,p\nb,q\n", NAMES, ":2: .*already has"),
        ("c.xml,p\nd.xml,q\n", NAMES, "no name here"),
        ("x/b.xml\nx/a 1.xml\n", NAMES, "has no class"),
        ("a 1.xml,p\nb.xml,q,r\n", NAMES, ":2: .*3 fields"),
        ("b.xml,p,0.9\n", NAMES, "3 columns"),
        ("b.xml p 0.9\n", NAMES, "3 columns"),
        ("a,p\n", ["x/a.xml", "y/a.xml"], ":1: 'a' could be x/a.xml and y/a.xml"),
        ("3 ham\n1 spam\n2 spam\n", ["001.xml", "002.xml", "003.xml"], "no name here"),
        ("ham 3\nspam 1\nspam 2\n", ["001.xml", "002.xml", "003.xml"], "no name here"),
        ("p\nq\n", ["doc10.xml", "doc2.xml"], "alphabetical order and after it in natural"),
        ("p\nq\n", ["B.xml", "a.xml"], "natural order"),
        ('"","x"\n"1","p"\n"2","q"\n"3","p"\n', ["1.xml", "10.xml", "2.xml"], "natural order"),
        ('"","file","class"\n"1","u","p"\n"2","v","q"\n', NUMBERED, "no name here, such as 'v'"),
        ("id,n,class\n3,1,p\n1,2,q\n2,3,p\n", NUMBERED, "'id' or in the column 'n'"),
        ("", NAMES, "no classes"),
    ],
)
def test_labels_that_do_not_fit_are_refused(write, text, names, message):
    with pytest.raises(DataError, match=message):
        read_labels(write("labels.csv", text), names)


@pytest.mark.parametrize("form", ["all.trees:{}", "all.xml#{}", "doc{:03}.xml", "doc{}.xml"])
def test_one_class_a_line_follows_an_order_that_is_beyond_doubt(write, form):
    classes = [f"grade {number % 3}" for number in range(1, 13)]
    names = [form.format(number) for number in range(1, 13)]
    assert read_labels(write("l", "\n".join(classes)), names).tolist() == classes


def test_names_match_however_their_accents_are_stored(write):
    path = write("labels.csv", "zo\xe9.xml,p\nb\xa0c.xml,q\n")
    assert read_labels(path, ["b c.xml", "zoe\u0301.xml"]).tolist() == ["q", "p"]


def test_a_longer_path_must_lead_to_the_item(write, tmp_path):
    for part in ("train", "test"):
        write(f"{part}/docs/0.xml", "<a/>"), write(f"{part}/docs/1.xml", "<a/>")
    names = read(tmp_path / "test/docs")[0].names
    for folder in ("test/docs", "./docs", tmp_path / "test/docs", "C:\\elsewhere\\docs"):
        assert read_labels(write("l", f"{folder}/0.xml,p\n"), names).tolist() == ["p", None]
    assert read_labels(write("l", "test/docs/0,p\n"), names).tolist() == ["p", None]
    for folder in ("train", "train/docs", tmp_path / "train/docs"):
        with pytest.raises(DataError, match="no name here"):
            read_labels(write("l", f"{folder}/0.xml,p\n{folder}/1.xml,q\n"), names)
    with pytest.warns(DataWarning, match="no item matches 1 row"):
        both = read_labels(write("l", "train/docs/0.xml,p\ntest/docs/0.xml,q\n"), names)
    assert both.tolist() == ["q", None]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["sci fi", "sci\xa0fi", "sci fi\u200b"], ["sci fi"] * 3),
        (["345.1", "345.10", "V10.1"], None),
        (["345.1", "345.10", "250"], None),
        (["1.0", "1", "x"], None),
        (["1.0", "+1", "2"], [1, 1, 2]),
        (["1.50", "2.0", "3"], ["1.5", "2", "3"]),
    ],
)
def test_classes_are_one_only_if_they_are_the_same(write, typed, expected):
    text = "".join(f"{name}.xml,{own}\n" for name, own in zip("abc", typed, strict=True))
    assert read_labels(write("l", text), ["a.xml", "b.xml", "c.xml"]).tolist() == (
        expected or typed
    )


def test_an_index_that_parquet_keeps_in_its_metadata_names_the_items(tmp_path):
    frame = pd.DataFrame({"class": list("pqr")}, pd.RangeIndex(1, 4, name="id"))
    frame.to_parquet(tmp_path / "l")
    assert read_labels(tmp_path / "l", ["3.xml", "1.xml", "2.xml"]).tolist() == list("rpq")


@given(
    st.integers(2, 3000),
    st.sampled_from(",;\t| "),
    st.sampled_from(["", "file class", "Datei Thema"]),
    line_ends,
)
def test_how_labels_are_saved_changes_nothing(tmp_path_factory, count, mark, header, ends):
    names, classes = [f"x/{at}.xml" for at in range(count)], [f"c{at % 5}" for at in range(count)]
    lines = [header.split(), *reversed(list(zip(names, classes, strict=True)))]
    text = "".join(mark.join(cells) + "\n" for cells in lines if cells)
    (path := tmp_path_factory.mktemp("labels") / "l").write_bytes(
        with_line_ends(text, ends).encode()
    )
    assert read_labels(path, names).tolist() == classes
