"""Files as people paste, misplace and mix them up."""

import ssl
import textwrap

from tests.authn.case import configure, table
from tests.authn.pki import Certificate
from tests.support.programs import Case, free_port


class InputsTest(Case):
    def write(self, name, contents):
        path = self.scratch / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def test_a_device_enrols_with_its_line_of_a_list_of_invites(self):
        site = self.authority().init().start()
        invites = site("invite", "--from-file", "-", stdin="device\npump-1\n+4712345678\n").out
        home = self.home("device")
        refusal = home("enroll", "-", stdin=invites, status=2).err
        self.assertIn("only this device's line", refusal)
        self.assertNotIn("nomen1", refusal)
        first, second = invites.splitlines()
        self.assertIn("enrolled as pump-1 ", home("enroll", "-", stdin=first + "\r\n").out)
        self.assertIn("enrolled as +4712345678 ", self.home("phone")("enroll", second).out)

    def test_a_code_fence_is_not_a_name(self):
        site = self.authority().init().start()
        pasted = "```csv\nDevice,Site\npump-1,Oslo\n```\n"
        self.assertIn("line 4", site("invite", "--from-file", "-", stdin=pasted, status=2).err)
        self.assertEqual(site.json("list", "invites")["invites"], [])

    def test_the_daemon_and_its_administrator_read_indented_and_quoted_pem(self):
        def pasted(name, path, margin):
            return self.write(name, textwrap.indent(path.read_text(), margin))

        other, ca = Certificate(self.scratch), Certificate(self.scratch)
        own, admin = ca.server(), ca.issue("email:root@example.com")
        roots = self.write("roots.pem", other.pem + textwrap.indent(ca.pem, "    "))
        address = f"127.0.0.1:{free_port()}"
        settings = f"""
            [tls]
            certificate_file = "{pasted("own.pem", own.file, "  ")}"
            key_file = "{pasted("own.key", own.key, "  ")}"
            [admin]
            listen = "{address}"
            ca_file = "{roots}"
            administrators = ["root@example.com"]
        """
        site = configure(self.authority().init(), settings + "\n").start()
        remote = ("--server", address, "--bundle", self.write("bundle", site("bundle").out))
        pair = (
            "--cert",
            pasted("a.pem", admin.file, "> "),
            "--key",
            pasted("a.key", admin.key, "\t"),
        )
        self.assertEqual(site("revocations", *remote, *pair).out, site("revocations").out)

    def test_an_unusable_file_is_named_and_exits_with_2(self):
        site = self.authority().init().start()
        admin = Certificate(self.scratch).issue("email:root@example.com")
        bundle = self.write("bundle", site("bundle").out)
        files = {"--bundle": bundle, "--cert": admin.file, "--key": admin.key}
        for bad in self.scratch / "absent", site.directory, self.write("binary", b"\1\0\2\3\4"):
            for flag in "--heads", "--file":
                with self.subTest(flag, file=bad.name):
                    self.assertIn(str(bad), site("audit", "--verify", flag, bad, status=2).err)
            for flag in files:
                with self.subTest(flag, file=bad.name):
                    flags = [word for pair in (files | {flag: bad}).items() for word in pair]
                    done = site("status", "--server", site.address, *flags, status=2)
                    self.assertIn(str(bad), done.err)

    def test_a_restore_without_its_key_names_the_flag(self):
        backup = self.scratch / "backup"
        self.authority().init()("backup", "--offline", backup)
        self.assertIn("--seal-key", self.authority("new")("restore", backup, status=2).err)

    def test_a_changed_certificate_is_not_blamed_on_its_usage(self):
        ca = Certificate(self.scratch)
        trusted = table("certificate_authority", file=ca.file, names=["*@example.com"])
        site = configure(self.authority().init(), trusted).start()
        bob = ca.issue("email:bob@example.com")
        der = ssl.PEM_cert_to_DER_cert(bob.pem)
        changed = self.write("bob.pem", ssl.DER_cert_to_PEM_cert(der[:-1] + bytes([der[-1] ^ 1])))
        done = self.home("bob").trust(site)("enroll", "--cert", changed, "--key", bob.key, status=4)
        self.assertIn("get a new copy", done.err)
