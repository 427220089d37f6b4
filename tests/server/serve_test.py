"""The life of `nomend serve`: its start, reloads and end."""

import shutil
import signal
import socket
import time

from tests.server.operating import KEPT, DaemonCase
from tests.support.programs import PATIENCE, QUICK, free_port, wait_until


class Starting(DaemonCase):
    def test_a_second_daemon_on_the_same_sqlite_file_is_refused(self):
        self.daemon.start()
        elsewhere = ("--listen", f"127.0.0.1:{free_port()}")
        self.assertIn("another nomend is using", self.daemon("serve", *elsewhere, status=1).err)
        link = self.scratch / "link.db"
        link.symlink_to(self.daemon.directory / "authority.db")
        other = self.authority("other")
        refused = other("serve", *elsewhere, "--store", link, status=1)
        self.assertIn("another nomend is serving", refused.err)
        self.daemon("status")

    def test_it_needs_only_a_store_and_the_seal(self):
        other = self.authority("replica")
        other.start(
            *("--store", self.daemon.directory / "authority.db"),
            *("--seal-key", self.daemon.directory / "seal.key"),
        )
        self.assertEqual(other.json("status")["addresses"], [self.daemon.address])
        self.assertEqual(other.directory.stat().st_mode & 0o777, 0o700)

    def test_the_configuration_may_be_elsewhere(self):
        mounted, old = self.scratch / "mounted.toml", self.daemon.directory
        self.configure(f"store = '{old}/authority.db'\nseal_key_file = '{old}/seal.key'\n")
        self.file = shutil.move(self.file, mounted)
        self.daemon = self.authority("empty")
        missing = self.daemon("serve", "--config", self.scratch / "typo.toml", status=2)
        self.assertIn("typo.toml", missing.err)
        self.assertFalse(self.daemon.directory.exists())

        mounted.chmod(0o666)
        self.assertIn("can write", self.daemon("serve", "--config", mounted, status=2).err)
        mounted.chmod(0o644)
        self.daemon.start("--config", mounted)
        mounted.write_text(mounted.read_text() + "domains = ['example.com']\n")
        self.reload()
        self.assertEqual(self.daemon.json("status")["domains"], ["example.com"])

    def test_what_it_cannot_use_stops_it_with_the_reason(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            address = f"127.0.0.1:{taken.getsockname()[1]}"
            refused = self.daemon("serve", "--metrics", address, status=1)
            self.assertIn(f"cannot serve metrics on {address}", refused.err)
        for flags, reason in (
            (("--metrics", "9443"), "--metrics"),
            (("--store", self.scratch / "absent.db"), "there is no database at"),
            (("--store", "mysql://nomen:hunter2@127.0.0.1/nomen"), "postgresql://"),
        ):
            refused = self.daemon("serve", *flags, status=2)
            self.assertIn(reason, refused.err)
            self.assertNotIn("hunter2", refused.err)
        self.assertFalse((self.scratch / "absent.db").exists())

    def test_sealed_it_is_alive_but_not_ready(self):
        secret = self.scratch / "passphrase"
        secret.write_text("a long enough passphrase\n")
        self.daemon = self.authority("sealed")
        self.daemon.init(*QUICK, "--seal", "passphrase", "--passphrase-file", secret)
        self.file = self.daemon.directory / "nomend.toml"
        self.configure()
        self.daemon.start(until="waiting to be unsealed").stop()
        self.assertEqual(self.daemon.process.returncode, 0)

        self.daemon.start(until="waiting to be unsealed")
        self.assertEqual(self.page("/healthz")[0], 200)
        self.assertEqual(self.page("/readyz"), (503, "sealed\n"))
        self.assertEqual(self.metrics()["nomend_sealed"], 1)
        self.assertIn("sealed", self.daemon("invite", "bob@example.com", status=5).err)
        self.configure("domains = ['example.com']\n")
        self.reload()

        self.daemon("unseal", "--passphrase-file", secret)
        wait_until(lambda: self.page("/readyz")[0] == 200, "it is ready")
        self.assertEqual(self.metrics()["nomend_sealed"], 0)
        self.assertEqual(self.daemon.json("status")["domains"], ["example.com"])
        self.home("bob").enroll(self.daemon, "bob@example.com")


class Reloading(DaemonCase):
    def test_a_good_file_is_taken_up_and_published(self):
        self.daemon.start()
        serial = self.daemon.json("status")["bundle_serial"]
        self.reload()
        self.assertEqual(self.daemon.json("status")["bundle_serial"], serial)

        self.configure("domains = ['example.com']\n[limits]\nworkers = 3\n")
        self.reload()
        self.assertGreater(self.daemon.json("status")["bundle_serial"], serial)
        self.assertIn("domains", self.daemon("invite", "bob@example.org", status=2).err)
        waiting = self.events("some changes wait for a restart")
        self.assertEqual([event["keys"] for event in waiting], ["limits.workers"])

    def test_a_bad_file_changes_nothing_and_the_log_says_why(self):
        self.configure("domains = ['example.com']\n")
        self.daemon.start()
        for mistake, reason in (
            ("domain = 'a.example'", 'nomend.toml:4: unknown key "domain"'),
            ("clock_skew = ", "nomend.toml:4"),
            ("[[certificate_authority]]\nfile = 'no.pem'\nnames = ['*.a.example']", "no.pem"),
            ("[tls]\ncertificate_file = 'nomend.toml'\nkey_file = 'nomend.toml'", "no certificate"),
            (None, "has gone"),
        ):
            self.configure(f"domains = ['example.org']\n{mistake}\n")
            if mistake is None:
                self.file.unlink()
            self.assertIn(reason, self.reload(KEPT)["reason"])
            self.assertEqual(self.daemon.json("status")["domains"], ["example.com"])
            self.assertEqual(self.metrics()["nomend_config_reload_ok"], 0)
        self.home("bob").enroll(self.daemon, "bob@example.com")
        self.configure()
        self.reload()
        self.assertEqual(self.metrics()["nomend_config_reload_ok"], 1)

    def test_limits_and_the_log_level_change_at_once(self):
        self.daemon.start()
        bob = self.home("bob").enroll(self.daemon, "bob@example.com")
        self.configure(
            "log_level = 'warning'\n[limits]\ndevice_requests_per_minute = 1\ndevice_burst = 1\n"
        )
        self.daemon.process.send_signal(signal.SIGHUP)
        wait_until(lambda: bob("fetch", "--timeout", "2", status=None).returncode, "it is limited")
        self.assertGreater(self.metrics()['nomend_throttled_total{limit="device"}'], 0)
        self.daemon.stop()
        self.assertEqual(self.events("draining", "stopped"), [])


class Stopping(DaemonCase):
    def test_it_serves_through_its_drain_delay_until_a_second_signal(self):
        self.configure("drain_delay = '5m'\n")
        self.daemon.start().process.terminate()
        wait_until(lambda: self.events("draining"), "it drains")
        self.assertEqual(self.page("/readyz"), (503, "draining\n"))
        self.assertEqual(self.page("/healthz")[0], 200)
        self.home("bob")("enroll", self.daemon.invite("bob@example.com"))
        self.daemon.stop()
        self.assertEqual(self.daemon.process.returncode, 0)

    def test_it_ends_by_itself_after_the_delay(self):
        self.configure("drain_delay = '1s'\n")
        self.daemon.start()
        began = time.monotonic()
        self.daemon.stop()
        self.assertGreaterEqual(time.monotonic() - began, 1)
        self.assertEqual(self.daemon.process.returncode, 0)

    def test_systemd_is_told_each_step(self):
        for name in (f"{self.scratch}/notify", f"@{self.scratch}"):
            manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
            manager.bind(name.replace("@", "\0"))
            manager.settimeout(PATIENCE)

            def told(manager=manager):
                return dict(line.split("=", 1) for line in manager.recv(4096).decode().split("\n"))

            self.daemon.variables["NOTIFY_SOCKET"] = name
            self.daemon.start()
            self.assertEqual(told(), {"READY": "1", "STATUS": f"serving on {self.daemon.address}"})
            before = time.monotonic_ns() // 1000
            self.reload()
            reloading = told()
            self.assertEqual(reloading["RELOADING"], "1")
            self.assertLessEqual(before, int(reloading["MONOTONIC_USEC"]))
            self.assertLessEqual(int(reloading["MONOTONIC_USEC"]), time.monotonic_ns() // 1000)
            self.assertEqual(told()["READY"], "1")
            self.daemon.stop()
            self.assertEqual(told()["STOPPING"], "1")
