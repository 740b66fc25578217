"""Marks as a LaTeX picture: PDF operators for the shapes, and the document's own type for the text."""

from collections.abc import Iterator, Sequence

from glmconsult.render.latex.letters import escaped
from glmconsult.render.plots.marks import FONT_SIZE, Area, Dots, Drawing, Line, Mark, Point, Text

ANCHORS = {"start": "l", "middle": "c", "end": "r"}


def _color(color: str, opacity: float = 1) -> str:
    """Mixed with white, since transparency would need a change to the page's resources."""
    return " ".join(f"{1 - opacity * (1 - channel / 255):.3f}" for channel in bytes.fromhex(color[1:]))


def _path(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.1f} {-y:.1f} {'l' if place else 'm'}" for place, (x, y) in enumerate(points))


def _shape(mark: Line | Area | Dots) -> str:
    match mark:
        case Line(points, color, width, dashes):
            return f"{_color(color)} RG {width} w [{' '.join(map(str, dashes))}] 0 d 1 j {_path(points)} S"
        case Area(points, color, opacity):
            return f"{_color(color, opacity)} rg {_path(points)} f"
        case Dots(points, color, radius, opacity):
            dots = "\n".join(_path([point, point]) for point in points)
            return f"{_color(color, opacity)} RG {2 * radius} w 1 J {dots} S"


def _with_edges(marks: Sequence[Mark]) -> Iterator[Mark]:
    """One solid band hides another, so the edges of several are drawn over them all."""
    bands: list[Area] = []
    for mark in marks:
        if isinstance(mark, Area) and mark.opacity < 1:
            bands.append(mark)
        else:
            yield from (Line(band.points, band.color, 0.25) for band in bands if len(bands) > 1)
            bands = []
        yield mark


def _put(mark: Mark) -> str:
    if not isinstance(mark, Text):
        return rf"\put(0,0){{\pdfliteral{{q {_shape(mark)} Q}}}}"
    text = r"\bfseries " * mark.bold + escaped(mark.text)
    text = rf"\makebox[0pt][{ANCHORS[mark.anchor]}]{{{text}}}"
    text = rf"\rotatebox{{90}}{{\smash{{{text}}}}}" if mark.upwards else text
    return rf"\put({mark.at[0]:.1f},{-mark.at[1]:.1f}){{{text}}}"


def picture(drawing: Drawing) -> str:
    return "\n".join([
        rf"\setlength{{\unitlength}}{{1bp}}\sffamily\fontsize{{{FONT_SIZE}}}{{10}}\selectfont",
        rf"\begin{{picture}}({drawing.width:.1f},{drawing.height:.1f})(0,{-drawing.height:.1f})",
        *map(_put, _with_edges(drawing.marks)),
        r"\end{picture}",
    ])  # fmt: skip
