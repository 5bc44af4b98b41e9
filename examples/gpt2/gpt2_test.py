"""The gpt2 command, on a tiny random model."""

import hashlib
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

from examples.gpt2 import tiny_model
from examples.gpt2.command import generate, run
from examples.gpt2.tiny_model import CONTEXT, TOKENS

FUSSY = "examples/gpt2/libfussy.so"
FOR_AARCH64 = "examples/gpt2/libkarat_reference_aarch64.so"
PORTS = [*os.environ["PORTS"].split(), FUSSY, FOR_AARCH64]
PROMPTS = ["the cat's", "a", "café 12"]
WEIGHTS = tiny_model.random_weights()


@pytest.fixture
def model(tmp_path):
    return tiny_model.write(tmp_path, WEIGHTS)


def digests(model, prompts, *options):
    report = generate(model, prompts, "--tokens=3", *options)
    return [sequence["digest"] for sequence in report["sequences"]]


def complaint(*words):
    done = run(*words)
    assert (done.returncode, done.stdout) == (2, b"")
    (line,) = done.stderr.decode().splitlines()
    assert line.startswith("gpt2: ")
    return line


@pytest.mark.parametrize("port", PORTS)
def test_the_digest_is_the_references_however_it_is_run(model, port):
    missing = os.environ["MISSING_PORTS"].split()
    if port in missing or (port == FOR_AARCH64 and not Path(port).exists()):
        pytest.skip("this machine cannot run the port")
    alone = [digests(model, [prompt])[0] for prompt in PROMPTS]
    assert len(set(alone)) == len(PROMPTS)
    assert digests(model, PROMPTS, f"--port={port}", "--threads=1") == alone
    assert digests(model, PROMPTS[::-1], f"--port={port}", "--threads=3") == alone[::-1]
    assert digests(model, PROMPTS[1:], f"--port={port}", "--threads=2", "--no-cache") == alone[1:]
    assert digests(model, PROMPTS[:1], f"--port={port}") == alone[:1]


@pytest.mark.parametrize("options", [[], ["--no-cache"], [f"--port={FUSSY}"]])
def test_the_logits_are_numpys_up_to_the_end_of_the_context(model, options):
    filling = ("0 to 9, " * CONTEXT).replace(" ", "_")[: CONTEXT - 19]
    sequences = generate(model, [filling, *PROMPTS], "--tokens=20", *options)["sequences"]
    assert len(sequences[0]["prompt_tokens"] + sequences[0]["new_tokens"]) == CONTEXT + 1
    for sequence in sequences:
        prompt, new = sequence["prompt_tokens"], sequence["new_tokens"]
        expected = tiny_model.forward(WEIGHTS, prompt + new[:-1])[len(prompt) - 1 :]
        np.testing.assert_allclose(sequence["logits"], expected, rtol=0, atol=5e-5)
        assert new == list(expected.argmax(-1))
        assert sequence["digest"] == hashlib.sha256(sequence["logits"]).hexdigest()


@pytest.mark.parametrize("options", [[], ["--no-cache"]])
def test_a_sequence_that_ends_leaves_the_others_as_they_were(model, options):
    before = generate(model, PROMPTS, "--tokens=6")["sequences"]
    others = {token for each in before[1:] for token in each["new_tokens"]}
    last = next(token for token in before[0]["new_tokens"][:-1] if token not in others)
    vocabulary = json.loads((model / "vocab.json").read_text())
    vocabulary |= {"<|endoftext|>": last, TOKENS[last]: len(TOKENS) - 1}
    (model / "vocab.json").write_text(json.dumps(vocabulary))

    ended, *after = generate(model, PROMPTS, "--tokens=6", *options)["sequences"]
    assert ended["new_tokens"] == before[0]["new_tokens"][: before[0]["new_tokens"].index(last) + 1]
    assert ended["text"].endswith("<|endoftext|>")
    assert [each["digest"] for each in after] == [each["digest"] for each in before[1:]]


def test_the_weights_and_the_cache_stay_on_the_device(model):
    report = generate(model, ["a"], f"--port={FUSSY}", "--tokens=10", "--threads=5")
    device = json.loads(report["printed"])
    beside_weights = device["uploaded"] - sum(each.nbytes for each in WEIGHTS.values())
    # For each token, two padded embeddings and the cache's indices.
    assert 0 < beside_weights < 10 * (2 * 512 + 64)
    assert device["downloaded"] == report["sequences"][0]["logits"].nbytes
    assert (device["live"], device["threads"]) == (0, 5)


def test_it_prints_each_text_its_digest_and_the_speed(model):
    first, second = generate(model, ["a", "the"], "--tokens=3")["sequences"]
    printed = run("--model", model, "--tokens=3", "a", "the").stdout.decode()
    texts = (f"{each['text']}\nlogits    sha256:{each['digest']}\n\n" for each in (first, second))
    speed = r"tokens in [\d.]+ s, [\d.]+ tokens a second\n"
    rest = f"port      reference, on CPU\nprefill   3 {speed}decoding  4 {speed}"
    assert re.fullmatch(re.escape("".join(texts)) + rest, printed)


def test_names_may_have_the_prefix_of_transformers(model):
    expected = digests(model, PROMPTS)
    tiny_model.write(model, {"transformer." + name: each for name, each in WEIGHTS.items()})
    assert digests(model, PROMPTS) == expected


def test_an_empty_prompt_starts_a_text(model):
    assert digests(model, [""]) == digests(model, ["<|endoftext|>"])


