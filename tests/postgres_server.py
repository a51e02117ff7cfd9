import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def postgres():
    """The URL of a throwaway server, on a socket in a folder of its own."""
    pytest.importorskip("psycopg", reason="PostgreSQL tests need the extra `postgres`")
    places = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    if not any(places):
        pytest.skip("PostgreSQL's server is not installed")
    programs = Path(next(filter(None, places))).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *args):
            command = [programs / program, "-D", f"{folder}/data", *args]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "waybook", "--auth=trust", "--no-sync", "--no-locale", "-E", "UTF8")
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-k {folder} -h '' -F")
        try:
            yield f"postgresql://waybook@/postgres?host={folder}"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def store_url(postgres):
    """An empty database, for a role that may make tables in it and nothing more."""
    import psycopg

    from waybook.store.postgres import pool

    name = f"store_{uuid.uuid4().hex}"
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {name} LOGIN")
        connection.execute(f"CREATE DATABASE {name}")
    with psycopg.connect(postgres, dbname=name, autocommit=True) as connection:
        connection.execute(f"GRANT ALL ON SCHEMA public TO {name}")
    yield postgres.replace("waybook@/postgres", f"{name}@/{name}")
    pool.close_all()
