import numpy as np
import pandas as pd
import polars as pl
import pytest
import textbook.maps
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import StandardScaler

import pysom
from pysom import SOM
from pysom.files.tables import read_table
from pysom.maps.grid import Grid
from pysom.plot.planes import component_planes

RADII = np.geomspace(1.5, 0.7, 3)
SHORT = {"n_epochs": 3, "radius": (1.5, 0.7)}


def with_gaps(X, share=0.25):
    return np.where(np.random.default_rng(1).random(X.shape) < share, np.nan, X)


@pytest.mark.parametrize("width", [8, 41])
def test_gaps_equal_the_textbook(width):
    rng = np.random.default_rng(0)
    X, weights = with_gaps(rng.normal(size=(90, width))), rng.uniform(0.2, 3, 90)
    start, places = rng.normal(size=(12, width)), textbook.maps.positions((3, 4))
    som = SOM(shape=(3, 4), init=start, **SHORT).fit(X, sample_weight=weights)
    codebook = textbook.maps.batch_som_with_gaps(X, weights, start, places, RADII)
    distances = textbook.maps.present_distances(X, codebook)
    assert_allclose(som.codebook_, codebook, atol=1e-10)
    assert_allclose(som.transform(X), distances)
    assert_array_equal(som.predict(X), distances.argmin(axis=1))
    assert som.quantization_error_ == pytest.approx(np.average(distances.min(1), weights=weights))


def test_every_spelling_of_a_gap_gives_one_map():
    X = with_gaps(load_iris().data, 0.1)
    is_gap, frame = np.isnan(X), pd.DataFrame(X, columns=list("abcd"))
    forms = [
        np.ma.masked_array(np.nan_to_num(X), is_gap),
        *(
            np.where(is_gap, np.array(gap, object), X.astype(object))
            for gap in (None, pd.NA, "NA", "")
        ),
        np.where(is_gap, None, X).tolist(),
        frame.astype("Float64"),
        frame.astype(object).fillna("n/a"),
        pl.from_pandas(frame),
    ]
    expected = SOM(random_state=0).fit(X)
    for form in forms:
        som = SOM(random_state=0).fit(form)
        assert_array_equal(som.codebook_, expected.codebook_)
        assert_array_equal(som.predict(form), expected.labels_)


def test_empty_rows_take_no_part_and_empty_columns_are_refused():
    X = load_iris().data
    padded = np.vstack([X, np.full((9, 4), np.nan)])
    som, plain = SOM(random_state=0).fit(padded), SOM(random_state=0).fit(X)
    assert_allclose(som.codebook_, plain.codebook_)
    assert som.score(padded) == pytest.approx(plain.score(X))
    assert_allclose(som.impute(padded)[-1], X.mean(axis=0), rtol=0.03)
    with pytest.raises(ValueError, match="no value in 'b'"):
        SOM().fit(pd.DataFrame({"a": [1.0, 2.0], "b": np.nan}))
    padded[3, 2] = np.inf
    with pytest.raises(ValueError, match=r"X\[3, 2\] is inf"):
        SOM().fit(padded)


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame, pl.DataFrame])
def test_impute_fills_only_the_gaps_and_beats_the_mean(wrap):
    X = make_blobs(500, 10, centers=4, random_state=0)[0] * np.arange(1, 11)
    gapped = with_gaps(X)
    given, is_gap = wrap(gapped), np.isnan(gapped)
    filled = SOM(scale=True, random_state=0).fit(given).impute(given)
    assert type(filled) is type(given)
    assert_array_equal(np.asarray(given), gapped)
    assert_array_equal(np.asarray(filled)[~is_gap], X[~is_gap])
    assert (np.asarray(filled) - X)[is_gap].std() < 0.3 * (X - X.mean(axis=0))[is_gap].std()


