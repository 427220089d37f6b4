"""What a report was measured on, and with."""

import datetime
import os
import platform
import re
from pathlib import Path

from harness.builds import pinned_version
from harness.programs import BIN, ROOT, output_of, require
from harness.tables import table


def _field(path: str | Path, name: str) -> str:
    found = re.search(rf"^{name}\s*[:=]\s*(.*)$", Path(path).read_text(), re.MULTILINE)
    return found[1] if found else "unknown"


def _first_line(*command: str | Path) -> str:
    return output_of(command).splitlines()[0]


def describe(work_directory: Path) -> str:
    cpu = {
        name: _field("/proc/cpuinfo", name)
        for name in ["model name", "cpu family", "model", "flags"]
    }
    processor = f"{cpu['model name']} (family {cpu['cpu family']}, model {cpu['model']})"
    virtual = ", in a virtual machine" if "hypervisor" in cpu["flags"].split() else ""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    kernel = ".".join(platform.release().split(".")[:2])
    file_system = output_of(["df", "--output=fstype", work_directory]).split()[-1]
    compiler = _field(ROOT / "build" / "CMakeCache.txt", r"CMAKE_CXX_COMPILER:\w+")
    peers = [
        f"{crate} {pinned_version(crate)}"
        for crate in ["aws-lc-sys", "pqcrypto-falcon", "fn-dsa", "ibe"]
    ]
    peers.append(f"age {_first_line(require('age', 'age'), '--version')}")
    peers.append(" ".join(_first_line(require("openssl", "openssl"), "version").split()[:2]))
    return table(
        ["measured", datetime.date.today().isoformat()],
        [
            ["processor", f"{processor}, {len(os.sched_getaffinity(0))} CPUs{virtual}"],
            ["system", f"{system}, Linux {kernel}, {memory:.0f} GiB, files on {file_system}"],
            ["load", f"{os.getloadavg()[0]:.1f} over the last minute; over 2 means other work"],
            ["ours", _first_line(BIN / "nomen", "--version")],
            ["compilers", f"{_first_line(compiler, '--version')}; {_first_line('rustc', '-V')}"],
            ["peers", ", ".join(peers)],
        ],
    )
