"""`nomen enroll --oidc` against Glewlwyd, a real provider."""

import re
import subprocess
import time

from tests.authn.case import Case, configure, device_of, enrolments, table
from tests.authn.glewlwyd import Glewlwyd
from tests.support.programs import PATIENCE, environment, wait_until


class ProviderTest(Case):
    def serve(self, secret=None):
        self.provider = provider = Glewlwyd(self.scratch / "provider")
        self.addCleanup(provider.stop)
        provider.start().add_client("nomen", secret)
        provider.add_user("bob", "Bob@example.com")
        issuer = table(
            "oidc_issuer",
            issuer=provider.url,
            client_id="nomen",
            names=["*@example.com"],
            ca_file=provider.ca.file,
            **({"published_client_secret": secret} if secret else {}),
        )
        self.site = configure(self.authority().init(), issuer).start()

    def sign_in(self, home, user):
        """Gives the command's exit status and its standard error."""
        errors = self.scratch / "errors"
        with errors.open("w") as file:
            process = subprocess.Popen(
                ["nomen", "enroll", "--oidc", "--oidc-ca-file", self.provider.ca.file],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=file,
                env=environment(**home.variables),
            )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)

        def prompt():
            ended, text = process.poll() is not None, errors.read_text()
            code = re.search(r"(?<![\w-])[A-Z0-9]{4}-[A-Z0-9]{4}(?![\w-])", text)
            self.assertTrue(code or not ended, text)
            return code

        self.provider.approve(user, "nomen", wait_until(prompt, "it shows a code")[0])
        status = process.wait(PATIENCE)
        self.assertIn(f"{self.provider.url}/device", errors.read_text())
        return status, errors.read_text()

    def assert_signs_in(self, home, user):
        status, errors = self.sign_in(home, user)
        self.assertEqual(status, 0, errors)

    def test_people_sign_in_before_and_after_the_provider_changes_its_key(self):
        self.serve()
        provider, sender, laptop = self.provider, self.trusting("sender"), self.trusting("laptop")
        message = sender("encrypt", "-r", "bob@example.com", stdin="the plan").stdout
        self.assertIn("certificate", laptop("enroll", "--oidc", status=5).err)
        self.assert_signs_in(laptop, "bob")
        fetched = time.monotonic()
        self.assertEqual(laptop("decrypt", stdin=message).out, "the plan")

        provider.add_user("carol", "carol@example.com", verified=False)
        provider.add_user("eve", "bob@example.com")
        stranger = self.trusting("stranger")
        for user, reason in (("carol", "has verified"), ("eve", "tied to another account")):
            status, errors = self.sign_in(stranger, user)
            self.assertEqual(status, 4, errors)
            self.assertIn(reason, errors)
        self.assertEqual(enrolments(stranger), [])

        provider.change_key()
        # The daemon asks its issuer once in ten seconds at most.
        time.sleep(max(0, fetched + 10 - time.monotonic()))
        device = device_of(laptop)
        self.assert_signs_in(laptop, "bob")
        self.assertEqual(device_of(laptop), device)
        self.assertEqual(self.site.log().count("fetched an issuer's keys"), 2)

    def test_a_provider_may_want_a_client_secret(self):
        self.serve(secret="not so secret&")
        home = self.trusting("bob")
        self.assert_signs_in(home, "bob")
        self.assert_reads(home, "bob@example.com")
