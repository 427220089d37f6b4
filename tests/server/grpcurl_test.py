"""Runs the grpcurl commands of docs/daemon.md as they are written. See scripts/check-grpcurl."""

import json
import re
import shutil
from pathlib import Path

from tests.support.programs import Case, environment, run

PAGE = Path(__file__).parents[2] / "docs/daemon.md"
EXAMPLE = "keys.example.com:7443"


class Grpcurl(Case):
    def test_the_documented_commands_work(self):
        grpcurl = shutil.which("grpcurl")
        self.assertIsNotNone(grpcurl, "run this through scripts/check-grpcurl")
        authority = self.authority().init().start()
        blocks = re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)
        (block,) = (each for each in blocks if "grpcurl" in each)
        script = block.replace("\\\n", "").replace(EXAMPLE, authority.address)
        self.assertEqual(script.count(authority.address), script.count("grpcurl"))

        path = f"{environment()['PATH']}:{Path(grpcurl).parent}"
        options = {"cwd": self.scratch, "PATH": path, **authority.variables}
        _, services, health, _ = (
            run("bash", "-o", "pipefail", "-c", line, **options).out for line in script.splitlines()
        )
        self.assertCountEqual(
            services.split(),
            [
                "grpc.health.v1.Health",
                "grpc.reflection.v1alpha.ServerReflection",
                "nomen.v1.AuthorityService",
            ],
        )
        self.assertEqual(json.loads(health), {"status": "SERVING"})
        sender = self.home("sender")
        sender("trust", self.scratch / "example.bundle")
        self.assertIn(authority.json("status")["fingerprint"], sender("status", "--json").out)
