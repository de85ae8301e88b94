import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.utils import estimator_checks

import pysom
from pysom import SOMSD, ActivationMask, Forest, SOMSDClassifier, TreeClassifier, TreeKernel
from pysom.trees.classify import svm

KERNELS = ["auto", "activation_mask", "st", "sst", "pt"]
OBJECTS = [TreeKernel("sst", leaves="words"), ActivationMask(SOMSD(shape=(20, 20)), eta=0)]


@pytest.mark.parametrize("kernel", KERNELS + OBJECTS, ids=repr)
def test_it_learns_the_same_on_any_threads_and_in_any_batch(documents, kernel):
    X, y = documents
    first, second = (
        TreeClassifier(kernel, random_state=0, n_jobs=n).fit(X[::2], y[::2]) for n in (1, 3)
    )
    scores = first.decision_function(X[1::2])
    assert first.score(X[1::2], y[1::2]) > 0.75
    assert_array_equal(scores, second.decision_function(X[1::2]))
    assert_array_equal(first.classes_[scores.argmax(axis=1)], first.predict(X[1::2]))
    assert_allclose(first.decision_function(X[7]), scores[[3]], atol=1e-12)
    assert first.predict(X[:0]).shape == (0,)


@pytest.mark.parametrize("cost", [0.5, 30])
def test_the_solver_reaches_liblinears_solution(documents, monkeypatch, cost):
    monkeypatch.setattr(svm, "FINAL_TOLERANCE", 1e-4)
    X, y = documents
    X, y = X + X[:40], np.concatenate([y, y[-40:]])  # equal trees of different classes
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    linear = TreeClassifier(C=cost, random_state=0).fit(X, y, weights)
    features = linear.model_.space.features(X, 1).matrix()
    kernel = TreeClassifier("st", C=cost, decay=0.4).fit(X, y, weights)
    subtrees = TreeKernel("st").fit(X).features(X)
    for model, table, bias in [(linear, features, 0.1), (kernel, subtrees, 1)]:
        reference = LinearSVC(C=cost, tol=1e-9, dual=False, intercept_scaling=bias**0.5).fit(
            table, y, weights
        )
        assert_allclose(model.decision_function(X), reference.decision_function(table), atol=3e-3)


def test_the_solver_converges_where_momentum_alone_would_diverge():
    rng, size, width, cost = np.random.default_rng(0), 20_000, 100, 30
    places = np.repeat(np.arange(size), width), rng.zipf(1.2, size * width) % 5000
    features = normalize(sparse.csr_matrix((np.ones(size * width, np.float32), places)).sqrt())
    classes = 1 * (rng.random(size) < 0.17)
    examples = svm.Examples(np.arange(size), classes, np.ones(size), size, 2)
    duals = svm.solve(features, examples, cost, 1)[0].toarray()[0]
    scores, signs = features @ (duals @ features) + duals.sum(), 2 * classes - 1
    # At the optimum each dual is the slope of its row's loss.
    assert_allclose(duals / (2 * cost), signs * (1 - signs * scores).clip(min=0), atol=0.1)


def test_a_given_kernel_equals_the_named_one(documents):
    X, y = documents[0][::3], documents[1][::3]
    gram = TreeKernel("sst", decay=0.4).fit_transform(X)
    expected = TreeClassifier("sst", C=1, decay=0.4, random_state=0).fit(X, y).predict_proba(X)
    given = TreeClassifier("precomputed", C=1, random_state=0)
    assert_allclose(given.fit(gram, y).predict_proba(gram), expected, atol=0.05)
    assert given.answer(gram).familiar is None
    assert cross_val_score(given, gram, y, cv=2).mean() > 0.6
    given.set_params(kernel=lambda a, b: TreeKernel("sst", decay=0.4).fit(b).transform(a))
    assert_allclose(given.fit(X, y).predict_proba(X), expected, atol=0.05)
    with pytest.raises(ValueError, match="no explicit features"):
        given.explain(X)


def test_a_kernel_model_keeps_only_its_support_trees():
    X = [f"(a b c{' d' * (i % 4)})" for i in range(8)] + ["(x y)", "(x (y z))"]
    model = TreeClassifier("pt", C=100, decay=0.8).fit(X + ["(a b)"], [0] * 8 + [1, 1, 0])
    assert len(model.model_.kernel.trees_) < 7


