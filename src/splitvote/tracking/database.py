"""Finding, making and checking the database behind MLflow."""

import os
import shlex
import sqlite3
import sys
from contextlib import closing
from functools import cache
from pathlib import Path

import sqlalchemy
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from mlflow.store import db_migrations
from mlflow.store.db.db_types import DATABASE_ENGINES
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

from splitvote.errors import Failure
from splitvote.extras import require
from splitvote.home import Home

#: The columns in which MLflow keeps absolute paths.
_LOCATIONS = {
    "experiments": ["artifact_location"],
    "runs": ["artifact_uri"],
    "logged_models": ["artifact_location"],
    "model_versions": ["source", "storage_location"],
}


def prepare_database(home: Home) -> str:
    """The URI of the home's MLflow store, ready for use."""
    uri = os.environ.get("MLFLOW_TRACKING_URI")
    if not uri:
        uri = sqlite_uri(home.mlflow_db)
        if not home.mlflow_db.exists():
            with home.lock():
                _create(home)
        _follow_the_home(home)
    scheme = uri.partition(":")[0]
    if scheme in ("postgresql", "postgresql+psycopg"):
        require("postgres", "PostgreSQL in MLFLOW_TRACKING_URI")
    if scheme.partition("+")[0] in DATABASE_ENGINES:
        _check_schema(uri)
    return uri


def sqlite_uri(file: Path) -> str:
    return sqlalchemy.URL.create("sqlite", database=str(file)).render_as_string()


def _create(home: Home) -> None:
    """Build the database aside, since one that a kill leaves half migrated never opens again."""
    draft = home.scratch / "mlflow.db"
    SqlAlchemyStore(sqlite_uri(draft), home.artifacts.as_uri()).engine.dispose()
    with closing(sqlite3.connect(draft)) as database:
        # So that the UI can read while a run writes, and a commit costs one flush.
        database.execute("PRAGMA journal_mode = WAL")
    home.remember("artifacts", home.artifacts.as_uri())
    draft.replace(home.mlflow_db)


def _follow_the_home(home: Home) -> None:
    """Point the stored paths at the home's present place, if it was moved or restored."""
    here = home.artifacts.as_uri()
    before = home.recall("artifacts", here)
    if before == here:
        return
    with home.lock(), closing(sqlite3.connect(home.mlflow_db)) as database:
        with database:
            for table, columns in _LOCATIONS.items():
                for column in columns:
                    database.execute(
                        f"UPDATE {table} SET {column} = :here || substr({column}, length(:old) + 1)"
                        f" WHERE instr({column}, :old) = 1",
                        {"here": f"{here}/", "old": f"{before}/"},
                    )
        home.remember("artifacts", here)


@cache
def _check_schema(uri: str) -> None:
    """Refuse a database of another MLflow release, which MLflow might migrate without a backup."""
    engine = sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool)
    with engine.connect() as connection:
        found = MigrationContext.configure(connection).get_current_revision()
    scripts = ScriptDirectory(str(Path(db_migrations.__file__).parent))
    if found in (None, scripts.get_current_head()):
        return
    if found not in {script.revision for script in scripts.walk_revisions()}:
        raise Failure("MLflow's database is newer than the MLflow installed here. Upgrade MLflow.")
    # By the variable's name where there is one, which keeps its password out of the message.
    where = '"$MLFLOW_TRACKING_URI"' if os.environ.get("MLFLOW_TRACKING_URI") else shlex.quote(uri)
    raise Failure(
        "MLflow's database is older than the MLflow installed here. Back it up, then run: "
        f"{shlex.quote(sys.executable)} -m mlflow db upgrade {where}"
    )
