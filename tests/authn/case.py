"""What the tests of enrolment by the real programs share."""

import json
import signal

from tests.support import programs


def table(name, **keys):
    """One of nomend.toml's arrays of tables. JSON's strings, lists and booleans are TOML's too."""
    lines = (f"{key} = {json.dumps(value, default=str)}\n" for key, value in keys.items())
    return f"\n[[{name}]]\n" + "".join(lines)


def configure(authority, text):
    with (authority.directory / "nomend.toml").open("a") as file:
        file.write(text)
    return authority


def reload(authority):
    before = authority.log().count("reloaded")
    authority.process.send_signal(signal.SIGHUP)
    programs.wait_until(lambda: authority.log().count("reloaded") > before, "it has reloaded")


def enrolments(home):
    return [each for held in home.json("status")["authorities"] for each in held["enrolments"]]


def device_of(home):
    (enrolment,) = enrolments(home)
    return enrolment["device"]


class Case(programs.Case):
    """A test sets `self.site` to its authority."""

    def trusting(self, name, **variables):
        return self.home(name, **variables).trust(self.site)

    def assert_reads(self, home, identity):
        """Of the keyring's own name, so the key is the one that the authority gave it."""
        message = home("encrypt", "-r", identity, stdin="the plan").stdout
        self.assertEqual(home("decrypt", stdin=message).out, "the plan")

    def assert_refused(self, home, arguments, reason, status=4, **options):
        before = enrolments(home)
        self.assertIn(reason, home("enroll", *arguments, status=status, **options).err)
        self.assertEqual(enrolments(home), before)