def test_class_weights_settle_a_tie():
    X, y = ["(a b)"] * 4 + ["(x y)"] * 9, ["rare"] + ["common"] * 12
    assert TreeClassifier(C=1).fit(X, y).predict(X[:1]) == ["common"]
    for option in ("balanced", {"rare": 10}):
        model = TreeClassifier(C=1, class_weight=option).fit(X, y)
        assert model.predict(X[:1]) == ["rare"]
        assert model.decision_function(X).shape == (13,)


@pytest.mark.parametrize("kernel", KERNELS)
def test_classes_of_one_member_are_learned(kernel):
    X, y = ["(a b)", "(c d)", "(e f)", "(e f g)", "(e f f)"], list("pqrrr")
    assert TreeClassifier(kernel, random_state=0).fit(X, y).predict(X).tolist() == y
    assert TreeClassifier(kernel, random_state=0).fit(X[:2], y[:2]).predict(X[:2]).tolist() == y[:2]


def test_dags_with_vector_labels_are_classified():
    rng, graphs = np.random.default_rng(0), []
    for i in range(40):
        graphs.append(graph := nx.DiGraph([(0, 1), (0, 2), (1, 3), (2, 3)]))
        nx.set_node_attributes(
            graph, {v: 1e4 + rng.normal(3 * (i % 2), 1, 2) for v in graph}, "label"
        )
    model = TreeClassifier(som=SOMSD(shape=(8, 8)), random_state=0)
    assert cross_val_score(model, Forest.from_dags(graphs), np.arange(40) % 2, cv=2).mean() > 0.9


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (None, "y is None"),
        ([1, 1], "two classes"),
        ([1], "1 entries"),
        ([0.5, 1], r"y\[0\] is 0.5.*TreeFeatures"),
        ([[0, 1], [1, 1]], "several columns.*TreeFeatures"),
        ([None, None], "No item has"),
        (["a", 1], "mixes"),
    ],
)
def test_bad_classes_are_named(y, cause):
    with pytest.raises(ValueError, match=cause):
        TreeClassifier().fit(["(a)", "(b)"], y)


@pytest.mark.parametrize(
    ("kernel", "option"),
    [
        ("auto", {"decay": 0.1}),
        ("activation_mask", {"blocks": ["words"]}),
        ("activation_mask", {"vectors": {"b": [1.0]}}),
        ("sst", {"epsilon": 1}),
        (TreeKernel(), {"som": SOMSD()}),
        (ActivationMask(SOMSD()), {"som": SOMSD()}),
    ],
    ids=str,
)
def test_an_option_that_the_kernel_would_ignore_is_refused(kernel, option):
    with pytest.raises(ValueError, match=f"no use for {next(iter(option))}"):
        TreeClassifier(kernel, **option).fit(["(a)", "(b)"], [0, 1])


def test_scikit_learns_protocols_hold(documents):
    for model in (TreeClassifier(), SOMSDClassifier(), pysom.TreeFeatures(), ActivationMask()):
        for check in (
            estimator_checks.check_no_attributes_set_in_init,
            estimator_checks.check_parameters_default_constructible,
            estimator_checks.check_get_params_invariance,
            estimator_checks.check_set_params,
        ):
            check(type(model).__name__, model)
    search = GridSearchCV(TreeClassifier(random_state=0), {"C": [0.1, 10]}, cv=2)
    assert search.fit(*documents).best_score_ > 0.75
    assert -search.set_params(scoring="neg_log_loss").fit(*documents).best_score_ < 0.5


@pytest.mark.parametrize("n_classes", [2, 4, 11])
def test_machines_solved_together_are_those_solved_alone(n_classes):
    rng = np.random.default_rng(0)
    features = normalize(sparse.random(300, 200, 0.15, "csr", np.float32, rng))
    examples = svm.Examples(
        rng.integers(0, 300, 400), rng.integers(0, n_classes, 400), rng.random(400), 300, n_classes
    )
    offsets = rng.normal(0, 0.3, (300, len(svm.targets_for(n_classes))))
    together, alone = (
        svm.solve(data, examples, 3, 2, scored_rows=np.arange(300), offsets=offsets, tolerance=1e-4)
        for data in (features, (features @ features.T).toarray())
    )
    assert_allclose(together[1], alone[1], atol=1e-3)
    own = (together[0] @ features @ features.T).toarray().T + together[0].sum(axis=1).A1
    assert_allclose(together[1], own + offsets, atol=1e-3)


