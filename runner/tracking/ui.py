"""`nia ui`: MLflow's web interface on loopback."""

import os
import socket
import subprocess
import sys
import time

from nia.core.errors import require
from runner.console import Display
from runner.results.provenance import without_credentials
from runner.tracking.store import ENVIRONMENT, Store

HOST = "127.0.0.1"
_USUAL_PORT = 5000


def serve(store: Store, port: int | None, display: Display) -> int:
    require(
        store.file is None or store.file.exists(),
        f"There is no MLflow store at {store.file}. Run something first, or give tracking.uri.",
    )
    # Without the query, MLflow opens on its view for language models.
    page = f"/#/experiments/{store.experiment_id}/runs?workflowType=machine_learning"
    if store.uri.startswith(("http://", "https://")):
        display.say(f"The runs table: {without_credentials(store.uri).rstrip('/')}{page}")
        return 0
    require(port is None or _free(port), f"Port {port} cannot be used. Choose another with --port.")
    port = port or _free(_USUAL_PORT) or _free(0)
    command = [sys.executable, "-m", "mlflow", "server", "--host", HOST, "--port", str(port)]
    environment = {
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # not an argument, which other users could read
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # with one worker, a sixth of the memory
        "MLFLOW_LOGGING_LEVEL": "WARNING",
        "PYTHONWARNINGS": "ignore",
    }
    with subprocess.Popen(
        [*command, "--workers", "1", "--uvicorn-opts", "--log-level warning"],
        env=os.environ | ENVIRONMENT | environment,
        stdout=subprocess.DEVNULL,
    ) as server:
        try:
            while server.poll() is None and not _answers(port):
                time.sleep(0.2)
            if server.poll() is None:
                display.say(f"The runs table: http://{HOST}:{port}{page}\nCtrl-C stops the server.")
            return server.wait()
        except KeyboardInterrupt:
            return 0
        finally:
            server.terminate()


def _free(port: int) -> int:
    """The port if it can be bound (any, for 0), else 0."""
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError):
        return 0


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
