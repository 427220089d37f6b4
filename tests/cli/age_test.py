"""age-plugin-nomen, under Debian's age and under a client that follows the specification."""

import base64
import os
import subprocess

from tests.support.programs import PATIENCE, Case, environment, run

FILE_KEY = bytes(range(16))
PLAINTEXT = os.urandom(70_000)


def stanza(words, body=b""):
    text = base64.b64encode(body).rstrip(b"=")
    lines = [text[start : start + 64] for start in range(0, len(text) + 1, 64)]
    return b"-> " + words.encode() + b"\n" + b"".join(line + b"\n" for line in lines)


def converse(home, machine, commands, secret=None):
    """Plays age's part. Gives the plugin's commands, as words and a body."""
    with subprocess.Popen(
        ["age-plugin-nomen", f"--age-plugin={machine}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment(**home.variables),
    ) as plugin:
        plugin.stdin.write(b"".join(commands) + stanza("done"))
        plugin.stdin.flush()
        heard = []
        while True:
            words = plugin.stdout.readline().decode().split()[1:]
            text = b""
            while len(line := plugin.stdout.readline().rstrip(b"\n")) == 64:
                text += line
            if words == ["done"]:
                break
            heard.append((words, base64.b64decode(text + line + b"==")))
            plugin.stdin.write(stanza("ok", secret if words == ["request-secret"] else b""))
            plugin.stdin.flush()
        assert plugin.wait(PATIENCE) == 0
    return heard


def age(home, *arguments, **options):
    return run("age", *arguments, **{**home.variables, **options})


class AgeCase(Case):
    def setUp(self):
        super().setUp()
        self.daemon = self.authority().init().start()
        self.sender = self.home("sender").trust(self.daemon)
        self.bob = self.home("bob").enroll(self.daemon, "bob@example.com")

    def recipient(self, *arguments):
        return self.sender("age-recipient", *arguments).out.strip()

    def encrypt(self, *arguments):
        return age(self.sender, *arguments, stdin=PLAINTEXT).stdout

    def decrypt(self, home, file, **options):
        return age(home, "-d", "-j", "nomen", stdin=file, **options)


class DebianAge(AgeCase):
    def test_armor_and_several_recipients(self):
        long_name = "d" * 255
        homes = [self.bob, self.home("long").enroll(self.daemon, long_name)]
        eve = self.home("eve").enroll(self.daemon, "eve@example.com")
        team = self.scratch / "team.txt"
        team.write_text(self.recipient("Bob@Example.COM", long_name, "later@example.com"))
        classical = self.scratch / "key.txt"
        run("age-keygen", "-o", classical)
        mixed = run("age-keygen", "-y", classical).out.strip()
        self.daemon.stop()

        for flags in [(), ("-a",)]:
            file = self.encrypt("-R", team, "-r", mixed, *flags)
            self.assertEqual(file.startswith(b"-----BEGIN AGE"), bool(flags))
            for home in homes:
                self.assertEqual(self.decrypt(home, file).stdout, PLAINTEXT)

        self.daemon.start()
        refused = self.decrypt(eve, file, status=1)
        self.assertEqual(refused.stdout, b"")
        self.assertIn("bob@example.com", refused.err)
        # The plugin's refusal does not keep age from its other identities.
        self.assertEqual(
            age(eve, "-d", "-j", "nomen", "-i", classical, stdin=file).stdout, PLAINTEXT
        )

    def test_missing_key_is_fetched(self):
        self.daemon("rotate")
        self.sender.trust(self.daemon)
        file = self.encrypt("-r", self.recipient("bob@example.com"))
        self.daemon.stop()
        self.daemon.start()
        self.assertEqual(self.decrypt(self.bob, file).stdout, PLAINTEXT)
        self.daemon.stop()
        self.assertEqual(self.decrypt(self.bob, file).stdout, PLAINTEXT)

    def test_hidden_name_opens_by_a_new_grant(self):
        file = self.encrypt("-r", self.recipient("--hide-recipients", "team@example.com"))
        header = file[: file.index(b"\n--- ")].split(b"\n")[2:]
        self.assertNotIn(b"team@", base64.b64decode(b"".join(header) + b"=="))
        self.decrypt(self.bob, file, status=1)
        self.daemon("grant", "team@example.com", "--to", "bob@example.com", "--history")
        self.assertEqual(self.decrypt(self.bob, file).stdout, PLAINTEXT)

    def test_own_name_and_identity_file(self):
        identity = self.scratch / "nomen.txt"
        identity.write_text(run("age-plugin-nomen", "--identity").out)
        file = age(self.bob, "-e", "-j", "nomen", stdin=PLAINTEXT).stdout
        self.assertEqual(age(self.bob, "-d", "-i", identity, stdin=file).stdout, PLAINTEXT)

    def test_sender_needs_the_bundle_and_a_full_path(self):
        recipient = self.recipient("bob@example.com")
        self.assertIn("nomen trust", age(self.home("new"), "-r", recipient, status=1).err)
        relative = age(
            self.sender, "-r", recipient, status=1, NOMEN_HOME="sender", cwd=self.scratch
        )
        self.assertIn("full path", relative.err)

    def test_revoked_name_gets_a_warning(self):
        recipient = self.recipient("bob@example.com")
        self.assertEqual(age(self.sender, "-r", recipient).err, "")
        self.daemon("revoke", "bob@example.com")
        self.sender("fetch")
        self.assertIn("revoked", age(self.sender, "-r", recipient).err)


class Protocol(AgeCase):
    def wrap(self, *more):
        commands = [stanza("add-recipient " + self.recipient("bob@example.com"))]
        return converse(
            self.sender, "recipient-v1", [*commands, stanza("wrap-file-key", FILE_KEY), *more]
        )

    def unwrap(self, *stanzas, **options):
        identity = stanza("add-identity " + run("age-plugin-nomen", "--identity").out.strip())
        return converse(self.bob, "identity-v1", [identity, *stanzas], **options)

    def test_label_goes_only_to_a_client_that_offers_labels(self):
        self.assertEqual([words for words, _ in self.wrap()], [["recipient-stanza", "0", "nomen"]])
        heard = self.wrap(stanza("extension-labels"), stanza("grease-x a b", b"?" * 48))
        self.assertEqual(
            [words[:2] for words, _ in heard],
            [["labels", "postquantum"], ["recipient-stanza", "0"]],
        )

    def test_one_bad_recipient_stops_all(self):
        heard = self.wrap(stanza("add-recipient age1nomen1qqqqqqqq"))
        self.assertEqual([words for words, _ in heard], [["error", "recipient", "1"]])

    def test_each_file_is_answered_for_itself(self):
        body = self.wrap()[0][1]
        short_message = self.sender("encrypt", "-r", "bob@example.com", stdin=bytes(28)).stdout
        for_two = self.sender(
            "encrypt", "-r", "bob@example.com,eve@example.com", stdin=b"nomen/v1/age" + FILE_KEY
        ).stdout
        heard = self.unwrap(
            stanza("recipient-stanza 0 X25519 a", bytes(32)),
            stanza("recipient-stanza 0 nomen", body),
            stanza("recipient-stanza 1 X25519 a", bytes(32)),
            stanza("recipient-stanza 2 X25519 a", bytes(32)),
            stanza("recipient-stanza 2 nomen", body[:-1] + bytes([body[-1] ^ 1])),
            stanza("recipient-stanza 3 nomen extra", body),
            stanza("recipient-stanza 4 nomen", body[:100]),
            stanza("recipient-stanza 5 nomen", short_message),
            stanza("recipient-stanza 6 nomen", for_two),
        )
        self.assertEqual(heard[0], (["file-key", "0"], FILE_KEY))
        self.assertEqual(
            [" ".join(words) for words, _ in heard[1:]],
            ["error stanza 2 1", *(f"error stanza {file} 0" for file in range(3, 7))],
        )

    def test_sealed_keyring_asks_through_age(self):
        passphrase = self.scratch / "passphrase"
        passphrase.write_text("correct horse")
        self.bob("reseal", "--seal", "passphrase", "--new-passphrase-file", passphrase)
        wrapped = stanza("recipient-stanza 0 nomen", self.wrap()[0][1])
        heard = self.unwrap(wrapped, secret=b"correct horse")
        self.assertEqual([words[0] for words, _ in heard], ["request-secret", "file-key"])
        heard = self.unwrap(wrapped, secret=b"wrong horse")
        self.assertEqual([words[0] for words, _ in heard], ["request-secret", "msg"])

    def test_broken_client_gets_an_error(self):
        for text in [b"", b"hello\n\n", b"-> add-recipient\n!!\n", b"-> a  b\n\n", b"-> a\nQR\n"]:
            done = run("age-plugin-nomen", "--age-plugin=identity-v1", stdin=text, status=2)
            self.assertIn("protocol", done.err)
        run("age-plugin-nomen", "--age-plugin=identity-v2", status=2)
