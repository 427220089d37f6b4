#!/usr/bin/env python3
"""Writes core/identity/unicode_tables.inc, the character properties that identities depend on.

    scripts/generate/unicode_tables.py > core/identity/unicode_tables.inc
    scripts/generate/unicode_tables.py --check core/identity/unicode_tables.inc

The tables describe Unicode 14.0 and must never change. Python 3.11 has that version. What its
unicodedata module lacks comes from the 15.0 files in Debian's unicode-data package, which agree
with 14.0 on those properties for every character that 14.0 has.
"""

import argparse
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from pathlib import Path

DATABASE = Path("/usr/share/unicode")
CODE_POINTS = range(0x110000)
CANNOT_RUN = 77  # CTest reports this status as a skip.

JOINERS = {0x200C, 0x200D}
# Ordinary letters of Armenian, Thai and Lao, though they have compatibility decompositions.
EVERYDAY_LETTERS = {0x0587, 0x0E33, 0x0EB3, 0x0EDC, 0x0EDD}

# RFC 5892, section 2.6: those that are PVALID or CONTEXTO, and those that are DISALLOWED.
IDNA_ALLOWED = {0x00DF, 0x03C2, 0x06FD, 0x06FE, 0x0F0B, 0x3007, 0x00B7, 0x0375, 0x05F3, 0x05F4}
IDNA_ALLOWED |= {0x30FB, *range(0x0660, 0x066A), *range(0x06F0, 0x06FA)}
IDNA_REFUSED = {0x0640, 0x07FA, 0x302E, 0x302F, 0x303B, *range(0x3031, 0x3036)}
IDNA_REFUSED_BLOCKS = {
    "Combining Diacritical Marks for Symbols",
    "Musical Symbols",
    "Ancient Greek Musical Notation",
}
# Debian 12's libidn2 knows no later character, and newer releases must not widen the set.
IDNA_UNICODE_VERSION = 12.0


class Kind(IntEnum):
    ALLOWED = 0
    UNASSIGNED = 1
    WHITE_SPACE = 2
    CONTROL = 3
    JOINER = 4
    INVISIBLE = 5
    PRIVATE_USE = 6
    SEPARATOR = 7
    BECOMES_ASCII = 8
    COMPATIBILITY = 9


class Joining(IntEnum):
    NONE = 0
    LEFT = 1
    RIGHT = 2
    DUAL = 3
    TRANSPARENT = 4


class InLabel(IntEnum):
    REFUSED = 0
    LEFT_TO_RIGHT = 1
    LEFT_TO_RIGHT_MARK = 2
    RIGHT_TO_LEFT = 3
    EUROPEAN_NUMBER = 4
    ARABIC_NUMBER = 5
    NONSPACING_MARK = 6
    NEUTRAL = 7


def rows(name: str) -> Iterator[tuple[range, list[str]]]:
    """The code points and the other fields of each line of a database file."""
    for line in (DATABASE / name).read_text(encoding="utf-8").splitlines():
        points, *fields = (field.strip() for field in line.partition("#")[0].split(";"))
        if points:
            first, _, last = points.partition("..")
            yield range(int(first, 16), int(last or first, 16) + 1), fields


@cache
def values(name: str) -> dict[int, str]:
    return {c: fields[0] for points, fields in rows(name) for c in points}


@cache
def having(name: str, flag: str) -> frozenset[int]:
    return frozenset(c for points, fields in rows(name) if fields[0] == flag for c in points)


def is_assigned(c: int) -> bool:
    return unicodedata.category(chr(c)) not in ("Cn", "Cs")


def is_ignorable(c: int) -> bool:
    return c in having("DerivedCoreProperties.txt", "Default_Ignorable_Code_Point")


@cache
def lower_case() -> dict[int, int]:
    """The simple mapping; str.lower gives the full one."""
    pairs = {points[0]: int(f[12], 16) for points, f in rows("UnicodeData.txt") if f[12]}
    return {upper: lower for upper, lower in pairs.items() if is_assigned(upper)}


def kind(c: int) -> Kind:
    if not is_assigned(c):
        return Kind.UNASSIGNED
    category = unicodedata.category(chr(c))
    composed = unicodedata.normalize("NFC", chr(c))
    if c in having("PropList.txt", "White_Space"):
        return Kind.WHITE_SPACE
    if category == "Cc":
        return Kind.CONTROL
    if c in JOINERS:
        return Kind.JOINER
    if category == "Cf" or is_ignorable(c):
        return Kind.INVISIBLE
    if category == "Co":
        return Kind.PRIVATE_USE
    if chr(c) in ',;"<>':
        return Kind.SEPARATOR
    if c >= 0x80 and composed.translate(lower_case()).isascii():
        return Kind.BECOMES_ASCII
    if unicodedata.normalize("NFKC", chr(c)) != composed and c not in EVERYDAY_LETTERS:
        return Kind.COMPATIBILITY
    return Kind.ALLOWED


JOINING = {"L": Joining.LEFT, "R": Joining.RIGHT, "D": Joining.DUAL, "T": Joining.TRANSPARENT}


