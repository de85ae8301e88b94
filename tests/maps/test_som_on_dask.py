import dask
import dask.array
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs

from pysom import SOM, distributed


@pytest.fixture(autouse=True)
def one_task_at_a_time():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize("options", [{"scale": True}, {"shape": (1, 5)}, {"init": "random"}])
def test_blocks_give_the_local_map_with_gaps_strays_and_repeats(options):
    X = make_blobs(300, 20, centers=5, random_state=1)[0].repeat(2, axis=0)
    X[::14, 3], X[501, 2] = np.nan, 1e7
    local = SOM(n_epochs=4, random_state=0, **options).fit(X)
    array = dask.array.from_array(X, chunks=((250, 0, 349, 1), (15, 5)))
    remote = distributed.fit(SOM(n_epochs=4, random_state=0, **options), array)
    assert_allclose(remote.codebook_, local.codebook_, atol=1e-8)
    assert_array_equal(remote.clusters(), local.clusters())
    assert [each.name for each in remote.describe()] == [each.name for each in local.describe()]


def test_an_infinite_cell_is_named_by_its_row_in_the_whole():
    X = np.zeros((30, 2))
    X[25, 1] = np.inf
    with pytest.raises(ValueError, match=r"X\[25, 1\] is inf"):
        distributed.fit(SOM(), dask.array.from_array(X, chunks=(7, 2)))


def test_masked_cells_are_gaps():
    X = make_blobs(200, 4, random_state=0)[0].round().astype(int)
    masked = np.ma.masked_array(X, np.random.default_rng(0).random(X.shape) < 0.1)
    array, local = dask.array.from_array(masked, chunks=(70, 3)), SOM(random_state=0).fit(masked)
    assert_allclose(
        distributed.fit(SOM(random_state=0), array).codebook_, local.codebook_, atol=1e-8
    )
    assert_array_equal(distributed.predict(local, array), local.labels_)
    assert_array_equal(SOM(random_state=0).fit(array).codebook_, local.codebook_)
