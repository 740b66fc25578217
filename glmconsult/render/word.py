"""The report as a Word document, with native tables. The same report gives the same bytes."""

import io
import zipfile
from collections import Counter

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt, RGBColor
from docx.table import Table

from glmconsult.render.document import blocks
from glmconsult.render.document.blocks import Block, Picture, Row, printed
from glmconsult.render.document.outline import paper_outline
from glmconsult.render.document.paging import FONT_SIZES, INDENT, PADDING, PAGE_WIDTH, Fitted, drawn, fitted
from glmconsult.render.formats import Origin
from glmconsult.render.plots.files import PRINT_DOTS
from glmconsult.render.plots.painting import png
from glmconsult.render.safe import printable
from glmconsult.report import Report

SERIF, MONOSPACED = "Times New Roman", "Courier New"
ROWS_KEPT_TOGETHER = 35
TWIPS = 20  # to a point
STYLES = {  # the font, its size, and the space before and after a paragraph
    "Normal": (SERIF, 11, 0, 8),
    "Heading 1": (SERIF, 14, 0, 6),
    "Heading 2": (SERIF, 12, 12, 4),
    "Caption": (SERIF, 10, 14, 4),
    "Note": (SERIF, 9, 4, 10),
    "Code": (MONOSPACED, 9, 0, 8),
    **{f"Table {size} pt": (SERIF, size, 1.5, 1.5) for size in FONT_SIZES},
}


def _add(parent: BaseOxmlElement, tag: str, **attributes: object) -> BaseOxmlElement:
    """An element that python-docx has no call for."""
    child = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    parent.append(child)
    return child


def _rule(borders: BaseOxmlElement, side: str, points: float) -> None:
    _add(borders, side, val="single", sz=round(8 * points), color="000000")


