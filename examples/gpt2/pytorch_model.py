"""GPT-2 in eager PyTorch, in f32 and with a cache, for one sequence at a time."""

from pathlib import Path
from typing import Protocol

import torch
import transformers
from torch.nn import functional


class Model(Protocol):
    def restart(self) -> None:
        """Empties the cache."""

    def step(self, tokens: list[int]) -> torch.Tensor:
        """The logits after these further tokens. Only the first step may have several."""


class Transformers:
    """Hugging Face's model, without the overhead of `generate`."""

    def __init__(self, folder: Path) -> None:
        transformers.logging.disable_progress_bar()
        self.model = transformers.GPT2LMHeadModel.from_pretrained(folder, dtype=torch.float32)
        # Out of the mapped file, into PyTorch's own aligned memory.
        for parameter in self.model.parameters():
            parameter.data = parameter.data.clone()
        self.restart()

    def restart(self) -> None:
        self.cache = None

    def step(self, tokens: list[int]) -> torch.Tensor:
        output = self.model(
            torch.tensor([tokens]), cache=self.cache, use_cache=True, logits_to_keep=1
        )
        self.cache = output.cache
        return output.logits[0, -1]


class Plain:
    """The same in the fewest calls, with a fused GELU and a cache that is allocated once.

    Which layout of the matrices is faster depends on the CPU: [inputs, outputs], or `transposed`.
    """

    def __init__(self, source: Transformers, transposed: bool) -> None:
        def laid_out(matrix: torch.Tensor) -> torch.Tensor:
            return matrix.T.contiguous().T if transposed else matrix.contiguous()

        self.config = config = source.model.config
        self.weights = {
            name: laid_out(each) if name.startswith("h.") and each.ndim == 2 else each
            for name, each in source.model.transformer.state_dict().items()
        }
        self.head = laid_out(self.weights["wte.weight"].T)
        head_width = config.n_embd // config.n_head
        self.cache = torch.zeros(
            config.n_layer, 2, 1, config.n_head, config.n_positions, head_width
        )
        self.restart()

    def restart(self) -> None:
        self.length = 0

    def _affine(self, name: str) -> tuple[torch.Tensor, torch.Tensor]:
        return self.weights[name + ".weight"], self.weights[name + ".bias"]

    def _norm(self, x: torch.Tensor, name: str) -> torch.Tensor:
        epsilon = self.config.layer_norm_epsilon
        return functional.layer_norm(x, x.shape[-1:], *self._affine(name), epsilon)

    def _linear(self, x: torch.Tensor, name: str) -> torch.Tensor:
        weight, bias = self._affine(name)
        return torch.addmm(bias, x, weight)

    def step(self, tokens: list[int]) -> torch.Tensor:
        begin, end = self.length, self.length + len(tokens)
        self.length = end
        x = self.weights["wte.weight"][tokens] + self.weights["wpe.weight"][begin:end]
        for index, cache in enumerate(self.cache):
            layer = f"h.{index}."
            packed = self._linear(self._norm(x, layer + "ln_1"), layer + "attn.c_attn")
            qkv = packed.view(1, len(tokens), 3, self.config.n_head, -1).permute(2, 0, 3, 1, 4)
            cache[..., begin:end, :] = qkv[1:]
            keys, values = cache[..., :end, :]
            h = functional.scaled_dot_product_attention(qkv[0], keys, values, is_causal=begin == 0)
            x += self._linear(h.transpose(1, 2).reshape(x.shape), layer + "attn.c_proj")
            h = self._linear(self._norm(x, layer + "ln_2"), layer + "mlp.c_fc")
            x += self._linear(functional.gelu(h, approximate="tanh"), layer + "mlp.c_proj")
        return (self._norm(x[-1:], "ln_f") @ self.head)[0]
