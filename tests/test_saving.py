import errno
import json
import os
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from models.write_fixtures import (
    FRAME,
    NEW_FRAME,
    POINTS,
    TREES,
    answers,
    documents,
    models,
    new_documents,
)

import pysom
from pysom import DataError, saving
from pysom.maps.neighbors import Effort

FIXTURES = sorted((Path(__file__).parent / "models").glob("v*/*.pysom"))


def options_of(model):
    """A mapping of word vectors comes back as a table, which prints another way."""
    return {name: repr(value) for name, value in model.get_params().items() if name != "vectors"}


def test_every_estimator_comes_back_whole(tmp_path):
    for name, model in models().items():
        pysom.save(model, tmp_path / name)
        for again in (pysom.load(tmp_path / name), pickle.loads(pickle.dumps(model))):
            assert answers(again) == answers(model) != {}
            assert vars(again).keys() == vars(model).keys()
            assert options_of(again) == options_of(model)
    assert {path.stem for path in FIXTURES} >= set(models())


def without_wording(cluster):
    _, size, traits, examples = cluster
    return size, [trait.partition(" (")[0] for trait in traits], examples


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_models_of_released_formats_give_their_old_answers(path):
    found = answers(pysom.load(path))
    for name, expected in json.loads(path.with_suffix(".json").read_text()).items():
        if name == "describe" and path.stem.startswith("GraphSOM"):
            # It holds its graph, which is described in today's words.
            assert [*map(without_wording, found[name])] == [*map(without_wording, expected)]
        elif name in ("predict", "describe", "explain", "changes"):
            assert found[name] == expected
        else:
            np.testing.assert_allclose(found[name], expected, atol=1e-5, err_msg=name)


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_model_can_be_saved_again(path, tmp_path):
    model = pysom.load(path)
    pysom.save(model, tmp_path / "again")
    assert answers(pysom.load(tmp_path / "again")) == answers(model)


def test_a_map_knows_its_documents_again_where_sums_round_differently():
    som = pysom.TreeSOM(random_state=0).fit(TREES)
    scores, reasons = som.score_samples(TREES), som.explain(TREES)
    vectors = np.nextafter(som.members_.vectors, 2)
    som._forget()
    som.members_ = replace(som.members_, vectors=vectors)
    np.testing.assert_allclose(som.score_samples(TREES), scores, atol=1e-5)
    assert som.explain(TREES)[-1] == reasons[-1]


def test_a_file_holds_the_constants_of_its_answers(tmp_path):
    som = pysom.SOM(shape=(2, 2), random_state=0).fit(POINTS)
    gapped = [[np.nan, 3, 1]]
    usual = som.score_samples(POINTS + 1), som.impute(gapped)
    som.members_ = replace(som.members_, judging=replace(som.members_.judging, n_near=1))
    som.softness_ = 10.0
    pysom.save(som, tmp_path / "m")
    again = pysom.load(tmp_path / "m")
    assert (again.score_samples(POINTS + 1) > usual[0]).all()
    assert again.impute(gapped)[0, 0] != usual[1][0, 0]


def test_a_file_holds_the_limits_of_its_words_and_alarms(tmp_path):
    som = pysom.SOM(scale=True, random_state=0).fit(FRAME)
    assert len(som.describe()[0].traits) > 1
    assert som.changes(NEW_FRAME)[2]
    som.trait_limits_ = replace(som.trait_limits_, most_traits=1)
    som.change_limits_ = replace(som.change_limits_, far=1000)
    pysom.save(som, tmp_path / "m")
    again = pysom.load(tmp_path / "m")
    assert len(again.describe()[0].traits) == 1
    assert not again.changes(NEW_FRAME)[2]


def test_a_file_holds_what_its_documents_are_checked_by(tmp_path):
    som = pysom.TreeSOM(random_state=0).fit(documents())
    assert som.changes(new_documents())[1]
    lenient = replace(som.schema_.limits, enough_items=100, fewest_witnesses=100)
    som.schema_ = replace(som.schema_, limits=lenient)
    pysom.save(som, tmp_path / "m")
    assert not pysom.load(tmp_path / "m").changes(new_documents())[1]


def test_a_file_holds_the_effort_of_its_search(tmp_path):
    X = np.random.default_rng(0).normal(size=(600, 40))
    som = pysom.SOM(shape=(2, 2), random_state=0).fit(X)
    exact = som.kneighbors(X[:100] + 1)[0]
    slight = Effort(exact_rows=100, probes=(1, 1), bucket_rows=20, links=2)
    som.members_ = replace(som.members_, judging=replace(som.members_.judging, effort=slight))
    pysom.save(som, tmp_path / "m")
    assert pysom.load(tmp_path / "m").kneighbors(X[:100] + 1)[0].sum() > exact.sum()


def test_odd_but_plain_options_are_saved(tmp_path):
    model = pysom.TreeClassifier(
        class_weight={np.int64(1): 2}, random_state=np.random.RandomState(0)
    )
    pysom.save(model.fit(["(a b)", "(c d)"], np.array([1, 2], object)), tmp_path / "m")
    again = pysom.load(tmp_path / "m")
    assert (again.class_weight, again.predict(["(a b)"]).tolist()) == ({1: 2}, [1])
    with pytest.raises(TypeError, match="holds no code"):
        pysom.save(pysom.KernelSOM(kernel=np.inner).fit(POINTS), tmp_path / "m")


@given(st.sampled_from(FIXTURES), st.floats(0, 0.999), st.booleans())
def test_damage_gives_an_error_or_the_right_answers(tmp_path_factory, path, place, is_cut):
    content = bytearray(path.read_bytes())
    content[at := int(place * len(content))] ^= 0x10
    damaged = tmp_path_factory.mktemp("damaged") / "model"
    damaged.write_bytes(content[:at] if is_cut else content)
    try:
        model = pysom.load(damaged)
    except DataError:
        return
    assert not is_cut
    assert answers(model) == answers(pysom.load(path))


@pytest.mark.parametrize(
    ("old", "new", "mends_checksum", "message"),
    [
        (b"rectangular", b"hexagonal", False, "checksum"),
        (b'"version": 1', b'"version": 9', False, "upgrade"),
        (b'"SOM"', b'"os.system"', True, "not a pysom model"),
    ],
)
def test_edited_files_are_refused(tmp_path, old, new, mends_checksum, message):
    with zipfile.ZipFile(Path(__file__).parent / "models/v1/SOM.pysom") as archive:
        members = {name: archive.read(name).replace(old, new) for name in archive.namelist()}
    if mends_checksum:
        members["sha256"] = saving._digest(list(members.values())[:-1])
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(DataError, match=message):
        pysom.load(tmp_path / "m")


def test_a_full_disk_leaves_the_old_file_whole(write, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = write("model", "old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"No space.*model"):
        pysom.save(pysom.SOM().fit(POINTS), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
