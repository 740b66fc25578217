"""The report as one .tex file that compiles on its own, with the packages of any LaTeX installation."""

from collections.abc import Iterator

from glmconsult.render.document import blocks
from glmconsult.render.document.blocks import Block, Row, printed
from glmconsult.render.document.outline import paper_outline
from glmconsult.render.document.paging import PADDING, PAGE_WIDTH, Fitted, drawn, fitted, type_width
from glmconsult.render.formats import Origin
from glmconsult.render.latex.figure import picture
from glmconsult.render.latex.letters import declarations, escaped
from glmconsult.report import Report

ROWS_A_PAGE = 35
MANNERS = {"plain": "%s", "symbol": r"\textit{%s}", "subscript": r"\textsubscript{%s}"}
PREAMBLE = rf"""% Compile with pdflatex.
\documentclass[11pt,a4paper]{{article}}
\usepackage[T1]{{fontenc}}
\usepackage{{lmodern,array,booktabs,longtable,float,graphicx}}
\usepackage[textwidth={PAGE_WIDTH}bp,vmargin=25mm]{{geometry}}
\usepackage[font=small,labelfont=bf,labelsep=period,singlelinecheck=false,skip=4pt]{{caption}}
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{6pt}}
\setlength{{\tabcolsep}}{{{PADDING}pt}}
\setlength{{\LTleft}}{{0pt}}
\setlength{{\LTright}}{{0pt}}
\floatplacement{{table}}{{H}}
\floatplacement{{figure}}{{H}}
\raggedright"""


def _environment(name: str, *lines: str, arguments: str = "") -> str:
    return "\n".join([rf"\begin{{{name}}}{arguments}", *filter(None, lines), rf"\end{{{name}}}"])


def _heading(text: str, width: float, font_size: int) -> str:
    fits = type_width(text, font_size) <= width
    return escaped(text) if fits else rf"\parbox[b]{{{width:.0f}bp}}{{\raggedleft\strut {escaped(text)}}}"


def _row(row: Row, layout: Fitted) -> str:
    label = r"\hangindent=1em\quad " * row.indented + r"\bfseries " * row.is_major + escaped(row.label)
    if row.cells:
        return " & ".join([label, *(escaped(printed(cell)) for cell in row.cells)]) + r" \\"
    # A heading that spanned the columns would give all its width to the last of them.
    fits = type_width(row.label, layout.font_size) <= layout.widths[0]
    spanning = rf"\leavevmode\rlap{{\parbox[t]{{{PAGE_WIDTH}bp}}{{{label}\strut}}}}"
    return (label if fits else spanning) + r" \\*"


def _table(layout: Fitted) -> str:
    grid, size, (labels, *widths) = layout.grid, layout.font_size, layout.widths
    ragged = r">{{\raggedright\arraybackslash}}p{{{:.0f}bp}}".format
    kinds = ("r" if numeric else ragged(width) for numeric, width in zip(grid.numeric, widths, strict=True))
    columns = rf"{{@{{\extracolsep{{\fill}}}}{ragged(labels)}{''.join(kinds)}@{{}}}}"
    headings = (_heading(text, width, size) for text, width in zip(grid.headings, widths, strict=True))
    head = [r"\toprule", " & ".join([escaped(grid.corner), *headings]) + r" \\", r"\midrule"]
    body = [*(_row(row, layout) for row in grid.rows), r"\bottomrule"]
    type_size = rf"\fontsize{{{size}}}{{{size + 3}}}\selectfont"
    title = escaped(grid.title)
    note = grid.note and rf"\par\smallskip{{\footnotesize {escaped(grid.note)}\par}}"
    if title and len(grid.rows) <= ROWS_A_PAGE:
        tabular = _environment("tabular*", *head, *body, arguments=rf"{{\linewidth}}{columns}")
        return _environment("table", rf"\caption{{{title}}}", type_size, tabular, note)
    caption = title and rf"\captionof{{table}}{{{title}}}\nopagebreak\vspace{{-\bigskipamount}}"
    long = _environment("longtable*", *head, r"\endhead", *body, arguments=columns)
    return f"{{{caption}{type_size}\n{long}}}{note}"


def _block(block: Block) -> str:
    match block:
        case blocks.Paragraph(_, quiet):
            text = "".join(MANNERS[manner] % escaped(piece) for manner, piece in block.spans)
            return rf"{{\small {text}\par}}" if quiet else text
        case blocks.Bullets(items):
            return _environment("itemize", *(rf"\item {escaped(item)}" for item in items))
        case blocks.Equation(lines):
            return _environment("quote", "\\\\\n".join(map(escaped, lines)))
        case blocks.Command(text):
            return rf"{{\ttfamily\footnotesize {escaped(text)}\par}}"
        case blocks.Notice(_, text, command):
            return rf"\textbf{{{block.label}:}} {escaped(text)}" + (
                f"\n{_block(blocks.Command(command))}" if command else ""
            )
        case blocks.Grid():
            return "\n\n".join(map(_table, fitted(block)))
        case blocks.Translation():
            return _block(block.sentences)
        case blocks.Picture(_, title, caption):
            drawing, width = drawn(block)
            sized = rf"\resizebox{{{width:.0f}bp}}{{!}}{{{picture(drawing)}}}"
            return _environment("figure", sized, rf"\caption{{{escaped(f'{title}. {caption}')}}}")


def _body(report: Report, origin: Origin | None) -> Iterator[str]:
    for place, section in enumerate(paper_outline(report, origin)):
        if section.title:
            yield rf"\{'sub' * bool(place)}section*{{{escaped(section.title)}}}"
        yield from map(_block, section.blocks)


def report_latex(report: Report, origin: Origin | None) -> str:
    body = _environment("document", "\n\n".join(_body(report, origin)))
    return "\n".join([PREAMBLE, *declarations(body), "", body, ""])
