"""`nomend audit`, on logs that the tests damage with SQL."""

import hashlib
import json
import shutil
import signal
import sqlite3
import struct
from contextlib import closing

from tests.support.postgres import Postgres
from tests.support.programs import QUICK, Case, run

EVERYTHING = ("--before", "9999-01-01")


class AuditCase(Case):
    def setUp(self):
        super().setUp()
        self.nomend = self.authority().init().start()
        self.invite(12)

    def invite(self, count):
        names = "".join(f"user{number}@example.com\n" for number in range(count))
        self.nomend("invite", "--from-file", "-", stdin=names)

    def sql(self, script):
        with closing(sqlite3.connect(self.nomend.directory / "authority.db", timeout=60)) as store:
            store.executescript(script)

    def records(self, *flags):
        return self.nomend.json("audit", *flags)["records"]

    def verify(self, *flags, status=0):
        return self.nomend("audit", "--verify", *flags, status=status)

    def archive(self, name, *flags):
        path = self.scratch / name
        self.nomend("audit", "--archive", path, *EVERYTHING, *flags)
        return path


class ShowTest(AuditCase):
    def test_filters(self):
        self.home("bob").enroll(self.nomend, "bob@example.com")
        records = self.records()
        self.assertEqual([r["sequence"] for r in records], list(range(1, len(records) + 1)))
        self.assertEqual(records[0]["event"], "created")
        self.assertEqual(len(self.nomend("audit").out.splitlines()), len(records))

        bobs = self.records("--identity", "Bob@Example.com")
        self.assertEqual([r["event"] for r in bobs][:3], ["invited", "enrolled", "issued"])
        self.assertEqual(bobs, [r for r in records if r["identity"] == "bob@example.com"])
        self.assertEqual(bobs[0]["details"]["by"], ["local"])
        self.assertEqual(self.records("--device", bobs[1]["device"]), bobs[1:])
        self.assertEqual(self.records("--event", "enrolled", "--event", "issued"), bobs[1:])
        self.assertEqual(self.records("--last", "3"), records[-3:])
        self.assertEqual(self.records("--event", "invited", "--last", "1"), bobs[:1])
        self.assertEqual(self.records("--since", "1d"), records)
        self.assertEqual(self.records("--since", "9999-01-01"), [])
        self.assertEqual(self.records("--before", "1d"), [])

    def test_a_damaged_record_cannot_forge_a_line(self):
        self.sql("""UPDATE audit SET identity = 'x by=me' || char(10, 27) || CAST(x'ff' AS TEXT),
                    event = 200, detail = x'ffff' WHERE sequence = 7""")
        lines = self.nomend("audit").out.splitlines()
        self.assertEqual(len(lines), len(self.records()))
        self.assertIn(r'identity="x by=me\\x0a\\x1b\\xff"', lines[6])


class VerifyTest(AuditCase):
    def test_finds_each_kind_of_damage(self):
        self.sql("CREATE TABLE kept AS SELECT * FROM audit")
        good = self.verify().out
        changes = {
            "time": "time + 1",
            "event": "event + 1",
            "identity": "'eve@example.com'",
            "device": "x'00'",
            "detail": "x''",
            "mac": "zeroblob(32)",
        }
        damage = {
            f"UPDATE audit SET {column} = {value} WHERE sequence = 8": "record 8 does not match"
            for column, value in changes.items()
        }
        renumber = "UPDATE audit SET sequence = {} WHERE sequence = {};".format
        damage |= {
            "DELETE FROM audit WHERE sequence = 8": "record 8 is missing",
            "DELETE FROM audit WHERE sequence <= 3": "records 1 to 3 are missing",
            "DELETE FROM audit": "no record at all",
            renumber(0, 8) + renumber(8, 9) + renumber(9, 0): "record 8 does not match",
            # A removal, with the gap closed.
            """DELETE FROM audit WHERE sequence = 8;
               UPDATE audit SET sequence = -sequence WHERE sequence > 8;
               UPDATE audit SET sequence = -sequence - 1 WHERE sequence < 0""": "record 8 does not",
            "UPDATE audit SET replica = 2": "chain 2: record 1 does not match",
            renumber(-1, 8): "out of place",
            # A removal, passed off as archiving.
            """INSERT INTO checkpoints SELECT replica, sequence, mac, mac FROM audit
               WHERE sequence = 8; DELETE FROM audit WHERE sequence <= 8""": "the checkpoint",
        }
        undo = "DELETE FROM audit; DELETE FROM checkpoints; INSERT INTO audit SELECT * FROM kept"
        for script, problem in damage.items():
            with self.subTest(script):
                self.sql(script)
                done = self.verify(status=3)
                self.assertIn(problem, done.err)
                self.assertEqual(done.out, "")
                self.sql(undo)
                self.assertEqual(self.verify().out, good)
        self.assertIn("audit log is broken", self.nomend("status", status=5).out)

    def test_a_cut_tail_shows_against_an_earlier_head(self):
        head = self.verify().out.strip()
        heads = self.scratch / "heads"
        heads.write_bytes(f"# Monday\r\n\r\n{head} \r\n".encode("utf-16"))
        self.invite(2)
        self.assertNotEqual(self.verify("--heads", heads).out.strip(), head)

        self.nomend.stop(signal.SIGKILL)
        self.sql("DELETE FROM audit WHERE sequence > 6")
        self.nomend.start()
        self.assertIn("no earlier head", self.verify().err)
        self.assertIn("is gone", self.verify("--head", head, status=3).err)
        self.invite(20)
        report = json.loads(self.verify("--heads", heads, "--json", status=3).out)
        self.assertEqual((report["verified"], report["heads"]), (False, []))
        self.assertIn("has grown again", report["problems"][0])

    def test_a_file_of_heads_that_the_shell_emptied_is_refused(self):
        (self.scratch / "heads").touch()
        self.assertIn("no head", self.verify("--heads", self.scratch / "heads", status=2).err)


