"""A user's own operations, through the command."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import karat as package
from conformance.tests.support import KARAT, karat

HEAD = (
    "import os, time\nimport numpy as np\nimport karat; strided = np.lib.stride_tricks.as_strided\n"
)
SCALE = """
@karat.operation("m n, n -> m n", types="f32 bf16")
def scale(x1, W, gain=1.5):
    return x1 * W * gain
"""
FEW = "--filter=user.scale/f32/x1=3x[13]?/*"
SWIGLU = ("examples/libswiglu.so", "--ops=examples/swiglu.py")


def kernel(body, declarations="", arguments="x, w, gain"):
    return (
        f"\n@karat.kernel(op=scale, types='f32', {declarations})\ndef k({arguments}):\n    {body}\n"
    )


@pytest.fixture
def run(tmp_path):
    def run(source, *options, command="run"):
        (tmp_path / "port.py").write_text(HEAD + source)
        return karat(
            command, "--ops=port.py" if command == "list" else "port.py", *options, cwd=tmp_path
        )

    return run


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", Path(page).read_text(), re.S)


def test_the_readmes_example_has_the_bug_that_it_is_said_to_have(tmp_path):
    source = python_blocks("README.md")[0]
    assert len(source.splitlines()) <= 15
    port = tmp_path / "fused.py"
    port.write_text(source)
    failed = karat("run", port, "--shard=1/4")
    assert {case["op"] for case in failed.cases} == {"user.add_rms_norm"}
    (finding,) = failed.findings
    assert (finding["rule"], finding["case"]["elements"]) == ("USER-2", 4)
    assert karat(*shlex.split(finding["repeat"])[1:]).statuses == {"fail"}
    port.write_text(source.replace(")) + epsilon)", ") + epsilon))"))
    assert karat("run", port, "--shard=1/4").status == 0


def test_a_finding_says_what_its_failures_share_and_repeats_from_its_id(run, tmp_path):
    tail = "y = x * w * np.float32(gain); y[:, x.shape[1] // 8 * 8 or 99999:] *= 2; return y"
    failed = run(SCALE + kernel(tail), "--shard=1/3")
    (finding,) = failed.findings
    assert finding["case"]["inputs"][0].startswith("x1 f32[1,9]")
    assert "n % 8" in finding["shared"][0]
    assert karat(*shlex.split(finding["repeat"])[1:], cwd=tmp_path).statuses == {"fail"}


@pytest.mark.parametrize(
    ("body", "declarations", "rule"),
    [
        (
            "out[...] = x * w * gain; strided(out, (out.size + 1,), (4,))[-1] = 0",
            "",
            "GEN-3",
        ),
        ("out[...] = x * w * gain; w[0] = 7", "", "GEN-4"),
        ("out[:, :-1] = (x * w * gain)[:, :-1]", "", "GEN-6"),
        ("out[...] = x * w * globals().setdefault('first', gain)", "", "USER-2"),
        (
            "out[...] = strided(x, x.shape, (4 * len(w), 4)) * w * gain",
            "strided=True",
            "GEN-10",
        ),
        ("out[...] = w * gain; out *= x", "in_place=True", "GEN-11"),
        ("return (x * w * gain).astype(np.float16)", "", "USER-1"),
    ],
)
def test_it_gets_the_checks_of_a_built_in_operation(run, body, declarations, rule):
    failed = run(SCALE + kernel(body, declarations, "x, w, gain, out"), FEW, "--fail-fast")
    assert failed.status == 1
    assert rule in [each.get(key) for each in failed.findings for key in ("rule", "also")]


def test_invariance_is_reported_and_may_be_required(run):
    body = "return x * (w * gain) if len(x) > 8 else x * w * gain"
    options = ["--filter=user.scale/f32/*_in_batches*/large", "--no-diagnosis"]
    counts = run(SCALE + kernel(body), *options).report["ports"][0]["operations"]["user.scale"]
    assert counts["invariance"]["alone"] == {"changed": 2}
    (finding,) = run(SCALE + kernel(body, "batch_invariant=True"), *options).findings
    assert finding["rule"] == "GEN-12"


def test_a_finding_says_what_to_declare(run):
    source = """
