import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest

from waybook.indexing.workspace import Workspace


class Server:
    """A throwaway PostgreSQL, on a socket in a folder of its own. Only the role `guarded` has a password."""

    def __init__(self, programs, folder):
        self.url = f"postgresql://waybook@/postgres?host={folder}"
        self.programs, self.folder = programs, folder
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "-U", "waybook", "--auth=trust", "--no-sync", "--no-locale", "-E", "UTF8")
        Path(folder, "data/pg_hba.conf").write_text("local all guarded scram-sha-256\nlocal all all trust\n")

    def _run(self, program, *args):
        command = [self.programs / program, "-D", f"{self.folder}/data", *args]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self._run("pg_ctl", "start", "-l", f"{self.folder}/log", "-o", f"-k {self.folder} -h '' -F")

    def stop(self):
        """As a crash does."""
        self._run("pg_ctl", "stop", "-m", "immediate")

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def execute(self, *statements, url=None):
        """As the superuser, in the database of `url`. The last statement's rows, if it has any."""
        import psycopg

        database = psycopg.conninfo.conninfo_to_dict(url or self.url)["dbname"]
        with psycopg.connect(self.url, dbname=database, autocommit=True) as connection:
            cursor = [connection.execute(statement) for statement in statements][-1]
            return cursor.fetchall() if cursor.description else None

    def new_store(self, options=""):
        """The URL of an empty database, for a role that may make tables in it and nothing more."""
        name = f"store_{uuid.uuid4().hex}"
        url = self.url.replace("waybook@/postgres", f"{name}@/{name}")
        self.execute(f"CREATE ROLE {name} LOGIN", f"CREATE DATABASE {name} {options}")
        self.empty(url)
        return url

    def empty(self, url):
        role = url.partition("//")[2].partition("@")[0]
        self.execute(f"DROP OWNED BY {role}", f"GRANT ALL ON SCHEMA public TO {role}", url=url)


@pytest.fixture(scope="session")
def postgres_server():
    pytest.importorskip("psycopg", reason="PostgreSQL tests need the extra `postgres`")
    places = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    if not any(places):
        pytest.skip("PostgreSQL's server is not installed")
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(next(filter(None, places))).resolve().parent, folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres(postgres_server):
    """The server's URL, for its superuser."""
    return postgres_server.url


@pytest.fixture
def store_url(postgres_server):
    from waybook.store.postgres import pool

    yield postgres_server.new_store()
    pool.close_all()


@pytest.fixture(scope="session")
def reused_store(postgres_server):
    """Where the server can, it sorts text as a dictionary does, unlike SQLite."""
    import psycopg

    try:
        return postgres_server.new_store("TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'")
    except psycopg.Error:
        return postgres_server.new_store()


@pytest.fixture
def team_store(postgres_server, reused_store, no_settings, monkeypatch):
    """WAYBOOK_STORE names an empty store, to which a checkout is published whenever it has changed."""
    postgres_server.empty(reused_store)
    monkeypatch.setenv("WAYBOOK_STORE", reused_store)
    published, query = {}, Workspace.query

    def publishing(workspace, *args):
        files = (path for path in workspace.root.rglob("*") if not {".git", ".waybook"} & set(path.parts))
        state = {path: path.read_bytes() for path in files if path.is_file()}
        if workspace.has_store and published.get(workspace.root) != state:
            published[workspace.root] = state
            workspace.index(None, 1, lambda view: None)
        return query(workspace, *args)

    monkeypatch.setattr(Workspace, "query", publishing)
    return reused_store


@pytest.fixture(params=["sqlite", "postgres"])
def each_store(request):
    """Runs a test on both. It is the store's URL, or None for SQLite."""
    return request.getfixturevalue("team_store") if request.param == "postgres" else None