def test_words_are_split_and_then_merged_by_rank(model):
    expected = {
        "the the": "t he Ġthe",
        "that": "th a t",
        "aaaaa": "aa aa a",
        "it's'S": "i t 's ' S",
        "a12": "a 12",
        "e   e  ": "e ĠĠ Ġ e ĠĠ",
        "é\n\n\ne": "Ã© ĊĊ Ċ e",
        "a<|endoftext|>a": "a <|endoftext|> a",
        "\x7f\xad": "ġ Â Ń",
    }
    sequences = generate(model, list(expected), "--tokens=0")["sequences"]
    actual = [" ".join(TOKENS[token] for token in each["prompt_tokens"]) for each in sequences]
    assert actual == list(expected.values())


def test_any_text_comes_back_from_its_tokens(model):
    random = np.random.default_rng(3)
    letters = [*" \t\r\nathe's12é\xa0\u180e\u2028中🙂\u0301", "<|endoftext|>", "<|"]
    texts = ["", "--", "-x", "".join(map(chr, range(1, 0x900))), "\U0010ffff"]
    texts += ["".join(random.choice(letters, 30)) for _ in range(200)]
    assert [each["text"] for each in generate(model, texts, "--tokens=0")["sequences"]] == texts


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "vocab.json", "merges.txt"])
def test_a_missing_file_is_named(model, name):
    (model / name).unlink()
    assert re.search(f"{name}.*No such file", complaint("--model", model, "a"))


def replacing(old, new):
    return lambda contents: contents.replace(old.encode(), new.encode())


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("model.safetensors", lambda data: data[:-1], "truncated: its tensors need"),
        ("model.safetensors", lambda data: data[:100], "truncated: its header needs"),
        ("model.safetensors", lambda _: b"version https://", "not a safetensors file"),
        ("model.safetensors", replacing('{"', "{{"), "its header is not JSON"),
        ("model.safetensors", replacing("1.ln_2.b", "1.ln_3.b"), "no tensor `h.1.ln_2.bias`"),
        ("model.safetensors", replacing("F32", "I32"), "`wte.weight` is i32, and must be f32"),
        ("model.safetensors", replacing("[24,40]", "[40,24]"), "[40, 24], but config.json implies"),
        ("config.json", lambda data: data[:-1], "is not a JSON object"),
        ("config.json", replacing('"n_head": 3', '"n_head": 0'), "`n_head` must be an integer"),
        ("config.json", replacing('"n_head": 3', '"n_head": 5'), "`n_head` must divide `n_embd`"),
        ("config.json", replacing("0.001", "-1"), "`layer_norm_epsilon` must be"),
        ("config.json", replacing("{", '{"activation_function": "relu",'), 'must be "gelu_new"'),
        ("vocab.json", lambda _: b"[]", "is not a JSON object"),
        ("vocab.json", replacing('"!": 0', '"!": 999'), "`!` needs an id of its own below 269"),
        ("vocab.json", replacing('"!": 0', '"!": 1'), "needs an id of its own"),
        ("vocab.json", replacing('"!": 0,', ""), "has no token `!`"),
        ("merges.txt", replacing("t h\n", "t\n"), "line 3: a merge must be two tokens"),
        ("merges.txt", replacing("t h\n", "t x\n"), "line 3: the vocabulary has no token `tx`"),
        ("merges.txt", replacing("e Ġ\n", ""), "truncated: no merge makes the token `eĠ`"),
        ("merges.txt", lambda data: data[:-2], "is not UTF-8"),
    ],
)
def test_a_damaged_file_is_named_with_the_cause(model, name, damage, cause):
    (model / name).write_bytes(damage((model / name).read_bytes()))
    line = complaint("--model", model, "a")
    assert name in line
    assert cause in line


def test_weights_that_are_not_finite_give_no_text(model):
    tiny_model.write(model, WEIGHTS | {"ln_f.bias": WEIGHTS["ln_f.bias"] * np.nan})
    assert "a logit is not finite" in complaint("--model", model, "a")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["a", b"ab\xc3("], "prompt 2: it is not UTF-8 at byte 2"),
        (["x" * 122], "prompt 1: its 122 tokens and 20 new ones do not fit the context of 140"),
        (["--tokens=2147483647", "ab"], "do not fit the context"),
        (["--tokens=-1", "a"], "--tokens cannot be negative"),
        (["--threads=-1", "a"], "--threads must be from 0"),
        (["--temperature=1", "a"], "--temperature"),
        ([], "give at least one prompt"),
        (["--logits=pyproject.toml", "a"], "--logits would replace pyproject.toml"),
        (["--port=acme", "a"], "port acme: there is no such library, and no such built-in port"),
        (["--port=pyproject.toml", "a"], "it cannot be used: invalid ELF header"),
        (["--port=pytorch", "a"], "this example needs a shared library"),
    ],
)
def test_a_bad_command_line_is_refused(model, words, cause):
    assert cause in complaint("--model", model, *words)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("lacking", "it has no f32 kernel for activation, paged_attention"),
        ("closed", "it cannot be used: it is switched off"),
        ("full", "there is no memory left for"),
        ("upload", "it could not upload a tensor"),
        ("decline", "it declined a call of paged_attention: pages are too small"),
        ("crash", "its process was killed: Killed"),
    ],
)
def test_a_port_that_cannot_do_it_is_named_with_the_cause(model, monkeypatch, fault, cause):
    monkeypatch.setenv("FAULT", fault)
    assert f"port {FUSSY}: {cause}" in complaint("--model", model, "--port", FUSSY, "a")
