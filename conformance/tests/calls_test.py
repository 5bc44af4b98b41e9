"""--call and --calls: a user's own shapes."""

import random
import re
import shlex
from pathlib import Path

import pytest

from conformance.tests.support import karat
from golden import casefile, model

PLANTED = "conformance/planted/libplanted.so"
POOL = "max_pool2d f32 input=1x9x36x32 kernel=3,3 stride=2,2 padding=1,1,1,1 layout=NHWC"
CALLS = [
    "philox_block u32 keys=37x2",
    "random_bits u64 shape=3,41",
    "random_int i32 shape=100 minval=0 maxval=49",
    "random_uniform bf16 shape=none",
    "random_normal f16 shape=5,7",
    "random_truncated_normal f64 shape=33",
    "slice u8 input=9x33 begin=1,2 size=7,-1",
    "strided_slice f16 input=4x9x8 begin=0,-1 end=0,min strides=1,-2 ellipsis_mask=1",
    "sparse_validate i64 indices=70x2 shape=13,max order=1,0",
    "sparse_to_dense f32 indices=50x2 shape=13,17 validate_indices=false",
    "sparse_reorder bool indices=50x3 shape=5,6,7",
    POOL,
    "avg_pool2d bf16 input=2x3x9x9 kernel=3,3 stride=1,1 ceil_mode=true count_include_pad=true",
    "winograd_input f16 input=1x6x7x5 padding=1,0,1,0",
    "winograd_filter f32_f16 weights=5x3x3x4",
    "winograd_output f32 input=1x36x4x3 size=5,7",
    "winograd_conv2d f32 input=2x6x7x5 weights=4x3x3x5 padding=1,1,1,1",
]


def words(calls):
    return [f"--call={each}" for each in calls]


def ids(*options):
    done = karat("list", *options)
    assert done.status == 0, done.err
    return done.out.split()


def test_every_operation_takes_a_call_and_the_model_agrees_on_its_cases(tmp_path):
    done = karat("run", "reference", *words(CALLS))
    assert (done.status, done.statuses) == (0, {"exact"}), done.out + done.err
    assert done.report["calls"] == CALLS
    assert len({case["op"] for case in done.cases}) == 17
    assert [case["id"] for case in done.cases] == ids(*words(CALLS))

    assert karat("export", tmp_path, *words(CALLS)).status == 0
    files = list(tmp_path.rglob("*.safetensors"))
    assert len(files) == len(done.cases)
    for case in map(casefile.load, files):
        ours = model.evaluate(case.op, case.params, case.inputs)
        assert model.canonical(case.op, ours) == case.result, case.metadata["id"]


def test_a_call_gets_each_kind_of_data_alignment_and_earlier_call():
    listed = ids(f"--call={POOL}")
    start = "max_pool2d/f32/input=1x9x36x32/kernel=3,3/stride=2,2/padding=1,1,1,1/layout=NHWC/"
    assert listed[0] == start + "bell/after_other_data/own_call"
    kinds = {each.removeprefix(start).split("/")[0] for each in listed}
    assert kinds >= {"negative", "relu", "bell+nan", "subnormal", "minus_inf", "both_zeros", "bits"}
    assert {"src0_dst0", "src8_dst0", "after_other_input"} <= set("/".join(listed).split("/"))


def test_an_id_repeats_its_case_without_the_call(tmp_path):
    listed = ids(*words(CALLS))
    chosen = random.Random(1).sample(listed, 40)
    filters = [f"--filter={each}" for each in chosen]
    assert sorted(ids(*filters)) == sorted(chosen)
    assert karat("export", tmp_path, *filters).status == 0
    # It would refuse to replace a file that differs.
    assert karat("export", tmp_path, *words(CALLS)).status == 0


def test_a_fault_is_found_shrunk_and_repeated():
    fault = {"KARAT_PLANTED": "stem_path_ignores_left_pad"}
    done = karat("run", PLANTED, f"--call={POOL}", **fault)
    assert done.status == 1
    finding = done.findings[0]
    assert "/own_call/shrunk_" in finding["case"]["id"]
    again = karat(*shlex.split(finding["repeat"])[1:], "--no-diagnosis", **fault)
    assert (again.status, [case["id"] for case in again.cases]) == (1, [finding["case"]["id"]])


def test_weights_that_are_cached_by_address_are_found():
    call = "--call=winograd_conv2d f32 input=1x4x4x32 weights=32x3x3x32"
    options = (PLANTED, call, "--filter=*/after_other_weights/*", "--no-diagnosis")
    assert karat("run", *options).status == 0
    assert karat("run", *options, KARAT_PLANTED="weights_cached_by_address").status == 1


def test_bench_times_a_call_and_verify_wants_its_cases(tmp_path):
    timed = karat("bench", "reference", *words([CALLS[9], POOL])).report["results"]
    assert [each["benchmark"] for each in timed] == [
        "/".join([*call.split(), "own_call"]) for call in (CALLS[9], POOL)
    ]
    report = tmp_path / "report.json"
    assert karat("run", "reference", f"--call={POOL}", f"--json={report}").status == 0
    assert karat("report", "verify", report, f"--call={POOL}").status == 0
    assert karat("report", "verify", report, *words([POOL, CALLS[0]])).status == 1


