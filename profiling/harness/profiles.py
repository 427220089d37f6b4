"""Recording a gperftools profile, and reading it with pprof."""

import re
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.daemon import Authority, Load, loaded
from harness.programs import (
    BIN,
    Command,
    Environment,
    Failure,
    output_of,
    require,
    require_library,
    say,
)

PACKAGE = "google-perftools"
PROFILED = BIN / "nomen-profiled"

# The kernel may give fewer: no more than one for each of its ticks.
SAMPLES_A_SECOND = {"CPUPROFILE_FREQUENCY": "1000"}


@dataclass(frozen=True)
class Profile:
    program: Path
    data: Path
    options: Sequence[str] = ()

    def text(self) -> str:
        return self._pprof("--text")

    def call_graph(self, nodes: int) -> str:
        """As SVG. pprof's own SVG has a script for zooming, and no size without it."""
        graph = self._pprof("--dot", f"--nodecount={nodes}")
        graph = _tidied(graph.replace(str(self.program), self.program.name))
        return output_of([require("dot", "graphviz"), "-Tsvg"], graph)

    def _pprof(self, *options: str) -> str:
        pprof = require("google-pprof", PACKAGE)
        return output_of([pprof, *options, *self.options, self.program, self.data])


def _tidied(dot: str) -> str:
    """Leaves out the frames that only start a workload, and keeps every box small and legible."""
    frames = r"_start|__libc_start|main\\n|nomen\\nprofiling\\n"
    for node in re.findall(rf'^(N\d+) \[label="(?:{frames})', dot, re.MULTILINE):
        dot = re.sub(rf"^(N\d+ -> )?{node} .*\n", "", dot, flags=re.MULTILINE)
    dot = re.sub(r"nomen\\n(simd\\n)?", "", dot)
    return re.sub(r"fontsize=([\d.]+)", lambda size: f"fontsize={7 + float(size[1]) / 4:.1f}", dot)


def _heap_variables(growth_between_dumps: int) -> Environment:
    return {
        "LD_PRELOAD": require_library("tcmalloc", PACKAGE),
        "HEAP_PROFILE_ALLOCATION_INTERVAL": "0",
        "HEAP_PROFILE_INUSE_INTERVAL": str(growth_between_dumps),
    }


# A heap dump has lines "blocks: bytes in use [blocks: bytes allocated] @ stack", after the totals.
BYTES_IN_DUMP = {"--inuse_space": r"(\d+) \[.*\] @", "--alloc_space": r"(\d+)\] @"}


def _heap_profile(program: Path, directory: Path, measure: str) -> Profile:
    """The largest of the dumps there. Each has room only for the stacks with the most in use."""
    dumps = {
        path: [int(size) for size in re.findall(BYTES_IN_DUMP[measure], path.read_text())]
        for path in directory.glob("*.heap")
    }
    if not dumps:
        raise Failure("gperftools wrote no heap profile")
    data, (total, *stacks) = max(dumps.items(), key=lambda dump: dump[1][0])
    if sum(stacks) < 0.99 * total:
        say(f"gperftools had room for the stacks of only {sum(stacks) / total:.0%} of the bytes.")
    return Profile(program, data, [measure])


def cpu_of_workload(workload: str, seconds: int, directory: Path) -> Profile:
    variables = {"LD_PRELOAD": require_library("profiler", PACKAGE), **SAMPLES_A_SECOND}
    output_of([PROFILED, "cpu", workload, str(seconds), directory / "cpu"], env=variables)
    return Profile(PROFILED, directory / "cpu")


def heap_of_workload(workload: str, seconds: int, directory: Path) -> Profile:
    output_of(
        [PROFILED, "heap", workload, str(seconds), directory / "heap"], env=_heap_variables(0)
    )
    return _heap_profile(PROFILED, directory, "--alloc_space")


def _repeat_while(going: Callable[[], bool], run_round: Callable[[], object], most: int) -> None:
    for _ in range(most):
        if not going():
            return
        run_round()


def _most_rounds(load: Load) -> int:
    """As many as the devices have keys for, at the largest prefetch that the daemon allows."""
    return min(1000, 3650 // load.keys * load.devices // load.requests)


def cpu_of_daemon(load: Load, seconds: int, directory: Path) -> Profile:
    """Asks the running daemon for it, as an administrator would."""
    require_library("profiler", PACKAGE)
    authority, data, most = (
        Authority(directory / "authority"),
        directory / "cpu",
        _most_rounds(load),
    )
    command: Command = [BIN / "nomend", "--dir", authority.directory, "profile"]
    with (
        authority.serving(SAMPLES_A_SECOND),
        loaded(authority, load, most) as run_round,
        data.open("wb") as stream,
        subprocess.Popen([*command, "--duration", f"{seconds}s"], stdout=stream) as asking,
    ):
        _repeat_while(lambda: asking.poll() is None, run_round, most)
        if asking.wait() != 0:
            raise Failure("nomend profile failed")
    return Profile(BIN / "nomend", data)


def heap_of_daemon(load: Load, seconds: int, directory: Path) -> Profile:
    """What it holds within a mebibyte of its peak."""
    authority, most = Authority(directory / "authority"), _most_rounds(load)
    variables = {"HEAPPROFILE": str(directory / "heap"), **_heap_variables(1 << 20)}
    with authority.serving(variables), loaded(authority, load, most) as run_round:
        end = time.monotonic() + seconds
        _repeat_while(lambda: time.monotonic() < end, run_round, most)
    return _heap_profile(BIN / "nomend", directory, "--inuse_space")
