"""Watches PyTorch's dispatcher for `record_calls`.

A `TorchFunctionMode` would be simpler, but it sees types before autocast, and it turns off the
fused paths of `nn.MultiheadAttention` and `nn.TransformerEncoder`, which changes their results.
"""

import contextlib
import functools
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch._subclasses import FakeTensor
from torch.utils._python_dispatch import TorchDispatchMode, _get_current_dispatch_mode_stack

from karat._recording_spelling import entries_for, name_of, tensors_in

_Key = torch._C.DispatchKey
_BELOW_PYTHON = torch._C._dispatch_keyset_full_after(_Key.Python)
_AUTOCASTS = [key for name, key in _Key.__members__.items() if name.startswith("Autocast")]
_BACKENDS = ("CPU", "CUDA", "MPS", "XPU", "HPU", "Meta", "PrivateUse1")
# Each is one call for Karat, whatever operators PyTorch makes it of.
_WHOLE = ("linear", "rms_norm", "scaled_dot_product_attention")
# Each has a kernel that calls other operators, as a composite does.
_FUSED = ("_native_multi_head_attention", "_transformer_encoder_layer_fwd")


@functools.cache
def _has_kernel(func: Any, key: Any) -> bool:
    name = func.name()
    return bool(
        torch._C._dispatch_has_kernel(name)
        and torch._C._dispatch_has_kernel_for_dispatch_key(name, key)
    )


def _is_wrapper(tensor: Any) -> bool:
    """Such as a sharded or a quantised tensor, which runs operators on the plain ones inside it."""
    return torch._C._dispatch_keys(tensor).has(_Key.Python) and not isinstance(tensor, FakeTensor)


class _Watcher(TorchDispatchMode):  # type: ignore[misc]
    supports_higher_order_operators = True

    def __init__(self, tally: Counter[tuple[str, str]]) -> None:
        super().__init__()
        self.tally = tally
        self.local = threading.local()  # A backward pass takes the mode to threads of its own.

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        """Otherwise compiled code would run uncompiled, and flex_attention would fail."""
        return True

    def count(self, entries: list[tuple[str, str]]) -> None:
        if not getattr(self.local, "muted", False):
            self.tally.update(entries)

    def whole(self, func: Any, run: Callable[[], Any], args: Any, kwargs: Any) -> Any:
        """Counts an operator of _WHOLE in place of its parts, or beside them if it is no call."""
        if any(map(_is_wrapper, tensors_in(args, kwargs))):
            return run()
        entries = entries_for(func, args, kwargs, None)
        was_muted = getattr(self.local, "muted", False)
        self.local.muted = was_muted or not entries[0][1]
        try:
            result = run()
        finally:
            self.local.muted = was_muted
        self.count(entries)
        return result

    def before_autograd(self, func: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Outside inference mode, autograd takes a composite apart before any mode sees it."""
        run = functools.partial(func._op_dk, _Key.CompositeImplicitAutograd, *args, **kwargs)
        if self not in _get_current_dispatch_mode_stack():  # Another thread, or torch.compile.
            return run()
        return self.whole(func, run, args, kwargs)

    def inside(self, func: Any, keys: Any, args: Any, kwargs: Any) -> Any:
        """Runs the kernel that PyTorch would, and watches the operators that it calls.

        A mode runs with autocast and the tracking of views turned off. Both decide what a
        composite computes, so they are put back as the kernel would have found them.
        """
        with contextlib.ExitStack() as stack:
            stack.enter_context(torch.overrides.enable_reentrant_dispatch())
            for key in _AUTOCASTS:
                if _has_kernel(func, key):
                    stack.enter_context(torch._C._SetExcludeDispatchKeyGuard(key, True))
            if name_of(func) in _FUSED:
                stack.enter_context(torch._C._AutoDispatchBelowADInplaceOrView())
            stack.enter_context(self)
            return func.redispatch(keys, *args, **kwargs)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if isinstance(func, torch._ops.OpOverload):
            tensors = tensors_in(args, kwargs)
            if any(map(_is_wrapper, tensors)):
                return NotImplemented  # PyTorch then asks the wrapper, with this mode still on.
            name = name_of(func)
            if tensors and (name in _FUSED or _has_kernel(func, _Key.CompositeImplicitAutograd)):
                keys = functools.reduce(lambda a, b: a | b, map(torch._C._dispatch_keys, tensors))
                keys &= _BELOW_PYTHON
                run = functools.partial(self.inside, func, keys, args, kwargs)
                if name in _WHOLE:
                    return self.whole(func, run, args, kwargs)
                if name in _FUSED or not _has_kernel(func, keys.highestPriorityTypeId()):
                    return run()
        result = func(*args, **kwargs)
        self.count(entries_for(func, args, kwargs, result))
        return result


@contextlib.contextmanager
def watching(tally: Counter[tuple[str, str]]) -> Iterator[None]:
    """Counts each call's text with no reason, and each other operator with one."""
    watcher = _Watcher(tally)
    with torch.library._scoped_library("aten", "IMPL") as library:
        for name in _WHOLE:
            func = getattr(torch.ops.aten, name).default
            for backend in _BACKENDS:
                # Where a backend has a kernel of its own, the operator reaches the mode anyway.
                if not _has_kernel(func, backend) and not _has_kernel(func, f"Autograd{backend}"):
                    kernel = functools.partial(watcher.before_autograd, func)
                    library.impl(name, torch._disable_dynamo(kernel), f"Autograd{backend}")
        with watcher:
            yield
