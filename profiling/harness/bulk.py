"""The programs on long lists: invites, and the recipients of one message."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness.daemon import Authority
from harness.programs import BIN, Failure, output_of, say, temporary_directory
from harness.tables import duration, mebibytes, table

INVITES = 50_000
MOST_INVITE_SECONDS = 10
MOST_GROWTH = 15  # For ten times as many. Indexes deepen, and outgrow their cache.

RECIPIENTS = 4096
MOST_ENCRYPT_SECONDS = 1
ROUNDS = 7


@dataclass(frozen=True)
class Finding:
    figures: str
    is_met: bool

    def __str__(self) -> str:
        return f"{self.figures}\n\nThe aim is {'met' if self.is_met else 'MISSED'}."


def _seconds_to_invite(rows: int) -> float:
    say(f"Inviting {rows:,} devices")
    # A prime step puts the names out of order, which is harder on the store.
    names = [f"sensor-{row * 1_000_003 % rows:07}.example.com" for row in range(rows)]
    with temporary_directory() as directory:
        sheet = directory / "devices.csv"
        sheet.write_text("Site,Device\r\n" + "".join(f"Oslo,{name}\r\n" for name in names))
        authority = Authority(directory / "authority")
        with authority.serving():
            start = time.monotonic()
            printed = authority.admin("invite", "--from-file", sheet)
            seconds = time.monotonic() - start
            stored = json.loads(authority.admin("status", "--json"))["identities"]
    invites = dict(line.split(",") for line in printed.splitlines())
    if list(invites) != names or len(set(invites.values())) != rows or stored != rows:
        raise Failure("there is not one invite for each row")
    return seconds


def invites() -> Finding:
    times = {rows: _seconds_to_invite(rows) for rows in (INVITES, 10 * INVITES)}
    cells = [[f"{n:,}", duration(s * 1e6), duration(s * 1e6 / n)] for n, s in times.items()]
    short, long = times.values()
    is_met = short < MOST_INVITE_SECONDS and long <= MOST_GROWTH * short
    return Finding(table(["invites", "time", "each"], cells), is_met)


def _median_seconds(*command: str | Path) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        output_of(command)
        times.append(time.perf_counter() - start)
    return median(times)


def recipients() -> Finding:
    with temporary_directory() as scratch:
        nomen: list[str | Path] = [BIN / "nomen", "--home", scratch / "home"]
        names, message = scratch / "names", scratch / "message"
        names.write_text("".join(f"user{i}@example.com\n" for i in range(RECIPIENTS)))
        authority = Authority(scratch / "authority")
        with authority.serving():
            invite = authority.admin("invite", "user0@example.com", "--prefetch", "1")
            output_of([*nomen, "enroll", "-"], stdin=invite)

        cells = []
        slowest = 0.0
        for label, flags in (("named", []), ("hidden", ["--hide-recipients"])):
            encrypt = _median_seconds(*nomen, "encrypt", "-R", names, "-o", message, *flags)
            decrypt = _median_seconds(*nomen, "decrypt", "--offline", message)
            size = mebibytes(message.stat().st_size)
            cells.append([label, duration(encrypt * 1e6), duration(decrypt * 1e6), size])
            slowest = max(slowest, encrypt)
    heads = [f"{RECIPIENTS:,} recipients", "encrypt", "decrypt", "message"]
    return Finding(table(heads, cells), slowest < MOST_ENCRYPT_SECONDS)
