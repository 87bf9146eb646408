"""The `nia` command. Each subcommand imports what it needs, so that help is instant."""

import argparse
import gc
import os
import signal
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from nia import __version__
from nia.core.errors import InputError, require, unknown
from nia.core.parallel import available_cores, budget, stage
from runner.process import collect_rarely
from runner.second_process import second_process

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
  nia inspect FILE [--write YAML]    how a table is read: its rows, columns, design and scale
  nia atlas FOLDER --write FILE      make an atlas of your own cohorts
  nia list [GROUP]                   the options of each config group
  nia ui [DIR] [tracking.uri=...]    open a run or sweep in MLflow; the latest by default
  nia sync [DIR] [tracking.uri=...]  log result folders to MLflow again
  nia report DIR                     rebuild a report from its result files
"""
# Our own loops share the cores, and one BLAS thread gives the same bits on any number of them.
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "BLIS")
_INFO = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")
_FIRST_GROUPS = ("task", "dataset", "nia", "cutoff", "preprocess", "experiment")
_COMMANDS = ("atlas", "inspect", "list", "report", "sync", "ui")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See nia --help.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="nia",
        usage="nia [-m] [--config-dir DIR] [COMMAND] [key=value ...]",
        description="Infer networks from omics data, and benchmark the algorithms that do so.",
        epilog=_EXAMPLES,
        add_help=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("words", nargs="*", metavar="key=value", help="choose a group's option, or set a value")
    add("-h", "--help", action="store_true", help="this help; after overrides, their config")
    add("-m", "--multirun", action="store_true", help="sweep over comma-separated values")
    add("-r", "--run", action="store_true", help="run one job, unless hydra.mode says otherwise")
    add("-cd", "--config-dir", type=Path, action="append", metavar="DIR", help="your own configs")
    add("-cn", "--config-name", metavar="NAME", help="a primary config in place of config.yaml")
    add("-cp", "--config-path", type=Path, metavar="DIR", help="configs in place of nia's own")
    add("-c", "--cfg", choices=["job", "hydra", "all"], help="print the config, and stop")
    add("-p", "--package", help="with --cfg: only this part")
    add("--resolve", action="store_true", help="with --cfg: fill in interpolations")
    add(
        "-i",
        "--info",
        nargs="?",
        const="all",
        choices=_INFO,
        metavar="TOPIC",
        help=", ".join(_INFO),
    )
    add("-sc", "--shell-completion", action="store_true", help='eval "$(nia -sc install=bash)"')
    add("--hydra-help", action="store_true", help="Hydra's own groups and flags")
    add("--port", type=int, help="the port for nia ui (default: 5000, or any free one)")
    add("--write", type=Path, metavar="FILE", help="what nia inspect or nia atlas is to write")
    add("--version", action="store_true", help="print the version, and stop")
    return parser


def command() -> int:
    """`main` in a process of its own, which may be tuned for it and start another."""
    collect_rarely()
    try:
        return main(alone=True)
    finally:
        gc.freeze()  # or Python searches all that was imported for cycles once more


def main(arguments: Sequence[str] | None = None, alone: bool = False) -> int:
    """Exit codes: 0 done, 1 a job or the machine failed, 2 input to correct, 130 interrupted."""
    from runner.console import Display

    os.environ.update({f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD})
    display = Display()
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        options = _parser().parse_intermixed_args(arguments)
        tracking = second_process.started() if alone and _may_track(options) else nullcontext()
        with tracking, budget(available_cores, display.progress):
            return _dispatch(options, display)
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
        display.bars.close()
        signal.signal(signal.SIGTERM, previous)


def _may_track(options: argparse.Namespace) -> bool:
    """A guess from the words alone, made before anything slow is loaded."""
    words = options.words
    only_asks = options.help or options.cfg or options.info or options.shell_completion
    is_run = words and words[0] not in _COMMANDS and not only_asks
    return bool(is_run and "tracking.uri=null" not in words and available_cores() > 1)


def _dispatch(options: argparse.Namespace, display: "Display") -> int:
    folders = [folder.expanduser() for folder in options.config_dir or []]
    if options.version:
        display.say(f"nia {__version__}")
        return 0
    overrides = options.words and options.words[0] not in _COMMANDS
    is_named = options.config_name or options.config_path or options.run
    asks = options.cfg or options.info or options.hydra_help or options.shell_completion
    if not overrides and (options.help or not (options.words or is_named or asks)):
        display.say(_parser().format_help())
        return 0
    match options.words:
        case ["inspect", *words]:
            from runner import inspection

            return inspection.run(words, options.write, display)
        case ["atlas", *paths]:
            return _atlas(paths, options.write, display)
        case ["list", *groups]:
            return _list(groups, folders, display)
        case ["report", *paths]:
            return _report(paths, display)
        case ["sync", *words]:
            from runner.tracking.sync import sync

            return sync(*_folders_and_tracking(words), display)
        case ["ui", *words]:
            from runner.tracking.ui import serve

            return serve(*_folders_and_tracking(words), options.port, display)
        case _:
            return _run(options, folders, display)


def _run(options: argparse.Namespace, folders: list[Path], display: "Display") -> int:
    from runner.config import catalogue, show
    from runner.config.compose import compose
    from runner.config.composer import Sources
    from runner.config.overrides import as_typed
    from runner.execute.callbacks import search_modules

    path = options.config_path or catalogue.BUILT_IN
    sources = Sources(folders, path.expanduser(), options.config_name or "config")
    search_modules(
        [str(folder.resolve()) for folder in (*folders, options.config_path, Path()) if folder]
    )
    if flags := _for_hydra(options):
        show.ask_hydra([*map(as_typed, options.words), *flags], sources)
        return 0
    invocations = compose(options.words, sources, None if options.run else options.multirun)
    if options.cfg:
        config = invocations[0].shown()
        display.say(show.config_text(config, options.cfg, options.package, options.resolve))
        return 0
    from runner.execute.sweep import Sweep

    with stage("Checking the jobs"):
        sweeps = [Sweep(invocation, display) for invocation in invocations]
    return max([sweep.run() for sweep in sweeps])


def _for_hydra(options: argparse.Namespace) -> list[str]:
    """The flags of a command that Hydra answers by itself."""
    asked = {
        f"--info={options.info}": options.info,
        "--shell-completion": options.shell_completion,
        "--hydra-help": options.hydra_help,
        "--help": options.help,
    }
    flags = [flag for flag, is_given in asked.items() if is_given]
    require(
        len(flags) + bool(options.cfg) + options.run <= 1
        and not (options.run and options.multirun),
        "Give only one of --run, --multirun, --cfg, --info and --shell-completion.",
    )
    require(options.cfg or options.help or not options.resolve, "--resolve goes with --cfg.")
    require(options.cfg or not options.package, "--package goes with --cfg.")
    require(options.write is None, "--write goes with nia inspect and nia atlas.")
    require(options.port is None, "--port goes with nia ui.")
    return flags + (["--resolve"] if flags and options.resolve else [])


def _atlas(words: list[str], target: Path | None, display: "Display") -> int:
    from nia.analysis import build_atlas
    from runner.results.record import atomic

    paths = [Path(word).expanduser() for word in words if not word.startswith("about=")]
    about = next((word.removeprefix("about=") for word in words if word.startswith("about=")), None)
    if not paths or target is None:
        raise InputError(
            "Name the cohorts and the file: nia atlas FOLDER [about=CSV] --write FILE."
        )
    require(not target.exists(), f"{target} exists, and is never overwritten. Choose another name.")
    atlas = build_atlas(list(paths), about)
    with atomic(target) as partial:
        atlas.save(partial)
    rows = [[m.name, m.material, m.n, len(m.keys), len(m.edges)] for m in atlas.members]
    display.table(["cohort", "material", "samples", "features", "edges"], rows, labels=2)
    display.say(f"To use it, add dataset.atlas={target}")
    return 0


def _list(groups: list[str], folders: list[Path], display: "Display") -> int:
    from runner.config import catalogue

    options = catalogue.options(folders)
    for group in groups or dict.fromkeys([*_FIRST_GROUPS, *options]):
        if group not in options:
            raise unknown("group", group, options)
        rows = [list(row) for row in catalogue.in_order(options[group])]
        display.table([f"{group}=", ""], rows, labels=2)
    return 0


def _report(paths: list[str], display: "Display") -> int:
    from runner.report import write_report
    from runner.results.record import Record

    if not paths:
        raise InputError("Name the folder of a run or sweep: nia report DIR.")
    for record in map(Record.load, map(Path, paths)):
        with stage("Drawing the report"):
            record.add_files(write_report(record))
        record.save()
        display.say(f"Report: {record.folder / 'report.html'}")
    return 0


def _folders_and_tracking(words: list[str]) -> tuple[list[Path], dict[str, str]]:
    paths = [Path(word) for word in words if "=" not in word or Path(word).exists()]
    valid = ("tracking.uri", "tracking.experiment")
    given = {}
    for key, _, value in (word.partition("=") for word in words if Path(word) not in paths):
        if key not in valid:
            raise unknown("option", key, valid)
        given[key.removeprefix("tracking.")] = value
    return paths, given
