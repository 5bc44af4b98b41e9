"""Writes compile_commands.json at the top of the checkout, for clangd and clang-tidy."""

import json
import os
import subprocess
from pathlib import Path

# What only GCC knows, or what would make a tool write files.
_DROPPED = ("-MD", "-frandom-seed=", "-no-canonical-prefixes", "-fno-schedule-insns")
_DROPPED_WITH_VALUE = ("-MF", "-o")


def _bazel(root: Path, *words: str) -> str:
    command = [str(root / "tools/bazel"), *words]
    return subprocess.run(command, cwd=root, stdout=subprocess.PIPE, text=True, check=True).stdout


def _arguments(words: list[str], output_base: Path, execution_root: Path) -> list[str]:
    """A command that works from the checkout, where Bazel's own folders have other names."""
    kept = []
    for previous, word in zip(["", *words], words, strict=False):
        if word.startswith(_DROPPED) or {word, previous} & set(_DROPPED_WITH_VALUE):
            continue
        if word.startswith("external/"):
            kept.append(str(output_base / word))
        else:
            kept.append(str(execution_root / word) if word.startswith("bazel-out/") else word)
    return kept


def main() -> None:
    """The command behind //tools:compile_commands."""
    root = Path(os.environ["BUILD_WORKSPACE_DIRECTORY"])
    output_base = Path(_bazel(root, "info", "output_base").strip())
    execution_root = Path(_bazel(root, "info", "execution_root").strip())
    query = "mnemonic(CppCompile, deps(//... + //:long))"
    graph = json.loads(_bazel(root, "aquery", "--output=jsonproto", query))

    commands: dict[str, list[str]] = {}
    # Where a file is built several ways, the host's plain build is the one to keep.
    for action in sorted(
        graph["actions"], key=lambda action: "-ST-" in " ".join(action["arguments"])
    ):
        words = _arguments(action["arguments"], output_base, execution_root)
        source = words[words.index("-c") + 1]
        if source.endswith("_sim.cc"):  # A .cu file, as the simulator compiles it.
            original = source.partition("/bin/")[2].replace("_sim.cc", ".cu")
            words[words.index("-c") : words.index("-c") + 2] = ["-x", "c++", "-c", original]
            source = original
        if not Path(source).is_absolute():
            commands.setdefault(source, words)

    entries = [
        {"directory": str(root), "file": source, "arguments": commands[source]}
        for source in sorted(commands)
    ]
    (root / "compile_commands.json").write_text(json.dumps(entries, indent=1) + "\n")
    print(f"Wrote compile_commands.json, with {len(entries)} files.")


if __name__ == "__main__":
    main()