class ArchiveTest(AuditCase):
    def test_records_move_and_still_verify(self):
        head = self.verify().out.strip()
        self.invite(10_500)  # More than one page, block, request and transaction.
        before = self.records()
        first = self.archive("first")
        self.assertEqual(first.stat().st_mode & 0o777, 0o600)
        self.assertEqual([record["event"] for record in self.records()], ["archived"])
        self.invite(3)
        before += self.records()
        second = self.archive("second")

        report = json.loads(self.verify("--json").out)
        self.assertEqual((report["records"], report["archived"]), (1, len(before)))
        both = ("--file", first, "--file", second)
        report = json.loads(self.verify(*both, "--head", head, "--json").out)
        self.assertEqual(report["archived_checked"], len(before))
        self.verify("--file", second)
        self.assertIn("--file", self.verify("--head", head, status=2).err)
        self.assertIn("--file", self.verify("--file", first, status=2).err)

        self.nomend.stop()
        self.assertEqual(self.records(*both), before)
        self.assertEqual(self.records(*both, "--event", "invited", "--last", "2"), before[-2:])

    def test_only_old_records_move(self):
        path = self.scratch / "archive"
        self.assertEqual(self.nomend.json("audit", "--archive", path)["records"], 0)
        self.assertFalse(path.exists())

    def test_nothing_is_removed_unless_the_file_is_written(self):
        before = self.records()
        taken = self.scratch / "taken"
        taken.write_text("an earlier archive")
        self.nomend("audit", "--archive", taken, *EVERYTHING, status=2)
        self.assertEqual(taken.read_text(), "an earlier archive")
        self.nomend("audit", "--archive", self.scratch / "no/folder", *EVERYTHING, status=1)
        full = self.scratch / "full"
        limited = ("prlimit", "--fsize=100", "nomend", "audit", "--archive", full, *EVERYTHING)
        run(*limited, status=1, **self.nomend.variables)
        self.assertFalse(full.exists())
        self.assertEqual(self.records(), before)

    def test_a_break_is_archived_only_by_force_and_still_shows(self):
        self.sql("DELETE FROM audit WHERE sequence = 8")
        path = self.scratch / "archive"
        self.assertIn("--force", self.nomend("audit", "--archive", path, *EVERYTHING, status=4).err)
        self.archive("archive", "--force")
        self.verify()
        self.assertIn("record 8 is missing", self.verify("--file", path, status=3).err)

    def test_damage_to_an_archive_shows(self):
        whole = self.archive("archive").read_bytes()
        copy = self.scratch / "copy"
        for contents, status, reason in [
            (whole[:-36], 3, "cut short"),
            (whole + b"\0", 3, "after its end"),
            (whole.replace(b"user7@", b"user8@"), 3, "is damaged"),
            (b"identity,invite\n" * 9, 2, "not an archive"),
        ]:
            with self.subTest(reason):
                copy.write_bytes(contents)
                self.assertIn(reason, self.verify("--file", copy, status=status).err)
                self.assertIn(reason, self.nomend("audit", "--file", copy, status=status).err)

        # Anyone can make the checksums that docs/formats/archive.md defines, but not the MACs.
        def written(fingerprint, block):
            file, checksum = b"nomen/v1/archive" + fingerprint, fingerprint
            for each in (block, b""):
                checksum = hashlib.sha512(b"nomen/v1/archive" + checksum + each).digest()[:32]
                file += struct.pack(">I", len(each)) + each + checksum
            return file

        fingerprint, block = bytes.fromhex(self.nomend.json("status")["fingerprint"]), whole[52:-68]
        self.assertEqual(written(fingerprint, block), whole)
        copy.write_bytes(written(fingerprint, block.replace(b"user7@", b"user8@")))
        self.assertIn("does not match its MAC", self.verify("--file", copy, status=3).err)
        copy.write_bytes(written(bytes(32), block))
        self.assertIn("another authority", self.verify("--file", copy, status=2).err)


class ReplicasTest(Case):
    def test_either_daemon_verifies_and_archives_every_chain(self):
        postgres = self.enterContext(Postgres())
        url = postgres.new_database()
        first = self.authority("first").init(*QUICK, "--store", url)
        second = self.authority("second")
        shutil.copytree(first.directory, second.directory)
        first.start().invite("bob@example.com")
        second.start().invite("eve@example.com")
        heads = self.scratch / "heads"
        heads.write_text(first("audit", "--verify").out)
        invited = first.json("audit", "--event", "invited")["records"]
        self.assertEqual(len({record["chain"] for record in invited}), 2)

        archive = self.scratch / "archive"
        second("audit", "--archive", archive, *EVERYTHING)
        self.assertEqual(first.json("audit", "--event", "invited")["records"], [])
        first("audit", "--verify", "--heads", heads, "--file", archive)

        postgres.sql("UPDATE audit SET time = time + 1", url)
        self.assertIn("does not match", first("audit", "--verify", status=3).err)