def test_each_tree_and_vector_of_a_line_counts(write):
    lines = [
        f"{'abc'[i % 3]} |BT| (S w{i} x) |BT| (T {'yes' if i % 3 == 1 else 'no'}) |ET| "
        f"{1 + (i % 3 == 2)}:1 |EV|"
        for i in range(30)
    ]
    X, y = pysom.read_trees(write("pairs.txt", "\n".join(lines)))
    model = TreeClassifier(random_state=0).fit(X[:21], y[:21])
    assert model.score(X[21:], y[21:]) == 1
    second, third = model.explain(X[22:24])
    assert "yes" in second.contributions[0].path
    assert third.contributions[0].path.endswith(":2")
    total = third.intercept + sum(part.value for part in third.contributions)
    assert total == pytest.approx(third.decision, abs=1e-6)


def test_a_word_is_credited_and_not_its_paragraph(write):
    for i in range(20):
        path = write(
            f"news/{i % 2}/{i}.xml", f"<d><p>Prices of {['steel', 'Wheat,'][i % 2]} n{i}</p></d>"
        )
    X, y = pysom.read(path.parents[1])
    (answer,) = TreeClassifier(epsilon=1, random_state=0).fit(X, y).explain(X[-1])
    assert answer.contributions[0].path == "/d/p/Wheat,"
    total = answer.intercept + sum(part.value for part in answer.contributions)
    assert total == pytest.approx(answer.decision, abs=1e-6)


def test_a_forest_read_another_way_is_refused(corpus, documents):
    model = TreeClassifier(C=1).fit(*documents)
    with pytest.raises(ValueError, match="text=False against text=True"):
        model.predict(pysom.read_xml(corpus, text=True)[0])
    with pytest.raises(ValueError, match="collapse"):
        model.predict(documents[0].collapse())
    assert_array_equal(model.predict(documents[0].to_strings()), model.predict(documents[0]))


@pytest.mark.parametrize("is_binary", [False, True])
@pytest.mark.parametrize(
    "options",
    [{}, {"kernel": "activation_mask"}, {"kernel": "st"}, {"som": SOMSD(encoding="positional")}],
    ids=repr,
)
def test_contributions_add_up_to_the_decision(documents, options, is_binary):
    X, y = documents
    model = TreeClassifier(**options, random_state=0).fit(
        X[::2], (y == y[0])[::2] if is_binary else y[::2]
    )
    new = X[1::8] + Forest.from_strings(["(unseen)"])
    scores = model.decision_function(new).reshape(len(new), -1).max(axis=1)
    for top in (None, 2):
        answers = model.explain(new, top=top)
        totals = [
            a.intercept + a.rest + sum(part.value for part in a.contributions) for a in answers
        ]
        assert_allclose(totals, scores, atol=1e-6)
        assert [a.prediction for a in answers] == model.predict(new).tolist()


def test_the_deciding_subtree_comes_first():
    X = [f"(doc (head title) (body p{i % 5} (ad {'buy' if i % 2 else 'news'})))" for i in range(30)]
    for answer, word in zip(
        TreeClassifier(random_state=0).fit(X, np.arange(30) % 2).explain(X[:2]),
        ["news", "buy"],
        strict=True,
    ):
        assert answer.contributions[0].path in (f"/doc/body/ad({word})", f"/doc/body/ad/{word}")


@pytest.mark.parametrize(("kernel", "most"), [("auto", 0.033), ("activation_mask", 0.035)])
def test_inex_error(inex, kernel, most):
    assert 1 - TreeClassifier(kernel, random_state=0).fit(*inex[:2]).score(*inex[2:]) <= most


@pytest.mark.parametrize(("kernel", "least"), [("auto", 0.88), ("sst", 0.90)])
def test_trec_accuracy(trec, kernel, least):
    assert TreeClassifier(kernel, random_state=0).fit(*trec[:2]).score(*trec[2:]) >= least


def test_a_huge_corpus_is_given_the_least_cost_unless_one_is_set(monkeypatch):
    trees, y = [f"(r a{n % 2} b{n})" for n in range(40)], [0, 1] * 20
    assert TreeClassifier(random_state=0).fit(trees, y).best_params_["C"] == 15
    monkeypatch.setattr("pysom.trees.classify.training.MANY_ITEMS", 39)
    assert TreeClassifier(random_state=0).fit(trees, y).best_params_["C"] == 3
    assert TreeClassifier(C=20, random_state=0).fit(trees, y).best_params_["C"] == 20
