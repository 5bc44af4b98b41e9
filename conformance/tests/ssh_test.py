"""A port on a board, which here is this machine behind an sshd of the test's own."""

import getpass
import hashlib
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from conformance.tests.support import KARAT, karat, processes_of, wait_until

SSHD = Path(os.environ["SSHD"])
FEW = "--filter=max_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell"


def tool(name):
    return shutil.which(name, path=f"{SSHD.parent}:{os.defpath}")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def as_plain_user(folder):
    """As root, sshd would need an account and a folder of the system's. So it gets a namespace."""
    (folder / "passwd").write_text(f"board:x:1000:1000::{folder}:/bin/sh\n")
    unshare = ["unshare", "--map-user=1000", "--map-group=1000", "--mount", "--keep-caps"]
    return "board", [
        *unshare,
        "sh",
        "-c",
        'mount --bind "$0" /etc/passwd && exec "$@"',
        folder / "passwd",
    ]


class Board:
    def __init__(self, folder, user, port):
        self.library = shutil.copy("conformance/tests/libodd.so", folder)
        self.worker = shutil.copy("conformance/karat_worker", folder)
        self.ssh = (
            f"{tool('ssh')} -F none -l {user} -p {port} -i {folder}/user"
            " -o BatchMode=yes -o IdentityAgent=none"
            f" -o UserKnownHostsFile={folder}/known -o StrictHostKeyChecking=accept-new 127.0.0.1"
        )

    def words(self, oddity):
        return [self.library, f"--worker={self.worker}", f"--launcher={self.ssh} ODDITY={oddity}"]


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    for name in ("host", "user"):
        subprocess.run(
            [tool("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True
        )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "user.pub",
        "AuthenticationMethods": "publickey",
        "StrictModes": "no",
        "PidFile": "none",
    }
    (folder / "config").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
    user, prefix = (getpass.getuser(), []) if os.geteuid() else as_plain_user(folder)
    with subprocess.Popen([*prefix, SSHD, "-D", "-e", "-f", folder / "config"]) as server:
        try:
            wait_until(lambda: server.poll() is not None or is_listening(port))
            assert server.poll() is None
            yield Board(folder, user, port)
        finally:
            server.terminate()


def test_a_port_runs_there_and_the_report_has_its_digest(board):
    done = karat("run", *board.words(""), "--filter=max_pool2d/f32/nchw/*", "-j2")
    assert (done.status, done.statuses) == (0, {"exact"})
    digest = hashlib.sha256(Path(board.library).read_bytes()).hexdigest()
    assert done.report["ports"][0]["digest"] == f"sha256:{digest}"


def test_a_crash_there_is_named_and_costs_its_case(board):
    done = karat("run", *board.words("abort"), FEW, "--no-diagnosis")
    assert [case["status"] for case in done.cases] == ["exact", "exact", "crash", "exact"]
    assert "died of signal 6" in done.cases[2]["detail"]
    assert done.report["ports"][0]["lost_connections"] == 0


def test_a_hung_worker_is_not_left_there(board):
    done = karat("run", *board.words("hang"), FEW, "--timeout=3")
    assert [case["status"] for case in done.cases] == ["exact", "exact", "timeout", "exact"]
    wait_until(lambda: not processes_of(board.worker))


def test_a_connection_that_is_cut_fails_no_case(board):
    # The port sleeps in its first call, so the cut comes while calls are open.
    command = [KARAT, "run", *board.words("compiles_first"), FEW]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        assert run.stdout.readline() == "odd: on CPU\n"
        (client,) = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        os.kill(int(client), signal.SIGKILL)
        out = run.stdout.read()
    assert run.returncode == 0
    assert "odd: 4 exact\n  the connection was lost" in out
