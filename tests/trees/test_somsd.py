import networkx as nx
import numpy as np
import pytest
import textbook.maps
import textbook.somsd
import textbook.trees
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from pysom import SOMSD, ActivationMask, Forest, SOMSDClassifier
from pysom.maps.training import presentation_order
from pysom.trees.somsd.training import INERTIA

encodings = pytest.mark.parametrize("encoding", ["siblings", "positional"])
topologies = st.sampled_from(["rectangular", "hexagonal"])


def with_vectors(tree):
    return (ord(tree[0]) % 3, ord(tree[0]) / 50), tuple(map(with_vectors, tree[1]))


def prepare(items, rng, **options):
    """A map with a random start, and that start."""
    som = SOMSD(shape=(5, 9), n_epochs=1, radius=1.2, random_state=0, **options).fit(
        textbook.trees.forest(items)
    )
    start = rng.random(som.codebook_.shape).astype(np.float32).astype(float)
    start[:, som.encoding_.n_label_features :] *= 6
    return som.set_params(init=start), start


@encodings
@given(st.integers(0, 1000), topologies, st.sampled_from([0.3, (0.9, 0.1)]), st.booleans())
def test_a_batch_epoch_equals_the_textbook(encoding, seed, topology, mu, has_vectors):
    rng = np.random.default_rng(seed)
    items = [textbook.trees.random_tree(rng) for _ in range(12)]
    items = [*map(with_vectors, items)] if has_vectors else items
    som, start = prepare(items, rng, encoding=encoding, topology=topology, mu=mu, max_labels=4)
    som.fit(textbook.trees.forest(items))
    places = textbook.maps.positions(som.shape_, topology)
    inputs, winners = textbook.somsd.somsd_inputs(items, som, start)
    reach = textbook.maps.neighbourhood(places, 1.2)[:, winners]
    held = INERTIA * reach.sum(axis=1).mean()
    assert_allclose(
        som.codebook_,
        (reach @ inputs + held * start) / (reach.sum(axis=1)[:, None] + held),
        atol=1e-5,
    )

    inputs, _ = textbook.somsd.somsd_inputs(items, som, som.codebook_)
    squared = np.square(inputs[:, None] - som.codebook_) @ som.encoding_.metric
    _, *errors = textbook.maps.errors(squared, None, places, 1.2)
    assert_allclose(
        [som.quantization_error_, som.topographic_error_, som.energy_], errors, rtol=1e-3
    )
    roots = [textbook.somsd.somsd_pass(tree, som, som.codebook_, lambda *_: None) for tree in items]
    assert som.labels_.tolist() == som.predict(textbook.trees.forest(items)).tolist() == roots


@encodings
def test_online_training_equals_the_textbook(encoding):
    # Chains of distinct labels, since there the order of the nodes is the same in any version.
    rng = np.random.default_rng(0)
    items = [
        (a, ((b, ((c, ()),)),))
        for a, b, c in (rng.permutation(list("abcde"))[:3].tolist() for _ in range(60))
    ]
    som, codebook = prepare(
        items, rng, encoding=encoding, algorithm="online", learning_rate=(0.8, 0.8)
    )
    som.fit(textbook.trees.forest(items))
    reach, codebook = (
        textbook.maps.neighbourhood(textbook.maps.positions(som.shape_), 1.2),
        codebook.copy(),
    )

    def update(x, winner):
        codebook[:] += 0.8 * reach[winner][:, None] * (x - codebook)

    for item in presentation_order(np.ones(len(items)), np.random.default_rng(0)):
        textbook.somsd.somsd_pass(items[item], som, codebook, update)
    assert_allclose(som.codebook_, codebook, atol=1e-9)


def test_a_pair_of_weights_is_squared():
    encoding = SOMSD(shape=(3, 3), mu=(0.9, 0.1)).fit(["(a b)"]).encoding_
    assert_allclose([encoding.label_weight, encoding.slot_weight], [0.81, 0.01])


