"""The cluster's SVM, with Dask's tasks run in this process."""

import dask
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import pysom
from pysom import TreeClassifier, _core, distributed
from pysom.common.keys import positions_in
from pysom.distributed import classifier, descent, loss, sampling, svm, vocabulary
from pysom.distributed.partitions import as_partitions, load
from pysom.trees.classify.linear_model import fit_linear_model
from pysom.trees.classify.svm import Examples
from pysom.trees.classify.training import distinct_examples


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr(classifier, "SAMPLE_ITEMS", 300)
    with dask.config.set(scheduler="sync"):
        yield


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    """Sorted by class, so that no partition is like the whole."""
    folder = pysom.datasets.make_xml_corpus(tmp_path_factory.mktemp("xml"), 1500, random_state=0)
    return pysom.read_xml(folder)


def split(X, count=4):
    return [X[part] for part in np.array_split(np.arange(len(X)), count)]


@pytest.mark.parametrize("n_machines", [1, 8, 11])
def test_hinge_sums_are_the_textbook_ones(n_machines):
    rng = np.random.default_rng(n_machines)
    matrix = sparse.random(60, 15, 0.3, "csr", np.float32, rng)
    weights = rng.normal(size=(16, n_machines)).astype(np.float32)
    costs, classes, targets = rng.random(60), rng.integers(0, 11, 60), np.arange(n_machines)
    losses, gradients, curvatures = _core.hinge_sums(
        matrix, 0.5, costs, classes, targets, weights, True
    )
    rows = np.column_stack([matrix.toarray(), np.full(60, 0.5)])
    signs = np.where(classes[:, None] == targets, 1, -1)
    depths = np.maximum(0, 1 - signs * (rows @ weights))
    assert_allclose(losses, costs @ depths**2 / 2, rtol=1e-5)
    assert_allclose(gradients, -rows.T @ (costs[:, None] * signs * depths), atol=1e-4)
    assert_allclose(curvatures, (rows**2).T @ (costs[:, None] * (depths > 0)), atol=1e-4)
    with pytest.raises(ValueError, match="do not match"):
        _core.hinge_sums(matrix, 0.5, costs, classes, targets, weights[1:], True)


@pytest.mark.parametrize(
    ("n_classes", "options"),
    [
        (2, {"validation_fraction": 0.0}),
        (6, {"class_weight": {"style1": 3.0, "style2": 0.0}}),
        (3, {"kernel": "activation_mask", "som": pysom.SOMSD(shape=(8, 8))}),
    ],
)
def test_the_weights_are_those_that_the_local_solver_finds(
    generated, monkeypatch, n_classes, options
):
    monkeypatch.setattr(svm, "FINAL_TOLERANCE", 1e-6)
    monkeypatch.setattr(svm, "MACHINES_AT_ONCE", 4)
    X, y = (each[np.arange(250 * n_classes)] for each in generated)
    model = distributed.fit(TreeClassifier(C=3, random_state=0, **options), split(X), y)
    remote, codes = model.model_, np.searchsorted(model.classes_, y)
    weights = np.array([options.get("class_weight", {}).get(own, 1.0) for own in y])
    items = Examples(np.arange(len(y)), codes, weights, len(y), n_classes)
    distinct, examples = distinct_examples(X, items)
    space = remote.space
    local = fit_linear_model(
        space, [space.epsilon], space.contents(distinct), examples, model._make_search()
    )[0]
    places = positions_in(remote.keys, local.keys)
    expected = local.coef[places].toarray() * (places >= 0)[:, None]
    assert np.linalg.norm(remote.coef.toarray() - expected) < 0.03 * np.linalg.norm(expected)
    if "class_weight" not in options:  # which also moves the intercepts
        assert_allclose(remote.intercept, local.intercept, atol=0.03)


def test_accuracy_and_familiarity_are_as_locally(generated):
    X, y = generated
    train, test = np.flatnonzero(np.arange(1500) % 3), np.arange(0, 1500, 3)
    X_train, y_train = X[train], y[train]
    local = TreeClassifier(random_state=0).fit(X_train, y_train)
    remote = distributed.fit(TreeClassifier(random_state=0), split(X_train), y_train)
    strangers = pysom.Forest.from_strings(["(never (seen before))"])
    familiar = remote.is_familiar(X[test] + strangers)
    assert familiar[:-1].mean() > 0.9
    assert not familiar[-1]
    accuracy = remote.score(X[test], y[test])
    assert accuracy == pytest.approx(local.score(X[test], y[test]), abs=0.02)


def test_probabilities_match_the_accuracy(generated):
    X, y = generated
    train, test = np.flatnonzero(np.arange(1500) % 3), np.arange(0, 1500, 3)
    gaps = []
    # So small a sample holds out few items, and one fit's calibration is noisy.
    for seed in range(4):
        model = distributed.fit(TreeClassifier(random_state=seed), split(X[train]), y[train])
        gaps.append(model.predict_proba(X[test]).max(axis=1).mean() - model.score(X[test], y[test]))
    assert np.abs(gaps).mean() < 0.05


def test_held_out_items_take_no_part_until_they_are_scored(generated):
    X, y = generated
    shuffled = np.random.default_rng(0).permutation(y)
    model = TreeClassifier(C=100, blocks={"shapes": 1.0, "siblings": 1.0}, random_state=0)
    distributed.fit(model, split(X), shuffled)
    assert model.validation_error_ > 0.7
    assert model.score(X, shuffled) > 0.45


