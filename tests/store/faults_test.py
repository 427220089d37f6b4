"""A daemon that is killed, or whose disk is full. scripts/check-faults is the long form."""

import contextlib
import errno
import os
import random
import resource
import signal
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

from tests.store.fleet import DAILY, TIMEOUT, FleetCase, Load, Postgresql, Sqlite, keys_of, periods
from tests.support.postgres import Postgres
from tests.support.programs import PATIENCE, free_port, run, wait_until

KILLS = int(os.environ.get("NOMEN_KILLS", "6"))
SEED = int(os.environ.get("NOMEN_SEED", "1"))
# A small file system of its own, which the test may fill.
SMALL_DISK = os.environ.get("NOMEN_SMALL_DISK")


def await_change(file):
    """Returns as soon as it is written, and so most often in the middle of a commit."""
    deadline = time.monotonic() + PATIENCE
    before = file.stat().st_mtime_ns
    while file.stat().st_mtime_ns == before:
        if time.monotonic() > deadline:
            raise AssertionError(f"nothing writes {file}")
        time.sleep(0.0002)


class KillsTest(FleetCase):
    def kill_under_load(self, authority, store, aim=None):
        """Two devices of each identity ask for the same keys, mostly of different processes."""
        chance = random.Random(SEED)
        homes = self.enrol(authority, *["al@example.com", "bo@example.com"] * 2)
        with Load(homes, allowed=(0, 5)) as load:
            for kill in range(KILLS):
                load.progress(of=any, by=1)
                if aim and kill % 2:
                    aim()
                else:
                    time.sleep(chance.uniform(0, 0.2))
                authority.stop(signal.SIGKILL)
                self.assertEqual(authority.process.returncode, -signal.SIGKILL)
                authority.start()
            load.progress()
        keys = self.assert_recorded(authority, store, homes)
        self.assertGreater(len(keys), Load.KEYS * 2)
        self.assertNotIn('"alarm"', authority.log())
        print(f"{KILLS} kills, {sum(load.fetches)} fetches, {len(keys)} keys", file=sys.stderr)

        # The check can fail.
        store.sql("DELETE FROM ledger WHERE period_start = (SELECT min(period_start) FROM ledger)")
        with self.assertRaisesRegex(AssertionError, "not in the ledger"):
            self.assert_recorded(authority, store, homes)

    def test_on_sqlite_no_key_that_left_is_forgotten(self):
        authority = self.authority().init(*DAILY).start()
        log = authority.directory / "authority.db-wal"
        self.kill_under_load(authority, Sqlite(authority), aim=lambda: await_change(log))

    def test_on_postgresql_no_key_that_left_is_forgotten(self):
        server = self.enterContext(Postgres())
        url = server.new_database()
        authority = self.authority().init(*DAILY, "--store", url).start()
        self.kill_under_load(authority, Postgresql(server, url))


class SecondDaemonTest(FleetCase):
    def test_it_is_refused_the_sqlite_file_from_another_directory_too(self):
        first = self.authority().init().start()
        second = self.authority("second")
        flags = ("--listen", second.address, "--store", Sqlite(first).file)
        self.assertIn("another nomend is serving", second("serve", *flags, status=1).err)
        first.invite("al@example.com")


@contextlib.contextmanager
def no_file_may_be_written(process):
    before = resource.prlimit(process, resource.RLIMIT_FSIZE)
    resource.prlimit(process, resource.RLIMIT_FSIZE, (0, before[1]))
    yield
    resource.prlimit(process, resource.RLIMIT_FSIZE, before)


@contextlib.contextmanager
def filled(disk, store):
    # A log that is being reused would still have room in it.
    wait_until(lambda: store.sql("PRAGMA wal_checkpoint(TRUNCATE)")[0][0] == 0, "the log is empty")
    filler = Path(disk, "filler")
    with filler.open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(1 << 16))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
    yield
    filler.unlink()


class FullDiskTest(FleetCase):
    def setUp(self):
        super().setUp()
        self.metrics = f"127.0.0.1:{free_port()}"

    def readiness(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            page = direct.open(f"http://{self.metrics}/readyz", timeout=PATIENCE)
        except urllib.error.HTTPError as refusal:
            page = refusal
        with page:
            return page.status, page.read().decode()

    def ride_out(self, authority, store, fault, reason):
        [home] = self.enrol(authority.start("--metrics", self.metrics), "al@example.com")
        invite = authority.invite("bo@example.com")
        home("fetch", *periods(0, 2))
        # The first message's key is in the ledger, and needs its audit record all the same.
        max(home.directory.glob("authorities/*/keys/*/*")).unlink()
        held = keys_of(home)
        days = [flag.removeprefix("--period=") for flag in periods(1, 2)]
        messages = [
            home("encrypt", "-r", "al@example.com", "--not-before", day, stdin=day).stdout
            for day in days
        ]
        newcomer = self.new_home()

        def ask(*arguments, **options):
            """Until the authority's own answer comes within the short time-out."""
            wait_until(
                lambda: "cannot use its store" in home(*arguments, "--timeout=2", **options).err,
                "the authority says that it cannot",
            )

        with fault():
            for message in messages:
                ask("decrypt", stdin=message, status=5)
            ask("fetch", status=5)
            newcomer("enroll", invite, "--timeout", "2", status=5)
            self.assertEqual(keys_of(home), held)
            self.assertFalse(keys_of(newcomer))
            status, why = self.readiness()
            self.assertEqual(status, 503)
            self.assertRegex(why, reason)
            self.assertRegex(authority("status", status=5).out, reason)

        wait_until(lambda: self.readiness()[0] == 200, "it is ready again, with nobody asking")
        authority("status")
        self.assertEqual([home("decrypt", *TIMEOUT, stdin=each).out for each in messages], days)
        newcomer("enroll", invite, *TIMEOUT)
        self.assertIsNone(authority.process.poll())
        self.assert_recorded(authority, store, [home, newcomer])

    def test_on_sqlite_no_key_leaves_until_there_is_room(self):
        authority = self.authority(Path(SMALL_DISK or "", "authority")).init(*DAILY)
        store = Sqlite(authority)
        if SMALL_DISK:
            self.ride_out(authority, store, lambda: filled(SMALL_DISK, store), "disk is full")
        else:
            self.ride_out(
                authority, store, lambda: no_file_may_be_written(authority.process.pid), "disk I/O"
            )

    def on_postgresql(self, fault, reason):
        server = self.enterContext(Postgres())
        url = server.new_database()
        authority = self.authority().init(*DAILY, "--store", url)
        self.ride_out(authority, Postgresql(server, url), lambda: fault(server), reason)

    def test_on_a_postgresql_that_cannot_write_its_log_and_stops(self):
        @contextlib.contextmanager
        def cannot_write(server):
            for process in [server.process.pid, *server.sql("SELECT pid FROM pg_stat_activity")]:
                # The session that listed them has ended.
                run(*server.launcher, "prlimit", f"--pid={process}", "--fsize=0:", status=None)
            yield
            server.stop(signal.SIGQUIT)
            server.start()

        self.on_postgresql(cannot_write, "cannot reach the database|could not write")

    def test_on_a_postgresql_that_is_made_read_only_as_hosted_ones_are(self):
        @contextlib.contextmanager
        def read_only(server):
            server.set("default_transaction_read_only", "on")
            yield
            server.set("default_transaction_read_only", "off")

        self.on_postgresql(read_only, "read-only")