@pytest.mark.parametrize(
    "typed",
    [
        "MAX_POOL2D F32 Layout=nhwc padding=1 stride=2 kernel=3 INPUT=1X9X36X32",
        " max_pool2d\tf32  input = 1 x 9 x 36x32 kernel = 3, 3 stride=2x2 padding=1,1 layout=NHWC ",
        "max_pool2d f32 input=(1, 9, 36, 32), kernel=[3, 3], stride=(2,), padding=1; layout=NHWC",
        "max_pool2d\u00a0f32 input=1\u00d79\u00d736x32 kernel=3 stride=2 padding=1 layout=NHWC",
        POOL + " dilation=1 ceil_mode=False",
    ],
)
def test_a_call_is_read_as_people_type_it(typed):
    assert ids(f"--call={typed}") == ids(f"--call={POOL}")


@pytest.mark.parametrize(
    "text",
    [
        "{0}\n{1}",
        "\ufeff{0}\r\n{1}\r\n",
        "# The stem\r\r{0}  # and a remark\r{1}\r{0}\r",
        "- `{0}`\n- `{1}`\n\n",
        "```text\n{0}\n{1}\n```\n",
        "1. {0}\n2. {1}\n",
        "  --call '{0}' \\\n  --call=\u201c{1}\u201d\n",
        '"{0}",\n"{1}"\n',
    ],
)
def test_a_file_is_read_as_people_save_it(tmp_path, text):
    path = tmp_path / "model.calls"
    path.write_bytes(text.format(POOL, CALLS[6]).encode())
    assert ids("--calls", path) == ids(*words([POOL, CALLS[6]]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("", "it is empty"),
        ("maxpool f32", "'maxpool' is no operation; write one of philox_block, "),
        ("max_pool2d", "'max_pool2d' needs a type"),
        ("max_pool2d input=1x1x4x4", "'input=1x1x4x4' is no type"),
        ("winograd_input bf16 input=1x4x4x1", "'bf16' is no precision; write one of f32, f32_f16"),
        ("sparse_validate f32 indices=3x1 shape=9", "'f32' is no type of sparse_validate"),
        (POOL + " pads=1", "'pads=1' is not NAME=VALUE with a name that max_pool2d has: input, "),
        (POOL + " ceil", "'ceil' is not NAME=VALUE"),
        (POOL + " kernel=2", "'kernel=2' gives kernel a second time"),
        (POOL + " ceil_mode=maybe", "'ceil_mode=maybe' needs true or false"),
        (POOL + " dilation=1,1,1", "'dilation=1,1,1' needs 2 numbers"),
        (POOL + " dilation=1.5", "'dilation=1.5' needs whole numbers"),
        (POOL + " dilation=", "'dilation=' needs whole numbers"),
        (POOL + " dilation=99999999999999999999", "needs whole numbers"),
        (POOL.replace("NHWC", "HWC"), "'layout=HWC' is no layout; write one of NCHW, NHWC"),
        (POOL.replace("1x9", "Nx9"), "'input=Nx9x36x32' needs a shape"),
        (POOL.replace("1x9", "-1x9"), "'input=-1x9x36x32' needs a shape"),
        (POOL.replace(" stride=2,2", ""), "'stride=' is missing"),
        ("winograd_conv2d f32 input=1x4x4x1", "'weights=' is missing"),
        (POOL.replace("padding=1,1,1,1", "padding=3"), "padding_too_large (POOL-10)"),
        ("winograd_conv2d f32 input=1x4x4x2 weights=1x3x3x5", "weights has the wrong shape"),
        (POOL.replace("1x9", "99999x9"), "GiB, and the limit is 1"),
        ("avg_pool2d f32 input=1x1x4000x4000 kernel=2000 stride=1", "the limit is 2^36"),
        ("random_bits u32 shape=" + "1," * 63 + "1 " + "\x1b[31m", r"'\x1b[31m' is not NAME"),
        (f"slice u8 input=1 begin=0 size=1 alignment=64 {'x' * 5000}", "more than 4096 bytes"),
    ],
)
def test_a_malformed_call_names_the_word_at_fault(call, message):
    assert message in karat("run", "reference", f"--call={call}").complaint()


def test_a_file_names_its_bad_line_and_is_not_overwritten(tmp_path):
    path = tmp_path / "calls"
    path.write_text(f"{POOL}\n\n{POOL} colour=red\n")
    assert f"{path}:3: 'colour=red'" in karat("list", "--calls", path).complaint()
    path.write_text("# nothing yet\n")
    assert "has no call" in karat("list", "--calls", path).complaint()
    path.write_text(POOL)
    assert "is an input" in karat("run", "--calls", path, "--html", path).complaint()
    assert "cannot go with" in karat("run", "--calls", path, "--fresh=1").complaint()
    assert "cannot read" in karat("list", "--calls", tmp_path / "none").complaint()


def test_damaged_calls_are_refused_or_listed(tmp_path):
    rng = random.Random(7)
    for _ in range(60):
        text = list(rng.choice(CALLS))
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(text.index(" "), len(text) - 1) if " " in text[:-2] else 0
            text[place : place + rng.randint(0, 1)] = rng.choice("0019x,=- (")
        done = karat("list", f"--call={''.join(text)}")
        if done.status == 0:
            first = done.out.split()[0]
            assert ids(f"--filter={first}") == [first]
        else:
            assert "--call" in done.complaint()


def test_the_calls_of_the_manual_are_sound():
    page = Path("docs/command.md").read_text().partition("\n## Your own calls\n")[2]
    page = page.partition("\n## ")[0]
    calls = re.findall(r"--call '(.*?)'", page) + re.findall(r"^\| `(\w+ \w+ .*?)` \|", page, re.M)
    assert len(calls) > 8
    assert ids(*words(calls))
