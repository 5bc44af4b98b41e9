"""@karat.operation: a formula, and what its calls are like."""

import functools
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from karat import _native
from karat._arrays import type_name
from karat._bounds.arithmetic import Declared
from karat._user import signature as signatures
from karat._user.ranges import Domain, Sizes, domain_of, sizes_of, values_of
from karat._user.signature import Expression, Term, names_in, parts_of

PREFIX = "user."
FLOAT_TYPES = ("f32", "f16", "bf16")
MOST_DIMS = MOST_PARAMS = 12
MOST_CHARACTERS = 140  # Of all of its names, which each id has.
_KEPT_NAMES = ("out", "optional_outputs", "threads")


@dataclass(frozen=True)
class Param:
    """`values` are those that cases have, the most usual first."""

    name: str
    values: tuple[Any, ...]
    has_domain: bool

    @property
    def slots(self) -> int:
        """How many entries of karat_params it takes."""
        return len(self.values[0]) if isinstance(self.values[0], tuple) else 1


@dataclass(eq=False)
class Operation(Declared):
    """What `operation` returns. Calling it calls the formula."""

    name: str
    formula: Callable[..., Any]
    place: str  # Of its definition, as FILE:LINE.
    types: tuple[str, ...]
    inputs: dict[str, Term]
    outputs: dict[str, Term]
    params: list[Param]
    dims: dict[str, Expression]  # See signature.solve().
    sizes: dict[str, Sizes]
    domains: dict[str, Domain | None]
    forward: "Operation | None" = None  # If this is a gradient.
    _backward: "Operation | None" = None

    def __call__(self, *arguments: Any, **params: Any) -> Any:
        return self.formula(*arguments, **params)

    @property
    def backward(self) -> "Operation":
        """The operation that gives its gradients."""
        if self._backward is None:
            raise AttributeError(f"{self.name} has no backward operation: give it gradient=True")
        return self._backward

    def with_backward(self) -> list["Operation"]:
        return [self, self._backward] if self._backward else [self]

    @property
    def type_input(self) -> int:
        """The first input that has no type of its own, or else the first. The call has its type."""
        return next((i for i, term in enumerate(self.inputs.values()) if not term.type), 0)


# In the order of their definition. A name may come twice, as when a test is run again.
DEFINED: list[Operation] = []


def _params_of(arguments: list[inspect.Parameter], domains: Mapping[str, Any]) -> Iterable[Param]:
    for each in arguments:
        if each.name in domains:
            values = values_of(each.name, domains[each.name])
            if isinstance(each.default, float) and type(values[0]) is int:
                values = tuple(map(float, values))
            usual_first = sorted(values, key=lambda value: bool(value != each.default))
            yield Param(each.name, tuple(usual_first), True)
        elif each.default is each.empty:
            raise ValueError(
                f"{each.name} is neither one of the signature's inputs nor a parameter with a"
                " default or a domain"
            )
        elif each.default is not None:
            yield Param(each.name, values_of(each.name, [each.default]), False)


def _check_names(made: Operation) -> None:
    integers = {each.name for each in made.params if type(each.values[0]) is int}
    ends = [end for each in made.domains.values() if each for end in (each.low, each.high)]
    for used in [axis for term in made.outputs.values() for axis in term.axes] + ends:
        if unknown := set(names_in(used)) - made.dims.keys() - integers:
            raise ValueError(
                f"{min(unknown)} is neither a dimension of an input nor an integer parameter;"
                ' axes have spaces between them, as in "m k, k n -> m n"'
            )
    names = [*made.inputs, *made.outputs, *(each.name for each in made.params)]
    for name in names:
        if names.count(name) > 1 or name in _KEPT_NAMES or name in integers & made.dims.keys():
            raise ValueError(f"the name {name} has another use already")
    if not re.fullmatch(r"[A-Za-z_]\w*", made.name.removeprefix(PREFIX), re.ASCII):
        raise ValueError("it needs a `name` of letters, digits and underscores")
    limits = (
        (len(made.inputs), _native.MAX_INPUTS, "inputs"),
        (len(made.outputs), _native.MAX_TENSORS, "outputs"),
        (len(made.dims) + 1, MOST_DIMS, "dimensions, with one for ..."),
        (len(made.params), MOST_PARAMS, "parameters"),
        (len((made.name + "".join(names)).encode()), MOST_CHARACTERS, "bytes in all of its names"),
    )
    for count, most, what in limits:
        if count > most:
            raise ValueError(f"it has {count} {what}, and the limit is {most}")


def _sizes_of(
    dims: Iterable[str], outputs: list[Term], given: Mapping[str, Any]
) -> dict[str, Sizes]:
    """An output of n/2 makes n even."""
    sizes = {name: Sizes() for name in dims}
    for sign, left, right in (part for t in outputs for axis in t.axes for part in parts_of(axis)):
        if (
            sign == "/"
            and isinstance(left, str)
            and left in sizes
            and isinstance(right, int)
            and right
        ):
            sizes[left] = Sizes(least=right, multiple=right)
    return sizes | {name: sizes_of(name, each) for name, each in given.items()}


