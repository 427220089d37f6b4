"""Figures as text, and tables that read well both on a terminal and as Markdown."""

import math
from collections.abc import Sequence


def three_digits(value: float) -> str:
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}"


def duration(microseconds: float | None) -> str:
    if microseconds is None:
        return "–"
    if microseconds >= 1e6:
        return f"{three_digits(microseconds / 1e6)} s"
    if microseconds >= 1e3:
        return f"{three_digits(microseconds / 1e3)} ms"
    return f"{three_digits(microseconds)} µs"


def mebibytes(size: int) -> str:
    return f"{three_digits(size / 2**20)} MiB"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Columns of figures are aligned to the right."""
    columns = list(zip(header, *rows, strict=True))
    widths = [max(3, *map(len, column)) for column in columns]
    figures = [all(cell[:1] in "0123456789–" for cell in column[1:]) for column in columns]
    layout = list(zip(widths, figures, strict=True))
    rule = ["-" * (width - 1) + (":" if right else "-") for width, right in layout]

    def line(cells: Sequence[str]) -> str:
        padded = [
            cell.rjust(width) if right else cell.ljust(width)
            for cell, (width, right) in zip(cells, layout, strict=True)
        ]
        return f"| {' | '.join(padded)} |"

    return "\n".join(line(cells) for cells in [header, rule, *rows])
