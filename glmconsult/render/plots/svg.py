"""Marks as SVG, for a page or a file."""

from collections.abc import Iterable
from html import escape

from glmconsult.render.plots.marks import FONT_SIZE, Area, Dots, Drawing, Line, Mark, Point, Text
from glmconsult.render.safe import printable


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _element(mark: Mark) -> str:
    match mark:
        case Line(points, color, width, dashes):
            dashed = f' stroke-dasharray="{" ".join(map(str, dashes))}"' if dashes else ""
            return (
                f'<path d="M{_points(points)}" fill="none" stroke="{color}" stroke-width="{width}"{dashed}/>'
            )
        case Area(points, color, opacity):
            return f'<path d="M{_points(points)}z" fill="{color}" fill-opacity="{opacity}"/>'
        case Dots(points, color, radius, opacity):
            circles = "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}"/>' for x, y in points)
            return f'<g fill="{color}" fill-opacity="{opacity}">{circles}</g>'
        case Text((x, y), text, anchor, color, bold, upwards):
            manner = ' font-weight="bold"' * bold + f' transform="rotate(-90 {x:.1f} {y:.1f})"' * upwards
            place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
            return f'<text {place} fill="{color}"{manner}>{escape(text)}</text>'


def svg(drawing: Drawing) -> str:
    width, height = f"{drawing.width:.1f}", f"{drawing.height:.1f}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}" font-family="Arial, Helvetica, sans-serif" font-size="{FONT_SIZE}" '
        f'role="img" aria-label="{escape(printable(drawing.description))}">'
        f"{''.join(map(_element, drawing.marks))}</svg>"
    )
