"""Writes the calls of a running PyTorch model as a file for `--calls`."""

import contextlib
import errno
import os
import re
import secrets
import shutil
import subprocess
import tempfile
import threading
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from karat._command import program

# A call's text and no reason, or what PyTorch ran and why that is no call.
Tally = Counter[tuple[str, str]]

_MARK = "# Written by karat.record_calls, which replaces a file that begins with this line."
_MOST_CALLS = 2000  # As in tools/cli/calls.c.
_MOST_FOR_A_REASON = 200
_MOST_LEFT_OUT_BYTES = 2**18  # With the most calls, that is within the command's 1 MiB.
_CHECKED_AT_ONCE = 200

_recording = threading.Lock()


@contextlib.contextmanager
def record_calls(path: str | os.PathLike[str]) -> Iterator[None]:
    """Writes the distinct calls that PyTorch makes in this thread, for `karat run --calls`:

        with karat.record_calls("model.calls"):
            model(example)

    The file is written when the block ends, even by an exception. Comments at its end list
    what Karat cannot express or would refuse. Before the block runs, this raises an `OSError`
    if `path` cannot be written, or if it exists and is not an earlier recording.
    """
    target = Path(os.path.realpath(path))  # The block may change the working directory.
    _check_replaceable(target)
    try:
        probe = _beside(target)
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None

    from karat._recording_torch import watching  # Only this function needs PyTorch.

    if not _recording.acquire(blocking=False):
        raise RuntimeError("karat.record_calls is already recording in this process")
    tally: Tally = Counter()
    try:
        with watching(tally):
            yield
    except BaseException as error:
        # The model's own exception is the one to raise, so whatever else happens is a note on it.
        try:
            remark = _finish(target, tally, failed=True)
        except OSError as second:
            remark = str(second)
        if remark:
            error.add_note(remark)
        raise
    else:
        if remark := _finish(target, tally, failed=False):
            warnings.warn(remark, RuntimeWarning, stacklevel=3)
    finally:
        _recording.release()


def _check_replaceable(target: Path) -> None:
    if not target.exists():
        return
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(target))
    if target.is_file():
        with target.open("rb") as file:
            if file.read(len(_MARK)) == _MARK.encode():
                if os.access(target, os.W_OK):
                    return
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(target))
    raise FileExistsError(
        f"{target} exists, and is not a recording of karat.record_calls; "
        "remove it or give another path"
    )


def _beside(target: Path) -> Path:
    return target.with_name(f".karat-{secrets.token_hex(8)}")


def _finish(target: Path, tally: Tally, *, failed: bool) -> str:
    """Writes the file. Returns what the user must be told, if anything."""
    calls = [text for text, reason in tally if not reason]
    remark = ""
    try:
        refusals = _refusals(calls)
    except OSError as error:
        refusals = {}
        remark = f"karat.record_calls could not check the calls in {target}: {error}"
    if len(refusals) == len(calls):
        remark = "karat.record_calls recorded no call"
        if failed and target.exists():
            return f"{remark}, and has left {target} as it was"
        remark += (
            f": the comments in {target} say what PyTorch ran"
            if tally
            else f" in {target}: PyTorch ran nothing in this thread"
        )
    _write(target, _text(tally, refusals, failed=failed))
    return remark


def _refusals(calls: list[str]) -> dict[str, str]:
    """The reason for each call that the command would not take. It alone knows all the limits."""
    refusals: dict[str, str] = {}
    done = 0
    with tempfile.TemporaryDirectory() as folder:
        while batch := calls[done : min(done + _CHECKED_AT_ONCE, _MOST_CALLS + len(refusals))]:
            Path(folder, "calls").write_text("\n".join(batch) + "\n")
            listed = subprocess.run(
                [program(), "list", "--calls=calls"],
                cwd=folder,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                check=False,
            )
            if listed.returncode == 0:
                done += len(batch)
            elif found := re.search(r"\bcalls:(\d+): (.*)", listed.stderr):
                done += int(found[1])
                refusals[calls[done - 1]] = f"Karat refuses this: {found[2]}"
            else:
                raise OSError(listed.stderr.strip() or f"karat ended with {listed.returncode}")
    surplus = f"A file may have only {_MOST_CALLS} different calls"
    return refusals | dict.fromkeys(calls[done:], surplus)


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def _text(tally: Tally, refusals: dict[str, str], *, failed: bool) -> str:
    calls: list[str] = []
    left_out: dict[str, dict[str, int]] = {}
    for (text, reason), count in tally.items():
        if why := reason or refusals.get(text):
            left_out.setdefault(why, {})[text] = count
        else:
            calls.append(f"{text}  # {_times(count)}")
    lines = [_MARK]
    if failed:
        lines.append("# The block ended with an exception, so the model may have more calls.")
    lines += ["", *(calls or ["# No call was recorded."])]
    if left_out:
        lines += ["", "# Left out:", *_comments(left_out)]
    return "\n".join(lines) + "\n"


def _comments(left_out: dict[str, dict[str, int]]) -> Iterator[str]:
    """A paragraph for each reason. What is too much to list is still counted."""
    room = _MOST_LEFT_OUT_BYTES
    unlisted: list[int] = []
    for why, counts in left_out.items():
        entries = [f"{text}  ({_times(count)})" for text, count in counts.items()]
        if rest := list(counts.values())[_MOST_FOR_A_REASON:]:
            entries[_MOST_FOR_A_REASON:] = [f"and {len(rest)} more  ({_times(sum(rest))})"]
        paragraph = "\n#   ".join([f"#\n# {why}", *entries])
        if (size := len(paragraph.encode()) + 1) <= room:
            room -= size
            yield paragraph
        else:
            unlisted += counts.values()
    if unlisted:
        yield f"#\n# And {len(unlisted)} more, for other reasons  ({_times(sum(unlisted))})"


def _write(target: Path, text: str) -> None:
    draft = _beside(target)
    try:
        with draft.open("x", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        _check_replaceable(target)  # Something else may have been put there while the model ran.
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        with tempfile.NamedTemporaryFile(
            "w", encoding="utf-8", prefix="karat-", suffix=".calls", delete=False
        ) as rescue:
            rescue.write(text)
        raise type(error)(
            f"karat.record_calls could not write {target} ({error}). The calls are in {rescue.name}"
        ) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