def test_scale_is_the_map_of_standard_scores_in_the_columns_units():
    X = with_gaps(load_iris().data * [1, 1000, 0.001, 5] + [0, 0, 0, 1e6], 0.05)
    scaler = StandardScaler().fit(X)
    som, plain = (
        SOM(scale=True, random_state=0).fit(X),
        SOM(random_state=0).fit(scaler.transform(X)),
    )
    assert_array_equal(som.labels_, plain.labels_)
    assert_allclose(som.codebook_, scaler.inverse_transform(plain.codebook_))
    assert_allclose(som.u_matrix(), plain.u_matrix(), rtol=1e-6)
    again = SOM(scale=True, shape=som.shape_, init=som.codebook_, **SHORT).fit(X)
    plain.set_params(shape=som.shape_, init=plain.codebook_, **SHORT).fit(scaler.transform(X))
    assert_array_equal(again.labels_, plain.labels_)


@pytest.mark.parametrize("options", [{}, {"scale": True}, {"init": "random"}])
def test_sparse_rows_give_the_dense_map(options):
    X = sparse.random(300, 50, 0.2, "csr", random_state=0)
    som, dense = (SOM(random_state=0, **options).fit(form) for form in (X.tocoo(), X.toarray()))
    assert_allclose(som.codebook_, dense.codebook_, atol=1e-9)
    assert_allclose(som.transform(X), dense.transform(X.toarray()))
    assert_array_equal(dense.predict(X), som.labels_)


def test_sparse_rows_stay_sparse():
    rng = np.random.default_rng(0)
    X = sparse.csr_matrix(
        (rng.random(400_000), rng.integers(200_000, size=400_000), np.arange(0, 400_001, 2))
    )
    assert X.shape[0] * X.shape[1] * 8 > 3e11
    assert SOM(shape=(2, 2), n_epochs=2, scale=True).fit(X).hits_.sum() == 200_000


@pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
@pytest.mark.parametrize("shape", [(4, 7), (2, 3), (32, 31)])
def test_toroidal_maps_equal_the_textbook(topology, shape):
    rng = np.random.default_rng(0)
    X, codebook = rng.normal(size=(1500, 3)), rng.normal(size=(shape[0] * shape[1], 3))
    som = SOM(shape=shape, topology=topology, toroidal=True, init=codebook, n_epochs=1, radius=1.2)
    between = textbook.maps.toroidal_squared_distances(shape, topology)
    reach = np.exp(-between / (2 * 1.2**2))[
        :, textbook.maps.squared_distances(X, codebook).argmin(1)
    ]
    assert_allclose(som.fit(X).codebook_, reach @ X / reach.sum(axis=1, keepdims=True), atol=1e-9)
    first, second = np.argsort(som.transform(X), axis=1)[:, :2].T
    assert som.topographic_error_ == pytest.approx(np.mean(between[first, second] > 2.1))
    assert_array_equal(som.grid_.pairs(), np.argwhere(np.triu(np.isclose(between, 1))))


def test_a_hexagonal_torus_has_even_rows():
    with pytest.raises(ValueError, match="even number of rows"):
        Grid((3, 4), "hexagonal", toroidal=True)
    assert SOM(topology="hexagonal", toroidal=True).fit(load_iris().data[:100]).shape_ == (8, 7)


@pytest.mark.parametrize("is_sorted", [False, True])
def test_batches_give_nearly_the_whole_fit(is_sorted):
    X, y = make_blobs(3000, 6, centers=5, random_state=0)
    X = X[np.argsort(y)] if is_sorted else X
    som, whole = SOM(shape=(8, 8), random_state=0), SOM(shape=(8, 8), random_state=0).fit(X)
    for batch in np.split(X, 10):
        som.partial_fit(batch)
    assert som.hits_.sum() == len(X)
    assert_array_equal(som.labels_, som.predict(batch))
    assert -som.score(X) < (1.5 if is_sorted else 1.05) * whole.quantization_error_


