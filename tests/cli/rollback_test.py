"""What a keyring remembers when its authority goes back to an old copy of its store."""

import json
import shutil
import time

from tests.support.programs import Case, wait_until

ALICE, BOB = "alice@example.com", "bob@example.com"
GONE_BACK = "has gone back to an earlier state"


class RollbackTest(Case):
    def setUp(self):
        super().setUp()
        self.keys = self.authority().init().start()

    def copy(self, name):
        self.keys.stop()
        copy = self.scratch / name
        shutil.copytree(self.keys.directory, copy, ignore=shutil.ignore_patterns("*.sock"))
        self.keys.start()
        return copy

    def put_back(self, copy):
        """Late enough that all that it signs from then on has a later serial."""
        reader = self.home("reader")
        serial = max(
            json.loads(reader("inspect", "--json", "-", stdin=self.keys(kind).out).out)["serial"]
            for kind in ("bundle", "revocations")
        )
        self.keys.stop()
        shutil.rmtree(self.keys.directory)
        shutil.copytree(copy, self.keys.directory)
        wait_until(lambda: time.time() > serial + 1, "the clock passes the serial")
        self.keys.start()

    def test_a_revoked_device_stays_revoked(self):
        laptop = self.home("laptop").enroll(self.keys, ALICE)
        phone = self.home("phone").enroll(self.keys, ALICE)
        bob = self.home("bob").enroll(self.keys, BOB)
        file = self.scratch / "file"
        file.write_text("pay 10\n")

        def verify(home, signer, **options):
            signature = signer("sign", "--offline", file).out
            return home("verify", "-s", "-", "--from", ALICE, file, stdin=signature, **options)

        message = laptop("encrypt", "--sign", "-r", BOB, file).stdout
        device = laptop.json("status")["authorities"][0]["enrolments"][0]["device"]
        before = self.copy("before")
        self.keys("revoke", "--device", device)
        self.assertNotIn(GONE_BACK, bob("fetch").err)
        self.assertEqual(list(bob.directory.glob("authorities/*/earlier/*")), [])

        self.put_back(before)
        self.keys("revoke", "eve@example.com")
        warning = bob("fetch").err
        (kept,) = bob.directory.glob("authorities/*/earlier/*")
        self.assertIn("has undone revocations", warning)
        self.assertIn(str(kept), warning)
        self.assertIn("revoked", verify(bob, laptop, status=3).err)
        done = bob("decrypt", "--from", ALICE, stdin=message, status=3)
        self.assertEqual((done.out, "revoked" in done.err), ("", True))
        verify(bob, phone)
        # The new list is in force too, and by itself would let the laptop pass.
        self.assertIn("is revoked", bob("encrypt", "-r", "eve@example.com", file).err)
        newcomer = self.home("newcomer").trust(self.keys)
        newcomer("fetch")
        verify(newcomer, laptop)

        # The file is one that the operator can use.
        backup = self.scratch / "backup"
        self.keys("backup", backup)
        self.keys.stop()
        self.keys("restore", backup, "--revocations", kept)
        self.keys.start()
        self.assertNotIn(GONE_BACK, bob("fetch").err)
        newcomer("fetch")
        verify(newcomer, laptop, status=3)

        kept.write_bytes(kept.read_bytes()[:-1])
        self.assertIn(str(kept), verify(bob, laptop, status=1).err)

    def test_a_compromised_generation_does_not_come_back_in_two_steps(self):
        first = self.copy("first")
        self.keys("rotate")
        second = self.copy("second")
        self.keys("rotate")
        self.keys("retire", "2", "--compromised", "--force", "--yes")
        sender = self.home("sender").trust(self.keys)

        self.put_back(first)
        done = sender("trust", "-", stdin=self.keys("bundle").out)
        self.assertIn("has lost a generation", done.err)
        self.put_back(second)
        for command in (("trust", "-"), ("fetch",)):
            done = sender(*command, stdin=self.keys("bundle").out, status=4)
            self.assertIn("generation 2 is compromised", done.err)
        report = sender("inspect", "--json", "-", stdin=sender("encrypt", "-r", BOB).stdout)
        self.assertEqual(json.loads(report.out)["generation"], 1)
