"""The operations of a transformer in Python: the reference, ports, own calls and findings."""

import re

import numpy as np
import pytest

import karat as package
from conformance.tests.support import karat

PLAIN = """
import numpy as np
import karat

@karat.kernel(types="f32"{declared})
def attention(q, k, v, *, scale, causal):
    group = q.shape[1] // k.shape[1]
    scores = q @ k.repeat(group, 1).swapaxes(2, 3) * np.float32(scale)
    queries, keys = scores.shape[2:]
    offset = {{"none": keys, "top_left": 0, "bottom_right": keys - queries}}[causal]
    scores[..., ~np.tri(queries, keys, {diagonal}, dtype=bool)] = -np.inf
    terms = np.exp(scores - scores.max(-1, keepdims=True, initial=-1e30))
    sums = terms.sum(-1, keepdims=True)
    return terms @ v.repeat(group, 1) / np.where(sums == 0, 1, sums)
"""
PREFILL = "--call=attention f32 q=1x2x12x16 k=1x1x20x16 scale=0.25 causal=bottom_right"

# It has the reference's bits, except in the calls that `{changes}` picks out.
PAGED = """
import numpy as np
import karat

@karat.kernel(types="f32", batch_invariant=True)
def paged_attention(q, k, v, table, starts, lengths, *, scale, causal):
    result = karat.reference.paged_attention(
        q, k, v, table, starts, lengths, scale=scale, causal=causal
    )
    return np.nextafter(result, 0, dtype="f4") if {changes} else result

@karat.kernel(types="f32", batch_invariant={dense_claim})
def attention(q, k, v, *, scale, causal):
    exact = karat.reference.attention(q, k, v, scale=scale, causal=causal)
    return np.nextafter(exact, 0, dtype="f4")
"""
IN_BATCHES = "--filter=paged_attention/f32/q=140x*_in_batches*/large"


def run(tmp_path, source, *words):
    (tmp_path / "port.py").write_text(source)
    return karat("run", tmp_path / "port.py", *words)


def test_the_reference_has_each_formula():
    reference, x = package.reference, np.array([[1, 3]], "f4")
    assert reference.layer_norm(x, bias=x[0], epsilon=0).tolist() == [[0, 4]]
    assert reference.softmax(x, scale=0).tolist() == [[0.5, 0.5]]
    assert reference.softmax(x, log=True)[0, 0] == pytest.approx(-np.log1p(np.exp(2)))
    assert reference.activation(x, x, function="silu")[0, 1] == pytest.approx(9 / (1 + np.exp(-3)))
    tables = np.array([[[1], [0]], [[0], [1]]], "f4")
    turned = reference.rope(x[None, None], *tables, np.ones((1, 1), "i4"))
    assert turned.tolist() == [[[[-3, 1]]]]


def test_pages_and_chunks_change_no_bit():
    rng = np.random.default_rng(16)
    q, (k, v) = (
        rng.standard_normal((1, 4, 9, 8), "f4"),
        rng.standard_normal((2, 1, 2, 300, 8), "f4"),
    )
    params = {"scale": 0.3, "causal": "bottom_right", "window": 200, "softcap": 5}
    whole = package.reference.attention(q, k, v, **params)[0].swapaxes(0, 1)
    order = rng.permutation(30).astype("i4")
    pools = [each[0].swapaxes(0, 1).reshape(30, 10, 2, 8)[np.argsort(order)] for each in (k, v)]
    indices = np.stack([order, order]), np.int32([0, 4, 9]), np.int32([295, 300])
    paged = package.reference.paged_attention(q[0].swapaxes(0, 1), *pools, *indices, **params)
    assert paged.tobytes() == whole.tobytes()


@pytest.mark.parametrize(
    ("table", "starts", "length", "cause"),
    [
        (2, [0, 1], 1, "k has no page 2"),
        (-1, [0, 1], 1, "k has no page -1"),
        (0, [1, 1], 1, "query_starts must run from 0"),
        (0, [0, 1], 5, "more keys than its pages hold"),
        (0, [0, 1], -1, "cannot have -1 keys"),
    ],
)
def test_an_index_out_of_range_is_refused(table, starts, length, cause):
    pool = np.zeros((2, 4, 1, 8), "f4")
    indices = np.int32([[table]]), np.int32(starts), np.int32([length])
    with pytest.raises(package.Error, match=cause):
        package.reference.paged_attention(pool[0, :1], pool, pool, *indices, scale=1)


def test_a_plain_kernel_passes(tmp_path):
    done = run(tmp_path, PLAIN.format(declared="", diagonal="offset"), PREFILL)
    assert (done.status, "bounded" in done.statuses) == (0, True), done.out


@pytest.mark.parametrize(
    ("diagonal", "words", "first_row"),
    [("offset + 1", "query i sees key i + 1", 10), ("0", "the mask is aligned top-left", 1)],
)
def test_a_finding_says_which_keys_were_seen(diagonal, words, first_row, tmp_path):
    page = tmp_path / "report.html"
    done = run(tmp_path, PLAIN.format(declared="", diagonal=diagonal), PREFILL, "--html", page)
    (finding,) = done.findings
    assert (finding["rule"], words in done.out) == ("ATT-3", True), done.out
    keys = finding["keys"]
    assert [row.count("1") for row in keys["expected"]] == list(range(9, 21))
    assert keys["seen"][0] == "1" * first_row + "0" * (20 - first_row)
    pictures = re.findall(r'aria-label="(The keys[^"]*)"', page.read_text())
    assert pictures == ["The keys that each query should see", "The keys that each query saw"]


