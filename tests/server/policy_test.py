"""Acts at one daemon hold at once at another, with the real programs on PostgreSQL."""

import json

from tests.support.postgres import Postgres
from tests.support.programs import QUICK, Case

BOB, EVE, TEAM = "bob@example.com", "eve@example.com", "team@example.com"


class PolicyTest(Case):
    def setUp(self):
        super().setUp()
        url = self.enterContext(Postgres()).new_database()
        # Devices know only the first daemon, and every act goes to the second.
        self.served = self.authority().init(*QUICK, "--store", url).start()
        self.admin = self.authority("second")
        self.admin.directory.mkdir(mode=0o700)
        for name in ("seal.key", "nomend.toml"):
            copy = self.admin.directory / name
            copy.touch(mode=0o600)
            copy.write_bytes((self.served.directory / name).read_bytes())
        self.admin.start()

    def send(self, name):
        sender = self.home("sender").trust(self.admin)
        return sender("encrypt", "-a", "-r", name, stdin="plan").out

    def test_grants_revocation_and_a_successor(self):
        bob = self.home("bob").enroll(self.admin, BOB)
        eve = self.home("eve").enroll(self.admin, EVE)
        to_bob, to_team = self.send(BOB), self.send(TEAM)
        eve("decrypt", stdin=to_team, status=4)
        self.admin("grant", TEAM, "--to", EVE, "--history")
        self.admin("grant", TEAM, "--to", BOB, "--history")
        self.assertEqual(eve("decrypt", stdin=to_team).out, "plan")
        self.assertIn(TEAM, eve("audit").out)

        unspent = self.admin.invite(BOB)
        self.admin("revoke", BOB)
        self.assertIn("revoked", bob("fetch", status=4).err)
        self.assertIn("cancelled", self.home("late")("enroll", unspent, status=4).err)
        successor = self.home("successor").enroll(self.admin, BOB)
        successor("decrypt", stdin=to_bob, status=4)
        successor("decrypt", stdin=to_team, status=4)
        self.assertNotIn("identity-revoked", successor("audit").out)

        devices = self.admin.json("list", "devices")["devices"]
        self.assertCountEqual([d["state"] for d in devices], ["active", "active", "revoked"])
        self.admin("audit", "--verify")
        for daemon in (self.served, self.admin):
            self.assertNotIn("cannot purge", daemon.log())

    def test_rotation_and_retirement(self):
        self.home("laptop").enroll(self.admin, BOB)
        old = self.send(EVE)
        self.assertIn(BOB, json.dumps(self.admin.json("rotate")))
        new = self.send(EVE)
        before = self.home("before").enroll(self.admin, EVE)
        self.assertEqual(before("decrypt", stdin=old).out, "plan")

        self.admin("retire", "1", "--force", "--yes")
        after = self.home("after").enroll(self.admin, EVE)
        self.assertIn("retired", after("decrypt", stdin=old, status=4).err)
        self.assertEqual(after("decrypt", stdin=new).out, "plan")
