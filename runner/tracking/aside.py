"""A second process for MLflow, whose import takes as long as all of a small run's own work."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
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
_SLOW = ("mlflow", "mlflow.store.tracking.sqlalchemy_store", "runner.tracking.sync")


class Aside:
    """Calls functions one at a time: in this process, or while `started`, in the other."""

    def __init__(self) -> None:
        self._connection: Connection | None = None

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
        """`function` must not raise."""
        if self._connection:
            try:
                self._connection.send((function, arguments))
                value: Value = self._connection.recv()
                return value
            except (EOFError, OSError):  # it was killed; logging twice changes nothing
                self._connection = None
        return function(*arguments)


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
            connection.send(function(*arguments))


aside = Aside()
