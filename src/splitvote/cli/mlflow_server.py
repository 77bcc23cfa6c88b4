"""The MLflow UI on the home's store."""

from collections.abc import Iterator
from contextlib import contextmanager

from splitvote.cli.prefect_server import local_name
from splitvote.cli.servers import Server, started
from splitvote.cli.terminal import quieten_libraries
from splitvote.home import Home


@contextmanager
def mlflow_server(home: Home, host: str, port: int) -> Iterator[tuple[Server, str]]:
    """Start the UI, wait for it, and yield it with its URL."""
    quieten_libraries()  # MLflow looks at this when it is imported.
    from splitvote.tracking.database import prepare_database

    variables = {
        # In a variable, since a database's password would show in the list of processes.
        "MLFLOW_BACKEND_STORE_URI": prepare_database(home),
        # The job runner is for generative models, and costs nine processes and 2 GB.
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    command = ["mlflow", "server", "--host", host, "--port", str(port), "--workers", "1"]
    command += ["--default-artifact-root", home.artifacts.as_uri(), "--no-serve-artifacts"]
    url = f"http://{local_name(host)}:{port}"
    with started("MLflow's server", command, variables, home.logs / f"mlflow-{port}.log") as server:
        server.wait_for(f"{url}/health")
        yield server, url
