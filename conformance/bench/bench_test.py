"""karat bench. The only times that it checks are those that a port makes up."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conformance.bench import targets
from conformance.tests.support import karat

FAST, SLOW = (f"conformance/bench/libclocked_{each}.so" for each in (100, 400))
ONE = "--filter=slice/f32/rows_4096B_aligned/cache"
TWO = "--filter=slice/f32/rows_4096B_*/cache"


def by_port(done):
    return {each["port"]: each for each in done.report["results"]}


def test_times_and_ratios_are_reported():
    done = karat("bench", FAST, SLOW, "reference", ONE, "--threads=3")
    assert done.status == 0, done.err
    fast, slow, reference = by_port(done).values()
    assert (fast["benchmark"], fast["op"], fast["threads"]) == (ONE[9:], "slice", 3)
    assert (fast["seconds"], slow["seconds"]) == pytest.approx((300e-9, 1200e-9))
    assert (fast["fastest_other"], fast["to_fastest_other"]) == ("slow", pytest.approx(4))
    assert (slow["fastest_other"], slow["to_fastest_other"]) == ("fast", pytest.approx(0.25))
    assert fast["to_memory_limit"] == pytest.approx(4 * slow["to_memory_limit"])
    assert (fast["bytes"], fast["clock"], reference["clock"]) == (2 << 20, "port", "worker")
    times = [0, *(reference[name] for name in ("least", "low", "seconds", "high", "most"))]
    assert times == sorted(times)
    assert times[1] > 0
    assert re.search(r"fast +0.30 us .* 4.00x slow\n", done.out)
    assert "limit: memcpy" in done.out


def test_a_wrong_result_gets_no_time():
    """This port is wrong only while it is being timed."""
    done = karat("bench", FAST, SLOW, ONE, ODDITY="cheats")
    assert (done.status, list(by_port(done))) == (1, ["slow"])
    assert "fastest_other" not in by_port(done)["slow"]
    (untimed,) = done.report["untimed"]
    assert (untimed["port"], untimed["status"], untimed["rule"]) == ("fast", "fail", "SLICE-1")
    assert "seconds" not in untimed
    assert "1 of 262144 outputs differ" in done.out


@pytest.mark.parametrize(("oddity", "cause"), [("dies", "signal 6"), ("gives_up", "repeated")])
def test_a_failure_while_timing_costs_no_other_port_its_time(oddity, cause):
    done = karat("bench", FAST, SLOW, TWO, ODDITY=oddity)
    assert done.status == 1
    assert cause in done.report["untimed"][0]["detail"]
    assert [each["port"] for each in done.report["results"]].count("slow") == 2


def test_a_peer_is_timed_and_never_called_right():
    done = karat("bench", f"--peer={FAST}", SLOW, ONE, ODDITY="cheats")
    slow, fast = by_port(done).values()
    assert (done.status, slow["status"], fast["status"]) == (0, "exact", "unjudged")
    assert (slow["fastest_other"], slow["to_fastest_other"]) == ("fast", pytest.approx(0.25))
    assert re.search(r"fast .* \(unjudged\)\n", done.out)


@pytest.mark.parametrize(("oddity", "cause"), [("dies", "signal 6"), ("gives_up", "repeated")])
def test_a_peer_that_fails_loses_one_time_and_fails_no_run(oddity, cause):
    done = karat("bench", SLOW, f"--peer={FAST}", TWO, ODDITY=oddity)
    assert done.status == 0, done.out
    assert re.search(f"fast +not timed: .*{cause}", done.out)
    assert {each["status"] for each in done.report["untimed"]} == {"unsupported"}
    assert [each["port"] for each in done.report["results"]].count("slow") == 2


def test_a_dry_run_takes_an_emulated_port_and_gives_no_time():
    done = karat("bench", "cuda-sim", f"--peer={SLOW}", ONE, "--dry-run")
    assert (done.status, by_port(done)["cuda-sim"]["status"]) == (0, "exact")
    assert not any("seconds" in each for each in done.report["results"])
    assert " us" not in done.out
    assert karat("bench", FAST, ONE, "--dry-run", ODDITY="cheats").status == 1


def test_an_impossible_time_is_replaced_by_the_workers():
    assert by_port(karat("bench", FAST, ONE, ODDITY="absurd_clock"))["fast"]["clock"] == "worker"


def test_device_memory_is_given_back_and_not_held_against_the_hosts():
    done = karat("bench", FAST, TWO, ODDITY="device")
    assert (done.status, len(done.report["results"])) == (0, 2), done.out
    assert "limit" not in done.out


def test_a_view_moves_nothing():
    (view,) = karat("bench", FAST, "--filter=slice/f32/view/cache").report["results"]
    assert (view["bytes"], "to_memory_limit" in view) == (0, False)


def test_a_python_port_times_only_its_function():
    done = karat("bench", "conformance/adapters/numpy_port.py", ONE)
    assert (done.status, by_port(done)["numpy"]["clock"]) == (0, "port")


def test_a_port_that_lacks_an_operation_is_left_out_of_it():
    scalar = "conformance/bench/libscalar32.so"
    done = karat("bench", scalar, FAST, FAST, ONE, "--filter=sparse_validate/*/rank?/1e4")
    assert done.status == 0
    assert [each["port"] for each in done.report["results"]] == ["fast", "fast#2", "scalar32"]
    assert {each["status"] for each in done.report["untimed"]} == {"unsupported"}


def test_the_chart_has_a_dot_for_each_workload_and_names_stay_text(tmp_path):
    done = karat("bench", FAST, SLOW, TWO, "--chart", tmp_path / "c.svg", ODDITY="markup")
    assert "\033" not in done.out
    chart = ElementTree.parse(tmp_path / "c.svg").getroot()
    assert "Speed of <a&b>" in "".join(chart.itertext())
    (four,) = (each.get("x") for each in chart.findall("{*}text") if each.text == "4\u00d7")
    assert [each.get("cx") for each in chart.findall("{*}circle")] == [four, four]


def test_emulated_ports_are_skipped_unless_named():
    done = karat("bench", "--filter=sparse_validate/*/rank2/1e4")
    assert "skipped cuda-sim: it is emulated" in done.out
    assert "reference" in by_port(done)
    assert not {"cuda-sim", "neon"} & by_port(done).keys()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["cuda-sim", ONE], "cuda-sim: it is emulated"),
        ([FAST, "--threads=0"], "--threads takes"),
        ([FAST, ONE, "--filter=pool*"], "no workload matches the filter 'pool*'"),
        ([FAST, ONE, "--exclude=*"], "leaves no workload"),
        ([FAST, "--filter=random_bits/*"], "no port supports"),
        ([FAST, ONE, "--chart=c.svg"], "needs two ports"),
        ([FAST, SLOW, ONE, "--chart=/no/such/c.svg"], "cannot write"),
        ([FAST, SLOW, ONE, "--dry-run", "--chart=c.svg"], "--chart needs times"),
        ([FAST, ONE, "--peer=no_such.so"], "no such library"),
        ([FAST, "--peer=reference", "--filter=random_bits/*"], "no port supports"),
        ([FAST, "--fresh=1"], "--fresh"),
    ],
)
def test_what_cannot_be_done_gets_one_line(words, cause):
    assert cause in karat("bench", *words).complaint()


def test_the_page_has_a_row_for_each_workload_with_a_target():
    ids = karat("bench", "--list").out.split()
    page = Path("docs/performance.md").read_text().partition("<!-- AVX2 rows -->")[2]
    for target in targets.TARGETS:
        chosen = [each for each in ids if target.covers(each)]
        assert chosen, target
        assert [each for each in chosen if f"| `{each}` |" not in page] == []


def test_a_target_is_judged_against_the_fastest_of_its_peers():
    def result(port, seconds):
        times = {"seconds": seconds, "low": seconds, "high": seconds * 1.2}
        return {"benchmark": "a/b", "port": port} | times

    results = [result("x86", 2), result("one", 8), result("two", 5), result("other", 1)]
    for least, verdict in ((2.5, ["2.50", "1 of 1"]), (2.6, ["**2.50**", "**0 of 1**"])):
        summary, rows = targets.judge(targets.Target("T", ("a/*",), ("one", "two"), least), results)
        assert summary[-2:] == verdict
        assert "two" in rows[0]
    with pytest.raises(ValueError, match="no peer"):
        targets.judge(targets.Target("T", ("a/*",), ("three",), 1), results)


def test_a_mean_and_the_memory_limit_have_their_part_in_a_verdict():
    def pair(name, ratio, to_limit):
        ours = {"benchmark": name, "port": "x86", "seconds": 1, "to_memory_limit": to_limit}
        return [ours, {"benchmark": name, "port": "peer", "seconds": ratio}]

    results = [*pair("a/fast", 8, 0.1), *pair("a/slow", 0.5, 0.9), pair("a/alone", 1, 0.1)[0]]
    summary, rows = targets.judge(targets.Target("T", ("a/*",), ("peer",), 1, 2.1, True), results)
    assert (summary[2], summary[-1]) == ("**2.00**", "2 of 2")
    assert [row[2] for row in rows] == ["peer", "peer", "none"]
    summary, rows = targets.judge(targets.Target("T", ("a/*",), ("peer",), 1, 1.9), results)
    assert (summary[2], summary[-1], rows[1][4]) == ("2.00", "**1 of 2**", "**0.50**")


def test_in_avx512_the_page_has_only_the_rows_that_miss_a_target(monkeypatch):
    def pair(name, ratio):
        ours = {"benchmark": name, "port": "x86", "seconds": 1}
        return [ours, {"benchmark": name, "port": "peer", "seconds": ratio}]

    monkeypatch.setattr(targets, "TARGETS", [targets.Target("T", ("a/*",), ("peer",), 1)])
    results = [*pair("a/fast", 2), *pair("a/slow", 0.5), *pair("b/other", 0.5)]
    for in_avx2, names in ((True, ["a/fast", "a/slow", "b/other"]), (False, ["a/slow"])):
        summary, rows = targets.render(results, "A machine.", in_avx2)
        assert "**1 of 2**" in summary
        assert rows.split("`")[1::2] == names


def test_only_the_second_run_of_a_timed_part_counts(tmp_path):
    """The port's clock is a counter, which each step moves on by its own number of nanoseconds."""
    port = tmp_path / "parts.py"
    port.write_text(
        """import time, karat
now = [0.0]
time.perf_counter = lambda: now[0]
def step(nanoseconds):
    now[0] += 1e-9 * nanoseconds.pop()
@karat.kernel(op="slice")
def block(input, begin, size, alignment):
    step([5000])
    karat.timed(step, [100, 700])
    karat.timed(step, [20, 700])
    return input[tuple(slice(b, b + s if s >= 0 else None) for b, s in zip(begin, size))].copy()
"""
    )
    done = karat("bench", port, ONE)
    assert done.status == 0, done.out + done.err
    assert by_port(done)["parts"]["seconds"] == pytest.approx(120e-9, abs=2e-9)
