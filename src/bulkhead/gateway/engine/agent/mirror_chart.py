"""The code with which the mirror charts a spreadsheet. It needs no library, so any install can."""

CHART_CODE = """\
import csv, glob, html

header, *rows = csv.reader(open(glob.glob("*.csv")[0]))
growth = {row[0]: float(row[-1]) / float(row[1]) - 1 for row in rows}
ranked = sorted(growth, key=growth.get, reverse=True)

shapes = [f'<text x="16" y="28" font-weight="bold">Growth, {header[1]} to {header[-1]}</text>']
for place, name in enumerate(ranked):
    y, width = 44 + 34 * place, 300 * growth[name] / growth[ranked[0]]
    shapes += [
        f'<text x="16" y="{y + 17}">{html.escape(name)}</text>',
        f'<rect x="76" y="{y}" width="{width:.0f}" height="24" rx="3" fill="#2f6fb0"/>',
        f'<text x="{84 + width:.0f}" y="{y + 17}">{growth[name]:+.0%}</text>',
    ]
with open("out/growth.svg", "w") as chart:
    chart.write(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="440" height="{54 + 34 * len(rows)}" '
        'font-family="sans-serif" font-size="14"><rect width="100%" height="100%" fill="white"/>'
        f'{"".join(shapes)}</svg>'
    )
print(f"{ranked[0]} grew most, by {growth[ranked[0]]:.0%}.")
"""
