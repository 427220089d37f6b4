"""Running other programs, and how a command ends when one fails."""

import ctypes.util
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build" / "bin"

Command = Sequence[str | Path]
Environment = Mapping[str, str]


class Failure(Exception):
    """Something for the user to put right. It is shown without a traceback."""


def run_main(main: Callable[[], int]) -> NoReturn:
    # Unwinding stops the programs that were started and removes the temporary files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(main())
    except (Failure, OSError) as failure:
        sys.exit(f"{Path(sys.argv[0]).name}: {failure}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def require(program: str, package: str) -> Path:
    """Finds a program, after installing its Debian package if need be."""
    if shutil.which(program) is None:
        run_aloud([ROOT / "scripts" / "install-packages", package])
    found = shutil.which(program)
    if found is None:
        raise Failure(f"{program} is not on the PATH; Debian has it in the package {package}")
    return Path(found)


def require_library(name: str, package: str) -> str:
    """For LD_PRELOAD, which only warns of a library that is missing and then runs without it."""
    if ctypes.util.find_library(name) is None:
        run_aloud([ROOT / "scripts" / "install-packages", package])
    found = ctypes.util.find_library(name)
    if found is None:
        raise Failure(f"lib{name} is missing; Debian has it in the package {package}")
    return found


@contextmanager
def temporary_directory() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="nomen-") as name:
        yield Path(name)


def with_variables(extra: Environment | None) -> dict[str, str]:
    return {**os.environ, **(extra or {})}


def output_of(command: Command, stdin: str = "", env: Environment | None = None) -> str:
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, env=with_variables(env)
    )
    if done.returncode != 0:
        raise Failure(f"{Path(command[0]).name} failed: {done.stderr.strip()}")
    return done.stdout


def run_aloud(command: Command, env: Environment | None = None) -> None:
    """For slow steps. All that they print goes to standard error, away from any results."""
    if subprocess.run(command, stdout=sys.stderr, env=with_variables(env)).returncode != 0:
        raise Failure(f"{Path(command[0]).name} failed")


class Dialogue:
    """A running program that answers each line with a line."""

    def __init__(self, process: "subprocess.Popen[str]", name: str) -> None:
        assert process.stdin is not None and process.stdout is not None
        self.pid = process.pid
        self._name = name
        self._questions = process.stdin
        self._answers = process.stdout

    def read(self) -> str:
        answer = self._answers.readline()
        if not answer:
            raise Failure(f"{self._name} stopped early")
        return answer

    def ask(self, line: str) -> str:
        print(line, file=self._questions, flush=True)
        return self.read()

    def end(self) -> None:
        with suppress(BrokenPipeError):
            self._questions.close()


@contextmanager
def dialogue(command: Command, env: Environment | None = None) -> Iterator[Dialogue]:
    """The program must exit with status 0 when its input ends."""
    name = Path(command[0]).name
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=with_variables(env)
    )
    talk = Dialogue(process, name)
    try:
        yield talk
    except BaseException:
        process.kill()
        raise
    finally:
        talk.end()
        process.wait()
    if process.returncode != 0:
        raise Failure(f"{name} failed")