class _Writer:
    def __init__(self, title: str) -> None:
        self.document, self.numbered = docx.Document(), Counter[str]()
        about = self.document.core_properties
        about.title, about.author, about.comments = printable(title)[:255], "", ""
        page = self.document.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = Pt((Mm(210).pt - PAGE_WIDTH) / 2)
        styles = self.document.styles
        for name, (font, size, before, after) in STYLES.items():
            style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            # The template's own fonts would win over the one named here.
            style.element.get_or_add_rPr()._remove_rFonts()
            style.font.name, style.font.size, style.font.color.rgb = font, Pt(size), RGBColor(0, 0, 0)
            spacing = style.paragraph_format
            spacing.space_before, spacing.space_after = Pt(before), Pt(after)
            spacing.line_spacing = 1.15 if name == "Normal" else 1
        styles["Caption"].font.bold = False
        # python-docx would search all the styles again for each paragraph.
        self.style_ids = {name: styles[name].style_id for name in (*STYLES, "List Bullet")}

    def text(self, text: str, style: str) -> None:
        self.document.add_paragraph(printable(text))._p.style = self.style_ids[style]

    def _caption(self, kind: str, text: str) -> None:
        """Numbered by a field, so that Word renumbers it in the manuscript that it is pasted into."""
        self.numbered[kind] += 1
        caption = self.document.add_paragraph(style="Caption")
        caption.paragraph_format.keep_with_next = kind == "Table"
        caption.add_run(f"{kind} ", "Strong")
        field = _add(caption._p, "fldSimple", instr=f"SEQ {kind} \\* ARABIC")
        field.append(caption.add_run(str(self.numbered[kind]), "Strong")._r)
        caption.add_run(". ", "Strong")
        caption.add_run(printable(text))

    def _row(self, table: Table, size: int, numeric: list[bool], row: Row, keep: bool) -> None:
        added, style = table.add_row(), self.style_ids[f"Table {size} pt"]
        _add(added._tr.get_or_add_trPr(), "cantSplit")
        cells = added.cells
        if not row.cells:
            cells[0].merge(cells[-1])
        for cell, content, is_numeric in zip(cells, [row.label, *row.cells], [False, *numeric], strict=False):
            (paragraph,) = cell.paragraphs
            paragraph._p.style = style
            paragraph.add_run(printable(printed(content))).bold = row.is_major or None
            paragraph.paragraph_format.keep_with_next = keep or not row.cells or None
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_numeric else None
        cells[0].paragraphs[0].paragraph_format.left_indent = Pt(INDENT) if row.indented else None

    def _table(self, layout: Fitted) -> None:
        grid, size, numeric = layout.grid, layout.font_size, layout.grid.numeric
        if grid.title:
            self._caption("Table", grid.title)
        table = self.document.add_table(0, len(layout.widths))
        table.autofit = False
        for column, width in zip(table.columns, layout.widths, strict=True):
            column.width = Pt(width + 2 * PADDING)
        # Word wants a table's properties in this order.
        properties = table._tbl.tblPr
        properties.remove_all("w:tblLayout", "w:tblLook")
        borders = _add(properties, "tblBorders")
        _add(properties, "tblLayout", type="fixed")
        margins = _add(properties, "tblCellMar")
        for side, edge in (("top", "left"), ("bottom", "right")):
            _rule(borders, side, 1)
            _add(margins, edge, w=TWIPS * PADDING, type="dxa")
        self._row(table, size, numeric, Row(grid.corner, grid.headings), keep=True)
        _add(table.rows[0]._tr.get_or_add_trPr(), "tblHeader")
        for cell in table.rows[0].cells:
            _rule(_add(cell._tc.get_or_add_tcPr(), "tcBorders"), "bottom", 0.5)
            _add(cell._tc.get_or_add_tcPr(), "vAlign", val="bottom")
        for row in grid.rows:
            self._row(table, size, numeric, row, keep=len(grid.rows) <= ROWS_KEPT_TOGETHER)
        self.text(grid.note, "Note")

    def _figure(self, picture: Picture) -> None:
        drawing, width = drawn(picture)
        holder = self.document.add_paragraph()
        holder.paragraph_format.keep_with_next = True
        image = holder.add_run().add_picture(io.BytesIO(png(drawing, PRINT_DOTS)), Pt(width))
        image._inline.docPr.set("descr", printable(drawing.description))
        self._caption("Figure", f"{picture.title}. {picture.caption}")

    def block(self, block: Block) -> None:
        match block:
            case blocks.Paragraph(_, quiet):
                paragraph = self.document.add_paragraph(style="Note" if quiet else "Normal")
                for manner, text in block.spans:
                    font = paragraph.add_run(printable(text)).font
                    font.italic, font.subscript = manner == "symbol" or None, manner == "subscript" or None
            case blocks.Bullets(items):
                for item in items:
                    self.text(item, "List Bullet")
            case blocks.Equation(lines):
                for line in lines:
                    self.text(line, "Normal")
            case blocks.Command(text):
                self.text(text, "Code")
            case blocks.Notice(_, text, command):
                notice = self.document.add_paragraph()
                notice.add_run(f"{block.label}: ", "Strong")
                notice.add_run(printable(text))
                if command:
                    self.text(command, "Code")
            case blocks.Grid():
                for layout in fitted(block):
                    self._table(layout)
            case blocks.Translation():
                self.block(block.sentences)
            case blocks.Picture():
                self._figure(block)


def _undated(archive: io.BytesIO) -> bytes:
    again = io.BytesIO()
    with zipfile.ZipFile(archive) as old, zipfile.ZipFile(again, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), zipfile.ZIP_DEFLATED)
    return again.getvalue()


def report_docx(report: Report, origin: Origin | None) -> bytes:
    writer, archive = _Writer(report.title), io.BytesIO()
    for place, section in enumerate(paper_outline(report, origin)):
        if section.title:
            writer.text(section.title, "Heading 2" if place else "Heading 1")
        for block in section.blocks:
            writer.block(block)
    writer.document.save(archive)
    return _undated(archive)