@given(st.sampled_from([0, 1, 1.5, 3]), st.sampled_from([0, 0.4, 1]), topologies)
def test_mask_products_are_the_papers_double_sum(epsilon, eta, topology):
    rng = np.random.default_rng(1)
    items = [textbook.trees.random_tree(rng) for _ in range(6)]
    som = SOMSD(shape=(6, 7), topology=topology, n_epochs=1, radius=1.0)
    mask = ActivationMask(som, epsilon=epsilon, eta=eta, random_state=0)
    features = mask.fit_transform(textbook.trees.forest(items))
    places = textbook.maps.positions((6, 7), topology)
    gaps = np.sqrt(textbook.maps.squared_distances(places, places))
    Q = (gaps <= epsilon + 1e-9) * (1 - eta * gaps / (epsilon or 1))
    winners = [
        textbook.somsd.somsd_inputs([tree], mask.som_, mask.som_.codebook_)[1] for tree in items
    ]
    expected = [[sum(Q[a] @ Q[b] for a in x for b in y) for y in winners] for x in winners]
    assert_allclose((features @ features.T).toarray(), expected)


def test_a_shared_vertex_activates_once_but_each_of_its_edges_is_a_sibling_input():
    X = Forest.from_dags([nx.DiGraph([("r", "a"), ("r", "b"), ("a", "c"), ("b", "c")])])
    for encoding, count in [("positional", 4), ("siblings", 5)]:
        assert (
            ActivationMask(SOMSD(shape=(4, 4), encoding=encoding), epsilon=0).fit_transform(X).sum()
            == count
        )


@encodings
def test_unseen_labels_and_wider_nodes_get_units(encoding):
    som = SOMSD(shape=(5, 5), encoding=encoding, random_state=0).fit(["(a b c)", "(a b)"])
    first, second = som.predict(["(new b c d e f)", "(other b c d e f)"])
    assert first == second
    assert som.score(["(new b c d e f)"]) < som.score(["(a b c)"])


def test_a_huge_vocabulary_keeps_the_codebook_small():
    som = SOMSD(shape=(8, 8), n_epochs=2).fit([f"(r w{i} v{i})" for i in range(20_000)])
    assert som.codebook_.shape == (64, 1024 + 1 + 4)


@encodings
@pytest.mark.parametrize("init", ["random", "pca"])
def test_threads_change_no_bit_and_weights_are_repeats(documents, encoding, init):
    X, options = (
        documents[0],
        {"shape": (20, 20), "n_epochs": 3, "encoding": encoding, "init": init},
    )
    first, *others = (
        SOMSD(**options, random_state=0, n_jobs=n).fit(X + X[:99]) for n in (1, 2, 3, 8)
    )
    weighted = SOMSD(**options, random_state=0).fit(X, sample_weight=1 + (np.arange(len(X)) < 99))
    for other in (*others, weighted):
        assert_array_equal(other.codebook_, first.codebook_)


@pytest.mark.parametrize("seed", range(3))
def test_the_map_does_not_shrink_into_one_unit(inex, seed):
    som = SOMSD(mu=0.05, radius=(10, 0.6), random_state=seed).fit(inex[0])
    assert len(set(som.place(inex[0]).assignment.winners)) > 300


def test_the_classifier_takes_the_nearest_root_on_the_map(documents):
    X, y = documents
    model = SOMSDClassifier(random_state=0).fit(X[::2], y[::2])
    places = model.som_.grid_.positions
    gaps = textbook.maps.squared_distances(
        places[model.som_.predict(X[1::2])], places[model.som_.labels_]
    )
    for row, predicted in zip(gaps, model.predict(X[1::2]), strict=True):
        names, votes = np.unique(y[::2][row == row.min()], return_counts=True)
        assert predicted == names[votes.argmax()]


def test_labels_far_from_zero_win_their_nearest_unit():
    labels = np.random.default_rng(0).normal(size=(200, 2)) + np.array([1.7e9, 0])
    forest = textbook.trees.forest([(tuple(label), ()) for label in labels])
    som = SOMSD(shape=(7, 7), random_state=0).fit(forest)
    squared = np.square(labels[:, None] - som.codebook_[:, :2]).sum(axis=2)
    assert som.labels_.tolist() == squared.argmin(axis=1).tolist()
    assert len(set(som.labels_)) > 30
