import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal

import tailkit
from benchmarks.verdicts import hyperball
from tailkit.cli.check import check
from tailkit.geometry.distances import Cloud
from tailkit.reproduce.track_record import track_record

RUN_CHECK = "from tailkit.cli.check import check; check.main(standalone_mode=False)"


@pytest.fixture
def file(tmp_path):
    np.save(tmp_path / "ball.npy", hyperball(np.random.default_rng(0), 1100, 32))
    return str(tmp_path / "ball.npy")


def test_check_prints_for_people_and_for_programs(file):
    words = CliRunner().invoke(check, [file, "--tau", "3"], catch_exceptions=False).stdout
    assert "Verdict: boundary" in words
    assert "conjecture" in words
    assert track_record("boundary") in " ".join(words.split())
    fields = json.loads(CliRunner().invoke(check, [file, "--tau", "3", "--json"]).stdout)
    expected = tailkit.check(np.load(file), tau=3)
    assert (fields["verdict"], fields["reason"]) == (expected.verdict, expected.reason)
    assert fields["shares"]["base_rate"] == expected.shares.base_rate.tolist()


def test_a_set_with_no_extremes_prints_no_nan(file):
    words = CliRunner().invoke(check, [file, "--extreme-sd", "10"], catch_exceptions=False).stdout
    assert "Verdict: undecided" in words
    assert "nan" not in words


def test_after_a_restart_the_answer_comes_from_the_cache_without_numba_or_torch(file):
    tailkit.check(np.load(file))
    script = f"{RUN_CHECK}; import sys; assert not {{'numba', 'torch'}} & set(sys.modules)"
    assert b"Verdict: boundary" in subprocess.check_output([sys.executable, "-c", script, file])


def test_two_ranks_share_the_blocks_and_match_one_process_exactly(file, tmp_path, monkeypatch):
    """Rank 0 has the answer in its own cache already, and must help rank 1 all the same."""
    x = np.load(file)
    reason, alone = tailkit.check(x).reason, tailkit.sweep(x)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = {
        "WORLD_SIZE": "2",
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(port),
        "GLOO_SOCKET_IFNAME": socket.if_indextoname(1),
    }
    ranks = [
        subprocess.Popen(
            [sys.executable, "-c", RUN_CHECK, file, "--json"],
            env=os.environ | launch | own,
            stdout=subprocess.PIPE,
        )
        for own in ({"RANK": "0"}, {"RANK": "1", "TAILKIT_HOME": str(tmp_path / "second")})
    ]
    try:
        first, second = (rank.communicate(timeout=300)[0] for rank in ranks)
    finally:
        for rank in ranks:
            rank.kill()
    assert (json.loads(first)["reason"], second) == (reason, b"")

    monkeypatch.setenv("TAILKIT_HOME", str(tmp_path / "second"))
    monkeypatch.delattr(Cloud, "of")
    shared = tailkit.sweep(x)
    assert_array_equal(shared.degrees, alone.degrees)
    assert_array_equal(shared.deltas, alone.deltas)
