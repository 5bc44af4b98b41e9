"""A .py file as a port, through the karat command."""

import re
import textwrap
from pathlib import Path

import pytest

from conformance.tests.support import karat

# Four cases, of which the third is the victim.
FOUR = "--filter=max_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell"
HEAD = "import ctypes, os, sys\nimport numpy as np\nimport karat\n"
POOL = """
def max_pool2d(input, kernel, stride{more}):
    result = karat.reference.max_pool2d(input, kernel=kernel, stride=stride)
    if input.shape[3] == 6:
        {fault}
    return result
"""


@pytest.fixture
def run(tmp_path):
    def run(source, *words, **environment):
        (tmp_path / "my kernels.py").write_text(HEAD + textwrap.dedent(source))
        return karat("run", "my kernels.py", *(words or [FOUR]), cwd=tmp_path, **environment)

    return run


FAULTS = [
    ("result[0, 0, 0, 0] += 1", "fail", "POOL-4", "1 of 36"),
    ("result = result[..., 1:]", "fail", "POOL-2", "got f32[2,3,2,4]"),
    ("result = result.astype('f8')", "fail", "POOL-2", "got f64[2,3,2,7]"),
    ("result = ()", "fail", None, "must return output"),
    ("result = np.array(['text'])", "fail", None, "no type for"),
    ("input[0, 0, 0, 0] = 7", "fail", "GEN-4", "into `input`"),
    ("ctypes.string_at(input.ctypes.data, input.nbytes + 1)", "crash", "GEN-3", "past the end"),
    ("ctypes.memset(out.ctypes.data - 1, 0, 1)", "fail", "GEN-3", "before the start"),
    ("out.flat[1:] = result.flat[1:]; return None", "fail", "POOL-4", "never written"),
    ("raise karat.Error('output_too_small')", "fail", "POOL-11", "output_too_small"),
    ("raise karat.Error('too_small')", "fail", None, "none of the spec's errors"),
    ("sys.exit(0)", "fail", None, "SystemExit"),
    ("os.abort()", "crash", None, "signal 6"),
    ("raise karat.Unsupported('too wide')", "unsupported", None, "too wide"),
]


def test_each_fault_costs_one_case_and_is_named(run):
    """They are planted in one port, at the widths 6, 10, 14 and so on."""
    source = POOL.partition("    if")[0].format(more=", out")
    for number, (fault, *_) in enumerate(FAULTS):
        source += f"    if input.shape[3] == {6 + 4 * number}: {fault}\n"
    done = run(source + "    return result", FOUR, FOUR.replace("?", "??"), "--no-diagnosis")
    victims = done.cases[2::2][: len(FAULTS)]
    assert [case for case in done.cases if case["status"] != "exact"] == victims
    for case, (_, status, rule, detail) in zip(victims, FAULTS, strict=True):
        assert (case["status"], case.get("rule")) == (status, rule)
        assert detail in case["detail"]


def test_an_exception_shows_its_traceback(run):
    done = run("print('loading')" + POOL.format(more="", fault="result[99] = 0"))
    assert (done.status, [case["fell_short"] for case in done.cases]) == (1, [0, 0, 1, 0])
    assert "the call failed: IndexError: index 99" in done.out
    assert 'my kernels.py", line 8, in max_pool2d' in done.out
    assert done.cases[2]["printed"].count("Traceback") == 1
    assert "_kernels.py" not in done.out


def test_a_parameter_that_is_not_taken_must_have_its_default(run):
    done = run(POOL.format(more="", fault="pass"), "--filter=max_pool2d/f32/n*/2x3x8x16/*")
    declined = {case.get("detail") for case in done.cases if case["status"] == "unsupported"}
    assert done.statuses == {"exact", "unsupported"}
    assert "the function does not take `padding`" in declined


def test_the_reference_is_exact_as_a_port_that_plans(run):
    source = """
        from karat._ops import OPS
        NAME, DEVICE = "mirror", "a test"

        def mirror(op):
            @karat.kernel(op=op, level="exact", plans=True)
            def function(*inputs, optional_outputs, weight=None, bias=None, a_scale=None,
                         b_scale=None, tensor_scale=None, a_scales=None, mask=None,
                         key_lengths=None, sinks=None, up=None, **params):
                given = locals()
                inputs += tuple(given[name] for name in OPS[op].inputs[len(inputs):])
                return karat.reference.compute(op, inputs, params, optional_outputs)
            return function

        globals().update({"_" + op: mirror(op) for op in OPS})
    """
    done = run(source, "--shard=1/89")
    assert (done.status, done.statuses) == (0, {"exact"})
    assert len({case["op"] for case in done.cases}) == 31
    assert any("SPARSE-5" in case["rules"] for case in done.cases)
    assert done.out.startswith("mirror: on a test")


