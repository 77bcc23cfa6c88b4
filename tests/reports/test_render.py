import pytest
from markdown_it import MarkdownIt

from splitvote.reports.alert_plots import banner
from splitvote.reports.page import Link, Page, Paragraph, Picture, Section, Table
from splitvote.reports.render import as_html, as_markdown
from support.pages import AWKWARD, Parsed

TEXTS = [
    *AWKWARD,
    "`<b>code</b>`",
    "`splitvote <b>`",
    "&lt;i&gt; &amp;",
    "# a \\",
    "- a",
    "1. a",
    '"><img src=x onerror=alert(1)>',
    "{{ 7 * 7 }} ~~a~~ __b__",
]


def everywhere(text):
    blocks = [
        Paragraph(text),
        Paragraph(text, text),
        Table([text, "b"], [[text, Link(text, "/a")]]),
        Picture("plot", text, "<svg></svg>"),
    ]
    return Page(text, [Section(text, blocks)])


def through_markdown(page, limit=8000):
    markdown = as_markdown(page, limit, locate=lambda picture: picture.name)
    return MarkdownIt().enable(["table", "strikethrough"]).render(markdown)


@pytest.mark.parametrize("render", [as_html, through_markdown])
@pytest.mark.parametrize("text", TEXTS)
def test_text_stays_text(render, text):
    plain, awkward = Parsed(render(everywhere("WORD"))), Parsed(render(everywhere(text)))
    assert [tag for tag, _ in awkward.tags] == [tag for tag, _ in plain.tags]
    assert awkward.text == plain.text.replace("WORD", text)


@pytest.mark.parametrize("render", [as_html, through_markdown])
def test_addresses_and_controls_are_removed(render):
    text = Parsed(render(everywhere("10.1.2.3.log\n\n2001:db8::7 \u202e"))).text
    assert "[address].log [address] \ufffd" in text
    assert not any(part in text for part in ("10.1.2.3", "db8", "\u202e"))


@pytest.mark.parametrize("render", [as_html, through_markdown])
def test_commands_are_set_as_code(render):
    page = Page("", [Section("", [Paragraph("See `splitvote hosts --day 2026-01-05`.")])])
    assert "<code>splitvote hosts --day 2026-01-05</code>" in render(page)


def test_markdown_leaves_out_whole_sections_to_fit():
    page = Page("Title", [Section(f"Part {each}", [Paragraph("word " * 60)]) for each in "ABC"])
    text = as_markdown(page, 800, [Link("Whole", "/whole")])
    assert len(text) <= 800
    assert "Part B" in text and "Part C" not in text
    assert text.rstrip().endswith("[Whole](#/whole?workflowType=machine_learning)")


@pytest.mark.parametrize("name", ["<script>alert(1)</script>", r"$\nope{$", "警告"])
def test_a_plot_shows_any_name_as_it_is(name):
    plot = Parsed(banner("alert", name, "", None).svg)
    assert name in plot.text and "script" not in plot.names
