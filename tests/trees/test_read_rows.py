"""Plain text and the rows of a table, as documents."""

import csv
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pysom
from pysom import DataError, DataWarning, Forest

TICKETS = pd.DataFrame(
    {
        "id": ["t1", "t2", "t3", "t4"],
        "subject": ["Card", "Refund", None, "Money"],
        "body": ['It is "late", again.\nHelp!', "Pay me back", "No card yet", "Pay it back"],
        "days": [2, None, 3, 4],
        "agent": ["Ann", "Bo", "Ann", None],
        "label": ["card", "refund", "card", "refund"],
    }
)
OPTIONS = {"class_attribute": "label", "name_attribute": "id", "ignore": ["agent"]}


def saved(tmp_path, name, save):
    save(tmp_path / name)
    return tmp_path / name


def test_every_kind_of_table_gives_the_same_documents(tmp_path):
    for source in (
        TICKETS,
        TICKETS.set_index("id"),
        pl.from_pandas(TICKETS),
        saved(tmp_path, "a.csv", lambda path: TICKETS.to_csv(path, index=False)),
        saved(tmp_path, "a.tsv.gz", lambda path: TICKETS.to_csv(path, sep="\t", index=False)),
        saved(tmp_path, "a.txt", lambda path: TICKETS.to_csv(path, sep=";", decimal=",", index=False)),
        saved(tmp_path, "a.parquet", TICKETS.to_parquet),
    ):  # fmt: skip
        X, y = pysom.read(source, **OPTIONS)
        assert X.to_strings()[:3] == [
            '(#row (subject Card) (body It is "late", again. Help!) (days 2))',
            "(#row (subject Refund) (body Pay me back) days)",
            "(#row subject (body No card yet) (days 3))",
        ]
        assert (X.names, y.tolist()) == (["t1", "t2", "t3", "t4"], TICKETS["label"].tolist())
        assert {name: list(cells) for name, cells in X.fields.items()} == {
            "agent": ["Ann", "Bo", "Ann", None]
        }


def test_a_folder_of_parquet_parts(write, tmp_path):
    TICKETS.to_parquet(tmp_path / "t", partition_cols=["label"])
    TICKETS[:0].to_parquet(tmp_path / "t/empty.parquet"), write("t/_SUCCESS", "")
    with pytest.warns(DataWarning, match="empty.parquet"):
        X, y = pysom.read(tmp_path / "t", **OPTIONS)
    assert (X.names, y.tolist()) == (["t1", "t3", "t2", "t4"], ["card", "card", "refund", "refund"])


def test_a_model_takes_its_own_columns_from_new_rows():
    X, y = pysom.read(TICKETS, **OPTIONS)
    model = pysom.TreeClassifier(random_state=0).fit(X, y)
    shuffled, _ = pysom.read(TICKETS.iloc[:, ::-1].rename(columns=str.upper))
    assert (model.decision_function(shuffled) == model.decision_function(X)).all()
    with pytest.raises(ValueError, match="had subject, body, days, but these items have body"):
        model.predict(pysom.read(TICKETS, columns="body")[0])


def test_a_row_of_one_column_a_file_a_line_and_a_string_are_one_document(write, tmp_path):
    text = TICKETS["body"][1]
    X, y = pysom.read(TICKETS, columns=["body"], class_attribute="label")
    model = pysom.TreeClassifier(random_state=0).fit(X, y)
    for other in (
        Forest.from_texts([text]),
        pysom.read(write("a.txt", text))[0],
        pysom.read(write("a.md", text))[0],
        pysom.read(write("b.txt", f"\n{text}\n"), record="line")[0],
        pysom.read(TICKETS[1:2])[0],
    ):
        assert model.decision_function(other) == model.decision_function(X[1])
    assert list(X.fields) == ["id", "subject", "days", "agent"]


def test_files_may_order_their_columns_as_they_like_but_need_the_same(write, tmp_path):
    write("1.csv", "a,b,k\nx,y,1\n"), write("2.csv", "k,b,a\n2,y,x\n")
    X, _ = pysom.read(tmp_path, class_attribute="k")
    assert X.to_strings() == ["(#row (a x) (b y))"] * 2
    assert [file[-5:] for file in X.files] == ["1.csv", "2.csv"]
    write("3.csv", "k,b,c\n2,y,x\n")
    with pytest.raises(ValueError, match=r"columns=\('a', 'b'\) against columns=\('b', 'c'\)"):
        pysom.read(tmp_path, class_attribute="k")
    with pytest.raises(DataError, match="no column is called 'kind'; it has a, b, k"):
        pysom.read(tmp_path, class_attribute="kind")


def test_a_folder_of_texts(write, tmp_path):
    texts = ["(Reuters) - Oil\nrose today.", "<br /> Good film", "One", "Two", "Three"]
    for number, text in enumerate(texts):
        write(f"news/{number}.txt", text)
    write("mail/38247", "From: Ann"), write("mail/a.md", "[![x](y)](z)"), write("README.md", "Hi")
    write("mail/a.png", b"\0"), write("mail/b.png", b"\0"), write("mail/run.log", "x")
    with pytest.warns(DataWarning, match=r"4 files \(2 \.png, 1 \.log, 1 \.md\)"):
        X, y = pysom.read(tmp_path)
    assert X.originals.tolist() == ["From: Ann", "[![x](y)](z)", *texts]
    assert y.tolist() == ["mail"] * 2 + ["news"] * 5


