"""Running a compiler through `fork_server.c`, which is about five times as fast as starting it."""

import atexit
import os
import shutil
import struct
import subprocess
import tempfile
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from gpudefs.checks.compiler import Run

# Each server holds a copy of its compiler's code, which is about 200 MB.
_MOST_SERVERS_PER_THREAD = 4
_MEMORY_FILE_SYSTEM = "/dev/shm"
_building = threading.Lock()
_this_thread = threading.local()


@cache
def temporary_directory() -> Path:
    """One for the process, in memory where the system has such a place."""
    parent = _MEMORY_FILE_SYSTEM if os.path.isdir(_MEMORY_FILE_SYSTEM) else None
    directory = tempfile.mkdtemp(prefix="gpudefs-", dir=parent)
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return Path(directory)


@cache
def _server_library() -> str:
    # Not in memory: systems may forbid running code from there.
    directory = tempfile.mkdtemp(prefix="gpudefs-")
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    library, source = f"{directory}/fork_server.so", Path(__file__).with_name("fork_server.c")
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    return library


def _server(program: str) -> subprocess.Popen:
    servers = vars(_this_thread).setdefault("servers", OrderedDict())
    if program not in servers:
        if len(servers) >= _MOST_SERVERS_PER_THREAD:
            servers.popitem(last=False)[1].communicate()
        with _building:
            variables = {
                "LD_PRELOAD": _server_library(),
                "LD_BIND_NOW": "1",
                "TMPDIR": str(temporary_directory()),
            }
        servers[program] = subprocess.Popen(
            [program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | variables,
        )
    servers.move_to_end(program)
    return servers[program]


def run(program: str, args: Sequence[str], source: str, directory: str) -> Run:
    """`source` is the program's standard input."""
    server = _server(program)
    streams = [temporary_directory() / f"{server.pid}.{name}" for name in ("in", "out", "err")]
    for path, text in zip(streams, (source, "", ""), strict=True):
        path.write_bytes(os.fsencode(text))
    request = b"".join(os.fsencode(word) + b"\0" for word in (*streams, directory, program, *args))
    server.stdin.write(struct.pack("I", len(request)) + request)
    server.stdin.flush()
    (status,) = struct.unpack("i", server.stdout.read(4))
    stdout, stderr = (os.fsdecode(path.read_bytes()) for path in streams[1:])
    return Run(os.waitstatus_to_exitcode(status), stdout, stderr)