def _declare(
    formula: Callable[..., Any],
    signature: str,
    name: str,
    types: tuple[str, ...],
    sizes: Mapping[str, Any],
    domains: Mapping[str, Any],
    output_names: list[str],
) -> Operation:
    inputs, outputs = signatures.parse(signature)
    arguments = list(inspect.signature(formula).parameters.values())
    by_position = [each.name for each in arguments if each.kind <= each.POSITIONAL_OR_KEYWORD]
    if len(by_position) < len(inputs):
        raise ValueError(
            f"the signature has {len(inputs)} inputs, and the formula takes {len(by_position)}"
        )
    named = dict(zip(by_position, inputs, strict=False))
    rest = [
        each
        for each in arguments[len(inputs) :]
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    dims = signatures.solve(inputs)
    for given, known, what in (
        (sizes, dims, "dimension"),
        (domains, [*named, *(each.name for each in rest)], "argument"),
    ):
        if unknown := given.keys() - set(known):
            raise ValueError(f"there is no {what} {min(unknown)}; it has {', '.join(known)}")
    if not types or set(types) - set(FLOAT_TYPES):
        raise ValueError(f"its types must be among {', '.join(FLOAT_TYPES)}")
    if inputs[0].type and all(term.type for term in inputs):
        if len(types) > 1:
            raise ValueError("with several `types`, some input must have no type of its own")
        outputs = [replace(term, type=term.type or types[0]) for term in outputs]
        types = (inputs[0].type,)
    if not output_names:
        word = "result" if "output" in named else "output"
        output_names = [word] if len(outputs) == 1 else [f"{word}_{i}" for i in range(len(outputs))]
    if len(set(output_names)) != len(outputs):
        raise ValueError(f"`outputs` needs {len(outputs)} different names")
    code = getattr(inspect.unwrap(formula), "__code__", None)
    return Operation(
        PREFIX + name.removeprefix(PREFIX),
        formula,
        f"{Path(code.co_filename).name}:{code.co_firstlineno}" if code else "no file",
        types,
        named,
        dict(zip(output_names, outputs, strict=True)),
        list(_params_of(rest, domains)),
        dims,
        _sizes_of(dims, outputs, sizes),
        {name: domain_of(name, term.type, domains.get(name)) for name, term in named.items()},
    )


def gradient_of(forward: Operation, wanted: list[str]) -> Operation:
    """It takes a gradient for each floating-point output, and then all that `forward` takes."""
    real = [name for name, term in forward.inputs.items() if term.is_real]
    if unknown := set(wanted) - set(real):
        raise ValueError(f"`gradient` names {min(unknown)}, which is no floating-point input")
    wanted = wanted or real
    if len(wanted) > _native.MAX_TENSORS:
        raise ValueError(
            f'a gradient has at most 4 outputs: choose them, as in gradient="{real[0]} {real[1]}"'
        )
    sources = [i for i, term in enumerate(forward.outputs.values()) if term.is_real]
    terms = list(forward.outputs.items())
    given = {f"grad_{terms[i][0]}": terms[i][1] for i in sources}
    places = [list(forward.inputs).index(name) for name in wanted]
    names = [each.name for each in forward.params]

    def formula(*arguments: Any, **params: Any) -> Any:
        import torch  # Only a formula in PyTorch has a gradient.

        inputs = list(arguments[len(given) : len(given) + len(forward.inputs)])
        params |= zip(names, arguments[len(given) + len(inputs) :], strict=False)
        with torch.enable_grad():
            for place in places:
                inputs[place] = inputs[place].detach().requires_grad_()
            returned = forward.formula(*inputs, **params)
            results = returned if isinstance(returned, tuple | list) else (returned,)
            pairs = [
                (results[i], arguments[n])
                for n, i in enumerate(sources)
                if results[i].requires_grad
            ]
            gradients = torch.autograd.grad(
                [each[0] for each in pairs],
                [inputs[place] for place in places],
                [each[1] for each in pairs],
                materialize_grads=True,
            )
        return gradients if len(gradients) > 1 else gradients[0]

    def shifted(expression: Expression) -> Expression:
        if not isinstance(expression, list):
            return expression
        sign, left, right = expression
        return (
            [sign, left + len(given), right]
            if sign == "axis"
            else [sign, shifted(left), shifted(right)]
        )

    return replace(
        forward,
        name=f"{forward.name}_backward",
        formula=formula,
        inputs=given | forward.inputs,
        outputs={f"grad_{name}": forward.inputs[name] for name in wanted},
        dims={name: shifted(each) for name, each in forward.dims.items()},
        domains=dict.fromkeys(given) | forward.domains,
        forward=forward,
    )


def _words(given: str | Iterable[Any]) -> list[Any]:
    return given.replace(",", " ").split() if isinstance(given, str) else list(given)


def operation(
    signature: str,
    *,
    types: str | Iterable[Any] = "f32",
    sizes: Mapping[str, Any] | None = None,
    domains: Mapping[str, Any] | None = None,
    gradient: bool | str | Iterable[str] = False,
    outputs: str | Iterable[str] = (),
    name: str | None = None,
) -> Callable[[Callable[..., Any]], Operation]:
    """Makes a formula in NumPy or PyTorch an operation that kernels can be tested on.

    docs/own-operations.md describes the arguments.
    """
    if not isinstance(signature, str):
        raise TypeError('karat.operation needs a signature, as in @karat.operation("m n -> m")')

    def declare(formula: Callable[..., Any]) -> Operation:
        called = name or str(getattr(formula, "__name__", ""))
        try:
            kinds = tuple(dict.fromkeys(map(type_name, _words(types))))
            made = _declare(
                formula, signature, called, kinds, sizes or {}, domains or {}, _words(outputs)
            )
            _check_names(made)
            if gradient:
                made._backward = gradient_of(made, [] if gradient is True else _words(gradient))
                _check_names(made._backward)
        except ValueError as fault:
            raise ValueError(f"the operation {called}: {fault}") from None
        functools.update_wrapper(made, formula, updated=())
        DEFINED.extend(made.with_backward())
        return made

    return declare


def operation_named(name: str) -> Operation | None:
    """The latest that has been defined, with or without the prefix."""
    wanted = PREFIX + name.removeprefix(PREFIX)
    return next((each for each in reversed(DEFINED) if each.name == wanted), None)
