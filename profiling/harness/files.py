"""Whole runs of `nomen` and `age` on files.

Both read the same plaintext from the page cache, and write through -o, either to /dev/null or to a
new file in the same directory, which is removed outside the timing. Neither is pinned to a CPU.
"""

import filecmp
import os
import time
from dataclasses import dataclass
from pathlib import Path

from harness.daemon import Authority
from harness.programs import BIN, Command, Failure, output_of, require
from harness.samples import Contender

RECIPIENT = "reader@example.com"


@dataclass(frozen=True)
class Tool:
    """The start of each command line, to which the files are added."""

    name: str
    encrypt: Command
    decrypt: Command


def set_up_nomen(directory: Path) -> Tool:
    """Enrols a device. The daemon is stopped again before anything is timed."""
    nomen: Command = [BIN / "nomen", "--home", directory / "home"]
    authority = Authority(directory / "authority-for-files")
    with authority.serving():
        # Tomorrow's key too, in case midnight passes.
        invite = authority.admin("invite", RECIPIENT, "--prefetch", "1")
        output_of([*nomen, "enroll", "-"], invite)
    return Tool("nomen", [*nomen, "encrypt", "-r", RECIPIENT], [*nomen, "decrypt"])


def set_up_age(directory: Path) -> Tool:
    age, keygen, key = require("age", "age"), require("age-keygen", "age"), directory / "age.key"
    output_of([keygen, "-o", key])
    recipient = output_of([keygen, "-y", key]).strip()
    return Tool("age", [age, "-r", recipient], [age, "-d", "-i", key])


def write_random(path: Path, size: int) -> None:
    block = os.urandom(min(size, 1 << 20))
    with path.open("wb") as stream:
        for _ in range(size // len(block)):
            stream.write(block)
    _settle(path)


def _settle(path: Path) -> None:
    """Writes an input to the disk now, so that this does not happen during somebody's turn."""
    with path.open("rb") as stream:
        os.fsync(stream.fileno())


def _timed(command: Command, source: Path, target: Path) -> float:
    words = [str(word) for word in [*command, "-o", target, source]]
    environment = dict(os.environb)
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(words[0], words, environment), 0)
    microseconds = (time.perf_counter() - start) * 1e6
    if status != 0:
        raise Failure(f"{' '.join(words)} failed")
    return microseconds


class RoundTrip:
    """Holding one shows that the tool gets the plaintext back from its own ciphertext."""

    def __init__(self, tool: Tool, plaintext: Path) -> None:
        ciphertext = plaintext.with_suffix(f".{tool.name}")
        self._output = plaintext.with_suffix(".out")
        _timed(tool.encrypt, plaintext, ciphertext)
        _settle(ciphertext)
        _timed(tool.decrypt, ciphertext, self._output)
        if not filecmp.cmp(plaintext, self._output, shallow=False):
            raise Failure(f"{tool.name} did not get the plaintext back")
        self._output.unlink()
        self.encrypt_to_file = self._contender(tool.encrypt, plaintext, ciphertext)
        self.decrypt_to_file = self._contender(tool.decrypt, ciphertext, plaintext)
        self.encrypt: Contender = lambda: [_timed(tool.encrypt, plaintext, Path(os.devnull))]
        self.decrypt: Contender = lambda: [_timed(tool.decrypt, ciphertext, Path(os.devnull))]

    def _contender(self, command: Command, source: Path, expected: Path) -> Contender:
        def turn() -> list[float]:
            microseconds = _timed(command, source, self._output)
            if self._output.stat().st_size != expected.stat().st_size:
                raise Failure(f"{command[0]} wrote a file of the wrong size")
            self._output.unlink()
            return [microseconds]

        return turn
