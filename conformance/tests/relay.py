"""A launcher that stands for a slow or failing link: relay.py STATE MODE COMMAND...

`trips` holds the answers back until the driver has stopped sending, as a long delay would, and
counts the round trips. `drop` cuts the first connection in the middle of a frame, and `gone` lets
no second one be made. `kill` ends the worker while it sends, and leaves the link alone.
STATE is a file that keeps the count, or marks that it has connected.
"""

import os
import select
import subprocess
import sys
from pathlib import Path

QUIET_SECONDS = 0.05
BYTES_BEFORE_THE_CUT = 20001  # After the port's file, which is sent for its digest.


def main() -> None:
    """Passes bytes both ways until either side closes."""
    state, mode, *command = sys.argv[1:]
    first = not Path(state).exists()
    Path(state).touch()
    if mode == "gone" and not first:
        sys.exit("no route to host")
    if mode != "trips" and not first:
        os.execv(command[0], command)
    worker = subprocess.Popen(
        command, stdin=subprocess.PIPE if mode == "trips" else 0, stdout=subprocess.PIPE
    )
    assert worker.stdout
    answers = worker.stdout.fileno()
    if mode != "trips":
        left = BYTES_BEFORE_THE_CUT + Path(command[-1]).stat().st_size
        while left > 0:
            left -= os.write(1, os.read(answers, left))
        worker.kill()
        while mode == "kill" and (rest := os.read(answers, 1 << 16)):
            os.write(1, rest)
        sys.exit(255)

    assert worker.stdin
    calls, held, trips = b"", b"", 0
    os.set_blocking(worker.stdin.fileno(), False)
    while True:
        readable, writable, _ = select.select(
            [0, answers], [worker.stdin] if calls else [], [], QUIET_SECONDS
        )
        if 0 in readable:
            calls += (more := os.read(0, 1 << 20))
            if not more:
                break
        if writable:
            calls = calls[os.write(worker.stdin.fileno(), calls) :]
        if answers in readable:
            held += os.read(answers, 1 << 20)
        if held and not readable and not writable:
            sys.stdout.buffer.write(held)
            sys.stdout.flush()
            held, trips = b"", trips + 1
    Path(state).write_text(str(trips))


main()