def joining(c: int) -> Joining:
    letter = values("extracted/DerivedJoiningType.txt").get(c, "U")
    return JOINING[letter] if letter in JOINING and is_assigned(c) else Joining.NONE


def is_idna_valid(c: int) -> bool:
    """Whether RFC 5892, section 3, makes it PVALID, CONTEXTJ or CONTEXTO."""
    if c in IDNA_ALLOWED or c in JOINERS or c == ord("-"):
        return True
    folded = unicodedata.normalize("NFKC", chr(c)).casefold()
    return (
        unicodedata.category(chr(c)) in ("Ll", "Lu", "Lo", "Nd", "Lm", "Mn", "Mc")
        and c not in IDNA_REFUSED
        and unicodedata.normalize("NFKC", folded) == chr(c)
        and not is_ignorable(c)
        and values("Blocks.txt")[c] not in IDNA_REFUSED_BLOCKS
        and values("HangulSyllableType.txt").get(c) not in ("L", "V", "T")
        and float(values("DerivedAge.txt")[c]) <= IDNA_UNICODE_VERSION
    )


# By bidirectional class and whether it is a mark. No valid character has another combination.
IN_LABEL = {
    ("L", False): InLabel.LEFT_TO_RIGHT,
    ("L", True): InLabel.LEFT_TO_RIGHT_MARK,
    ("R", False): InLabel.RIGHT_TO_LEFT,
    ("AL", False): InLabel.RIGHT_TO_LEFT,
    ("EN", False): InLabel.EUROPEAN_NUMBER,
    ("AN", False): InLabel.ARABIC_NUMBER,
    ("NSM", True): InLabel.NONSPACING_MARK,
    ("ES", False): InLabel.NEUTRAL,
    ("ON", False): InLabel.NEUTRAL,
    ("BN", False): InLabel.NEUTRAL,
}


def in_label(c: int) -> InLabel:
    if not is_assigned(c) or not is_idna_valid(c):
        return InLabel.REFUSED
    is_mark = unicodedata.category(chr(c)).startswith("M")
    return IN_LABEL[unicodedata.bidirectional(chr(c)), is_mark]


def array(element: str, name: str, entries: Sequence[str], per_line: int) -> str:
    lines = (", ".join(entries[i : i + per_line]) for i in range(0, len(entries), per_line))
    body = "".join(f"    {line},\n" for line in lines)
    return f"constexpr std::array<{element}, {len(entries)}> {name} = {{{{\n{body}}}}};\n"


def runs(enumeration: type[IntEnum], value_of: Callable[[int], IntEnum]) -> str:
    """Each code point at which the value changes, with that value as one more hex digit."""
    name = enumeration.__name__
    checks = "".join(
        f"static_assert({name}::k{v.name.title().replace('_', '')} == {name}{{{v.value}}});\n"
        for v in enumeration
    )
    entries: list[str] = []
    previous = None
    for c in CODE_POINTS:
        value = value_of(c)
        if value != previous:
            entries.append(f"0x{c:05X}'{value.value:X}")
        previous = value
    return checks + array("uint32_t", f"k{name}Runs", entries, 8)


def case_runs() -> str:
    """Evenly spaced characters that lie at one distance from their lower case."""
    found: list[tuple[int, int, int, int]] = []
    for upper, lower in sorted(lower_case().items()):
        if found:
            first, last, step, offset = found[-1]
            gap = upper - last
            if offset == lower - upper and (gap == step or (first == last and gap == 2)):
                found[-1] = (first, upper, gap, offset)
                continue
        found.append((upper, upper, 1, lower - upper))
    entries = [f"{{0x{a:05X}, 0x{b:05X}, {step}, {offset}}}" for a, b, step, offset in found]
    return array("CaseRun", "kCaseRuns", entries, 3)


def tables() -> str:
    heading = (
        "// Written by scripts/generate/unicode_tables.py from the Unicode Character Database.\n"
        "// These tables are part of the format of identities, and never change.\n"
    )
    parts = [runs(Kind, kind), runs(Joining, joining), runs(InLabel, in_label), case_runs()]
    return "\n".join([heading, *parts])


def has_sources() -> bool:
    ages = DATABASE / "DerivedAge.txt"
    return (
        unicodedata.unidata_version == "14.0.0"
        and ages.exists()
        and ages.read_text(encoding="utf-8").startswith("# DerivedAge-15.0.0")
    )


def main() -> int:
    parser = argparse.ArgumentParser(description="Prints the Unicode tables for identities.")
    parser.add_argument("--check", type=Path, metavar="FILE", help="compare with FILE instead")
    saved: Path | None = parser.parse_args().check
    if not has_sources():
        print("this needs Debian 12's python3 (3.11) and unicode-data (15.0)", file=sys.stderr)
        return CANNOT_RUN
    if saved is None:
        print(tables(), end="")
    elif saved.read_text(encoding="utf-8") != tables():
        print(f"{saved} differs from what its generator writes", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