def test_what_a_forest_knows_of_its_items_follows_them_but_is_never_saved(write, tmp_path):
    X, _ = pysom.read(write("a.jsonl", '{"a": "x", "who": "secret"}\n{"a": "y"}'), ignore="who")
    joined = (X[::-1] + pysom.read(write("b.json", "{}"))[0]).collapse()
    assert joined.fields["who"].tolist() == [None, "secret", None]
    assert [file[-6:] for file in joined.files] == [".jsonl", ".jsonl", "b.json"]
    pysom.save(pysom.TreeKernel().fit(X), tmp_path / "m")
    assert pysom.load(tmp_path / "m").trees_.metadata == {}


def test_texts_are_whole_and_in_order(write):
    X, _ = pysom.read(write("a.xml", '<a k="v w">Dear <b>Ann,</b>\n  why? <b>Ann,</b></a>'))
    assert (X.texts(), X.texts(attributes=True)) == (["Dear Ann, why? Ann,"], ["v w Dear Ann, why? Ann,"])  # fmt: skip
    assert Forest.from_texts(["A b.", None, np.nan]).texts() == ["A b.", "", ""]
    assert Forest.from_strings(["(S (NP a cat) (VP sat))"]).texts() == ["a cat sat"]


@pytest.mark.parametrize("text", ["My card is late", "我的卡还没到", "Late?", ""])
def test_plain_strings_are_pointed_to_from_texts(text):
    with pytest.raises(ValueError, match="from_texts"):
        pysom.TreeClassifier().fit(["(a b)", text], [0, 1])


def test_a_frame_of_trees_from_polars_is_as_one_from_pandas():
    trees = {"tree": ["(a b)", "(a c)"]}
    expected = pysom.tree_kernel(pd.DataFrame(trees))
    for X in (pl.DataFrame(trees), pl.DataFrame(trees)["tree"]):
        assert (pysom.tree_kernel(X) == expected).all()
    with pytest.raises(TypeError, match="pick the column"):
        pysom.tree_kernel(pl.DataFrame(trees | {"k": [1, 2]}))


PROSE = st.lists(st.sampled_from([*'ab,;|"#%(', "é", " ", " ", "\n", "\t", "word "]), max_size=40)


@given(st.lists(PROSE.map("".join), min_size=1, max_size=9), st.sampled_from(",;\t"), st.data())
def test_any_text_survives_a_table(tmp_path_factory, texts, separator, data):
    texts = (texts * 300)[: data.draw(st.sampled_from([len(texts), 300]))]
    ending = data.draw(st.sampled_from(["\n", "\r\n", "\r"]))
    writer = csv.writer(content := io.StringIO(), delimiter=separator, lineterminator="\n")
    writer.writerows([("text", "label"), *((text, "k") for text in texts)])
    path = tmp_path_factory.mktemp("rows") / "a.csv"
    path.write_bytes(content.getvalue().replace("\n", ending).encode())
    X, _ = pysom.read(path, class_attribute="label")
    assert X.texts() == [" ".join(text.split()) for text in texts]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
@pytest.mark.parametrize(
    "texts", [["Hi", "Well; so, then"], ["a, b", "c", "d, e, f", "g"], ["x | y", "z", "z", "z"]]
)
def test_punctuation_below_a_single_heading_parts_no_cells(write, name, texts):
    assert pysom.read(write(name, "\n".join(["text", *texts])))[0].texts() == texts


@pytest.mark.parametrize(
    "text", ["1. go (now)\n2. stay (here)", "<Ann> hello\n<Bo> hi", "See you (soon)", "[1] a note"]
)
def test_prose_with_brackets_is_text(write, text):
    assert pysom.read(write("a.txt", text))[0].originals.tolist() == [text]


@pytest.mark.parametrize("line", ["sci fi, (S a)", "7\tsci fi\t(S a)", "ask (S a)", "(S\n (a)\n)"])
def test_trees_in_a_text_file_are_trees(write, line):
    assert pysom.read(write("a.txt", line))[0].to_strings() == ["(S a)"]


def test_notes_beside_a_program_do_not_rival_it(write, tmp_path):
    write("a.py", "x = 1"), write("notes.md", "Hi"), write("usage.md", "Run it")
    assert pysom.read(tmp_path)[0].names == ["a.py"]


def test_tabs_part_the_cells_of_a_file_that_quotes_nothing(write):
    texts = ['Go to "the point', '"Free entry', "Ok", '" so " what', 'Win "now"']
    content = "k\ttext\n" + "".join(f"a\t{text}\n" for text in texts)
    with pytest.warns(DataWarning, match=r"a\.tsv:3: a quote is left open, so all are text"):
        assert pysom.read(write("a.tsv", content), class_attribute="k")[0].texts() == texts
    with pytest.raises(DataError, match=r"b\.tsv:3: a quote is left open"):
        pysom.read(write("b.tsv", content + "cut"))


def test_a_text_may_start_as_a_comment_does(write):
    path = write("a.csv", "# from the shop\ntext\n#glad\n# 1 fan\n% of none\n")
    assert pysom.read(path)[0].texts() == ["#glad", "# 1 fan", "% of none"]


def test_a_list_in_a_cell_gives_its_words():
    frame = pd.DataFrame({"tokens": [["a", "b"], ["c"]], "k": [["p"], ["q"]]})
    X, y = pysom.read(frame, class_attribute="k")
    assert (X.texts(), y.tolist()) == (["a b", "c"], ["p", "q"])
