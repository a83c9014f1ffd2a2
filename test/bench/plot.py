"""Draws size against time, both on logarithmic scales: a panel for each case, as one SVG."""
import html
import math

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"]
WIDTH, HEIGHT, MARGIN, COLUMNS = 340, 240, 52, 3


def text(x, y, words, more=""):
    return f'<text x="{x:.0f}" y="{y:.0f}" {more}>{html.escape(words)}</text>'


def panel(case, results, colours):
    last = math.ceil(math.log10(max(max(result.seconds for result in results), 1)))
    top = math.ceil(math.log10(max(size for result in results for _, _, size in result.curve) + 10))

    def x(seconds):
        return MARGIN + (math.log10(max(seconds, 0.1)) + 1) / (last + 1) * (WIDTH - MARGIN - 20)

    def y(size):
        return HEIGHT - 30 - math.log10(size) / top * (HEIGHT - 60)

    parts = [text(MARGIN, 20, case, 'font-weight="bold"')]
    for power in range(-1, last + 1):
        parts.append(f'<path d="M{x(10**power):.0f} 30V{y(1):.0f}" stroke="#ddd"/>')
        parts.append(text(x(10**power), y(1) + 15, f"{10**power:g} s", 'text-anchor="middle"'))
    for power in range(top + 1):
        label = f"{10**(power % 3)} {['B', 'kB', 'MB', 'GB'][power // 3]}"
        parts.append(f'<path d="M{MARGIN} {y(10**power):.0f}H{WIDTH - 20}" stroke="#ddd"/>')
        parts.append(text(MARGIN - 4, y(10**power) + 4, label, 'text-anchor="end"'))
    for result in results:
        steps = "".join(f"H{x(seconds):.1f}V{y(size):.1f}" for seconds, _, size in result.curve)
        path = f"M{MARGIN} {y(result.curve[0][2]):.1f}{steps}H{x(result.seconds):.1f}"
        parts.append(f'<path d="{path}" fill="none" stroke-width="2" '
                     f'stroke="{colours[result.reducer]}"/>')
    return "".join(parts)


def draw(results):
    cases = list(dict.fromkeys(result.case for result in results))
    reducers = dict.fromkeys(result.reducer for result in results)
    colours = {name: COLOURS[i % len(COLOURS)] for i, name in enumerate(reducers)}
    parts = [text(MARGIN + 150 * i, 20, name, f'fill="{colour}" font-weight="bold"')
             for i, (name, colour) in enumerate(colours.items())]
    for i, case in enumerate(cases):
        row, column = divmod(i, COLUMNS)
        parts.append(f'<g transform="translate({column * WIDTH} {30 + row * HEIGHT})">'
                     + panel(case, [r for r in results if r.case == case], colours) + "</g>")
    height = 30 + math.ceil(len(cases) / COLUMNS) * HEIGHT
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{COLUMNS * WIDTH}" height="{height}" '
            'font-family="sans-serif" font-size="11"><rect width="100%" height="100%" '
            'fill="white"/>' + "\n".join(parts) + "</svg>\n")
