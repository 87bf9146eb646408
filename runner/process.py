"""What the command's own processes share: how they start, and that none outlives the command."""

import gc
import multiprocessing
import os
import signal
import threading

_FIRST_SEARCH, _LATER_SEARCHES = 1_500_000, 200_000  # new objects before each
spawning = multiprocessing.get_context("spawn")  # forking is unsafe once threads have run


def collect_rarely() -> None:
    """Imports make a million objects that stay. Searching them for cycles took a fifth of a run."""
    gc.set_threshold(_FIRST_SEARCH)
    gc.callbacks.append(lambda *_: gc.set_threshold(_LATER_SEARCHES, 3, 10))


def become_helper() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent, which stops us
    threading.Thread(target=_end_with_parent, daemon=True).start()
    collect_rarely()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