@karat.operation("m k, k n -> m n")
def product(a, b):
    return a @ b

@karat.kernel(op=product, operand_bits=0)
def k(a, b):
    return np.matmul(*((each.view("i4") & -8192).view("f4") for each in (a, b)))
"""
    few = "--filter=user.product/f32/a=?x3?/*/bell,bell"
    (finding,) = run(source, few).findings
    assert "declare operand_bits=11" in finding["measured"]
    assert run(source.replace("bits=0", "bits=11"), "--shard=1/8").status == 0


def test_errors_that_only_show_together(run):
    source = """
@karat.operation("m k, k n -> m n")
def product(a, b):
    return a @ b

@karat.kernel(op=product)
def k(a, b):
    return a @ b + np.float32(0.05)
"""
    call = "--filter=user.product/f32/a=32x4096/b=4096x32/bell,bell/after_other_data/own_call"
    (finding,) = run(source, call, "--no-diagnosis").findings
    assert finding["rule"] == "USER-3"
    assert "too high by 0.05" in finding["case"]["detail"]


def test_sizes_and_domains_are_kept_and_parameters_have_their_kinds(run):
    source = """
@karat.operation(
    "m:i32, ... v n, n:f32, -> ... m n/2",
    sizes={"n": range(8, 257, 8), "v": [5, 50]},
    domains={"ids": "v", "p": (0.25, 0.75), "mode": ["max", "sum"], "shift": [(0, 1), (2, 3)]},
)
def lookup(ids, table, p, s, mode, shift, negate=False):
    rows = (table[..., ids, :] * p + s + shift[1]) * (-1 if negate else 1)
    return getattr(rows.reshape(*rows.shape[:-1], -1, 2), mode)(-1)

@karat.kernel(op="user.lookup")
def k(ids, table, p, s, mode, shift, negate):
    v, n = table.shape[-2:]
    assert v in (5, 50) and n % 8 == 0 and 8 <= n <= 256 and s.shape == ()
    assert 0 <= ids.min() and ids.max() < v and 0.25 <= p.min() and p.max() <= 0.75
    assert shift in ((0, 1), (2, 3)) and type(negate) is bool
    return lookup(ids, table, p, s, mode, shift, negate)
"""
    passed = run(source, "--shard=1/4")
    assert passed.status == 0, passed.out + passed.err
    ids = " ".join(case["id"] for case in passed.cases)
    for part in ("x256/", "x50x", "mode=sum", "shift=2,3", "negate=true", "table=2x3x"):
        assert part in ids
    refused = run(source, "--call=user.lookup f32 ids=3 table=6x8 p=8 s=none")
    assert "v is 6, which is not among its sizes" in refused.complaint()


def test_the_usual_data_avoids_nans_and_other_data_does_not(run):
    ids = run(
        '@karat.operation("n, n -> n")\ndef f(x, v):\n    return x / np.sqrt(v)\n', command="list"
    ).out
    assert ids.startswith("user.f/f32/x=1/v=1/bell,positive\n")
    assert "/bell,negative\n" in ids


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return x.reshape(3, 3)", "raised ValueError at port.py:7"),
        ("return x.sum(0)", "gave output the shape [7], and its signature says [5, 7]"),
        ("return x, x", "returned 2 results"),
        ("return np.cbrt(x)", "is refused at port.py:7: Karat cannot bound the ufunc cbrt"),
        ("return (x + 1e8) - 1e8", "too wide to mean anything"),
        ("return np.sqrt(-1 - x * x)", "mostly NaNs"),
        ("os._exit(3)", "exited with status 3"),
        ("return x if x.shape[1] != 33 else x[:, 1:]", "in the case user.f/f32/x=3x33/"),
        ("return x if x.shape[1] != 33 else time.sleep(99)", "gave no answer within 1 s"),
    ],
)
def test_trouble_with_a_formula_is_not_held_against_the_kernel(run, body, words):
    source = f'\n@karat.operation("m n -> m n")\ndef f(x):\n    {body}\n'
    done = run(
        source + "karat.kernel(op=f)(k := lambda x: x)",
        "--timeout=1",
        "--filter=user.f/f32/x=3x3?/*",
    )
    assert "the formula of user.f (port.py:5) " in done.complaint()
    assert words in done.complaint()
    assert "FAIL" not in done.out


def test_a_bound_that_is_too_wide_in_most_cases_is_no_pass(run):
    source = """
