"""The `nia` command. Each subcommand imports what it needs, so that help is instant."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from nia import __version__
from nia.core.errors import InputError, unknown

if TYPE_CHECKING:
    from runner.console import Display

_EXAMPLES = """\
examples:
  nia experiment=quickstart
  nia task=infer dataset=table dataset.path=my.csv nia=genenet cutoff=fdr
  nia task=compare dataset=table dataset.path=my.csv task.group=diagnosis
  nia -m task=benchmark dataset=aa nia=pearson,clr_mi task.n_samples=20,200
  nia --config-dir my_conf experiment=mine

commands:
  nia list [GROUP]                 the options of each config group
  nia ui [tracking.uri=...]        open the runs in MLflow
  nia sync [DIR] [tracking.uri=...]  log result folders to MLflow again
  nia report DIR                   rebuild a report from its result files
"""
# Our own loops share the cores, and one BLAS thread gives the same bits on any number of them.
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "BLIS")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See nia --help.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="nia",
        usage="nia [-m] [--config-dir DIR] [COMMAND] [key=value ...]",
        description="Infer networks from omics data, and benchmark the algorithms that do so.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("words", nargs="*", metavar="key=value", help="choose a group's option, or set a value")
    add("-m", "--multirun", action="store_true", help="sweep over comma-separated values")
    add("-cd", "--config-dir", type=Path, action="append", metavar="DIR", help="your own configs")
    add("-c", "--cfg", choices=["job"], help="print the config with every option, and stop")
    add("--port", type=int, help="the port for nia ui (default: 5000, or any free one)")
    add("--version", action="store_true", help="print the version, and stop")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit codes: 0 done, 1 a job or the machine failed, 2 input to correct, 130 interrupted."""
    from runner.console import Display

    os.environ.update({f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD})
    display = Display()
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _dispatch(_parser().parse_intermixed_args(arguments), display)
    except InputError as error:
        display.error(error.message.on_command_line)
        return 2
    except OSError as error:
        display.error(f"{error}. Finished results are kept; fix this and run the command again.")
        return 1
    except KeyboardInterrupt:
        display.error("Interrupted. Finished jobs are kept; the same command resumes a sweep.")
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)


def _dispatch(options: argparse.Namespace, display: "Display") -> int:
    folders = [folder.expanduser() for folder in options.config_dir or []]
    if options.version:
        display.say(f"nia {__version__}")
        return 0
    match options.words:
        case []:
            display.say(_parser().format_help())
            return 0
        case ["list", *groups]:
            return _list(groups, folders, display)
        case ["report", *paths]:
            return _report(paths, display)
        case ["sync", *words]:
            from runner.tracking.sync import sync

            paths = [Path(word) for word in words if not word.startswith("tracking.")]
            given = _tracking([word for word in words if word.startswith("tracking.")])
            return sync(paths, given, display)
        case ["ui", *words]:
            from runner.tracking.store import Store
            from runner.tracking.sync import DEFAULTS
            from runner.tracking.ui import serve

            return serve(Store(**DEFAULTS | _tracking(words)), options.port, display)
        case _:
            return _run(options, folders, display)


def _run(options: argparse.Namespace, folders: list[Path], display: "Display") -> int:
    from runner.config.compose import compose

    requests = compose(options.words, folders, options.multirun)
    if options.cfg:
        import yaml

        from runner.results.provenance import without_credentials

        config = without_credentials(requests[0].jobs[0].config)
        display.say(yaml.safe_dump(config, sort_keys=False, allow_unicode=True))
        return 0
    from runner.execute.sweep import Sweep

    module_folders = [str(folder.resolve()) for folder in (*folders, Path())]
    sys.path += [folder for folder in module_folders if folder not in sys.path]
    sweeps = [Sweep(request, module_folders) for request in requests]
    return max([sweep.run(display) for sweep in sweeps])


def _list(groups: list[str], folders: list[Path], display: "Display") -> int:
    from runner.config import catalogue

    options = catalogue.options(folders)
    for group in groups or options:
        if group not in options:
            raise unknown("group", group, options)
        rows = [[name, catalogue.description(path)] for name, path in options[group].items()]
        display.table([f"{group}=", ""], rows, labels=2)
    return 0


def _report(paths: list[str], display: "Display") -> int:
    from runner.report import write_report
    from runner.results.record import Record

    if not paths:
        raise InputError("Name the folder of a run or sweep: nia report DIR.")
    for record in map(Record.load, map(Path, paths)):
        record.add_files(write_report(record))
        record.save()
        display.say(f"Report: {record.folder / 'report.html'}")
    return 0


def _tracking(words: list[str]) -> dict[str, str]:
    valid = ("tracking.uri", "tracking.experiment")
    given = {}
    for key, _, value in (word.partition("=") for word in words):
        if key not in valid:
            raise unknown("option", key, valid)
        given[key.removeprefix("tracking.")] = value
    return given
