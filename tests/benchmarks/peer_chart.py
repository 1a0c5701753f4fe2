"""The README's chart of accuracy against query time."""

import math

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 640, 340, 56, 24, 36, 48
TICKS = 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000


def draw(points):
    """`points` has each product's median time in ms and its R@10. Time is on a log scale."""
    times = [ms for ms, _ in points.values()]
    first = max(tick for tick in TICKS if tick <= min(times))
    last = min(tick for tick in TICKS if tick >= 5 * max(times))  # With room for a name.

    def x_of(ms):
        return LEFT + (WIDTH - LEFT - RIGHT) * math.log(ms / first) / math.log(last / first)

    def y_of(share):
        return HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * share

    parts = [
        _text(LEFT, 20, "LoCoMo: share of the evidence in the top ten. Up and left is better.")
    ]
    for percent in range(0, 101, 20):
        y = y_of(percent / 100)
        parts.append(f'<path d="M{LEFT} {y:.0f}H{WIDTH - RIGHT}" stroke="#e3e3e3"/>')
        parts.append(_text(LEFT - 8, y + 4, f"{percent} %", "end"))
    parts += [_text(x_of(t), y_of(0) + 18, t, "middle") for t in TICKS if first <= t <= last]
    parts.append(_text(WIDTH / 2, HEIGHT - 8, "Median time of a query, in ms", "middle"))
    taken = []
    for name, (ms, share) in sorted(points.items(), key=lambda point: -point[1][1]):
        x, y, colour = x_of(ms), y_of(share), "#0b62d6" if "cortexdb" in name else "#666"
        label = y - 8
        while any(abs(label - v) < 14 and abs(x - u) < 170 for u, v in taken):
            label += 14
        taken.append((x, label))
        parts.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="5" fill="{colour}"/>')
        fits = x + 8 + 7 * len(name) < WIDTH
        parts.append(
            _text(x + (8 if fits else -8), label, name, "start" if fits else "end", colour)
        )
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}"'
    style = (
        ' font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="#fff"/>'
    )
    return "\n".join([head + style, *parts, "</svg>\n"])


def _text(x, y, words, anchor="start", colour="#222"):
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'
