"""The guides' commands and figures, as they stand in docs/guides."""

import re
from pathlib import Path

from tests.support.programs import Case, run

GUIDES = Path(__file__).parents[2] / "docs/guides"


class Guides(Case):
    def follow(self, page):
        """Gives a function that runs the page's one command that starts with some words."""
        blocks = re.findall(r"```sh\n(.*?)```", (GUIDES / page).read_text(), re.DOTALL)
        self.left = "".join(blocks).splitlines()
        self.addCleanup(lambda: self.assertEqual(self.left, []))
        self.daemon = self.authority()

        def step(start, who):
            [line] = [line for line in self.left if line.startswith(start)]
            self.left.remove(line)
            line = line.replace("keys.example.com:7443", self.daemon.address)
            return run("sh", "-c", line, cwd=self.scratch, **who.variables)

        return step

    def write(self, name, text):
        (self.scratch / name).write_text(text)

    def test_fleet(self):
        step = self.follow("fleet.md")
        step("nomend init", self.daemon)
        self.daemon.start()
        self.write("devices.csv", "Device,Site\nsensor-00417,Oslo\nsensor-00418,Lima\n")
        step("(umask 077; nomend invite", self.daemon)
        invites = (self.scratch / "invites.csv").read_text()
        self.write("invite.txt", invites.splitlines()[0])
        device = self.home("device")
        step("nomen enroll", device)

        ops = self.home("ops").enroll(self.daemon, "ops@example.com")
        self.write("config.json", "{}")
        step("nomen encrypt", ops)
        self.write("config.json", "old")
        step("nomen decrypt", device)
        self.assertEqual((self.scratch / "config.json").read_text(), "{}")

        step("nomend grant", self.daemon)
        message = ops("encrypt", "-r", "sensors", stdin="to all").stdout
        self.assertEqual(device("decrypt", stdin=message).out, "to all")

    def test_company(self):
        step = self.follow("company.md")
        step("nomend init", self.daemon)
        self.daemon.start()
        alice = self.home("alice").enroll(self.daemon, "alice@example.com")
        bob = self.home("bob").enroll(self.daemon, "bob@example.com")
        for name in ["plan.pdf", "minutes.pdf", "note.txt", "results.pdf"]:
            self.write(name, name)
        self.write("board.csv", "Name;E-mail\nBob;bob@example.com\n")
        step("nomen encrypt -r bob@example.com -o", alice)
        step("nomen encrypt -R", alice)
        for name in ["plan", "minutes"]:
            self.assertEqual(bob("decrypt", self.scratch / f"{name}.nomen").out, f"{name}.pdf")

        armor = step("nomen encrypt -r bob@example.com --sign -a", alice).out
        self.write("mail.txt", "Alice wrote:\n" + re.sub(r"(?m)^", "> ", armor) + "\n-- \nA\n")
        self.assertEqual(step("nomen decrypt", bob).out, "note.txt")

        step("nomend grant", self.daemon)
        message = alice("encrypt", "-r", "legal@example.com", stdin="brief").stdout
        self.assertEqual(bob("decrypt", stdin=message).out, "brief")
        self.assertIn("2041-03-04", step("nomen encrypt -r press", alice).err)

    def test_queue(self):
        step = self.follow("queue.md")
        self.daemon.init().start()
        worker = self.home("worker")
        worker("enroll", step("nomend invite", self.daemon).out.strip())
        step("nomend grant", self.daemon)
        message = self.home("producer").trust(self.daemon)("encrypt", "-r", "orders", stdin="1")
        self.assertEqual(worker("decrypt", stdin=message.stdout).out, "1")

    def test_bytes_that_a_message_adds(self):
        rows = re.findall(r"\| ([\d,]+) \| ([\d,]+) \|", (GUIDES / "queue.md").read_text())
        for column, params in enumerate(["ntru-1024", "ntru-2048"]):
            daemon = self.authority(params).init("--params", params).start()
            producer = self.home("producer-" + params).enroll(daemon, "portal")

            def added(*flags, size=100, producer=producer):
                done = producer("encrypt", "-r", "orders", *flags, stdin=bytes(size))
                return len(done.stdout) - size

            one = added()
            more = [added("-r", "events"), added("--sign"), added(size=65_636)]
            stated = [int(row[column].replace(",", "")) for row in rows]
            self.assertEqual([one, *(size - one for size in more)], stated)

    def test_the_library_pages_code_compiles(self):
        top = GUIDES.parents[1]
        blocks = re.findall(r"```cpp\n(.*?)```", (top / "docs/library.md").read_text(), re.DOTALL)
        self.assertTrue(blocks)
        headers = ["-I", top / "core/include", "-I", top / "client/include"]
        for block in blocks:
            run("c++", "-std=c++20", "-fsyntax-only", *headers, "-x", "c++", "-", stdin=block)
