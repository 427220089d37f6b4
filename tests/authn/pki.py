"""Certificates made with the `openssl` command."""

import itertools
import time
from pathlib import Path

from tests.support.programs import run

KEYS = {
    "p256": ("-algorithm", "EC", "-pkeyopt", "ec_paramgen_curve:P-256"),
    "p384": ("-algorithm", "EC", "-pkeyopt", "ec_paramgen_curve:P-384"),
    "p521": ("-algorithm", "EC", "-pkeyopt", "ec_paramgen_curve:P-521"),
    "ed25519": ("-algorithm", "ED25519"),
    "ed448": ("-algorithm", "ED448"),
    "rsa": ("-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:2048"),
    "rsa1024": ("-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:1024"),
}
CA = ("basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign")
CLIENT = ("keyUsage=critical,digitalSignature", "extendedKeyUsage=clientAuth")
DAY = 86400

# Only `openssl ca` takes dates to the second.
CONFIG = """
[ca]
default_ca = own
[own]
database = index
new_certs_dir = .
rand_serial = yes
policy = any
unique_subject = no
[any]
commonName = supplied
[wanted]
"""

numbers = itertools.count(1)


def stamp(seconds):
    return time.strftime("%Y%m%d%H%M%SZ", time.gmtime(seconds))


class Certificate:
    """`file` holds it and its intermediates, and `key` its key. With no issuer it signs itself."""

    def __init__(
        self,
        parent,
        extensions=CA,
        *,
        issuer=None,
        key="p256",
        name=None,
        start=None,
        lasts=400 * DAY,
        digest="sha256",
    ):
        number = next(numbers)
        self.parent = Path(parent)
        here = self.parent / f"certificate{number}"
        here.mkdir(parents=True)
        self.file, self.key, self.is_root = here / "chain.pem", here / "key.pem", issuer is None
        if isinstance(key, Path):
            self.key.write_bytes(key.read_bytes())
        else:
            run("openssl", "genpkey", *KEYS[key], "-out", self.key)

        (here / "index").touch()
        (here / "config").write_text(CONFIG + "\n".join(extensions) + "\n")
        subject = f"/CN={name or f'subject {number}'}"
        request = run("openssl", "req", "-new", "-key", self.key, "-subj", subject).out
        (here / "request").write_text(request)
        start = time.time() - DAY if start is None else start
        signer = ("-cert", issuer.file) if issuer else ("-selfsign",)
        self.pem = run(
            *("openssl", "ca", "-batch", "-notext", "-config", "config", "-in", "request"),
            *("-extensions", "wanted", "-md", digest, "-keyfile", (issuer or self).key, *signer),
            *("-startdate", stamp(start), "-enddate", stamp(start + lasts)),
            cwd=here,
        ).out
        self.file.write_text(
            self.pem + (issuer.file.read_text() if issuer and not issuer.is_root else "")
        )

    def issue(self, names, extensions=CLIENT, **options):
        """`names` is a subjectAltName such as "email:bob@example.com", or empty."""
        extensions = (*extensions, f"subjectAltName={names}") if names else extensions
        return Certificate(self.parent, extensions, issuer=self, **options)

    def server(self):
        return self.issue("IP:127.0.0.1", ("extendedKeyUsage=serverAuth",))
