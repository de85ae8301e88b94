import csv

import numpy as np
import pandas as pd
import polars as pl
import pytest
from saved_forms import every_form

from pysom import DataError, DataWarning, read_labels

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
