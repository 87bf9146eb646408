"""A second process, for MLflow and for some of the drawing.

Importing MLflow takes as long as all of a small run's own work.
"""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from threading import Lock, RLock, Thread
from typing import Any, TypeVar

from runner.process import become_helper, spawning

Value = TypeVar("Value")
ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",  # the URL may hold credentials
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_ALLOW_FILE_STORE": "true",  # used only where tracking.uri asks for one
}
_SLOW = (
    "mlflow",
    "mlflow.store.tracking.sqlalchemy_store",
    "runner.tracking.sync",
    "runner.report.draw",
)


class Aside:
    """Calls functions one at a time: in this process, or while `started`, in the other."""

    def __init__(self) -> None:
        self._connection: Connection | None = None
        self._turn = RLock()

    @contextmanager
    def started(self) -> Iterator[None]:
        """The process imports MLflow at once, and touches no store until it is called."""
        ours, theirs = spawning.Pipe()
        process = spawning.Process(target=_serve, args=(theirs,))
        interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited, for while it starts
        process.start()
        signal.signal(signal.SIGINT, interrupt)
        theirs.close()
        self._connection = ours
        try:
            yield
        finally:
            process.kill()
            ours.close()
            self._connection = None

    def call(self, function: Callable[..., Value], *arguments: Any) -> Value:
        """Where the other process fails, this one tries. So doing it twice must do no harm."""
        answer: list[Value] = self._ask(function, arguments)
        return answer[0] if answer else function(*arguments)

    @contextmanager
    def meanwhile(self, function: Callable[..., object], *arguments: Any) -> Iterator[None]:
        """As `call`, during the block. If the other process stays busy, this one does it after."""
        claim, answer = Lock(), list[object]()

        def offer() -> None:
            with self._turn:
                if claim.acquire(blocking=False):
                    answer.extend(self._ask(function, arguments))

        (thread := Thread(target=offer, daemon=True)).start()
        try:
            yield
        finally:
            if not claim.acquire(blocking=False):
                thread.join()
        if not answer:
            function(*arguments)

    def _ask(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> list[Any]:
        """The value in a list, or none."""
        with self._turn:
            try:
                if connection := self._connection:
                    connection.send((function, arguments))
                    return list(connection.recv())
            except (EOFError, OSError):  # it was killed
                self._connection = None
            return []


def _serve(connection: Connection) -> None:
    become_helper()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it is yet to log that the run was stopped
    os.environ.update(ENVIRONMENT)
    with suppress(Exception):  # a call will meet the same fault, and report it
        for module in _SLOW:
            import_module(module)
    with suppress(EOFError, OSError):
        while True:
            function, arguments = connection.recv()
            answer = []
            with suppress(Exception):  # the caller will meet it again
                answer = [function(*arguments)]
            connection.send(answer)


aside = Aside()
