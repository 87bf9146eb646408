"""Runs a program for `Command`: python watch.py WORD ... It prints the exit code and peak memory.

A child starts with its parent's peak, so this small process stands between nia and the program.
Once its input closes, at a time limit or because nia has gone, it ends all that it started.
"""

import os
import resource
import signal
import sys
import threading


def megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _end_all() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_all).start()
    # The program reads nothing, and all that it prints joins its errors.
    files = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0), (os.POSIX_SPAWN_DUP2, 2, 1)]
    try:
        child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=files)
        _, status, used = os.wait4(child, 0)
        print(os.waitstatus_to_exitcode(status), megabytes(used), flush=True)
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
        print(126, 0, flush=True)