@karat.operation("m n -> m n")
def f(x):
    large = 1e8 if x.shape[1] > 11 else 0
    return (x + large) - large

karat.kernel(op=f)(k := lambda x: x * np.float32(x.shape[1] <= 11))
"""
    done = run(source, "--filter=user.f/f32/x=3x?/bell", "--filter=user.f/f32/x=3x??/bell")
    assert "user.f is too wide to mean anything in most cases" in done.complaint()
    assert {case.get("why") for case in done.cases} == {None, "unjudged"}


@pytest.mark.parametrize(
    ("signature", "options", "words"),
    [
        ("m n", {}, "one ->"),
        ("mk,kn->mn", {}, "axes have spaces between them"),
        ("m, m, m -> m", {}, "3 inputs, and the formula takes 2"),
        ("m -> m", {}, "y is neither one of the signature's inputs nor a parameter"),
        ("m*n, m*n -> m", {}, "do not tell the dimension"),
        ("m, m:f64 -> m", {}, "'f64' is none of the types"),
        ("m, m:i64 -> m", {}, "integers of y need a domain"),
        ("m ..., m -> m", {}, "only the first axes"),
        ("m, m -> m**2", {}, "is not a sum, product or quotient"),
        ("m, m -> m", {"types": "f64"}, "must be among f32, f16, bf16"),
        ("m, m -> m", {"sizes": {"n": 3}}, "there is no dimension n"),
        ("m, m -> m", {"sizes": {"m": range(3, 10**9, 2)}}, "a range of multiples"),
        ("m, m -> m", {"domains": {"x": (1, 0)}}, "(lowest, highest)"),
        ("m, m -> m, m, m, m, m", {}, "5 outputs, and the limit is 4"),
    ],
)
def test_a_malformed_declaration_names_its_cause(signature, options, words):
    def f(x, y):
        return x + y

    with pytest.raises(ValueError, match="the operation f: ") as refusal:
        package.operation(signature, **options)(f)
    assert words in str(refusal.value)


@pytest.mark.parametrize("typed", ["m  2 * n,n→m n", "m 2n , n -> m (n)", "m (n 2),\n n -> m n+0"])
def test_a_signature_as_people_type_it(typed):
    def f(x, y):
        return x

    assert package.operation(typed)(f).inputs == package.operation("m n*2, n -> m n")(f).inputs


def test_a_kernel_in_c():
    passed = karat("run", *SWIGLU, "--filter=user.swiglu/f32/*", "--shard=1/4")
    assert passed.statuses >= {"bounded"}
    assert passed.status == 0
    assert (
        "user.swiglu; name the file that defines that with --ops"
        in karat("run", SWIGLU[0]).complaint()
    )
    assert "no such file" in karat("run", SWIGLU[0], "--ops=absent.py").complaint()


def test_a_reproducer_in_c_fails_as_the_kernel_did(tmp_path):
    (tmp_path / "port.c").write_text(Path("examples/swiglu.c").read_text().replace("-beta *", "-"))
    compiler = ["cc", "-Ireference/include", tmp_path / "port.c"]
    subprocess.run([*compiler, "-shared", "-fPIC", "-lm", "-o", tmp_path / "port.so"], check=True)
    options = ["--filter=user.swiglu/f32/*beta=0.5*", "--fail-fast", f"--reproducers={tmp_path}"]
    (finding,) = karat("run", tmp_path / "port.so", SWIGLU[1], *options).findings
    assert SWIGLU[1].replace("=", " ") in finding["repeat"]
    subprocess.run([*compiler, finding["files"][1], "-lm", "-o", tmp_path / "again"], check=True)
    done = subprocess.run([tmp_path / "again"], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert re.search(r"got \S+ \((0x\w+)\)", finding["case"]["detail"])[1] in done.stdout


def test_reports_waivers_and_shards(run, tmp_path):
    source = SCALE + kernel("return x * w * gain * (len(w) != 17)")
    (tmp_path / "waivers").write_text("user.scale/*/W=17/* rule=USER-2 known\n")
    for shard in (1, 2):
        done = run(source, FEW, f"--shard={shard}/2", "--waivers=waivers", "--html=page.html")
        assert done.status == 0
        (tmp_path / f"{shard}.json").write_text(json.dumps(done.report))
    assert "<th>user" in (tmp_path / "page.html").read_text()
    merged = karat("report", "merge", "1.json", "2.json", "--json=all.json", cwd=tmp_path)
    assert merged.status == 0
    assert "waived" in merged.out
    verify = ["verify", "all.json", FEW, "--ops=port.py"]
    assert karat("report", *verify, cwd=tmp_path).status == 0
    assert "name its file with --ops" in karat("report", *verify[:2], cwd=tmp_path).out
    (tmp_path / "port.py").write_text(HEAD + source.replace("x1 * W * gain", "x1 * W"))
    assert "judged by another file" in karat("report", *verify, cwd=tmp_path).out


def test_own_calls_fresh_cases_jobs_and_bench(run):
    source = SCALE + kernel("return x * w * gain")
    called = run(source, "--call=user.scale f32 W=768 x1=4x768 gain=3", "-j2")
    assert called.status == 0
    assert all("/x1=4x768/W=768/gain=3/" in case["id"] for case in called.cases)
    fresh = run(source, "--fresh=1", "--seed=1")
    assert (fresh.status, len(fresh.cases) > 20) == (0, True)
    timed = run(source, "--dry-run", command="bench")
    assert timed.status == 0, timed.out + timed.err
    assert "user.scale/f32/" in timed.out


def test_case_files(tmp_path):
    (tmp_path / "ops.py").write_text(HEAD + SCALE)
    one = ["--ops=ops.py", "--filter=user.scale/f32/x1=3x9/W=9/gain=1.5/bell,bell"]
    assert karat("export", "cases", "--inputs-only", *one, cwd=tmp_path).status == 0
    (path,) = tmp_path.glob("cases/**/*.safetensors")
    exec(SCALE, {"karat": package})
    case = package.load(path)
    for gain, status in ((case.params["gain"], 0), (1.501, 1)):
        case.outputs = {"output": case.inputs["x1"] * (case.inputs["W"] * gain)}
        package.save(path, case)
        assert karat("check", "cases", one[0], cwd=tmp_path).status == status
    assert "--ops" in karat("check", "cases", cwd=tmp_path).err


def test_a_port_may_import_its_formula_and_have_built_in_kernels_too(tmp_path):
    (tmp_path / "ops.py").write_text(HEAD + SCALE)
    pool = "\ndef slice(input, begin, size):\n    raise karat.Unsupported\n"
    (tmp_path / "a.py").write_text(
        HEAD + "from ops import scale\n" + kernel("return x * w * gain") + pool
    )
    listed = subprocess.run(
        [KARAT, "run", "a.py", "--shard=1/200", "--json=r"], cwd=tmp_path, check=False
    )
    ops = json.loads((tmp_path / "r").read_text())["ports"][0]["operations"]
    assert (listed.returncode, set(ops)) == (0, {"slice", "user.scale"})
    (tmp_path / "b.py").write_text(HEAD + SCALE.replace("* gain", "") + kernel("return x"))
    assert (
        "finds user.scale at ops.py:5 and again at b.py:5"
        in karat("run", "a.py", "b.py", cwd=tmp_path).complaint()
    )


def test_the_manuals_assertion_holds():
    exec(python_blocks("docs/own-operations.md")[0], {})
