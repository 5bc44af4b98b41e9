"""The signature of a user's operation, such as "m n, m:i64 -> m"."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from karat._arrays import TYPE_NAMES, dtype
from karat._bounds.arithmetic import is_float

# A number, a name, or [sign, left, right].
Expression = Any

_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"}
_APPLY: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "//": operator.floordiv,
    "%": operator.mod,
}
TYPES = [name for name in TYPE_NAMES if name not in ("f64", "c64", "f8_e8m0")]
MOST_AXES = 7


@dataclass(frozen=True)
class Term:
    """One tensor. Without a type of its own it has the call's."""

    axes: tuple[Expression, ...]
    leading: bool = False  # Any number of further axes come first.
    type: str | None = None

    @property
    def is_real(self) -> bool:
        return is_float(dtype(self.type or "f32"))


def names_in(expression: Expression) -> Iterator[str]:
    if isinstance(expression, str):
        yield expression
    elif isinstance(expression, list):
        for part in expression[1:]:
            yield from names_in(part)


def parts_of(expression: Expression) -> Iterator[list[Any]]:
    """Each [sign, left, right] in it."""
    if isinstance(expression, list):
        yield expression
        for part in expression[1:]:
            yield from parts_of(part)


def value_of(expression: Expression, values: Mapping[str, Any]) -> int:
    if isinstance(expression, list):
        sign, left, right = expression
        return _APPLY[sign](value_of(left, values), value_of(right, values))
    return int(values[expression] if isinstance(expression, str) else expression)


def _tree(node: ast.expr) -> Expression:
    if isinstance(node, ast.Constant) and type(node.value) is int and node.value < 2**31:
        return node.value
    if isinstance(node, ast.Name):
        return node.id[1:]
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return ["-", 0, _tree(node.operand)]
    if isinstance(node, ast.BinOp) and type(node.op) in _SIGNS:
        return [_SIGNS[type(node.op)], _tree(node.left), _tree(node.right)]
    raise SyntaxError


def expression(text: str) -> Expression:
    """Such as (h-k)//s+1. Both 2n and (h d) are products."""
    joined = re.sub(r"(?<=[\w)]) +(?=[\w(])|(?<!\w)(\d+)(?=[^\W\d]|\()", r"\1*", text.strip())
    try:
        # With a prefix, a dimension may be called `in`.
        return _tree(ast.parse(re.sub(r"(?<!\w)(?=[^\W\d])", "_", joined), mode="eval").body)
    except SyntaxError:
        raise ValueError(
            f"{text!r} is not a sum, product or quotient of names and numbers"
        ) from None


def _words(text: str) -> list[str]:
    """Spaces part them, except beside a sign or in brackets."""
    words, depth = [""], 0
    for character in re.sub(r"\s*([-+*/%])\s*", r"\1", " ".join(text.split())):
        depth += (character == "(") - (character == ")")
        if character == " " and depth == 0:
            words.append("")
        else:
            words[-1] += character
    return [word for word in words if word not in ("", "()")]


def _term(text: str) -> Term:
    shape, colon, kind = (each.strip() for each in text.partition(":"))
    if colon and kind not in TYPES:
        raise ValueError(
            f"{kind!r} is none of the types that a tensor may have: {', '.join(TYPES)}"
        )
    words = _words(shape.replace("...", " ... "))
    leading = words[:1] == ["..."]
    if "..." in words[leading:]:
        raise ValueError(f"in {text.strip()!r}, only the first axes can be ...")
    if len(words) - leading > MOST_AXES:
        raise ValueError(f"{text.strip()!r} has more than {MOST_AXES} axes")
    return Term(tuple(map(expression, words[leading:])), leading, kind or None)


def _plain_axis(axis: Expression) -> Expression:
    """What the generator of cases can make, with a number last in a product."""
    if not isinstance(axis, list):
        return axis
    sign, left, right = axis
    if sign not in ("+", "-", "*") or isinstance(left, list) or isinstance(right, list):
        raise ValueError(
            "an input's axis is a dimension or a number, or two of those joined by +, - or *"
        )
    return [sign, right, left] if isinstance(left, int) and sign != "-" else axis


def parse(signature: str) -> tuple[list[Term], list[Term]]:
    """The inputs and the outputs."""
    plain = signature.replace("\N{RIGHTWARDS ARROW}", "->").replace(
        "\N{HORIZONTAL ELLIPSIS}", "..."
    )
    sides = plain.split("->")
    if len(sides) != 2:
        raise ValueError("a signature has one ->, between its inputs and its outputs")
    inputs, outputs = ([_term(each) for each in side.split(",")] for side in sides)
    if any(each.leading for each in outputs) and not any(each.leading for each in inputs):
        raise ValueError("an output has ..., and no input does")
    return [Term(tuple(map(_plain_axis, t.axes)), t.leading, t.type) for t in inputs], outputs


def solve(inputs: list[Term]) -> dict[str, Expression]:
    """Each dimension, from earlier ones and from ["axis", input, place counted from the last]."""
    solved: dict[str, Expression] = {}
    axes = [
        (axis, ["axis", index, len(term.axes) - 1 - place])
        for index, term in enumerate(inputs)
        for place, axis in enumerate(term.axes)
    ]
    for axis, extent in [each for each in axes if isinstance(each[0], str)] + axes * len(axes):
        unknown = [name for name in names_in(axis) if name not in solved]
        if len(unknown) != 1:
            continue
        if isinstance(axis, str):
            solved[axis] = extent
            continue
        sign, left, right = axis
        other = right if left == unknown[0] else left
        if sign == "-":
            solved[unknown[0]] = ["+", extent, right] if left == unknown[0] else ["-", left, extent]
        else:
            solved[unknown[0]] = ["-" if sign == "+" else "//", extent, other]
    if unsolved := [name for axis, _ in axes for name in names_in(axis) if name not in solved]:
        raise ValueError(f"the inputs' shapes do not tell the dimension {unsolved[0]}")
    return solved
