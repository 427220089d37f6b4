"""A real authority in a temporary directory, and the load generator that drives it."""

import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness.programs import BIN, Command, Environment, Failure, dialogue, output_of, with_variables
from harness.samples import take_turns


class Authority:
    """With the default parameter set and daily keys, on a free loopback port."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.database = directory / "authority.db"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.admin("init", "--period", "day", "--address", f"127.0.0.1:{port}")

    def admin(self, *arguments: str | Path) -> str:
        return output_of([BIN / "nomend", "--dir", self.directory, *arguments])

    @contextmanager
    def serving(self, env: Environment | None = None) -> Iterator[None]:
        log = self.directory.with_suffix(".log")
        with log.open("w") as stream:
            command: Command = [BIN / "nomend", "serve", "--dir", self.directory]
            process = subprocess.Popen(command, stderr=stream, env=with_variables(env))
        try:
            # Under the heap profiler it starts more slowly than its own commands will wait.
            deadline = time.monotonic() + 60
            while '"serving"' not in log.read_text():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise Failure(f"nomend did not start: {log.read_text().strip()}")
                time.sleep(0.02)
            yield
        finally:
            process.terminate()
            if process.wait() > 0:
                raise Failure(f"nomend failed: {log.read_text().strip()}")


@dataclass(frozen=True)
class Load:
    """The options of nomen-load."""

    requests: int
    keys: int = 1
    devices: int = 16
    concurrency: int = 16
    endorsement: bool = False
    reconnect: bool = False

    def flags(self) -> list[str]:
        words = []
        for name, value in vars(self).items():
            if value:
                words += [f"--{name}"] if value is True else [f"--{name}", str(value)]
        return words


SINGLE_KEYS = Load(requests=384, endorsement=True)
BATCHES = Load(requests=4, keys=256, concurrency=2)


@dataclass(frozen=True)
class Round:
    """A line that nomen-load prints."""

    keys: int
    keys_per_second: float
    median_latency_us: float
    p99_latency_us: float
    daemon_cpu_per_key_us: float
    daemon_peak_bytes: int


def summary(rounds: list[Round]) -> Round:
    """The median over rounds of each rate and time, the total of keys, and the peak of memory."""
    return Round(
        keys=sum(each.keys for each in rounds),
        keys_per_second=median(each.keys_per_second for each in rounds),
        median_latency_us=median(each.median_latency_us for each in rounds),
        p99_latency_us=median(each.p99_latency_us for each in rounds),
        daemon_cpu_per_key_us=median(each.daemon_cpu_per_key_us for each in rounds),
        daemon_peak_bytes=max(each.daemon_peak_bytes for each in rounds),
    )


@contextmanager
def loaded(authority: Authority, load: Load, rounds: int) -> Iterator[Callable[[], Round]]:
    """Enrols the devices, and gives a function that runs one of at most `rounds` rounds.

    Leaving fails unless every key that was delivered was new to the ledger.
    """
    limits = ["--paced", "--rounds", str(rounds), "--seconds", "600"]
    with dialogue(
        [BIN / "nomen-load", "--dir", authority.directory, *limits, *load.flags()]
    ) as talk:
        talk.read()
        yield lambda: Round(**json.loads(talk.ask("")))


def load_in_turn(authorities: Sequence[Authority], load: Load, rounds: int) -> list[Round]:
    """A summary for each of these serving authorities, after one round to warm up."""
    with ExitStack() as stack:
        fleets = [stack.enter_context(loaded(each, load, rounds + 1)) for each in authorities]
        return [summary(results[1:]) for results in take_turns(fleets, rounds + 1)]
