"""A crash at any step of reseal, rotate or restore leaves a state that opens."""

import itertools
import os
import shutil
import signal

from tests.support.programs import Case, run

# Every call by which a program changes a file. strace passes over those that the CPU lacks.
CHANGES = ("write", "pwrite64", "fsync", "fdatasync", "ftruncate")
NAMINGS = ("link", "linkat", "rename", "renameat", "renameat2", "unlink", "unlinkat")


class CrashTest(Case):
    def setUp(self):
        super().setUp()
        self.original = self.authority("original").init()

    def copy(self):
        authority = self.authority("copy")
        shutil.rmtree(authority.directory, ignore_errors=True)
        shutil.copytree(self.original.directory, authority.directory, ignore=self.no_sockets)
        return authority

    @staticmethod
    def no_sockets(_, names):
        return [name for name in names if name.endswith(".sock")]

    def crashes(self, *arguments, calls=CHANGES + NAMINGS, step=1):
        """Kills nomend as it enters each such call in turn, and yields its state and its output.

        Of the many writes of SQLite's pages, it takes every `step`th.
        """
        # The leak checker does not work under strace.
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
        for call in calls:
            for number in itertools.count(1, step if call == "pwrite64" else 1):
                authority = self.copy()
                kill = ("-e", f"trace=?{call}", "-e", f"inject=?{call}:signal=KILL:when={number}")
                done = run(
                    *("strace", "-o", os.devnull, *kill, "nomend", *arguments),
                    status=None,
                    ASAN_OPTIONS=sanitizer,
                    **authority.variables,
                )
                if done.returncode == 0:
                    break
                self.assertEqual(done.returncode, -signal.SIGKILL, done.err)
                self.crash = f"after a crash at {call} {number}"
                yield authority, done.out

    def opens(self, authority, *flags, stdin=""):
        """A backup loads every master key."""
        return authority("backup", os.devnull, *flags, stdin=stdin, status=None).returncode == 0

    def test_during_a_reseal_with_a_new_key_file(self):
        old_key = (self.original.directory / "seal.key").read_bytes()
        between = 0
        for authority, _ in self.crashes("reseal", "--seal", "key-file", step=3):
            self.assertTrue(self.opens(authority), self.crash)
            if (authority.directory / "seal.key.new").exists():
                between += 1
                if between % 4 == 0:
                    authority.start().stop()
                authority("reseal", "--seal", "key-file")
                self.assertTrue(self.opens(authority), self.crash)
            keys = [file.read_bytes() for file in authority.directory.glob("seal.key*")]
            self.assertIn(old_key, keys, self.crash)
        self.assertGreater(between, 4)

    def test_during_a_reseal_to_shares(self):
        outcomes = set()
        for authority, printed in self.crashes("reseal", "--seal", "shares", step=3):
            by_key = self.opens(authority)
            by_shares = self.opens(authority, "--share-file", "-", stdin=printed)
            self.assertNotEqual(by_key, by_shares, self.crash)
            outcomes.add(by_key)
        self.assertEqual(outcomes, {True, False})

    def test_during_a_restore(self):
        backup = self.scratch / "backup"
        self.original("backup", backup)
        count = 0
        for authority, _ in self.crashes("restore", backup, calls=CHANGES[1:], step=9):
            self.assertTrue(self.opens(authority), self.crash)
            count += 1
        self.assertGreater(count, 4)

    def test_during_a_rotation(self):
        """It only appends to SQLite's log, so a crash leaves some start of what it wrote."""
        self.original.start()
        home = self.home("sender").trust(self.original)
        message = home("encrypt", "-r", "bob@example.com", stdin="from before").stdout
        invite = self.original.invite("bob@example.com")
        log = self.original.directory / "authority.db-wal"
        before = log.read_bytes()
        self.original("rotate")
        self.original.stop(signal.SIGKILL)
        after = log.read_bytes()
        self.assertEqual(after[: len(before)], before)

        frame = 24 + int.from_bytes(after[8:12], "big")
        generations = set()
        for size in (*range(len(before), len(after), frame), len(after) - 1, len(after)):
            with self.subTest(size=size):
                authority = self.copy()
                (authority.directory / "authority.db-shm").unlink()
                os.truncate(authority.directory / log.name, size)
                authority("backup", self.scratch / "backup")
                generations.add(
                    authority.json("backup", "--verify", self.scratch / "backup")["generations"]
                )
                if size >= len(after) - 1:
                    authority.address = self.original.address
                    bob = self.home(f"bob-{size}")
                    authority.start()
                    bob("enroll", invite)
                    self.assertEqual(bob("decrypt", stdin=message).out, "from before")
                    authority("audit", "--verify")
                    authority.stop()
        self.assertEqual(generations, {1, 2})
