import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

# As the command does. The workers of a test run would otherwise fight for the cores.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MLFLOW_DISABLE_TELEMETRY="true")

import numpy as np
import pandas as pd
import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked as slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[item for item in items if "slow" in item.keywords])
        items[:] = [item for item in items if "slow" not in item.keywords]


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and of answers from independent software."""
    if not SHARED.is_dir():
        pytest.skip("needs the ../shared folder of real data and expected values")
    return SHARED


@pytest.fixture(scope="session")
def aa_samples(shared):
    return pd.read_csv(shared / "expected/aa_samples.csv", index_col=0)


@pytest.fixture(scope="session", autouse=True)
def _built_in_configs_composed_once(tmp_path_factory):
    """Hydra's composing takes longer than most runs here. A test's own configs are left to it."""
    from runner.config.composer import Composer

    load, loaded, scratch = Composer._load_anew, {}, str(tmp_path_factory.getbasetemp())

    def once(composer, lines):
        key = (*(source.path for source in composer.loader.get_sources()), composer.name, *lines)
        if any(scratch in part or "searchpath" in part for part in key):
            return load(composer, lines)
        if key not in loaded:
            loaded[key] = pickle.dumps(load(composer, lines))
        config = pickle.loads(loaded[key])
        config.hydra.runtime.cwd = str(Path.cwd())
        return config

    with patch.object(Composer, "_load_anew", once):
        yield


@pytest.fixture
def nia(tmp_path, monkeypatch, capsys):
    """Run the command in this process, in `tmp_path`, with one worker and no MLflow."""
    from runner.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        arguments = [str(argument) for argument in arguments]
        if arguments[0] not in ("atlas", "inspect", "list", "report", "sync", "ui"):
            quiet = ["tracking.uri=null", "hydra.launcher.n_jobs=1"]
            given = {argument.split("=")[0] for argument in arguments}
            given |= {"hydra.launcher.n_jobs"} if "hydra/launcher" in given else set()
            arguments += [option for option in quiet if option.split("=")[0] not in given]
        returned = main(arguments)
        printed = "".join(capsys.readouterr())
        assert returned == code, printed
        return " ".join(printed.split())

    monkeypatch.setattr(sys, "path", list(sys.path))
    yield run
    for name, module in list(sys.modules.items()):  # a user's modules, written by this test
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def nia_process(tmp_path):
    """Start the command as users do, in `tmp_path`."""
    started = []
    # Tests that run in the background of a shell would pass on its ignoring of Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def start(*arguments, cwd=tmp_path, **options):
        process = subprocess.Popen(
            [Path(sys.executable).with_name("nia"), *map(str, arguments)],
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **options,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()
        process.wait()
        process.stdout.close()


@pytest.fixture
def small_table(tmp_path):
    """Simulated log values of a chain a - b - c - d - e in data.csv, and the chain in known.csv."""
    values = np.random.default_rng(0).normal(size=(40, 5)).cumsum(axis=1)
    ids = pd.Index([f"PATIENT{i:03}" for i in range(40)], name="sample")
    pd.DataFrame(values, ids, list("abcde")).to_csv(tmp_path / "data.csv")
    (tmp_path / "known.csv").write_text("source,target\na,b\nb,c\nc,d\nd,e\n")
    return ["dataset=table", "dataset.path=data.csv"]