def animals():
    rng, kinds = np.random.default_rng(0), np.arange(120) % 2
    return pd.DataFrame(
        {
            "name": [f"animal {at}" for at in range(120)],
            "mass": np.round(np.where(kinds, 4000, 30) + rng.normal(0, 3, 120), 1),
            "year": 2000 + rng.integers(20, size=120),
            "coat": np.where(kinds, "bare", "fur"),
            "kind": np.where(kinds, "elephant", "dog"),
        }
    )


def test_describe_names_the_columns_that_differ():
    frame = animals().set_index("name")[["year", "mass"]]
    som = SOM(scale=True, random_state=0).fit(frame)
    groups = som.clusters(2)
    described = som.describe(2)
    heavy = described[groups[1]]
    assert [(each.number, each.size) for each in described] == [(0, 60), (1, 60)]
    assert (heavy.name, heavy.traits) == (
        "high mass",
        ["high mass (3900 or more: 100% against 0%)"],
    )
    assert (frame.loc[heavy.examples, "mass"] > 3000).all()
    assert len(heavy.examples) == 5


def test_a_table_file_is_mapped_and_its_new_rows_treated_alike(tmp_path):
    frame = animals().assign(note=None, id=np.arange(120) * 7)
    frame.loc[3, ["mass", "coat"]] = None
    frame.to_csv(tmp_path / "a.csv", index=False)
    table = read_table(tmp_path / "a.csv", class_attribute="kind")
    with pytest.warns(pysom.DataWarning, match="Left out"):
        pysom.save(SOM(scale=True, random_state=0).fit(table), tmp_path / "m")
    som, classes = pysom.load(tmp_path / "m"), table.classes()
    assert som.column_names() == ["mass", "year", "coat = bare", "coat = fur"]
    assert som.layout_.notes == [
        "Used as numbers: mass, year.",
        "Used as 2 categories: coat.",
        "Used as the rows' names: name.",
        "Left out, being empty: note.",
        "Left out, since it only numbers the rows: id.",
    ]
    assert som.names_[:2] == ["animal 0", "animal 1"]
    assert adjusted_rand_score(classes[4:], som.clusters(2)[4:]) == 1
    assert "coat = fur (100% against 0%)" in som.describe(2)[som.clusters(2)[0]].traits

    frame[frame.columns[::-1]][:9].to_parquet(tmp_path / "b.parquet")
    assert_array_equal(som.predict(read_table(tmp_path / "b.parquet")), som.labels_[:9])
    with pytest.warns(pysom.DataWarning, match="1 value new to the map.*scales"):
        assert som.predict(frame[:1].assign(coat="scales")) == som.labels_[0]
    with pytest.raises(pysom.DataError, match="no column is called 'year'"):
        som.predict(frame.drop(columns="year"))


@pytest.mark.parametrize("wrap", [pd.DataFrame, pl.from_pandas])
def test_impute_fills_in_a_category(wrap):
    frame = animals()
    frame.loc[[2, 3], "coat"] = None
    filled = SOM(scale=True, random_state=0).fit(wrap(frame)).impute(wrap(frame))
    assert list(filled["coat"]) == list(animals()["coat"])
    assert list(filled["name"]) == list(frame["name"])


def test_a_refit_forgets_the_columns():
    som = SOM(scale=True).fit(animals()[["mass", "year"]]).set_params(scale=False).fit(np.eye(3))
    assert vars(som).keys() == vars(SOM().fit(np.eye(3))).keys()
    assert (som.scale_, som.column_names()[2]) == (None, "feature 2")


def test_transform_names_its_output():
    som = SOM(shape=(1, 2)).set_output(transform="pandas")
    assert list(som.fit_transform(animals()[["mass", "year"]]).columns) == ["som0", "som1"]


def test_component_planes_are_in_the_columns_own_units():
    frame = animals().drop(columns="kind")
    frame.loc[0, "mass"] = 1e9
    figure = component_planes(SOM(scale=True, random_state=0).fit(frame))
    assert [ax.get_title() for ax in figure.axes] == ["mass", "year", "coat = bare", "coat = fur"]
    assert_allclose(figure.axes[0].collections[0].get_clim(), (30, 4000), atol=5)


