"""karat.record_calls, on small PyTorch modules."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from pathlib import Path

import pytest
import torch
from torch import nn
from torch.nn import functional

from conformance.tests.support import karat
from karat import _recording
from karat._recording import record_calls

torch.set_num_threads(1)

in_each_mode = pytest.mark.parametrize(
    "mode", [torch.enable_grad, torch.no_grad, torch.inference_mode]
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.calls"


def calls_in(path):
    """The command must accept them."""
    listed = karat("list", "--calls", path)
    assert listed.status == 0, listed.err
    return [call for line in path.read_text().splitlines() if (call := line.split("#")[0].strip())]


def left_out(path):
    """Each entry with its reason."""
    groups = (each.splitlines() for each in path.read_text().split("\n#\n")[1:])
    return {entry[1:].strip(): reason[2:] for reason, *entries in groups for entry in entries}


def ones(*shape, dtype=torch.float32, device="cpu"):
    return torch.ones(shape, dtype=dtype, device=device)


def nhwc(*shape):
    return ones(*shape).contiguous(memory_format=torch.channels_last)


def sdpa(q, k, v=None, **options):
    return functional.scaled_dot_product_attention(ones(*q), ones(*k), ones(*v or k), **options)


def scaled_mm():
    a, b = (torch.zeros(rows, 16, dtype=torch.float8_e4m3fn) for rows in (2, 32))
    torch._scaled_mm(a, b.T, ones(2, 1), ones(1, 32), out_dtype=torch.bfloat16)


SPELLINGS = {
    "matmul f32 a=2x3 b=3x4": lambda: ones(2, 3) @ ones(3, 4),
    "matmul f32 a=3x2 b=4x3 transpose_a=true transpose_b=true": lambda: ones(3, 2).T @ ones(4, 3).T,
    "matmul f32 a=2x3 b=3x4 bias=4": lambda: torch.addmm(ones(4), ones(2, 3), ones(3, 4)),
    "matmul f32 a=2x3 b=3x5": lambda: torch.addmm(ones(5), ones(2, 3), ones(3, 5), beta=0),
    "matmul f32 a=2x3 b=3x1": lambda: ones(2, 3) @ ones(3),
    "matmul f32 a=10x3 b=4x3 bias=4 transpose_b=true": lambda: functional.linear(
        ones(5, 2, 3).transpose(0, 1), ones(4, 3), ones(4)
    ),
    "matmul f32 a=6x2x3 b=6x4x3 transpose_b=true": lambda: ones(2, 3, 2, 3) @ ones(2, 3, 4, 3).mT,
    "matmul f32 a=5x2x3 b=1x3x4": lambda: ones(5, 2, 3).bmm(ones(3, 4).expand(5, 3, 4)),
    "matmul f32 a=5x2x3 b=5x3x4": lambda: torch.einsum(
        "bij,bjk->bik", ones(5, 2, 3), ones(5, 3, 4)
    ),
    "matmul i8 a=32x8 b=8x8 dtype=i32": lambda: torch._int_mm(
        ones(32, 8, dtype=torch.int8), ones(8, 8, dtype=torch.int8)
    ),
    "matmul f8_e4m3 a=2x16 b=32x16 a_scale=2 b_scale=32 transpose_b=true dtype=bf16": scaled_mm,
    "conv2d f32 input=1x4x8x9 weights=6x2x3x2 bias=6 stride=2,1 padding=1,0 groups=2": lambda: (
        functional.conv2d(ones(1, 4, 8, 9), ones(6, 2, 3, 2), ones(6), (2, 1), (1, 0), groups=2)
    ),
    "conv2d f32 input=1x8x9x4 weights=6x3x2x4 dilation=2,2 layout=NHWC": lambda: functional.conv2d(
        nhwc(1, 4, 8, 9), ones(6, 4, 3, 2), dilation=2
    ),
    "conv2d f32 input=1x4x1x9 weights=6x4x1x3 stride=1,2 padding=0,1": lambda: functional.conv1d(
        ones(1, 4, 9), ones(6, 4, 3), stride=2, padding=1
    ),
    "max_pool2d f32 input=1x2x8x9 kernel=2,2 stride=2,2": lambda: functional.max_pool2d(
        ones(2, 8, 9), 2
    ),
    "max_pool2d f32 input=1x8x9x2 kernel=3,3 stride=2,2 padding=1,1 ceil_mode=true layout=NHWC": (
        lambda: functional.max_pool2d(nhwc(1, 2, 8, 9), 3, 2, 1, ceil_mode=True)
    ),
    "avg_pool2d f32 input=1x2x8x9 kernel=3,3 stride=1,1 padding=1,1 count_include_pad=true": (
        lambda: functional.avg_pool2d(ones(1, 2, 8, 9), 3, 1, 1)
    ),
    "avg_pool2d f32 input=1x2x8x9 kernel=8,9 stride=8,9": lambda: functional.adaptive_avg_pool2d(
        ones(1, 2, 8, 9), 1
    ),
    "max_pool2d f32 input=1x2x8x9 kernel=4,3 stride=4,3": lambda: functional.adaptive_max_pool2d(
        ones(1, 2, 8, 9), (2, 3)
    ),
    "softmax f32 input=2x5": lambda: ones(2, 5).softmax(1),
    "softmax f32 input=2x5 log=true": lambda: ones(2, 5, 1).log_softmax(1),
    "layer_norm f32 input=2x12 weight=12 bias=12 epsilon=1e-05": lambda: functional.layer_norm(
        ones(2, 3, 4), (3, 4), ones(3, 4), ones(3, 4)
    ),
    "rms_norm bf16 input=2x8 weight=8 epsilon=1e-06": lambda: functional.rms_norm(
        ones(2, 8, dtype=torch.bfloat16), (8,), ones(8, dtype=torch.bfloat16), 1e-6
    ),
    "activation f32 input=7 function=gelu": lambda: functional.gelu(ones(7)),
    "activation f32 input=7 function=gelu_tanh": lambda: nn.GELU("tanh")(ones(7)),
    "activation f32 input=none function=silu": lambda: functional.silu(ones(), inplace=True),
    "attention f32 q=1x4x3x16 k=1x2x5x16 scale=0.25 causal=top_left": lambda: sdpa(
        (1, 4, 3, 16), (1, 2, 5, 16), is_causal=True, enable_gqa=True
    ),
    "attention f32 q=1x2x3x8 k=1x2x5x8 v=1x2x5x4 mask=1x3x5 scale=1.0": lambda: sdpa(
        (2, 3, 8), (2, 5, 8), (2, 5, 4), attn_mask=ones(3, 5).bool().expand(2, 3, 5), scale=1.0
    ),
    "rope f32 input=1x2x3x8 cos=9x4": lambda: torch.onnx.ops.rotary_embedding(
        ones(1, 2, 3, 8), ones(9, 4), ones(9, 4), ones(1, 3, dtype=torch.int64)
    ),
    "cast f32 input=2x3 dtype=f16": lambda: ones(2, 3).half(),
    "cast bf16 input=4 dtype=f32": lambda: ones(4).copy_(ones(4, dtype=torch.bfloat16)),
    "cast f32 input=4 dtype=f8_e4m3 saturate=true": lambda: ones(4).to(torch.float8_e4m3fn),
    "random_normal f32 shape=2,3": lambda: torch.randn(2, 3),
    "random_uniform f32 shape=4": lambda: ones(4).uniform_(),
    "random_int i64 shape=4 minval=0 maxval=9": lambda: torch.randint(9, (4,)),
}


@in_each_mode
def test_each_operator_is_one_call_in_the_order_of_first_use(path, mode):
    with mode(), record_calls(path):
        for run in [*SPELLINGS.values(), *reversed(SPELLINGS.values())]:
            run()
    assert calls_in(path) == list(SPELLINGS)
    assert all(f"{call}  # 2 times\n" in path.read_text() for call in SPELLINGS)


@in_each_mode
def test_autocast_gives_the_types_that_the_kernels_get(path, mode):
    layer = nn.Linear(3, 4, bias=False)
    with record_calls(path), mode(), torch.autocast("cpu", torch.bfloat16):
        layer(ones(2, 3))
    assert sorted(calls_in(path)) == [
        "cast f32 input=2x3 dtype=bf16",
        "cast f32 input=4x3 dtype=bf16",
        "matmul bf16 a=2x3 b=4x3 transpose_b=true",
    ]


class Mixture(nn.Module):
    """Has what is easily disturbed: fused paths, dropout, and composites that autocast enters."""

    def __init__(self):
        super().__init__()
        self.encoder = nn.TransformerEncoderLayer(64, 2, 32, batch_first=True).eval()
        self.linear, self.norm, self.gru = nn.Linear(64, 64), nn.RMSNorm(64), nn.GRU(64, 8)

    def forward(self, x):
        return (
            self.encoder(x),
            self.linear(x.transpose(0, 1)),
            self.norm(x),
            self.gru(x)[0],
            torch.einsum("bij,bkj->bik", x, x),
            functional.scaled_dot_product_attention(x, x, x),
            functional.scaled_dot_product_attention(x, x, x, dropout_p=0.5),
        )


@in_each_mode
@pytest.mark.parametrize("autocast", [False, True])
def test_results_keep_their_bits(path, mode, autocast):
    model, x = Mixture(), torch.randn(3, 5, 64)

    def run(context):
        torch.manual_seed(1)
        with mode(), torch.autocast("cpu", torch.bfloat16, autocast), context:
            results = model(x)
            if mode is torch.enable_grad:
                total = sum(each.square().sum() for each in results)
                results += torch.autograd.grad(total, list(model.parameters()))
        return results

    plain = run(contextlib.nullcontext())
    torch.testing.assert_close(run(record_calls(path)), plain, rtol=0, atol=0)


def test_a_fused_layer_shows_its_parts(path):
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).eval()
    with torch.no_grad(), record_calls(path):
        layer(ones(1, 3, 8))
    assert {
        "matmul f32 a=3x8 b=16x8 bias=16 transpose_b=true",
        "softmax f32 input=1x2x3x3",
        "layer_norm f32 input=1x3x8 weight=8 bias=8 epsilon=1e-05",
    } <= set(calls_in(path))


def test_compiled_code_stays_compiled(path):
    def backend(graph, inputs):
        return lambda *args: [each + 1 for each in graph(*args)]

    layer = nn.Linear(3, 4)
    with torch.no_grad(), record_calls(path):
        result = torch.compile(layer, backend=backend, fullgraph=True)(ones(2, 3))
    assert torch.equal(result, layer(ones(2, 3)) + 1)
    assert "matmul f32 a=2x3 b=4x3 bias=4 transpose_b=true  # once" in path.read_text()


def test_what_is_left_out_is_listed_with_its_reason(path):
    with record_calls(path):
        for _ in range(3):
            ones(2, 5).softmax(0).relu()
        ones(2**15, 2**15, device="meta").softmax(-1)
        ones(2, 5, device="meta").softmax(-1)
        ones(2, 5, dtype=torch.float64).softmax(-1)
        torch.addmm(ones(2, 4), ones(2, 3), ones(3, 4))
        functional.conv_transpose2d(ones(1, 1, 2, 2), ones(1, 1, 2, 2))
        ones(2, 3).to_sparse() @ ones(3, 4)
    assert calls_in(path) == ["softmax f32 input=2x5"]
    reasons = left_out(path)
    for entry, reason in {
        "_softmax float32[2x5]  (3 times)": "last axis",
        "relu  (3 times)": "no operation",
        "softmax f32 input=32768x32768  (once)": "8 GiB",
        "softmax f64 input=2x5  (once)": "refuses",
        "addmm float32[2x4] float32[2x3] float32[3x4]  (once)": "each column",
        "convolution float32[1x1x2x2] float32[1x1x2x2]  (once)": "transposed",
        "mm float32[2x3] float32[3x4]  (once)": "sparse",
    }.items():
        assert reason in reasons[entry]


def test_a_file_keeps_to_the_commands_limits(path):
    texts = [f"cast f32 input={n} dtype=f16" for n in range(1, 30_001)]
    tally = Counter((text, "") for text in ["softmax f64 input=1", *texts])
    _recording._finish(path, tally, failed=False)
    assert calls_in(path) == texts[:2000]
    surplus = [entry for entry, reason in left_out(path).items() if "only 2000" in reason]
    assert surplus[0] == f"{texts[2000]}  (once)"
    assert surplus[200:] == ["and 27800 more  (27800 times)"]


def test_many_reasons_do_not_make_a_file_too_large(path):
    tally = Counter({(f"op{n}", f"Reason {n} " + "x" * 1000): 2 for n in range(2000)})
    _recording._finish(path, tally, failed=False)
    rest = 2000 - len(left_out(path))
    assert path.stat().st_size < 2**20
    assert f"And {rest} more, for other reasons  ({2 * rest} times)" in path.read_text()


def test_an_exception_keeps_what_ran_before_it(path):
    with pytest.raises(RuntimeError, match="cannot be multiplied"), record_calls(path):
        ones(3).softmax(0)
        assert list(path.parent.iterdir()) == []
        functional.linear(ones(2, 3), ones(4, 5))
    assert calls_in(path) == ["softmax f32 input=3"]
    assert "ended with an exception" in path.read_text()


def test_a_recording_replaces_an_earlier_one_unless_it_fails_with_nothing(path):
    for size in (3, 4):
        with record_calls(path):
            ones(size).softmax(0)
    with pytest.raises(KeyError) as caught, record_calls(path):
        raise KeyError
    assert "recorded no call" in caught.value.__notes__[0]
    assert calls_in(path) == ["softmax f32 input=4"]
    assert list(path.parent.iterdir()) == [path]


def test_a_bad_path_fails_before_the_block(path):
    path.write_text("softmax f32 input=3\n")
    for bad, kind in (
        (path, FileExistsError),
        (path.parent, IsADirectoryError),
        (path.parent / "absent/model.calls", FileNotFoundError),
    ):
        with pytest.raises(kind, match=bad.name), record_calls(bad):
            pytest.fail("the block ran")
    assert path.read_text() == "softmax f32 input=3\n"


def test_a_file_that_appears_meanwhile_is_kept_and_so_are_the_calls(path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(path.parent))
    with pytest.raises(FileExistsError) as caught, record_calls(path):
        ones(3).softmax(0)
        path.write_text("mine")
    assert path.read_text() == "mine"
    assert calls_in(Path(str(caught.value).split()[-1])) == ["softmax f32 input=3"]


def test_calls_are_written_even_if_the_command_cannot_check_them(path, monkeypatch):
    monkeypatch.setattr(_recording, "program", lambda: path.parent / "absent")
    with pytest.warns(RuntimeWarning, match="could not check"), record_calls(path):
        ones(3).softmax(0)
    assert calls_in(path) == ["softmax f32 input=3"]


def test_it_warns_if_nothing_ran_in_its_thread(path):
    results = []
    other = threading.Thread(target=lambda: results.append(nn.Linear(2, 3)(ones(2))))
    with pytest.warns(RuntimeWarning, match="ran nothing") as caught, record_calls(path):
        other.start()
        other.join()
    assert results[0].shape == (3,)
    assert caught[0].filename == __file__
    assert "No call was recorded" in path.read_text()


def test_recordings_do_not_nest(path):
    with record_calls(path):
        with pytest.raises(RuntimeError, match="already"), record_calls(path.with_name("inner")):
            pass
        ones(3).softmax(0)
    assert calls_in(path) == ["softmax f32 input=3"]


def test_importing_karat_does_not_import_torch():
    code = "import sys, karat, karat._recording; sys.exit('torch' in sys.modules)"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
