"""The report's charts, as SVG. They have a white ground, so that they read on a dark page too."""

import math
from collections.abc import Callable
from html import escape

from harness.rows import Outcome
from harness.samples import Samples
from harness.tables import duration

OURS, MISSED, PEER, INK, GRID = "#0072b2", "#d55e00", "#8a8a8a", "#222222", "#dddddd"
WIDTH, LEFT, RIGHT, TOP, ROW_HEIGHT = 860, 150, 640, 76, 28


class Chart:
    """One labelled row for each outcome, over a horizontal axis."""

    def __init__(self, title: str, outcomes: list[Outcome]) -> None:
        self._title = title
        self._bottom = TOP + ROW_HEIGHT * len(outcomes)
        self._parts: list[str] = []
        self.rows = [(TOP + ROW_HEIGHT * (i + 0.5), each) for i, each in enumerate(outcomes)]
        self.text(16, 22, title, size=16)
        for y, outcome in self.rows:
            self.text(LEFT - 10, y, outcome.row.name, anchor="end")

    def text(self, x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> None:
        self._parts.append(
            f'<text x="{x:.1f}" y="{y + size / 3:.1f}" text-anchor="{anchor}" '
            f'font-size="{size}">{escape(words)}</text>'
        )

    def bar(self, start: float, end: float, y: float, height: float, colour: str) -> None:
        self._parts.append(
            f'<rect x="{start:.1f}" y="{y - height / 2:.1f}" width="{end - start:.1f}" '
            f'height="{height}" fill="{colour}"/>'
        )

    def dot(self, x: float, y: float, colour: str) -> None:
        self._parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{colour}"/>')

    def grid_line(self, x: float, label: str, colour: str = GRID) -> None:
        self.bar(x - 0.5, x + 0.5, (TOP + self._bottom) / 2, self._bottom - TOP, colour)
        self.text(x, self._bottom + 14, label, anchor="middle")

    def legend(self, entries: dict[str, str]) -> None:
        x = LEFT
        for words, colour in entries.items():
            self.bar(x, x + (2 if colour == INK else 12), 52, 12, colour)
            self.text(x + 18, 52, words)
            x += 44 + 7 * len(words)

    def svg(self) -> str:
        height = self._bottom + 34
        lines = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" fill="{INK}">',
            f"<title>{escape(self._title)}</title>",
            f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
            *self._parts,
            "</svg>\n",
        ]
        return "\n".join(lines)


def ratios(outcomes: list[Outcome]) -> str:
    chart = Chart("Our median time as a multiple of the peer's: shorter is faster", outcomes)
    chart.legend({"aim met": OURS, "aim missed": MISSED, "the aim": INK})
    largest = math.ceil(max(max(each.ratio, each.row.limit) for each in outcomes))

    def x_of(ratio: float) -> float:
        return LEFT + (RIGHT - 50 - LEFT) * ratio / largest

    for ratio in range(largest + 1):
        chart.grid_line(x_of(ratio), f"{ratio}×", PEER if ratio == 1 else GRID)
    for y, outcome in chart.rows:
        limit = x_of(outcome.row.limit)
        chart.bar(LEFT, x_of(outcome.ratio), y, 14, OURS if outcome.met else MISSED)
        chart.bar(limit - 1, limit + 1, y, 22, INK)
        chart.text(RIGHT - 30, y, f"{outcome.ratio:.2f} × {outcome.row.peer}")
    return chart.svg()


def _logarithmic_axis(chart: Chart, all_samples: list[Samples]) -> Callable[[float], float]:
    low = math.floor(math.log10(min(each.median for each in all_samples)))
    high = math.floor(math.log10(max(each.p99 or each.median for each in all_samples))) + 1

    def x_of(microseconds: float) -> float:
        return LEFT + (WIDTH - 40 - LEFT) * (math.log10(microseconds) - low) / (high - low)

    for power in range(low, high + 1):
        chart.grid_line(x_of(10**power), duration(10**power).replace(".00", "").replace(".0", ""))
    return x_of


def distributions(outcomes: list[Outcome]) -> str:
    chart = Chart("From the median (dot) to the 99th percentile, on a logarithmic scale", outcomes)
    chart.legend({"Nomen": OURS, "peer": PEER})
    x_of = _logarithmic_axis(chart, [side for each in outcomes for side in [each.ours, each.peer]])
    for y, outcome in chart.rows:
        for samples, offset, colour in [(outcome.ours, -5, OURS), (outcome.peer, 5, PEER)]:
            median = x_of(samples.median)
            chart.bar(median, x_of(samples.p99 or samples.median), y + offset, 3, colour)
            chart.dot(median, y + offset, colour)
    return chart.svg()
