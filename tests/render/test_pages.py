import re
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from tables import simulated

from glmconsult import consult
from glmconsult.render.formats import Origin, render
from glmconsult.render.markdown import escaped
from glmconsult.render.safe import printable

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
OUR_MARKDOWN_TAGS = {"h1", "h2", "p", "ul", "li", "pre", "code", "strong", "br"}
TABLE_TAGS = {"table", "thead", "tbody", "tr", "th", "td"}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)
        self.tags = Counter(tag for tag, _ in self.elements)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, *names):
        return [found[name] for _, found in self.elements for name in names if name in found]


def what_a_colleague_needs(report):
    sides = [side for c in report.coefficients for side in (c.link_scale, c.response_scale)]
    failed = [check.finding for check in report.checks if check.status != "ok"]
    provenance = [report.methods, report.data.sha256, report.versions["statsmodels"], report.command]
    return [report.title, *report.findings, *(side.meaning for side in sides), *failed, *provenance]


def test_markdown_of_each_scale(report):
    page = Page(MARKDOWN.render(render(report, "markdown")))
    assert [said for said in what_a_colleague_needs(report) if said not in page.text] == []
    assert page.tags["table"] >= 3


def test_users_text_stays_text_in_markdown(awkward, awkward_texts):
    page = Page(MARKDOWN.render(render(awkward, "markdown")))
    assert set(page.tags) <= OUR_MARKDOWN_TAGS | TABLE_TAGS
    for text in awkward_texts:
        assert f"\u2003{printable(text)}\n" in page.text


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"\\`*_~[]()<>!#&;:|-+=.1a ", "amp", "http://"]), min_size=1).map("".join))
def test_escaped_markdown_reads_back_as_it_was(text):
    page = Page(MARKDOWN.render(escaped(text)))
    assert set(page.tags) <= {"p"}
    assert page.text.strip() == text.strip()


def test_html_of_each_scale_is_whole_and_needs_nothing_else(report):
    html = render(report, "html")
    page = Page(html)
    assert [said for said in what_a_colleague_needs(report) if said not in page.text] == []
    assert page.tags["svg"] > sum(len(figure.panels) for figure in report.figures)
    assert len({text for text in page.values("aria-label") if len(text) > 40}) == page.tags["svg"]
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    references = [*page.values("src", "href", "xlink:href"), *re.findall(r"url\((.*?)\)", html)]
    assert set(references) <= {f"#{name}" for name in ids}
    assert len(html) < 400_000


def test_the_contents_link_to_every_section(report):
    html = render(report, "html")
    assert re.findall(r'<li><a href="#(.*?)">(.*?)<', html) == re.findall(
        r'<section id="(.*?)">\n<h2>(.*?)<', html
    )
    assert html.count("<h2>") > 6


def test_a_table_to_copy_has_one_quantity_a_cell(worked):
    rows = re.findall("<tr>.*</tr>", render(worked, "html").partition("<h2>Tables to copy")[2])
    cells = [re.findall(">([^<>]*)</t[hd]>", row) for row in rows]
    assert ["B", "12/20", "2.25", "0.635 to 7.97", "0.21"] in cells
    assert ["A", "8/20", "reference", "", ""] in cells


def test_advice_and_a_changed_conclusion_stand_at_the_top_with_a_link(worked):
    said = {
        "repair": "Mended.",
        "advice": "Try this.",
        "second_fit": "It changes.",
        "command": "glmconsult x",
    }
    check = replace(worked.checks[0], status="repaired", **said)
    top, _, rest = render(replace(worked, checks=[check]), "html").partition("<nav")
    (target,) = re.findall(r'Mended\. Try this\. It changes\. <a href="#(.*?)"', top)
    assert "glmconsult x" in rest.partition(f'id="{target}"')[2].partition("</div>")[0]


def test_a_report_of_a_batch_says_which_it_is(worked):
    origin = Origin("<By ward>", "north.csv", "index.html")
    page = Page(render(worked, "html", origin=origin))
    assert "<By ward>, from north.csv" in page.text
    assert "index.html" in page.values("href")
    assert "<By ward>, from north.csv" in render(worked, "text", origin=origin)


def test_the_same_report_gives_the_same_page(worked):
    assert render(worked, "html") == render(worked, "html")


def test_users_text_stays_text_in_html(awkward, awkward_texts):
    html = render(awkward, "html")
    page = Page(html)
    assert not {"script", "i"} & set(page.tags)
    assert all(target.startswith("#") for target in page.values("href"))
    assert "\x1b" not in html
    for text in awkward_texts:
        assert printable(text) in page.text


@pytest.mark.parametrize(
    ("options", "heading"),
    [({}, "Mean (SD)"), ({"zeros": "hurdle"}, "Mean, if any"), ({"exposure": "years"}, "Rate")],
)
def test_an_observed_column_is_headed_by_what_it_holds(options, heading):
    page = render(consult(simulated(), formula="claims ~ g + x", **options), "markdown")
    assert f"| {heading} |" in next(line for line in page.splitlines() if line.startswith("| Predictor |"))


def test_a_manuscripts_table_of_two_parts_says_that_neither_is_the_whole():
    report = consult(simulated(), formula="claims ~ g + x", zeros="hurdle")
    assert "Neither part alone gives the overall mean." in report.captions["unadjusted"]
