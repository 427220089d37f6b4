"""Real PKCS#11 tokens in a scratch directory. A program finds one through its `variables`."""

import subprocess
from pathlib import Path

from tests.support.programs import environment, run, wait_until

PIN = "a-pin-4711"


class SoftHsm:
    """`uri` names a key that is not there yet."""

    uri = "pkcs11:token=nomen;object=seal?module-name=softhsm2"

    def __init__(self, directory):
        directory = Path(directory)
        (directory / "tokens").mkdir(parents=True)
        settings = directory / "softhsm2.conf"
        settings.write_text(f"directories.tokendir = {directory}/tokens\n")
        self.variables = {"SOFTHSM2_CONF": settings}
        flags = ("--free", "--label", "nomen", "--pin", PIN, "--so-pin", "officer")
        run("softhsm2-util", "--init-token", *flags, **self.variables)


class Tpm:
    """tpm2-pkcs11 on swtpm, with a key that its own tool made. Use it in a `with`."""

    uri = "pkcs11:token=tpm;object=seal?module-name=tpm2_pkcs11"

    def __init__(self, directory):
        self.directory = Path(directory)
        self.directory.mkdir()
        self.socket = self.directory / "socket"
        connection = f"swtpm:path={self.socket}"
        self.variables = {
            "TPM2TOOLS_TCTI": connection,
            "TPM2_PKCS11_TCTI": connection,
            "TPM2_PKCS11_STORE": self.directory,
            "TPM2_PKCS11_BACKEND": "esysdb",
        }

    def __enter__(self):
        self.process = subprocess.Popen(
            [
                *("swtpm", "socket", "--tpm2", "--tpmstate", f"dir={self.directory}"),
                *("--server", f"type=unixio,path={self.socket}"),
                *("--ctrl", f"type=unixio,path={self.socket}.ctrl"),
                *("--flags", "not-need-init,startup-clear"),
            ],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=environment(),
        )
        try:
            wait_until(lambda: self.socket.exists() or self.process.poll(), "swtpm listens")
            self._wrap_tools()
            self._tool("init", "--primary-auth=")
            self._tool("addtoken", "--pid=1", "--label=tpm", "--sopin=officer", f"--userpin={PIN}")
            key = ("--algorithm=hmac:sha256", "--key-label=seal")
            self._tool("addkey", "--label=tpm", f"--userpin={PIN}", *key)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()

    def _tool(self, *arguments):
        path = f"{self.directory}/bin:{environment()['PATH']}"
        run("tpm2_ptool", *arguments, f"--path={self.directory}", PATH=path, **self.variables)

    def _wrap_tools(self):
        """tpm2_ptool expects a resource manager to unload what each of its steps leaves behind."""
        (self.directory / "bin").mkdir()
        for name in "create", "createprimary", "evictcontrol", "load", "sign", "unseal":
            wrapper = self.directory / f"bin/tpm2_{name}"
            wrapper.write_text(f'#!/bin/sh\ntpm2 {name} "$@" && tpm2 flushcontext -t\n')
            wrapper.chmod(0o755)
