"""A tiny GPT-2 with seeded random weights, and its forward pass in NumPy's float64."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

Weights = dict[str, NDArray[np.float32]]
Matrix = NDArray[np.float64]

# The context crosses a block of 128 keys (ATT-5), and no row is a power of two in length.
WIDTH, HEADS, LAYERS, MLP_WIDTH, CONTEXT, EPSILON = 24, 3, 2, 40, 140, 1e-3

# In GPT-2's alphabet, Ġ is a space and Ċ a newline.
MERGES = ["h e", "t h", "Ġ t", "Ġt he", "a a", "' s", "Ġ Ġ", "1 2", "a 1", "Ã ©", "Ċ Ċ", "e Ġ"]
_VISIBLE = [*range(ord("!"), ord("~") + 1), *range(ord("¡"), ord("¬") + 1), *range(ord("®"), 256)]
TOKENS = [
    *map(chr, _VISIBLE),
    *map(chr, range(256, 512 - len(_VISIBLE))),
    *(merge.replace(" ", "") for merge in MERGES),
    "<|endoftext|>",
]


def random_weights() -> Weights:
    shapes: dict[str, tuple[int, ...]] = {
        "wte.weight": (len(TOKENS), WIDTH),
        "wpe.weight": (CONTEXT, WIDTH),
        "ln_f.weight": (WIDTH,),
        "ln_f.bias": (WIDTH,),
    }
    for layer in range(LAYERS):
        for name, shape in {
            "ln_1": (WIDTH,),
            "attn.c_attn": (WIDTH, 3 * WIDTH),
            "attn.c_proj": (WIDTH, WIDTH),
            "ln_2": (WIDTH,),
            "mlp.c_fc": (WIDTH, MLP_WIDTH),
            "mlp.c_proj": (MLP_WIDTH, WIDTH),
        }.items():
            shapes[f"h.{layer}.{name}.weight"] = shape
            shapes[f"h.{layer}.{name}.bias"] = shape[-1:]
    random = np.random.default_rng(2)
    # With large biases, every prompt would get the same continuation.
    return {
        name: random.normal(0, 0.05 if name.endswith("bias") else 0.6, shape).astype("f4")
        for name, shape in shapes.items()
    }


def write(folder: Path, weights: Weights) -> Path:
    """Writes the four files that the command reads."""
    config = {
        "vocab_size": len(TOKENS),
        "n_positions": CONTEXT,
        "n_layer": LAYERS,
        "n_head": HEADS,
        "n_embd": WIDTH,
        "n_inner": MLP_WIDTH,
        "layer_norm_epsilon": EPSILON,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.json").write_text(json.dumps({token: i for i, token in enumerate(TOKENS)}))
    (folder / "merges.txt").write_text("\n".join(["#version: 0.2", *MERGES, ""]), encoding="utf-8")
    save_file(weights, folder / "model.safetensors")
    return folder


def forward(weights: Weights, tokens: list[int]) -> Matrix:
    """The logits at every position."""

    def norm(x: Matrix, name: str) -> Matrix:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + EPSILON)
        return np.asarray(x * weights[name + ".weight"] + weights[name + ".bias"], np.float64)

    def linear(x: Matrix, name: str) -> Matrix:
        return x @ weights[name + ".weight"] + weights[name + ".bias"]

    length = len(tokens)
    x = weights["wte.weight"][tokens].astype(np.float64) + weights["wpe.weight"][:length]
    for layer in (f"h.{i}." for i in range(LAYERS)):
        packed = linear(norm(x, layer + "ln_1"), layer + "attn.c_attn")
        q, k, v = packed.reshape(length, 3, HEADS, -1).transpose(1, 2, 0, 3)
        scores = np.where(np.tri(length), q @ k.mT / np.sqrt(WIDTH // HEADS), -np.inf)
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        attended = (shares / shares.sum(-1, keepdims=True)) @ v
        x = x + linear(attended.transpose(1, 0, 2).reshape(length, WIDTH), layer + "attn.c_proj")
        h = linear(norm(x, layer + "ln_2"), layer + "mlp.c_fc")
        h = h / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (h + 0.044715 * h**3)))
        x = x + linear(h, layer + "mlp.c_proj")
    return norm(x, "ln_f") @ weights["wte.weight"].T