def test_clusters_in_the_middle_of_one_column_are_told_apart_by_their_ranges():
    sizes = np.repeat([10, 20, 30, 40], 50) + np.random.default_rng(0).random(200)
    som = SOM(n_clusters=4, random_state=0).fit(pd.DataFrame({"size": sizes}))
    names = sorted(cluster.name for cluster in som.describe())
    assert names[:3] == ["high size", "low size", "middle size"]
    assert names[3] in ("middle size (20 to 21)", "middle size (30 to 31)")


def test_a_cluster_in_the_middle_is_called_neither_high_nor_low():
    X = np.repeat([[0.0], [1.0], [2.0]], [101, 100, 100], axis=0)
    som = pysom.SOM(shape=(3, 3), random_state=0)
    assert {each.name for each in som.fit(X).describe(3)} == {f"feature 0 = {n}" for n in "012"}
    som.fit(X + np.random.default_rng(0).normal(0, 0.05, X.shape))
    names = [each.name for each in som.describe(groups=X[:, 0])]
    words = [each.traits[0].split()[0] for each in som.describe(groups=X[:, 0])]
    assert dict(zip(names, words, strict=True)) == {"0.0": "low", "1.0": "middle", "2.0": "high"}


def test_a_row_without_a_name_does_not_cost_the_others_theirs():
    frame = pd.DataFrame({"name": [None, *"abcde"], "size": [1.0, 2, 3, 4, 5, 6]})
    assert SOM(random_state=0).fit(frame).names_ == ["", *"abcde"]


@pytest.mark.parametrize("wrap", [pd.DataFrame, pl.from_pandas])
def test_impute_touches_only_gaps_and_keeps_the_types(wrap):
    frame = animals()[["mass", "coat"]].assign(
        big=pd.array(2**60 + np.arange(120), "Int64"),
        zip=pd.Categorical([10115, 20095] * 60),
        wait=pd.to_timedelta([1, 60] * 60, "s"),
        mass=lambda frame: frame.mass.astype("float32"),
    )
    som, new = SOM(scale=True, random_state=0).fit(wrap(frame)), frame[:4].copy()
    new.loc[0, "coat"] = "scales"
    new.loc[1, ["coat", "big", "wait"]], new.loc[2, ["mass", "zip"]] = None, None
    with pytest.warns(pysom.DataWarning, match="new to the map"):
        filled = som.impute(wrap(new))
    assert list(filled.dtypes) == list(wrap(new).dtypes)
    assert list(filled["coat"]) == ["scales", "bare", "fur", "bare"]
    assert list(filled["big"])[2:] == [2**60 + 2, 2**60 + 3]
    assert (list(filled["zip"])[2], round(list(filled["wait"])[1].total_seconds())) == (10115, 60)


def test_typed_columns_are_mapped_as_what_they_are():
    seconds = pd.to_timedelta(np.arange(120) % 9, "s").as_unit("s")
    frame = pd.DataFrame(
        {
            "wait": seconds,
            "zip": pd.Categorical([10115, 20095] * 60),
            "place": [[at % 3, at % 5 / 2] for at in range(120)],
        }
    )
    som = SOM(random_state=0).fit(frame)
    assert som.column_names() == ["wait", "zip = 10115", "zip = 20095", "place 1", "place 2"]
    assert_array_equal(som.encode(frame.assign(wait=seconds.as_unit("ns"))), som.encode(frame))
    with pytest.raises(pysom.DataError, match="a list of 1 numbers, where others have 2"):
        SOM().fit(frame.assign(place=[[1], [2, 3]] * 60))


def test_a_column_of_text_may_come_through_a_column_transformer():
    steps = ColumnTransformer([("map", SOM(shape=(1, 2)), ["mass", "coat"])])
    result = steps.set_output(transform="pandas").fit_transform(animals())
    assert list(result.columns) == list(steps.get_feature_names_out()) == ["map__som0", "map__som1"]
