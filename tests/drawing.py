"""Measure the drawing pad: python tests/drawing.py lesson.html [tuning]

Each digit of strokes.toml is drawn with the mouse in Chromium, once at each
size. Its place, width, slant and the shaking of the hand are random.
"""

import sys
import tomllib
from collections import Counter
from pathlib import Path

import browsers
import numpy as np

STROKES = tomllib.loads(
    Path(__file__).with_name("strokes.toml").read_text("utf-8")
)
HEIGHTS = {"small": (0.12, 0.25), "medium": (0.35, 0.55), "large": (0.65, 0.85)}
POINTS_ALONG = """d => {
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("d", d);
  const length = path.getTotalLength(), count = Math.ceil(length / 10);
  return Array.from({ length: count + 1 }, (_, i) => {
    const point = path.getPointAtLength((length * i) / count);
    return [point.x, point.y];
  });
}"""

SHOW_THE_PAD = """() => {
  const paper = document.querySelector(".paper");
  paper.scrollIntoView({ block: "center" });
  return paper.getBoundingClientRect().toJSON();
}"""


def strokes_of(page, path, size, rng):
    """The points of each stroke, from 0 to 1 across and down the pad."""
    width, slant = rng.uniform(0.75, 1.1), rng.uniform(-0.25, 0.1)
    shape = np.array([[width, 0], [slant, 1]]) * rng.uniform(*HEIGHTS[size])
    strokes = []
    for part in path.split("M")[1:]:
        points = np.array(page.evaluate(POINTS_ALONG, "M" + part))
        strokes.append((points + rng.normal(0, 1, points.shape)) @ shape / 100)
    low, high = np.vstack(strokes).min(0), np.vstack(strokes).max(0)
    room = np.maximum(0.96 - (high - low), 0)
    shift = 0.02 - low + rng.uniform(0, room)
    return [stroke + shift for stroke in strokes]


def on_screen(page, strokes):
    """Clear the pad, and give the strokes in the screen's whole pixels."""
    page.click("#pad [data-clear]")
    box = page.evaluate(SHOW_THE_PAD)
    corner = [box["x"], box["y"]]
    return [(s * box["width"] + corner).round().tolist() for s in strokes]


def draw(page, strokes):
    """Draw with the mouse, and return the digit that the page reads."""
    for first, *rest in on_screen(page, strokes):
        page.mouse.move(*first)
        page.mouse.down()
        for point in rest:
            page.mouse.move(*point)
        page.mouse.up()
    return page.inner_text("#pad output").removeprefix("Answer: ")


def measure(page, digits):
    rng, right, misses = np.random.default_rng(0), Counter(), Counter()
    for digit, paths in digits.items():
        for path in paths:
            for size in HEIGHTS:
                answer = draw(page, strokes_of(page, path, size, rng))
                right[size] += answer == digit
                if answer != digit:
                    misses[f"{digit} read as {answer}"] += 1
    count = sum(map(len, digits.values()))
    print(f"Right: {right.total()} of {count * len(HEIGHTS)}")
    print(f"Of {count} at each size:", dict(right))
    print("Wrong:", dict(misses.most_common()))


if __name__ == "__main__":
    with browsers.page_in("chromium") as page:
        page.goto(Path(sys.argv[1]).resolve().as_uri())
        measure(page, STROKES["tuning" if "tuning" in sys.argv else "unseen"])
