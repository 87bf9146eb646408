"""A program in any language, which reads one CSV file and writes another."""

import re
import selectors
import shutil
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from nia.core.arrays import standardise
from nia.core.errors import InputError, NotApplicable, require
from nia.core.messages import option
from nia.core.notes import Note
from nia.core.parallel import stop_if_abandoned
from nia.infer.adapters import watch
from nia.infer.adapters.output import read_output
from nia.infer.method import Fit, Method
from nia.infer.samples import Samples

_FIELD = re.compile(r"\{(\w+)\}")
_OURS = ("input", "output", "seed", "python", "code")
_NOT_INSTALLED = 127  # the exit code, as in a shell
_LAST_LINES, _LONGEST_LINE = 15, 300


class Command(Method):
    """A program that is run without a shell. docs/guides/own-methods.md has the files' layouts.

    Parameters
    ----------
    command
        Its words. `{input}`, `{output}` and `{seed}` are filled in, and `{python}` is nia's own.
    code
        A short script, which is saved to the file `{code}`.
    directed
        Whether its matrix runs from row to column, or its edges from source to target.
    standardise
        Whether the input has mean 0 and variance 1, so that units do not matter.
    timeout
        The seconds that one fit may take.
    install
        How to install it. This is told if the program is missing, or exits with code 127.
    **options
        Each fills in its `{name}`, or else is added to the command as `--name=value`.

    Examples
    --------
    >>> code = "import sys, pandas; pandas.read_csv(sys.argv[1]).corr().to_csv(sys.argv[2])"
    >>> method = nia.infer.Command(["{python}", "-c", code, "{input}", "{output}"])
    >>> len(nia.infer_network(table, method, cutoff=nia.cutoff.TopK(4)).edges)
    4
    """

    signed = may_have_p_values = True

    def __init__(
        self,
        command: Sequence[str],
        code: str = "",
        directed: bool = False,
        standardise: bool = True,
        timeout: float = 1800.0,
        install: str = "",
        **options: Any,
    ) -> None:
        words = [] if isinstance(command, str) else list(map(str, command))
        used = {name for word in words for name in _FIELD.findall(word)}
        require(
            {"input", "output"} <= used,
            "command must be a list of words that has {input} and {output}. In YAML, put each of "
            "those in quotes.",
        )
        require(timeout > 0, f"timeout must be above 0, not {timeout}.")
        for name in options.keys() & _OURS:
            raise InputError(f"{name} is filled in by nia. Give your option another name.")
        given = {name: _text(value) for name, value in options.items() if value is not None}
        self.words = [*words, *(f"--{name}={{{name}}}" for name in given if name not in used)]
        self.options = dict.fromkeys(options, "") | given | {"python": sys.executable}
        self.code, self.directed, self.standardise = code, directed, standardise
        self.timeout, self.install = timeout, install

    def __repr__(self) -> str:
        """The script, if a word names one, and else the program."""
        files = (word for word in self._filled()[1:] if re.fullmatch(r"[^\s=]+\.\w{1,3}", word))
        return Path(next(files, self._filled()[0])).name

    def check(self, n: int, p: int) -> None:
        # A mistyped path to a script is a failure, and no package that is yet to be installed.
        if shutil.which(program := self._filled()[0]) is None and (
            self.install or "/" not in program
        ):
            raise self._missing(f"There is no program '{program}' that can be run.")

    def fit(self, samples: Samples, rng: np.random.Generator) -> Fit:
        x = standardise(samples.x) if self.standardise else samples.x
        with TemporaryDirectory(prefix="nia_") as folder:
            files = {name: Path(folder, f"{name}.csv") for name in ("input", "output")}
            pd.DataFrame(x, columns=list(samples.names)).to_csv(files["input"], index=False)
            (code := Path(folder, "code")).write_text(self.code, encoding="utf-8")
            words = self._filled(**files, code=code, seed=rng.integers(2**31 - 1))
            log = Path(folder, "log")
            try:
                memory = self._run(words, log)
                fit = read_output(files["output"], samples.names, self.directed)
            except NotApplicable:
                raise
            except InputError as error:
                raise InputError(f"{self} {error.message.quoted()}{_last_lines(log)}") from None
        fit.details["peak_memory_mb"] = memory
        return fit

    def _filled(self, **fields: object) -> list[str]:
        """Other braces stay, as they may be the program's own."""
        known = self.options | {name: str(value) for name, value in fields.items()}
        return [_FIELD.sub(lambda field: known.get(field[1], field[0]), w) for w in self.words]

    def _run(self, words: list[str], log: Path) -> float:
        """Returns the program's peak memory."""
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        watched, start = [sys.executable, "-IS", watch.__file__, *words], time.monotonic()
        with (
            log.open("wb") as errors,
            subprocess.Popen(watched, stderr=errors, start_new_session=True, **pipes) as watcher,
            selectors.DefaultSelector() as answer,
        ):
            assert watcher.stdout is not None
            answer.register(watcher.stdout, selectors.EVENT_READ)
            while not answer.select(0.2):
                stop_if_abandoned()
                require(
                    time.monotonic() - start < self.timeout,
                    f"was stopped after {self.timeout:g} s. If it needs longer, raise "
                    f"{option('nia.timeout')}.",
                )
            code, memory = map(float, watcher.stdout.readline().split() or (-signal.SIGKILL, 0))
        if code == _NOT_INSTALLED and self.install:
            raise self._missing("This NIA's package is not installed.")
        require(code >= 0, f"was killed: {signal.strsignal(int(-code)) if code < 0 else ''}.")
        require(code == 0, f"ended with exit code {code:g}.")
        return memory

    def _missing(self, what: str) -> NotApplicable:
        remedy = f"To install it: {self.install}" if self.install else "Check its name and path."
        return NotApplicable(f"{what} {remedy}")

    def describe(self) -> Note:
        return Note(method=f"Pairs of features were scored by an external program ({self}).")


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _last_lines(log: Path) -> str:
    with log.open(encoding="utf-8", errors="replace") as file:
        lines = deque((line.rstrip()[:_LONGEST_LINE] for line in file if line.strip()), _LAST_LINES)
    return "\n    ".join([" Its last lines:", *lines]) if lines else " It printed nothing."