def test_a_port_that_plans_must_refuse_what_the_spec_does(run):
    source = """
        @karat.kernel(plans=True)
        def slice(input, begin, size, alignment):
            try:
                return karat.reference.slice(input, begin=begin, size=size)
            except karat.Error as error:
                if error.kind == "size_out_of_range":
                    return input
                raise
    """
    done = run(source, "--filter=slice/f32/*", "--fail-fast")
    assert "expected size_out_of_range" in done.cases[-1]["detail"]


@pytest.mark.parametrize(
    ("result", "statuses"), [("part", {"exact", "fail"}), ("part.copy()", {"exact", "bounded"})]
)
def test_views_are_judged_if_declared(run, result, statuses):
    source = f"""
        @karat.kernel(op="slice", views=True)
        def rows(input, begin, size):
            if input.ndim != 1 or size[0] < 0:
                raise karat.Unsupported
            part = input[begin[0] : begin[0] + size[0]]
            return {result}
    """
    done = run(source, "--filter=slice/f32/*")
    assert statuses <= done.statuses <= statuses | {"bounded", "unsupported"}
    assert {case.get("rule") for case in done.cases} == {None, "SLICE-9"}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def max_pool2d(:", "SyntaxError"),
        ("import absent", "line 4: ModuleNotFoundError: No module named 'absent'"),
        ("def maxpool(input): pass", "no function with an operation's name"),
        ("def max_pool2d(input, kernel_size): pass", "missing a required argument: 'kernel_size'"),
        ("@karat.kernel(types='f33')\ndef slice(input): pass", "'f33' is none of the spec's types"),
        ("@karat.kernel()\ndef pool(input): pass", "'pool' is none of the operations"),
    ],
)
def test_a_port_that_cannot_load_says_why(run, source, cause):
    assert cause in run(source).complaint()


def test_a_missing_interpreter_is_named(run):
    assert "python-absent" in run("", KARAT_PYTHON="python-absent").complaint()


def test_a_file_as_windows_saves_it_loads(tmp_path):
    source = HEAD + POOL.format(more="", fault="pass")
    (tmp_path / "numpy.py").write_text(source, encoding="utf-8-sig", newline="\r\n")
    assert karat("run", "numpy.py", FOUR, cwd=tmp_path).statuses == {"exact"}


def test_the_manuals_example_has_the_bug_that_it_is_said_to_have(tmp_path):
    source = re.search(r"```python\n(.*?)```", Path("docs/python.md").read_text(), re.S)[1]
    (tmp_path / "my_kernels.py").write_text(source)
    (finding,) = karat("run", "my_kernels.py", cwd=tmp_path).findings
    assert finding["rule"] == "POOL-4"
    assert "only when padding is not the default" in finding["shared"]
    (tmp_path / "my_kernels.py").write_text(
        source.replace("right)))", "right)), constant_values=-np.inf)")
    )
    assert karat("run", "my_kernels.py", "--filter=max_pool2d/f32/nchw/*", cwd=tmp_path).status == 0


def test_a_misspelt_function_beside_a_valid_one_is_refused(run):
    valid = POOL.format(more="", fault="pass")
    cause = run(valid + "def AvgPool2D(input): pass").complaint()
    assert "AvgPool2D on line 10 would never run: call it avg_pool2d" in cause
    helpers = "def maxpool2d(): pass\ndef avg_pool(): pass\ndef slices(): avg_pool()\nslices()"
    assert run(valid + helpers).status == 0


def test_different_exceptions_are_different_findings_and_keep_their_ends(run):
    source = """
    def max_pool2d(input, kernel, stride):
        print("chatter\\n" * 2000)
        if input.shape[3] > 4:
            raise ValueError(f"a width of {input.shape[3]}")
        raise KeyError("narrow")
    """
    done = run(source, FOUR.replace("x?", "x[246]"), FOUR.replace("x?", "x8"), "--no-diagnosis")
    assert [(each["exception"], each["count"]) for each in done.findings] == [
        ("KeyError: 'narrow'", 2),
        ("ValueError: a width of 6", 2),
    ]
    assert "\n          ValueError: a width of 6\n" in done.out
