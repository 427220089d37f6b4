"""The daemon's rate and memory as its ledger grows."""

import json
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import dataclass

from harness.daemon import Authority, Load, Round, load_in_turn, loaded
from harness.programs import Failure, say, temporary_directory
from harness.tables import duration, mebibytes, table

SIZES = [100_000, 1_000_000]
LOWEST_RELATIVE_RATE = 0.8
MOST_BYTES = 150 << 20

# Each request of a round is for another identity, so it needs pages of the store of its own.
LOAD = Load(requests=1000, devices=1000, endorsement=True)
ROUNDS = 9


@dataclass(frozen=True)
class Scale:
    identities: int
    store_bytes: int
    result: Round


def fill(authority: Authority, identities: int) -> None:
    """Copies the holder, device and ledger rows of one real enrolment under random names.

    Real enrolments would take hours. The copies keep the original's MACs, so the daemon would
    refuse them, but nothing asks for them: they only give the tables and indexes their size.
    """
    with authority.serving():
        load_in_turn([authority], Load(requests=1, devices=1, concurrency=1), rounds=1)
    with closing(sqlite3.connect(authority.database)) as database:
        database.executescript(f"""
            PRAGMA journal_mode = DELETE;  -- A write-ahead log would write everything twice.
            PRAGMA cache_size = -500000;
            CREATE TEMP TABLE names AS
              WITH RECURSIVE serial(i) AS
                (SELECT 2 UNION ALL SELECT i + 1 FROM serial WHERE i < {identities})
              SELECT lower(hex(randomblob(8))) || '@example.com' AS identity FROM serial;
        """)
        changed = {"identity": "names.identity", "id": "randomblob(32)", "digest": "randomblob(32)"}
        for name in ["holders", "devices", "ledger"]:
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({name})")]
            values = ", ".join(changed.get(column, f"model.{column}") for column in columns)
            database.executescript(f"""
                CREATE TEMP TABLE model AS SELECT * FROM {name} LIMIT 1;
                INSERT INTO {name} SELECT {values} FROM model, names;
                DROP TABLE model;
            """)
        database.execute("PRAGMA journal_mode = WAL")


def measure() -> list[Scale]:
    with temporary_directory() as directory, ExitStack() as stack:
        authorities = [Authority(directory / str(size)) for size in SIZES]
        for authority, size in zip(authorities, SIZES, strict=True):
            say(f"Filling a ledger with {size:,} identities")
            fill(authority, size)
            stack.enter_context(authority.serving())
            counts = json.loads(authority.admin("status", "--json"))
            if min(counts["identities"], counts["devices"], counts["keys"]) < size:
                raise Failure(f"the daemon does not see {size:,} identities")
        say("Loading both daemons in turn")
        results = load_in_turn(authorities, LOAD, ROUNDS)
        store_sizes = [authority.database.stat().st_size for authority in authorities]
        return list(map(Scale, SIZES, store_sizes, results))


def growth() -> str:
    """From two stores of real devices, which fetch once in one and more often in the other."""
    load = Load(requests=2000, devices=2000, endorsement=True)
    more_rounds = 4
    grown = []
    with temporary_directory() as directory:
        for rounds in (1, 1 + more_rounds):
            authority = Authority(directory / str(rounds))
            empty = authority.database.stat().st_size
            with authority.serving(), loaded(authority, load, rounds) as run_round:
                for _ in range(rounds):
                    run_round()
            grown.append((authority.database.stat().st_size - empty) / load.devices)
    fetch = (grown[1] - grown[0]) / more_rounds
    rows = [
        ("an invited and enrolled device", grown[0] - fetch),
        ("a request for one new key", fetch),
    ]
    return table(["for each", "bytes"], [[name, f"{size:,.0f}"] for name, size in rows])


def _relative_rate(scales: list[Scale]) -> float:
    return scales[-1].result.keys_per_second / scales[0].result.keys_per_second


def is_met(scales: list[Scale]) -> bool:
    peak = max(scale.result.daemon_peak_bytes for scale in scales)
    return _relative_rate(scales) >= LOWEST_RELATIVE_RATE and peak < MOST_BYTES


def as_text(scales: list[Scale]) -> str:
    figures = table(
        ["identities", "store", "keys a second", "CPU a key", "99th percentile", "peak memory"],
        [
            [
                f"{scale.identities:,}",
                mebibytes(scale.store_bytes),
                f"{scale.result.keys_per_second:,.0f}",
                duration(scale.result.daemon_cpu_per_key_us),
                duration(scale.result.p99_latency_us),
                mebibytes(scale.result.daemon_peak_bytes),
            ]
            for scale in scales
        ],
    )
    return (
        f"{figures}\n\nThe larger ledger is served at {_relative_rate(scales):.0%} of the smaller "
        f"one's rate.\nThe aim, at least {LOWEST_RELATIVE_RATE:.0%} in under "
        f"{mebibytes(MOST_BYTES)}, is {'met' if is_met(scales) else 'MISSED'}."
    )
