import io
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace

import docx
import pytest

from glmconsult.errors import UsageError
from glmconsult.render.document.blocks import Paragraph
from glmconsult.render.formats import render, write
from glmconsult.render.safe import printable


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {' and '.join(programs)}")


def opened(report):
    return docx.Document(io.BytesIO(write(report, "docx")))


def cells_of(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def words_of(pdf):
    return " ".join(subprocess.check_output(["pdftotext", "-layout", pdf, "-"]).decode().split())


def compiled(report, folder, faults="Overfull.*|Missing character.*"):
    (folder / "paper.tex").write_bytes(write(report, "latex"))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    log = (folder / "paper.log").read_text(errors="replace")
    assert done.returncode == 0, log[-1500:]
    assert re.findall(faults, log) == []
    return words_of(folder / "paper.pdf")


def test_a_trial_has_its_paragraphs_tables_and_figure(trial):
    document = opened(trial)
    description, estimates, *_ = map(cells_of, document.tables)
    assert {trial.methods, trial.results} <= {paragraph.text for paragraph in document.paragraphs}
    assert {"drug (n = 119)", "placebo (n = 117)"} < set(description[0])
    heading, _, reference, drug, *_ = estimates
    assert heading[1:] == [
        "Events/n",
        "Unadjusted odds ratio",
        "95% CI",
        "p",
        "Adjusted odds ratio",
        "95% CI",
        "p",
    ]
    assert reference == ["placebo", "49/117", "reference", "", "", "reference", "", ""]
    assert drug[:3] == ["drug", "69/119", f"{(69 / 50) / (49 / 68):.2f}"]
    assert len(document.inline_shapes) == 1


def test_word_tables_have_three_rules_and_one_quantity_a_cell(report):
    tables = opened(report).tables
    assert len(tables) >= 2
    for table in tables:
        assert [rule.tag.rpartition("}")[2] for rule in table._tbl.xpath(".//w:tblBorders/*")] == [
            "top",
            "bottom",
        ]
        assert (
            len(table._tbl.xpath(".//w:tcBorders/*"))
            == len(table._tbl.xpath("w:tr[1]//w:tcBorders/w:bottom"))
            > 0
        )
        assert [
            cell.text
            for row in table._tbl.tr_lst
            for cell in row.xpath("w:tc[position() > 1]/w:p")
            if "[" in cell.text
        ] == []


def test_a_word_document_holds_no_date_of_its_making(worked):
    content = write(worked, "docx")
    assert {entry.date_time[0] for entry in zipfile.ZipFile(io.BytesIO(content)).infolist()} == {1980}
    assert content == write(worked, "docx")


def test_word_is_not_text(worked):
    with pytest.raises(UsageError, match="write"):
        render(worked, "docx")


def test_users_text_stays_text_in_word(awkward, awkward_texts):
    labels = {row[0] for table in opened(awkward).tables for row in cells_of(table)}
    assert set(map(printable, awkward_texts)) <= labels


def test_only_a_statistics_letter_is_set_in_italics():
    spans = Paragraph("For group = b and arm d, F(2, 54) = 4.11, p < .001 (d_z = 0.5).").spans
    assert [text for manner, text in spans if manner != "plain"] == ["F", "p", "d", "z"]


@needs("soffice", "pdftotext")
def test_libreoffice_opens_the_word_document(worked, tmp_path):
    (tmp_path / "paper.docx").write_bytes(write(worked, "docx"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "pdf", "paper.docx"], cwd=tmp_path, check=True
    )
    words = words_of(tmp_path / "paper.pdf")
    assert "B 12/20 2.25 0.635 to 7.97 .209" in words
    assert "Figure 1." in words


@needs("pdflatex", "pdftotext")
def test_latex_compiles_alone_and_stays_inside_the_page(report, tmp_path):
    words = compiled(replace(report, detail="full"), tmp_path)
    assert "Table 1." in words
    assert "Figure 1." in words


@needs("pdflatex", "pdftotext")
def test_long_and_wide_tables_compile(crowded, tmp_path):
    words = compiled(crowded("-y income --focus region -x county -x party --full"), tmp_path)
    assert "(continued)" in words
    assert "county 29" in words


@needs("pdflatex", "pdftotext")
def test_users_text_stays_text_in_latex(awkward, awkward_texts, tmp_path):
    words = compiled(awkward, tmp_path, faults="Missing character.*")
    assert [text for text in awkward_texts if text.isascii() and printable(text) not in words] == []
    assert "\\input{x} 5% #1 ~ -- ≥ β" in words
    assert "_[U+6771][U+4EAC]" in words


@needs("pdflatex", "pdftotext")
def test_every_latin_greek_and_cyrillic_letter_and_common_sign_compiles(worked, tmp_path):
    codes = (*range(0x21, 0x180), *range(0x391, 0x3CF), *range(0x410, 0x450), *range(0x2010, 0x2040), 0x1F600)
    words = compiled(replace(worked, methods=" ".join(map(chr, codes))), tmp_path)
    assert "[U+1F600]" in words
    assert not re.search(r"U\+0(1|3B|4)", words)