def test_copies_and_files_beyond_the_sample_do_not_flatter_the_validation(write):
    rng, model = np.random.default_rng(0), TreeClassifier(C=100, random_state=0)
    X = pysom.Forest.from_strings([f"(p w{n} v{n})" for n in range(300)] * 5)
    assert (
        distributed.fit(model, split(X), np.tile(rng.integers(0, 2, 300), 5)).validation_error_
        > 0.3
    )
    assert model.was_trained_on(X[:1] + pysom.Forest.from_strings(["(p)"])).tolist() == [
        True,
        False,
    ]
    for file, label in enumerate(rng.integers(0, 2, 150)):
        path = write(f"in/{file}.trees", "".join(f"{label} (p f{file}x r{n})\n" for n in range(10)))
    X, y = pysom.read(path.parent)
    assert distributed.fit(model, split(X), y).validation_error_ > 0.3


@pytest.mark.parametrize("last", [LinearSVC(), Ridge()], ids=repr)
def test_a_pipeline_predicts(generated, last):
    X = generated[0][::10]
    model = make_pipeline(pysom.TreeFeatures(random_state=0), last).fit(X, np.arange(150) % 2)
    assert_allclose(distributed.predict(model, split(X)).compute(), model.predict(X), atol=1e-6)


def test_a_small_corpus_gives_the_local_model(generated):
    X, y = (each[np.arange(0, 1500, 6)] for each in generated)
    remote = distributed.fit(TreeClassifier(random_state=0), split(X), y)
    local = TreeClassifier(random_state=0).fit(X, y)
    assert_array_equal(remote.predict_proba(X), local.predict_proba(X))


def test_items_without_a_class_help_as_they_do_locally(generated, monkeypatch):
    X, y = (each[np.arange(0, 1500, 5)] for each in generated)
    y = np.where(np.arange(300) % 10, None, y)
    remote = distributed.fit(TreeClassifier(random_state=0), split(X), y)
    local = TreeClassifier(random_state=0).fit(X, y)
    assert remote.n_unlabelled_ > 200
    assert_array_equal(remote.predict_proba(X), local.predict_proba(X))
    monkeypatch.setattr(classifier, "SAMPLE_ITEMS", 100)
    assert 90 < distributed.fit(remote, split(X), y).n_unlabelled_ <= 100


def test_a_class_that_the_sample_lacks_is_learned(generated, monkeypatch):
    X, y = generated
    rare = pysom.Forest.from_strings(["(item (ring gold))", "(item (ring gold) title)"])
    samples, draw = [], classifier.draw_sample
    monkeypatch.setattr(
        classifier, "draw_sample", lambda *given: samples.append(draw(*given)) or samples[0]
    )
    labels = [*y[:-100], *[None] * 100, "rare", "rare"]
    model = distributed.fit(TreeClassifier(random_state=2), [*split(X), rare], labels)
    assert 0 not in samples[0].classes
    assert model.predict(["(item (ring gold) year)"]).tolist() == ["rare"]


def test_the_passes_are_few_and_the_model_is_bounded(generated, monkeypatch):
    passes, sums = [], loss.RemoteLoss.sums
    monkeypatch.setattr(
        loss.RemoteLoss, "sums", lambda *given, **more: passes.append(1) or sums(*given, **more)
    )
    monkeypatch.setattr(vocabulary, "MOST_FEATURES", 1800)
    monkeypatch.setattr(vocabulary, "MOST_COUNTED", 2500)
    X, y = generated
    blocks = {"siblings": 1.0, "shapes": 1.0, "mask": 1.0}
    model = distributed.fit(TreeClassifier(blocks=blocks, random_state=0), split(X), y)
    assert 3 < len(passes) < 40
    assert len(model.model_.keys) <= 1800
    assert model.score(X, y) > 0.9


def test_stopping_early_is_reported(generated, monkeypatch):
    monkeypatch.setattr(descent, "MAX_PASSES", 1)
    with pytest.warns(UserWarning, match="not converged"):
        distributed.fit(TreeClassifier(random_state=0), split(generated[0]), generated[1])


def test_a_sample_is_the_same_however_the_corpus_is_parted(generated, monkeypatch):
    X, y = generated
    monkeypatch.setattr(sampling, "SAMPLE_NODES", X.n_nodes // 10)
    monkeypatch.setattr(sampling, "FEWEST_ITEMS", 10)
    for count in (1, 7):
        parts = load(as_partitions(split(X, count)), y)
        sample = sampling.draw_sample(parts, 1000, np.random.default_rng(0))
        assert_array_equal(
            sample.items, np.sort(np.random.default_rng(0).choice(1500, len(sample.items), False))
        )
        assert len(sample.items) in (149, 150)
        assert sample.forest.names == X[sample.items].names
        assert_array_equal(sample.classes, y[sample.items])


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_sample_of_one_class_is_enough_to_start_from(generated, monkeypatch, class_weight):
    monkeypatch.setattr(classifier, "SAMPLE_ITEMS", 20)
    rare = pysom.Forest.from_strings(["(item (ring gold))", "(item (ring gold) title)"])
    model = TreeClassifier(class_weight=class_weight, random_state=0)
    distributed.fit(model, [generated[0], rare], [0] * 1500 + [1, 1])
    assert model.predict(generated[0][:50] + rare).tolist() == [0] * 50 + [1, 1]


def test_a_masks_options_are_checked_before_it_is_fitted(generated):
    with pytest.raises(ValueError, match="epsilon"):
        distributed.fit(pysom.ActivationMask(epsilon=-1), split(generated[0]))
