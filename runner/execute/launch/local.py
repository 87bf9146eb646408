"""Worker processes that share one thread budget. A worker's death costs only its own job."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any

from nia.core.parallel import Progress, budget
from runner.execute.job import Ending, Job

_context = multiprocessing.get_context("spawn")  # forking is unsafe once threads have run


class _Worker:
    def __init__(self, threads: Any) -> None:
        self.connection, theirs = _context.Pipe()
        self.process = _context.Process(target=_serve, args=(theirs, threads))
        self.process.start()
        theirs.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()

    def cause_of_death(self) -> str:
        self.process.join()
        code = self.process.exitcode or 0
        if code >= 0:
            return f"The worker process exited with code {code}."
        hint = " It may have run out of memory." if signal.Signals(-code).name == "SIGKILL" else ""
        return f"The worker process was killed by {signal.Signals(-code).name}.{hint}"


def run_in_workers(
    jobs: Sequence[Job], cores: int, progress: Progress
) -> Iterator[tuple[Job, Ending]]:
    waiting = deque(jobs)
    threads = _context.RawValue("i", 1)  # for each job; it grows as the last ones free their cores
    idle: list[_Worker] = []
    busy: dict[Any, tuple[_Worker, Job]] = {}
    ended: list[tuple[Job, Ending]] = []
    try:
        while waiting or busy:
            threads.value = cores // min(cores, len(busy) + len(waiting))
            while waiting and len(busy) < cores:
                worker = idle.pop() if idle else _Worker(threads)
                try:
                    worker.connection.send(waiting[0])
                    busy[worker.connection] = worker, waiting.popleft()
                except BrokenPipeError:  # it died between jobs
                    worker.stop()
            yield from ended  # only now, so that no worker waits for the caller
            ended = []
            for connection in wait(list(busy)):
                worker, job = busy[connection]
                try:
                    message = worker.connection.recv()
                except (EOFError, ConnectionError):
                    ended.append((job, job.end(Ending("failed", worker.cause_of_death()))))
                    del busy[connection]
                    continue
                if isinstance(message, Ending):
                    ended.append((job, message))
                    idle.append(busy.pop(connection)[0])
                else:
                    progress(job.record.name, *message)
        yield from ended
    finally:
        for worker in [*idle, *(worker for worker, _ in busy.values())]:
            worker.stop()


def _serve(connection: Connection, threads: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent, which stops us
    threading.Thread(target=_end_with_parent, daemon=True).start()
    last_sent = 0.0

    def progress(label: str, done: int, total: int) -> None:
        nonlocal last_sent
        if time.monotonic() - last_sent > 0.5:
            last_sent = time.monotonic()
            connection.send((done, total))

    while True:
        try:
            job: Job = connection.recv()
        except EOFError:
            return
        last_sent = time.monotonic()
        with budget(lambda: int(threads.value), progress):
            connection.send(job.run())


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
