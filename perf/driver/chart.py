"""Each peer's time divided by tine's, on a logarithmic scale, with a panel per thread count."""

import math
from collections.abc import Sequence
from html import escape

from .model import Contest

# Okabe and Ito's palette, for colour-blind readers, with a darker yellow and a grey. Each peer also
# keeps its own height in a row.
COLOURS = {"tbb": "#0072b2", "openmp": "#e69f00", "taskflow": "#009e73", "rayon": "#d55e00",
           "jdk": "#cc79a7", "asio": "#56b4e9", "std_async": "#000000",
           "llvm_openmp": "#b8a800", "folly": "#888888"}
TICKS = (0.1, 0.3, 1, 3, 10, 30, 100, 300)
LEFT, TOP, PANEL, GAP, ROW = 240, 112, 340, 52, 32


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def dot(x: float, y: float, peer: str, hollow: bool = False) -> str:
    colour = COLOURS[peer]
    return (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" stroke="{colour}" stroke-width="1.5" '
            f'fill="{"white" if hollow else colour}"/>')


def offset(ratio: float) -> float:
    clamped = min(max(ratio, TICKS[0]), TICKS[-1])
    return PANEL * math.log(clamped / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])


def axes(left: float, bottom: float, threads: int) -> list[str]:
    heading = "1 thread" if threads == 1 else f"{threads} threads"
    shapes = [text(left + PANEL / 2, TOP - 24, heading, "middle", 'font-weight="bold"'),
              f'<rect x="{left}" y="{TOP}" width="{offset(1):.1f}" height="{bottom - TOP}" '
              'fill="#d55e00" opacity="0.07"/>']
    for tick in TICKS:
        x = left + offset(tick)
        colour = "#222" if tick == 1 else "#ddd"
        shapes += [f'<path d="M{x:.1f} {TOP}V{bottom}" stroke="{colour}"/>',
                   text(x, TOP - 6, f"{tick:g}×", "middle", 'font-size="11" fill="#555"')]
    return shapes


def dots(race: Contest, left: float, top: float) -> list[str]:
    shapes = []
    for level, peer in enumerate(COLOURS):
        # A peer that enters in two ways is drawn at its better one.
        ratios = [ratio for label, entry in race.entries.items()
                  if entry.entrant.peer == peer and (ratio := race.ratio(label, "tine"))]
        if ratios:
            best = min(ratios, key=lambda ratio: ratio.value)
            is_bound = best.is_floor or not TICKS[0] <= best.value <= TICKS[-1]
            shapes.append(dot(left + offset(best.value), top + 4 + 3 * level, peer, is_bound))
    return shapes


def as_svg(contests: Sequence[Contest], caption: str) -> str:
    races = [contest for contest in contests if contest.row.charted]
    titles = list(dict.fromkeys(race.row.title for race in races))
    lefts = {threads: LEFT + panel * (PANEL + GAP)
             for panel, threads in enumerate(sorted({race.threads for race in races}))}
    width = LEFT + max(len(lefts), 2) * (PANEL + GAP)
    bottom = TOP + ROW * len(titles)
    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        text(16, 26, "Each peer's time divided by tine's",
             style='font-size="17" font-weight="bold"'),
        text(16, 45, f"Right of 1×, tine is faster. A hollow dot lies farther out. {caption}",
             style='fill="#555"'),
    ]
    for place, peer in enumerate(COLOURS):
        shapes += [dot(20 + 105 * place, 62, peer), text(30 + 105 * place, 66, peer)]
    for line, title in enumerate(titles):
        top = TOP + ROW * line
        shapes += [f'<path d="M16 {top + ROW}H{width - GAP}" stroke="#eee"/>',
                   text(LEFT - 12, top + ROW / 2 + 4, title, "end")]
    for threads, left in lefts.items():
        shapes += axes(left, bottom, threads)
    for race in races:
        shapes += dots(race, lefts[race.threads], TOP + ROW * titles.index(race.row.title))
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 16}" '
        f'width="{width}" font-family="sans-serif" font-size="12">', *shapes, "</svg>\n"])
