"""Debian's Glewlwyd, a real OpenID provider, on loopback. It is set up through its own API."""

import contextlib
import http.client
import json
import sqlite3
import ssl
import subprocess
from pathlib import Path

from tests.authn.pki import KEYS, Certificate
from tests.support.programs import BIN, PATIENCE, free_port, run, wait_until

PACKAGE = BIN.parent / "glewlwyd"
MODULES = {
    "user_module_path": "user/libusermoddatabase.so",
    "client_module_path": "client/libclientmoddatabase.so",
    "plugin_module_path": "plugin/libprotocol_oidc.so",
    "user_auth_scheme_module_path": "scheme/libschememodpassword.so",
    "user_middleware_module_path": None,
}
PASSWORD = "password"  # The package's schema gives it to `admin` too.


class Browser:
    """One user's session."""

    def __init__(self, provider, user):
        self.provider, self.cookies = provider, {}
        self("POST", "/api/auth/", {"username": user, "password": PASSWORD})

    def __call__(self, method, path, body=None, status=200):
        context = ssl.create_default_context(cafile=self.provider.ca.file)
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.provider.port, context=context, timeout=PATIENCE
        )
        headers = {"Content-Type": "application/json", "Cookie": "; ".join(self.cookies.values())}
        with contextlib.closing(connection):
            connection.request(method, path, body and json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read().decode()
        if response.status != status:
            raise AssertionError(f"{path}: {response.status} {text}\n{self.provider.log()}")
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies[cookie.partition("=")[0]] = cookie.partition(";")[0]
        return response


class Glewlwyd:
    def __init__(self, folder):
        subprocess.run([Path(__file__).with_name("fetch_glewlwyd"), PACKAGE], check=True)
        self.folder, self.port = Path(folder), free_port()
        self.ca = Certificate(self.folder)
        self.origin = f"https://127.0.0.1:{self.port}"
        self.url = f"{self.origin}/api/oidc"
        self.process = self.admin = None

    def log(self):
        return (self.folder / "log").read_text()

    def start(self):
        database, own = self.folder / "glewlwyd.db", self.ca.server()
        schema = PACKAGE / "usr/share/dbconfig-common/data/glewlwyd/install/sqlite3"
        with contextlib.closing(sqlite3.connect(database)) as connection:
            connection.executescript("PRAGMA synchronous = OFF;" + schema.read_text())
        settings = {
            "port": self.port,
            "bind_address": "127.0.0.1",
            "external_url": self.origin,
            "login_url": "login.html",
            "api_prefix": "api",
            "log_mode": "file",
            "log_level": "DEBUG",
            "log_file": str(self.folder / "log"),
            "use_secure_connection": True,
            "secure_connection_key_file": str(own.key),
            "secure_connection_pem_file": str(own.file),
            "hash_algorithm": "SHA512",
        }
        for setting, module in MODULES.items():
            (self.folder / setting).mkdir()
            settings[setting] = str(self.folder / setting)
            if module:
                library = (PACKAGE / "usr/lib/glewlwyd" / module).read_bytes()
                (self.folder / setting / Path(module).name).write_bytes(library)
        config = self.folder / "glewlwyd.conf"
        config.write_text(
            "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
            + f'database = {{ type = "sqlite3"; path = "{database}"; }}\n'
        )
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [PACKAGE / "usr/bin/glewlwyd", f"--config-file={config}"], stdout=log, stderr=log
            )
        self.admin = wait_until(self._admin, "Glewlwyd answers")
        self.admin("POST", "/api/scope/", {"name": "email", "password_required": True})
        self.admin("POST", "/api/mod/plugin/", self._plugin())
        return self

    def stop(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()

    def _admin(self):
        if self.process.poll() is not None:
            raise AssertionError(f"Glewlwyd ended:\n{self.log()}")
        with contextlib.suppress(ConnectionError):
            return Browser(self, "admin")
        return None

    def _plugin(self, key="rsa", kind="rsa"):
        private = run("openssl", "genpkey", *KEYS[key]).out
        # It has no email_verified of its own, so that comes from a field of each user.
        verified = {
            "name": "email_verified",
            "user-property": "name",
            "type": "boolean",
            "boolean-value-true": "verified",
            "boolean-value-false": "unverified",
            "mandatory": True,
        }
        parameters = {
            "iss": self.url,
            "jwt-type": kind,
            "jwt-key-size": "256",
            "key": private,
            "cert": run("openssl", "pkey", "-pubout", stdin=private).out,
            "jwks-show": True,
            "auth-type-device-enabled": True,
            "device-authorization-interval": 1,
            "allowed-scope": ["openid", "email"],
            "email-claim": "mandatory",
            "subject-type": "public",
            "claims": [verified],
        }
        return {"module": "oidc", "name": "oidc", "display_name": "OIDC", "parameters": parameters}

    def change_key(self):
        """From RS256 to ES256."""
        self.admin("PUT", "/api/mod/plugin/oidc", self._plugin("p256", "ecdsa"))
        self.admin("PUT", "/api/mod/plugin/oidc/reset")

    def add_client(self, client_id, secret=None):
        client = {"client_id": client_id, "authorization_type": ["device_authorization"]}
        if secret:
            client |= {"confidential": True, "password": secret}
            client |= {"token_endpoint_auth_method": ["client_secret_post"]}
        self.admin("POST", "/api/client/", {**client, "enabled": True, "scope": []})

    def add_user(self, user, email, verified=True):
        fields = {"username": user, "email": email, "password": PASSWORD, "enabled": True}
        name = "verified" if verified else "unverified"
        self.admin("POST", "/api/user/", {**fields, "name": name, "scope": ["openid", "email"]})

    def approve(self, user, client_id, code):
        """What a person does in a browser: signs in, consents, and enters the code."""
        browser = Browser(self, user)
        browser("PUT", f"/api/auth/grant/{client_id}", {"scope": "openid email"})
        answer = browser("GET", f"/api/oidc/device?code={code}&g_continue", status=302)
        if "deviceComplete" not in answer.headers["Location"]:
            raise AssertionError(f"{answer.headers['Location']}\n{self.log()}")
