"""Times the example and eager PyTorch in turns, on one thread, and prints the ratios of speed."""

import argparse
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import torch

from examples.gpt2.command import generate, users_path
from examples.gpt2.pytorch_model import Model, Plain, Transformers

PHASES = ("prefill", "decoding")

# Each of these words is one token, so that a prompt can have any length.
_WORDS = " the old man walked down to the river and looked at the water for a long time while"


@dataclass(frozen=True)
class Turn:
    """The tokens that one run chose, and its tokens a second in each phase."""

    tokens: list[int]
    speeds: dict[str, float]


def time_example(model: Path, port: str, prompt: str, count: int) -> tuple[list[int], Turn]:
    """Also gives the prompt's tokens."""
    report = generate(model, [prompt], f"--port={port}", f"--tokens={count}", "--threads=1")
    (sequence,) = report["sequences"]
    if len(sequence["new_tokens"]) < 2:
        sys.exit("benchmark: the text ends at once; give the prompt another length")
    speeds = {phase: report[phase]["tokens"] / report[phase]["seconds"] for phase in PHASES}
    return sequence["prompt_tokens"], Turn(sequence["new_tokens"], speeds)


def time_pytorch(model: Model, prompt: list[int], count: int) -> Turn:
    model.restart()
    start = time.perf_counter()
    # NumPy's argmax is the faster one.
    tokens = [int(model.step(prompt).numpy().argmax())]
    middle = time.perf_counter()
    while len(tokens) < count:
        tokens.append(int(model.step(tokens[-1:]).numpy().argmax()))
    end = time.perf_counter()
    speeds = {"prefill": len(prompt) / (middle - start), "decoding": (count - 1) / (end - middle)}
    return Turn(tokens, speeds)


def report_phase(phase: str, port: str, ours: list[Turn], theirs: dict[str, list[Turn]]) -> None:
    def median(turns: list[Turn]) -> float:
        return statistics.median(turn.speeds[phase] for turn in turns)

    print(f"\n{phase}, in tokens a second (the median of {len(ours)} rounds)")
    for name, turns in {port: ours, **theirs}.items():
        print(f"  {median(turns):8.1f}  {name}")
    best = max(theirs, key=lambda name: median(theirs[name]))
    ratios = [a.speeds[phase] / b.speeds[phase] for a, b in zip(ours, theirs[best], strict=True)]
    spread = f"from {min(ratios):.2f} to {max(ratios):.2f}"
    print(f"  {statistics.median(ratios):8.2f}  times {best}, {spread}")


def main() -> None:
    """The command behind //examples/gpt2:benchmark."""
    parser = argparse.ArgumentParser(prog="benchmark", description=__doc__)
    parser.add_argument("--model", type=users_path, required=True, help="the model's folder")
    parser.add_argument("--port", default="x86", help="x86, reference or a library (default: x86)")
    parser.add_argument("--prompt-tokens", type=int, default=128, help="(default: 128)")
    parser.add_argument("--tokens", type=int, default=64, help="to generate (default: 64)")
    parser.add_argument("--rounds", type=int, default=7, help="(default: 7)")
    options = parser.parse_args()
    if min(options.prompt_tokens, options.tokens - 1, options.rounds) < 1:
        parser.error("it needs a prompt, 2 tokens and a round")
    words = _WORDS.split()
    text = "".join(" " + words[i % len(words)] for i in range(options.prompt_tokens))

    # This first run also finds any fault of the model or the port before PyTorch does.
    prompt, first = time_example(options.model, options.port, text, options.tokens)
    torch.set_num_threads(1)
    source = Transformers(options.model)
    models: dict[str, Model] = {
        "PyTorch in Transformers": source,
        "plain PyTorch": Plain(source, transposed=False),
        "plain PyTorch with transposed weights": Plain(source, transposed=True),
    }
    ours: list[Turn] = []
    theirs: dict[str, list[Turn]] = {name: [] for name in models}
    with torch.inference_mode():
        for name, model in models.items():
            if time_pytorch(model, prompt, len(first.tokens)).tokens != first.tokens:
                sys.exit(f"benchmark: {name} and {options.port} choose different tokens")
        for _ in range(options.rounds):
            ours.append(time_example(options.model, options.port, text, options.tokens)[1])
            for name, model in models.items():
                theirs[name].append(time_pytorch(model, prompt, len(first.tokens)))

    print(f"PyTorch {torch.__version__} with {torch.backends.cpu.get_cpu_capability()}, one thread")
    print(f"All chose the same {len(first.tokens)} tokens after a prompt of {len(prompt)}")
    for phase in PHASES:
        report_phase(phase, options.port, ours, theirs)


if __name__ == "__main__":
    main()
