"""What is under way: bars on a terminal, and in a log file a line whenever it has gone quiet."""

import threading
import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

_FIRST_SECONDS, _AGAIN_SECONDS = 2, 15  # of silence, before a line about some work and the next


class Bars:
    def __init__(self, console: Console) -> None:
        self.console = console
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[count]}"),
            TimeElapsedColumn(),
            console=console,
            transient=True,
            refresh_per_second=4,
        )
        self._lock = threading.RLock()
        self._last_output, self._last_label = time.monotonic(), ""
        self._is_watched = False

    def update(self, label: str, done: int, total: int) -> None:
        with self._lock:
            bar = next((task.id for task in self._bars.tasks if task.description == label), None)
            count = f"{done:,}/{total:,}" if total else ""
            if 0 < total <= done:
                if bar is not None:
                    self._bars.remove_task(bar)
            elif bar is None:
                self._bars.add_task(label, total=total or None, completed=done, count=count)
                self._show()
            else:
                self._bars.update(bar, total=total or None, completed=done, count=count)
                self._show()

    def make_way(self) -> None:
        """For other output. The bars return with the next update."""
        with self._lock:
            self._last_output = time.monotonic()
            if self._bars.live.is_started:
                self._bars.stop()

    def close(self) -> None:
        with self._lock:
            self.make_way()
            for bar in self._bars.task_ids:
                self._bars.remove_task(bar)

    def _show(self) -> None:
        if self.console.is_terminal:
            self._bars.start()
        elif not self._is_watched:
            self._is_watched = True
            threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while self._is_watched:
            time.sleep(0.25)
            with self._lock:
                if not (tasks := self._bars.tasks):
                    self._is_watched = False
                    return
                label, count = tasks[-1].description, tasks[-1].fields["count"]
                wait = _AGAIN_SECONDS if label == self._last_label else _FIRST_SECONDS
                if time.monotonic() - self._last_output >= wait:
                    self.console.print(f"{label} ... {count}".strip(), soft_wrap=True)
                    self._last_output, self._last_label = time.monotonic(), label
