"""A real PostgreSQL on loopback, with its data in a scratch directory.

    with Postgres() as server:
        url = server.new_database()

Run as a program, it serves the C++ tests: see postgres.h.
"""

import contextlib
import os
import pwd
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.programs import free_port, run, wait_until

# An old log file is deleted rather than reused, as docs/stores.md asks. Only processes crash here,
# not the machine, so the server loses nothing by not syncing.
SETTINGS = """
fsync = off
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
shared_buffers = 16MB
dynamic_shared_memory_type = mmap
wal_recycle = off
wal_retrieve_retry_interval = 100ms
"""


def program(name):
    """Debian keeps the server's programs off the PATH, in a directory for each version."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: int(p.parts[4]))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if initdb is None:
        raise AssertionError("PostgreSQL is not installed: run scripts/install-packages")
    return str(Path(initdb).resolve().with_name(name))


class Postgres:
    """One server, which ends with the thread that started it at the latest.

    With `primary`, it is a synchronous standby of that server.
    """

    def __init__(self, primary=None):
        self.primary = primary
        self.password = primary.password if primary else secrets.token_hex(12)
        self.port = free_port()
        self.process = None
        self.databases = 0
        # PostgreSQL will not run as root, and root's own scratch space may be closed to others.
        root = os.geteuid() == 0
        self.directory = Path(tempfile.mkdtemp(prefix="nomen-pg", dir="/tmp" if root else None))
        self.data = self.directory / "data"
        self.launcher = ["setpriv", "--pdeathsig", "QUIT"]
        if root:
            user = pwd.getpwnam("nobody")
            os.chown(self.directory, user.pw_uid, user.pw_gid)
            self.launcher += [f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}", "--clear-groups"]

    def __enter__(self):
        try:
            if self.primary:
                self._follow(self.primary)
            else:
                self._found()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.directory)

    def _run(self, name, *arguments):
        run(*self.launcher, program(name), "--pgdata", self.data, *arguments, cwd=self.directory)

    def _found(self):
        password_file = self.directory / "password"
        password_file.write_text(self.password)
        password_file.chmod(0o644)
        self._run(
            "initdb",
            *("--username=postgres", f"--pwfile={password_file}", "--auth=scram-sha-256"),
            *("--no-sync", "--no-locale", "--encoding=UTF8", "--wal-segsize=1"),
        )
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(SETTINGS)
        self.start()
        # The role that docs/stores.md describes.
        self.sql(f"CREATE ROLE nomen LOGIN PASSWORD '{self.password}' IN ROLE pg_checkpoint")
        self.sql("GRANT EXECUTE ON FUNCTION pg_switch_wal TO nomen", "template1")

    def _follow(self, primary):
        source = f"--dbname={primary.admin_url()}"
        self._run(
            "pg_basebackup", source, "--write-recovery-conf", "--no-sync", "--checkpoint=fast"
        )
        self.start()
        primary.set("synchronous_standby_names", "*")
        state = "SELECT sync_state FROM pg_stat_replication"
        wait_until(lambda: primary.sql(state) == ["sync"], "the standby is synchronous")

    def start(self):
        """Returns once it takes connections."""
        ready = "database system is ready to accept"
        with (self.directory / "log").open("ab") as log:
            before = self.log().count(ready)
            self.process = subprocess.Popen(
                [*self.launcher, program("postgres"), "-D", self.data, "-p", str(self.port)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.directory,
                env={"PATH": os.environ["PATH"]},
            )
        wait_until(lambda: self.log().count(ready) > before or self.process.poll(), "it is ready")
        if self.process.poll() is not None:
            raise AssertionError(f"PostgreSQL ended:\n{self.log()}")

    def stop(self, with_signal=signal.SIGINT):
        """SIGINT is a clean shutdown. SIGQUIT is as a crash: the next start replays the log."""
        if self.process is not None:
            self.process.send_signal(with_signal)
            self.process.wait()

    def promote(self):
        self.sql("SELECT pg_promote()")

    def set(self, setting, value):
        """Changes a setting of the running server, and returns once new sessions have it."""
        self.sql(f"ALTER SYSTEM SET {setting} = '{value}'")
        self.sql("SELECT pg_reload_conf()")
        wait_until(lambda: self.sql(f"SHOW {setting}") == [value], f"{setting} changes")

    def log(self):
        return (self.directory / "log").read_text(errors="replace")

    def files_hold(self, secret):
        """Whether those bytes are in any of its files, its log included."""
        for folder, _, names in os.walk(self.data):
            for name in names:
                with contextlib.suppress(FileNotFoundError):
                    if secret in Path(folder, name).read_bytes():
                        return True
        return False

    def admin_url(self, database="postgres"):
        return f"postgresql://postgres:{self.password}@127.0.0.1:{self.port}/{database}"

    def url(self, database, *others):
        """For the ordinary role `nomen`, with any other servers as further hosts."""
        hosts = ",".join(f"127.0.0.1:{server.port}" for server in (self, *others))
        return f"postgresql://nomen:{self.password}@{hosts}/{database}"

    def new_database(self, name=None):
        """Gives the URL of an empty database that the role `nomen` owns."""
        self.databases += 1
        name = name or f"nomen{self.databases}"
        self.sql(f"CREATE DATABASE {name} OWNER nomen")
        return self.url(name)

    def sql(self, statement, database="postgres"):
        """Runs it as the superuser, and gives the rows as text. `database` may be its URL."""
        url = self.admin_url(database.rpartition("/")[2])
        flags = ("--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1")
        done = run(program("psql"), *flags, url, stdin=statement, PGOPTIONS="-c search_path=nomen")
        return done.out.splitlines()


def main():
    with Postgres() as server:
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
        print(server.port, server.password, server.data, flush=True)
        print("serving", file=sys.stderr, flush=True)
        signal.sigwait({signal.SIGTERM})


if __name__ == "__main__":
    main()