@pytest.mark.parametrize(
    ("changes", "dense_claim", "cause"),
    [
        ("False", False, None),
        ("False", True, "without pages"),
        ("k.shape[1] == 256", False, "other pages, of 256"),
        ("len(q) == len(lengths)", False, "come as a chunk of their own"),
        ("len(lengths) == 1", False, "come without the other 1"),
    ],
)
def test_a_query_must_keep_its_bits_wherever_that_is_claimed(changes, dense_claim, cause, tmp_path):
    done = run(tmp_path, PAGED.format(changes=changes, dense_claim=dense_claim), IN_BATCHES)
    assert done.status == bool(cause), done.out
    if cause:
        assert done.cases[0]["rule"] == "GEN-12" and cause in done.cases[0]["detail"]
        return
    held = done.report["ports"][0]["operations"]["paged_attention"]["invariance"]
    assert {name for name, counts in held.items() if "changed" in counts} == {"without pages"}
    assert held.keys() >= {"again", "alone", "in other chunks", "in other pages"}


def test_a_call_may_have_an_fp8_cache():
    call = "paged_attention bf16 q=3x4x32 k=9x16x2x32_f8_e4m3 page_table=3x4 scale=0.25 k_scale=2"
    done = karat("run", "reference", f"--call={call}")
    assert (done.status, done.statuses) == (0, {"exact"})
    assert done.cases[0]["id"].startswith(call.replace(" ", "/"))
    assert karat("run", "reference", "--filter", done.cases[-1]["id"]).statuses == {"exact"}
    wrong = karat("list", "--call=" + call.replace("f8_e4m3", "f16"))
    assert "of q's type or f8_e4m3" in wrong.complaint()


def test_check_takes_a_declaration_of_function_bits(tmp_path):
    x = np.linspace(-3, 3, 99, dtype="f4")
    rough = x / 2 * (1 + np.tanh(x / 2).astype("f2").astype("f4"))
    case = package.Case("activation", {"function": "silu"}, {"input": x}, {"output": rough})
    package.save(tmp_path / "silu.safetensors", case)
    undeclared = karat("check", tmp_path)
    assert (undeclared.status, "`function_bits = 11`" in undeclared.out) == (1, True)
    assert karat("check", tmp_path, "--function-bits=11").statuses == {"bounded"}


def test_a_flushed_gelu_is_not_taken_for_a_table_of_halves(tmp_path):
    inputs = {"input": np.array([1e-39, -3e-39], "f4")}
    case = package.Case("activation", {"function": "gelu"}, inputs, {"output": np.zeros(2, "f4")})
    package.save(tmp_path / "gelu.safetensors", case)
    done = karat("check", tmp_path)
    assert done.status == 1
    assert "declared that it flushes subnormals" in done.out
    assert "half-table" not in done.out


def with_half_weights(q, k, v):
    """Attention whose weights are rounded to f16, with a scale of 1."""
    scores = q.astype("f8") @ k.astype("f8").swapaxes(-1, -2)
    terms = np.exp(scores - scores.max(-1, keepdims=True))
    return terms.astype("f2").astype("f8") @ v.astype("f8") / terms.sum(-1, keepdims=True)


def test_repeated_tokens_may_err_alike_but_not_be_lost(tmp_path):
    rng = np.random.default_rng(16)
    for tokens in (2, 5, 40):
        q = (rng.standard_normal((1, 1, 64, 16)) / 8).astype("f2")
        k, v = np.tile(rng.standard_normal((2, 1, 1, tokens, 16)).astype("f2"), (400 // tokens, 1))
        for name, keys in (("right", 400), ("wrong", 399)):
            output = with_half_weights(q, k[:, :, :keys], v[:, :, :keys]).astype("f2")
            case = package.Case(
                "attention", {"scale": 1}, {"q": q, "k": k, "v": v}, {"output": output}
            )
            package.save(tmp_path / f"{name}{tokens}.safetensors", case)
    done = karat("check", ".", cwd=tmp_path)
    verdicts = sorted((case["id"][2:7], case["status"]) for case in done.cases)
    assert verdicts == [("right", "bounded")] * 3 + [("wrong", "fail")] * 3, done.out


@pytest.mark.parametrize(("scale", "k_scale", "v_scale"), [(2**-2, 1, 2**-22), (2**18, 2**-20, 1)])
def test_a_scaled_cache_may_be_rounded_to_subnormals(scale, k_scale, v_scale, tmp_path):
    rng = np.random.default_rng(16)
    q = rng.standard_normal((32, 1, 16)).astype("f2")
    k, v = rng.standard_normal((2, 1, 3, 1, 16)).astype("f2")
    keys, values = (
        (x[0, :, 0].astype("f4") * by).astype("f2") for x, by in ((k, k_scale), (v, v_scale))
    )
    output = with_half_weights(scale * q.astype("f8"), keys, values).astype("f2")
    indices = {"page_table": [[0]], "query_starts": [0, 32], "key_lengths": [3]}
    inputs = {"q": q, "k": k, "v": v} | {name: np.int32(each) for name, each in indices.items()}
    params = {"scale": scale, "k_scale": k_scale, "v_scale": v_scale}
    package.save(
        tmp_path / "case.safetensors",
        package.Case("paged_attention", params, inputs, {"output": output}),
    )
    done = karat("check", tmp_path)
    assert done.statuses == {"bounded"}, done.out
