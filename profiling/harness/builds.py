"""Building Nomen, and building the peers outside the source tree."""

import fcntl
import os
import platform
import re
import shutil
import tomllib
from pathlib import Path

from harness.programs import ROOT, Environment, Failure, output_of, run_aloud

CRATE = ROOT / "profiling" / "peers"
MANIFEST = tomllib.loads((CRATE / "Cargo.toml").read_text())

PEER_FLAGS = {
    # Only GNU ld can finish GCC's link-time optimisation of the C sources.
    "RUSTFLAGS": "-C target-cpu=native -C link-arg=-fuse-ld=bfd -C link-arg=-flto",
    "CFLAGS": "-O3 -march=native -flto -ffat-lto-objects",
    # Its ML-KEM is assembly and one translation unit, so there is nothing to optimise at link time.
    "AWS_LC_SYS_CFLAGS": "-O3 -march=native",
    # Its slow entropy source would otherwise be timed whenever the generator reseeds.
    "AWS_LC_SYS_NO_JITTER_ENTROPY": "1",
    "AWS_LC_SYS_USE_SYSTEM": "0",
}


def build_ours(*targets: str) -> None:
    run_aloud([ROOT / "scripts" / "build", *targets])
    if "CMAKE_BUILD_TYPE:STRING=Release\n" not in (ROOT / "build" / "CMakeCache.txt").read_text():
        raise Failure("build/ is not a release build; remove it and try again")


def build_peer_timer() -> Path:
    if platform.machine() != "x86_64" or " avx2 " not in Path("/proc/cpuinfo").read_text():
        raise Failure("the Falcon peer needs an x86-64 processor with AVX2")
    target = _cargo_build(["--release", "--features", "timer", "--bin", "peer-timer"], PEER_FLAGS)
    return target / "release" / "peer-timer"


def build_peer_falcon() -> Path:
    return _cargo_build(["--bin", "peer-falcon"], {}) / "debug" / "peer-falcon"


def pinned_version(crate: str) -> str:
    entry = MANIFEST["dependencies"][crate]
    return str(entry if isinstance(entry, str) else entry["version"]).lstrip("=")


def _require_cargo() -> None:
    def numbers(text: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", text)[:2]]

    oldest = MANIFEST["package"]["rust-version"]
    advice = f"the peers need Rust {oldest} or later, which rustup installs"
    if shutil.which("cargo") is None:
        raise Failure(f"cargo is not on the PATH; {advice}")
    version = output_of(["cargo", "--version"]).strip()
    if numbers(version) < numbers(oldest):
        raise Failure(f"{version} is too old; {advice}")


def _cargo_build(options: list[str], flags: Environment) -> Path:
    """Builds a copy of the crate, so that the lock file too stays out of the source tree."""
    _require_cargo()
    copy = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nomen" / "peers"
    copy.mkdir(parents=True, exist_ok=True)
    with (copy / "building").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for source in [CRATE / "Cargo.toml", *(CRATE / "src").rglob("*.rs")]:
            target = copy / source.relative_to(CRATE)
            # cargo rebuilds whatever has a new time.
            if not target.exists() or target.read_bytes() != source.read_bytes():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
        places = [f"--manifest-path={copy / 'Cargo.toml'}", f"--target-dir={copy / 'target'}"]
        run_aloud(["cargo", "build", *places, *options], flags)
    return copy / "target"
