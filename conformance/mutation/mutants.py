"""Makes the mutants of a C file. Each differs from it in one token.

Tokens are enough, without a parser, since clang-format puts space on both sides of a binary
operator and of no other.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

_TOKEN = re.compile(
    r"""
      (?P<skipped> //.* | /\*[\s\S]*?\*/ | "(?:\\.|[^"\\])*" | ^\#(?!define).* )
    | (?P<real> 0x[0-9a-f.]+p[-+]?\d+f? | (?:\d+\.\d*(?:e[-+]?\d+)? | \d+e[-+]?\d+)f? )
    | (?P<integer> (?:0x[0-9a-fA-F]+ | \d+)u? )
    | (?P<word> \w+ )
    | (?P<sign> -> | \+\+ | -- | && | \|\| | (?:<< | >> | [-+*/%&|^<>=!])=? | \S )
    """,
    re.VERBOSE | re.MULTILINE,
)

_BINARY = {
    "<": ["<=", ">="],
    "<=": ["<", ">"],
    ">": [">=", "<="],
    ">=": [">", "<"],
    "==": ["!="],
    "!=": ["=="],
    "+": ["-"],
    "-": ["+"],
    "*": ["+"],
    "/": ["*"],
    "%": ["/"],
    "&&": ["||"],
    "||": ["&&"],
    "&": ["|"],
    "|": ["&"],
    "^": ["|"],
    "<<": [">>"],
    ">>": ["<<"],
    "+=": ["-=", "="],
    "-=": ["+=", "="],
    "*=": ["+=", "="],
    "/=": ["*=", "="],
}
_UNARY = {"!": [""], "-": [""], "~": [""], "++": ["--"], "--": ["++"]}
_WORDS = {
    "true": ["false"],
    "false": ["true"],
    "if": ["if (0) if"],  # Drops the whole statement: a check that a port forgot.
    "continue": ["break"],
    "INFINITY": ["FLT_MAX"],
    "INT64_MAX": ["(INT64_MAX - 1)"],
    **{
        limit: [f"({limit} + 1LL)", f"({limit} - 1LL)"]
        for limit in ["INT32_MIN", "INT32_MAX", "UINT32_MAX"]
    },
}

# Functions that write a note, and how many of their arguments come before those of the note.
_NOTES = {"karat_refuse": 2, "refuse_dim": 3}
# The lengths in the declaration of an array. More room changes nothing, and less is not C.
_DECLARED = re.compile(r"\b(?:bool|double|float|uint\d+_t)(?: \w+|\(\*\w+\))((?:\[\d+\])+)")


@dataclass(frozen=True)
class Mutant:
    """The text of `file` from `start` to `end` becomes `replacement`."""

    file: str
    line: int
    start: int
    end: int
    replacement: str
    # The line with the change marked in it, as in `a «< → <=» b`. Edits elsewhere leave it alone.
    change: str

    @property
    def key(self) -> str:
        return f"{self.file}: {self.change}"

    def applied_to(self, source: str) -> str:
        return source[: self.start] + self.replacement + source[self.end :]


def _signed(literal: str) -> str:
    return f"({literal})" if literal.startswith("-") else literal


def _next_integers(literal: str) -> list[str]:
    digits = literal.removesuffix("u")
    spell = hex if digits.startswith("0x") else str
    return [_signed(spell(int(digits, 0) + step) + literal[len(digits) :]) for step in (1, -1)]


def _next_reals(literal: str, *, single: bool) -> list[str]:
    digits = literal.removesuffix("f")
    suffix = literal[len(digits) :]
    exact = float.fromhex(digits) if digits.startswith("0x") else float(digits)
    value = np.array(exact, "f4" if single or suffix else "f8")
    near = [float(np.nextafter(value, np.array(end, value.dtype))) for end in (np.inf, -np.inf)]
    if exact == 0:
        near.append(-0.0)
    return [_signed(re.sub(r"\.?0*p", "p", each.hex()) + suffix) for each in near]


def _other_statuses(status: str, errors: Sequence[str]) -> list[str]:
    if status == "KARAT_OK":
        return [errors[0]]
    return ["KARAT_OK", errors[(errors.index(status) + 1) % len(errors)]]


def _tokens(source: str) -> Iterator[tuple[re.Match[str], bool]]:
    """The tokens that may be changed, and whether each is in the condition of a `for`."""
    lengths = {at for found in _DECLARED.finditer(source) for at in range(*found.span(1))}
    brackets: list[tuple[str, int]] = []  # The word before each open one, and its parts so far.
    previous = ""
    for token in _TOKEN.finditer(source):
        if token.lastgroup == "skipped":
            continue
        if token[0] == "(":
            brackets.append((previous, 0))
        elif token[0] == ")":
            brackets.pop()
        elif brackets and token[0] == (";" if brackets[-1][0] == "for" else ","):
            brackets[-1] = (brackets[-1][0], brackets[-1][1] + 1)
        previous = token[0]
        in_note = any(name in _NOTES and part >= _NOTES[name] for name, part in brackets)
        if not in_note and token.start() not in lengths:
            yield token, ("for", 1) in brackets


def _replacements(
    token: re.Match[str], errors: Sequence[str], *, bounds_loop: bool, single: bool
) -> list[str]:
    text, source = token[0], token.string
    if token.lastgroup == "real" or (token.lastgroup == "integer" and single):
        return _next_reals(text, single=single)
    if token.lastgroup == "integer":
        return _next_integers(text)
    if text == "KARAT_OK" or text in errors:
        return _other_statuses(text, errors)
    if token.lastgroup == "word":
        return _WORDS.get(text, [])
    if not (source[token.start() - 1].isspace() and source[token.end() :][:1].isspace()):
        return _UNARY.get(text, [])
    return _BINARY.get(text, []) + (["+ 1 <"] if bounds_loop and text == "<" else [])


def mutants_of(
    file: str, source: str, errors: Sequence[str], *, single: bool = False
) -> list[Mutant]:
    """In the order of the text. With `single`, every number counts as an f32 however it is typed.

    `errors` are the statuses other than KARAT_OK, each of which is replaced by the next.
    """
    mutants = []
    seen: Counter[str] = Counter()
    for token, bounds_loop in _tokens(source):
        start, end = token.span()
        before = source[:start].rpartition("\n")[2]
        after = source[end:].partition("\n")[0].partition("//")[0]
        for new in _replacements(token, errors, bounds_loop=bounds_loop, single=single):
            change = " ".join(f"{before}«{token[0]} → {new}»{after}".split())
            seen[change] += 1
            if seen[change] > 1:  # An earlier line has the same text.
                change += f" #{seen[change]}"
            mutants.append(Mutant(file, source.count("\n", 0, start) + 1, start, end, new, change))
    return mutants
