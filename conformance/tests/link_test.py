"""A port behind a link that is slow, or that fails."""

import hashlib
import shutil
import sys
from pathlib import Path

import pytest

from conformance.tests.support import karat

PORT = Path("conformance/tests/libodd.so").absolute()
FEW = "--filter=max_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell"
MANY = "--filter=max_pool2d/f32/nchw/2x3x*"


def through(state, mode, *words, **environment):
    launcher = f"--launcher={sys.executable} conformance/tests/relay.py {state} {mode}"
    return karat("run", PORT, MANY, launcher, *words, **environment)


def test_a_slow_link_costs_no_round_trip_a_case(tmp_path):
    done = through(tmp_path / "trips", "trips")
    assert (done.status, done.statuses) == (0, {"exact"})
    assert 0 < int((tmp_path / "trips").read_text()) < len(done.cases) / 10


def test_what_a_port_prints_stays_with_its_case_when_calls_are_sent_ahead():
    done = karat("run", PORT, MANY, ODDITY="print")
    sound = [case for case in done.cases if "POOL-4" in case["rules"]]
    printing = {case["id"] for case in sound if "hello" in case.get("printed", "")}
    victims = {case["id"] for case in sound if case["id"].split("/")[3].endswith("x6")}
    assert printing >= victims != set()
    # Some cases follow an earlier call of another width.
    assert all("after_" in each or "then_" in each for each in printing - victims)


def test_a_launcher_may_mix_standard_error_into_the_wire():
    done = karat("run", PORT, MANY, """--launcher=sh -c '"$@" 2>&1' sh""")
    assert (done.status, done.statuses) == (0, {"exact"})


def test_a_dropped_connection_is_made_again_and_fails_no_case(tmp_path):
    done = through(tmp_path / "state", "drop")
    assert done.cases == karat("run", PORT, MANY).cases
    assert (done.status, done.report["ports"][0]["lost_connections"]) == (0, 1)
    assert "the connection was lost" in done.out


def test_a_board_that_stays_away_loses_no_finished_result(tmp_path):
    done = through(tmp_path / "state", "gone")
    assert "cannot start it again" in done.complaint()
    assert "no route to host" in done.report["error"]
    assert (done.report["complete"], done.report["passed"]) == (False, False)
    assert len(done.cases) > 10
    assert done.cases == karat("run", PORT, MANY).cases[: len(done.cases)]


def test_a_port_that_dies_is_not_taken_for_a_dropped_connection():
    for oddity in ("crash", "abort", "exit"):
        done = karat("run", PORT, FEW, "--launcher=env", ODDITY=oddity)
        assert [case["status"] for case in done.cases] == ["exact", "exact", "crash", "exact"]
        assert done.report["ports"][0]["lost_connections"] == 0


def test_a_worker_that_is_killed_as_it_answers_is_not_taken_for_one_either(tmp_path):
    launcher = f"--launcher={sys.executable} conformance/tests/relay.py {tmp_path}/state kill"
    done = karat("run", "reference", "--filter=random_bits/u32/?????/*", launcher, "--no-diagnosis")
    assert (done.status, done.report["ports"][0]["counts"]["crash"]) == (1, 1)


@pytest.fixture
def board(tmp_path):
    """A launcher that, like ssh, hands its words to a shell in another folder."""
    (tmp_path / "board").mkdir()
    (tmp_path / "go").write_text('cd "$(dirname "$0")/board" && exec sh -c "$*"\n')
    return f"--launcher=sh {tmp_path}/go"


@pytest.mark.parametrize("oddity", ["wears_out", "gets_killed"])
def test_a_crash_that_earlier_calls_have_caused_is_not_tried_again(board, oddity):
    some = "--filter=max_pool2d/f32/nchw/2x3x4x*/k2x2s2x2/bell"
    for launcher in (board, "--launcher=env"):
        done = karat("run", PORT, some, launcher, "--no-diagnosis", ODDITY=oddity)
        assert (done.status, done.statuses) == (1, {"exact", "crash"})
        assert done.report["ports"][0]["lost_connections"] == 0
        assert "heap overflow" in done.out


def test_the_digest_is_of_the_file_that_was_loaded(tmp_path, board):
    (tmp_path / "lib.so").write_text("another build")
    shutil.copy(PORT, tmp_path / "board/lib.so")
    (port,) = karat("run", "./lib.so", FEW, board, cwd=tmp_path).report["ports"]
    assert port["digest"] == "sha256:" + hashlib.sha256(PORT.read_bytes()).hexdigest()


def test_a_file_that_changes_during_the_run_gets_no_verdict(tmp_path):
    library = shutil.copyfile(PORT, tmp_path / "lib.so")
    launcher = """--launcher=sh -c 'echo >>"$2"; exec "$@"' sh"""
    done = karat("run", library, FEW, launcher, "--no-diagnosis", ODDITY="abort")
    assert "changed while it was being tested" in done.complaint()
    assert "digest" not in done.report["ports"][0]


@pytest.mark.parametrize("name", ["my port.so", "it's $(touch x); a*.so"])
def test_paths_reach_the_worker_as_they_are(tmp_path, board, name):
    library = shutil.copy(PORT, tmp_path / name)
    worker = shutil.copy("conformance/karat_worker", tmp_path / "the worker")
    for launcher in (board, "--launcher=env"):
        assert karat("run", library, FEW, launcher, f"--worker={worker}").statuses == {"exact"}
    assert list((tmp_path / "board").iterdir()) == []


def test_a_space_that_is_quoted_already_stays_one(tmp_path, board):
    library = shutil.copy(PORT, tmp_path / "my port.so")
    worker = f"--worker={Path('conformance/karat_worker').absolute()}"
    assert karat("run", f"'{library}'", FEW, board, worker).statuses == {"exact"}
