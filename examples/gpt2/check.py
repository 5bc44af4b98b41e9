"""Checks the example on a real model: against Hugging Face's tokenizer and PyTorch, and itself."""

import argparse
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from examples.gpt2.command import generate, users_path
from examples.gpt2.pytorch_model import Transformers

# Whether something holds, and what.
Verdict = tuple[bool, str]

PROMPTS = ["Hello, my name is", "The capital of France is", "def main():"]

# As a share of a row's largest magnitude. On openai-community/gpt2, another order of summation
# gives a tenth of this, and a GELU with erf in place of tanh over ten times as much.
TOLERANCE = 2e-4

AWKWARD = [
    "It's, I'M, we'll've 'tis ''s don\u2019t",
    "  two  spaces   \n\n\ttab \r\n end  ",
    "3.14159 1,000,000 ١٢٣ ½ Ⅷ x²",
    "naïve cafe\u0301 Ærøskøbing İstanbul Привет 你好，世界 こんにちは مرحبا नमस्ते",  # noqa: RUF001
    "🙂👩‍👩‍👧 🇫🇷",
    "a\xa0\xa0b \u2003c\u2028\u2029d\x85e \u180e\u180ef \u200bg\ufeff \x1c\x1f h\x0b\x0c",
    "<|endoftext|> a <|endoftext|><|endoftext|>b<|endoftext",
    "https://example.com/a?b=c&d=%20#e snake_case CamelCase --flag",
    "a" * 1000 + " " * 100 + "=" * 300,
    "".join(map(chr, range(1, 0x500))),
]


def check_tokens(model: Path) -> Iterator[Verdict]:
    seeded, letters = random.Random(0), "".join(AWKWARD[:-2])
    texts = AWKWARD + ["".join(seeded.choices(letters, k=40)) for _ in range(2000)]
    tokenizer = transformers.GPT2Tokenizer.from_pretrained(model, model_max_length=sys.maxsize)
    wrong = [
        text
        for text, ours in zip(texts, generate(model, texts, "--tokens=0")["sequences"], strict=True)
        if (ours["prompt_tokens"], ours["text"]) != (tokenizer.encode(text), text)
    ]
    agreeing = f"{len(texts) - len(wrong)} of {len(texts)} texts have Hugging Face's tokens"
    yield not wrong, agreeing + (f"; not {wrong[0]!a}" if wrong else "")


def check_against_pytorch(pytorch: Transformers, sequence: dict[str, Any]) -> Iterator[Verdict]:
    pytorch.restart()
    tokens, rows = sequence["prompt_tokens"], []
    for token in sequence["new_tokens"]:
        rows.append(pytorch.step(tokens).numpy())
        tokens = [token]
    expected = np.stack(rows)
    greedy = list(expected.argmax(-1)) == sequence["new_tokens"]
    yield greedy, f"PyTorch chooses the same tokens: {sequence['text']!r}"
    errors = np.abs(sequence["logits"] - expected).max(-1)
    relative = (errors / np.abs(expected).max(-1)).max()
    yield (
        relative <= TOLERANCE,
        f"its logits are within {errors.max():.2g}, and {relative:.2g} of a row's largest",
    )


def check_port(model: Path, port: str, tokens: int, expected: list[str]) -> Iterator[Verdict]:
    for what, first, options in [
        ("in a batch on 2 threads", 0, ["--threads=2"]),
        ("alone on 3 threads", len(PROMPTS) - 1, ["--threads=3"]),
        ("alone without a cache", len(PROMPTS) - 1, ["--no-cache"]),
    ]:
        report = generate(model, PROMPTS[first:], f"--port={port}", f"--tokens={tokens}", *options)
        digests = [each["digest"] for each in report["sequences"]]
        yield digests == expected[first:], f"{port} has the same digests {what}"


def check(model: Path, ports: list[str], tokens: int) -> Iterator[Verdict]:
    yield from check_tokens(model)
    report = generate(model, PROMPTS, f"--port={ports[0]}", f"--tokens={tokens}", "--threads=1")
    pytorch = Transformers(model)
    for sequence in report["sequences"]:
        print(f"      {ports[0]} gives sha256:{sequence['digest']}")
        yield from check_against_pytorch(pytorch, sequence)
    for port in ports:
        yield from check_port(model, port, tokens, [each["digest"] for each in report["sequences"]])


def main() -> None:
    """The command behind //examples/gpt2:check."""
    parser = argparse.ArgumentParser(prog="check", description=__doc__)
    parser.add_argument("--model", type=users_path, required=True, help="the model's folder")
    parser.add_argument("--port", action="append", help="may be repeated (default: reference)")
    parser.add_argument("--tokens", type=int, default=4, help="for each prompt (default: 4)")
    options = parser.parse_args()
    if options.tokens < 1:
        parser.error("--tokens must be at least 1")
    failures = 0
    with torch.inference_mode():
        for holds, claim in check(options.model, options.port or ["reference"], options.tokens):
            print("ok   " if holds else "FAIL ", claim, flush=True)
            failures += not holds
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
