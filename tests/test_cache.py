import shutil
from concurrent.futures import ThreadPoolExecutor

import diskcache
import numpy as np
import pytest

from tailkit import cache

pytestmark = pytest.mark.usefixtures("empty_home")


def stored(key, value):
    return cache.cached([key], lambda: {"x": np.full(20_000, value)})["x"][0]


def test_a_result_is_computed_once_until_the_cache_is_cleared():
    assert [stored("a", 1), stored("a", 2), stored("b", 3)] == [1, 1, 3]
    cache.clear()
    assert (cache.size(), stored("a", 4)) == (0, 4)


def test_the_folder_may_be_deleted_while_it_is_in_use(empty_home, caplog):
    with ThreadPoolExecutor(4) as threads:
        for value in range(3):
            assert list(threads.map(stored, range(8), [value] * 8)) == [value] * 8
            assert list(threads.map(stored, range(8), [-1] * 8)) == [value] * 8
            shutil.rmtree(empty_home / "cache")
    assert not caplog.records


def test_a_damaged_entry_is_recomputed_and_harms_no_other(empty_home):
    stored("a", 1)
    (file,) = empty_home.rglob("*.val")
    stored("b", 2)
    file.write_bytes(file.read_bytes()[:1000])
    assert [stored("a", 3), stored("b", 4), stored("a", 5)] == [3, 2, 3]


def test_a_damaged_index_still_gives_results(empty_home):
    stored("a", 1)
    cache._set_up.cache_clear()  # as a new process would find it
    (empty_home / "cache" / "cache.db").write_bytes(b"not a database" * 100)
    assert stored("a", 2) == 2


def test_a_pickle_in_the_cache_is_never_loaded(empty_home, tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "loaded").mkdir, ()

    with diskcache.Cache(empty_home / "cache") as planted:
        planted['["a"]'] = Marker()
    assert stored("a", 1) == 1
    assert not (tmp_path / "loaded").exists()


def test_the_cache_keeps_to_its_limit_and_keeps_the_newest(monkeypatch):
    monkeypatch.setattr(cache, "SIZE_LIMIT", 2**20)
    for key in range(30):
        stored(key, key)
    cache._set_up.cache_clear()  # SQLite's log, of up to 4 MB, goes with the last connection
    assert cache.size() < 1.3 * 2**20
    assert (stored(29, -1), stored(0, -1)) == (29, -1)


def test_the_fingerprint_follows_content_shape_and_type():
    x = np.arange(6.0).reshape(2, 3)
    assert cache.fingerprint(x) == cache.fingerprint(np.asfortranarray(x))
    assert len({cache.fingerprint(y) for y in (x, x + 1, x.reshape(3, 2), x.view(np.int64))}) == 4
