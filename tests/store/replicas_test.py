"""Three daemons on one PostgreSQL."""

import contextlib
import selectors
import signal
import socket
import socketserver
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.store.fleet import (
    DAILY,
    TIMEOUT,
    FleetCase,
    Load,
    Postgresql,
    device_of,
    keys_of,
    periods,
)
from tests.support.postgres import Postgres, program
from tests.support.programs import environment, wait_until

WRITE_LOCK = f"{0x4E4F4D4E}, 0"


class Balancer(socketserver.ThreadingTCPServer):
    """Passes each new connection to the replica that is its `target`."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.target = None
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def finish_request(self, request, client_address):
        with (
            contextlib.suppress(ConnectionError),
            socket.create_connection(self.target.address.split(":")) as replica,
            selectors.DefaultSelector() as selector,
        ):
            selector.register(request, selectors.EVENT_READ, replica)
            selector.register(replica, selectors.EVENT_READ, request)
            while True:
                for ready, _ in selector.select():
                    if not (data := ready.fileobj.recv(1 << 16)):
                        return
                    ready.data.sendall(data)


class Gate:
    """Holds the write lock, so that requests are sure to overlap."""

    def __init__(self, store):
        self.store = store
        self.session = subprocess.Popen(
            [program("psql"), "--no-psqlrc", "--no-align", "--tuples-only", store.url],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment(),
        )

    def __enter__(self):
        self._run(f"pg_advisory_lock({WRITE_LOCK})")
        return self

    def __exit__(self, *exception):
        self.session.communicate()

    def _run(self, calls):
        print(f"SELECT {calls};", file=self.session.stdin, flush=True)
        if not self.session.stdout.readline():
            raise AssertionError("psql has ended")

    def await_writers(self, count):
        waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
        wait_until(lambda: self.store.sql(waiting) == [[str(count)]], f"{count} replicas wait")

    def let_one_write_each(self):
        """Locks are given in the order of asking."""
        self._run(f"pg_advisory_unlock({WRITE_LOCK}), pg_advisory_lock({WRITE_LOCK})")


class ReplicasTest(FleetCase):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(Postgres())
        self.store = Postgresql(self.server, self.server.new_database("keys"))

    def start_three(self, url, front=None):
        """The bundle lists the front, or else all three."""
        first = self.authority("first")
        others = [self.authority(name) for name in ("second", "third")]
        addresses = [front.address] if front else [each.address for each in (first, *others)]
        first("init", *DAILY, "--store", url, *(f"--address={each}" for each in addresses))
        if front:
            front.target = first
        return [first.start(), *(self.start_replica(each, first, url) for each in others)]

    def race(self, front, replicas, commands, earlier_writes=0):
        """Runs a command through each replica, and holds their writes until all three wait."""
        with ThreadPoolExecutor(3) as pool, Gate(self.store) as gate:
            running = []
            for replica, (home, *arguments) in zip(replicas, commands, strict=True):
                front.target = replica
                running.append(pool.submit(home, *arguments, *TIMEOUT, status=None))
                gate.await_writers(len(running))
            for _ in range(earlier_writes):
                gate.let_one_write_each()
                gate.await_writers(3)
        return [each.result() for each in running]

    def test_they_give_the_same_new_keys_and_spend_an_invite_once(self):
        front = self.enterContext(Balancer())
        replicas = self.start_three(self.store.url, front)
        first = replicas[0]
        homes = self.enrol(first, *["al@example.com"] * 3)
        before = len(self.store.ledger())

        # A fetch asks for an endorsement first, and then for its keys.
        fetches = [(home, "fetch", *periods(0, 40)) for home in homes]
        for done in self.race(front, replicas, fetches, earlier_writes=1):
            self.assertEqual(done.returncode, 0, done.err)
        new = [dict(sorted(keys_of(home).items())[-40:]) for home in homes]
        self.assertTrue(new[0] == new[1] == new[2])
        self.assertEqual(len(set(new[0].values())), 40)
        self.assertEqual(len(self.store.ledger()), before + 40)
        last = first.json("audit", "--event", "issued", "--last", "6")["records"]
        self.assertEqual({each["chain"] for each in last if "keys" in each["details"]}, {1, 2, 3})

        invite = first.invite("bo@example.com")
        rivals = [self.new_home() for _ in replicas]
        done = self.race(front, replicas, [(home, "enroll", invite) for home in rivals])
        self.assertEqual(sorted(each.returncode for each in done), [0, 4, 4])
        [winner] = [home for home in rivals if keys_of(home)]
        devices = first.json("list", "devices", "--identity", "bo@example.com")["devices"]
        self.assertEqual([each["device"] for each in devices], [device_of(winner)])

        replicas[1]("revoke", "--device", device_of(winner))
        for front.target in replicas:
            self.assertIn("revoked", winner("fetch", status=4).err)
        self.assert_recorded(replicas[2], self.store, [*homes, winner])

    def test_what_is_done_through_one_holds_on_the_others(self):
        front = self.enterContext(Balancer())
        first, second, third = self.start_three(self.store.url, front)
        [al] = self.enrol(first, "al@example.com")
        front.target = third

        names = self.scratch / "names"
        names.write_text("".join(f"user{number}@example.com\n" for number in range(1500)))
        first("invite", "--from-file", names)
        self.assertEqual(len(second.json("list", "invites")["invites"]), 1501)

        old = al("encrypt", "-r", "team@example.com", stdin="old").stdout
        al("decrypt", stdin=old, status=4)
        first("grant", "team@example.com", "--to", "al@example.com")
        self.assertEqual(al("decrypt", stdin=old).out, "old")

        [[box]] = self.store.sql("SELECT encode(master_key_box, 'hex') FROM generations")
        piece = bytes.fromhex(box)[:64]
        self.assertTrue(self.server.files_hold(piece))
        first("rotate")
        second("retire", "1", "--yes", "--force")
        self.assertFalse(self.server.files_hold(piece))
        al("fetch")
        self.assertEqual(third.json("status")["serving_generations"], [2])
        self.assertIn(2, {generation for _, generation, _ in keys_of(al)})

        archive = self.scratch / "archive"
        self.assertGreater(
            second.json("audit", "--archive", archive, "--before", "2999-01-01")["records"], 1500
        )
        al("fetch")
        self.assertEqual(len(first.json("audit", "--verify", "--file", archive)["heads"]), 3)

    def test_clients_carry_on_through_a_kill_restarts_and_two_failovers(self):
        standby = self.enterContext(Postgres(self.server))
        last = Postgres(standby)
        self.addCleanup(last.__exit__)
        url = self.server.url("keys", standby, last)
        first, second, third = self.start_three(url)
        *homes, revoked = self.enrol(first, "al@example.com", "al@example.com", "bo@example.com")

        with Load(homes) as load:
            load.progress()
            first.stop(signal.SIGKILL)
            load.progress()

            for how in (signal.SIGINT, signal.SIGQUIT):
                self.server.stop(how)
                self.server.start()
                load.progress()

            third("revoke", "bo@example.com")
            self.server.stop(signal.SIGQUIT)
            standby.promote()
            load.progress()

            # This time the old primary stays up, with our connections open, and only refuses.
            last.__enter__()
            standby.set("default_transaction_read_only", "on")
            writing = "SELECT 1 FROM pg_stat_activity WHERE backend_xid IS NOT NULL"
            wait_until(lambda: not standby.sql(writing), "its last write has ended")
            last.promote()
            load.progress()

        self.assertIn("revoked", revoked("fetch", *TIMEOUT, status=4).err)
        for replica in (second, third):
            wait_until(lambda r=replica: r("status", status=None).returncode == 0, "it is ready")
            self.assertIsNone(replica.process.poll())
            self.assertNotIn(self.server.password, replica.log())
        self.assert_recorded(third, Postgresql(last, url), homes)
