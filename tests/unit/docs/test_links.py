"""Every relative link and anchor in the README, the changelog and the manual leads somewhere."""

import re
from functools import cache

import pytest
from markdown_it import MarkdownIt

from tests.support.attacks import ROOT

MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def relative_links(page):
    spans = (span for token in tokens(page) for span in token.children or ())
    addresses = (span.attrGet("href") or span.attrGet("src") for span in spans)
    return [address for address in addresses if address and "://" not in address]


@cache
def anchors(page):
    """The names that GitHub gives to the headings."""
    blocks = tokens(page)
    headings = (blocks[index + 1].content for index, block in enumerate(blocks) if block.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in relative_links(page):
        path, _, anchor = link.partition("#")
        target = (page.parent / path).resolve() if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_and_a_missing_heading_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `--spec` file\n\n[a](#the---spec-file) [b](page.md#other) ![c](gone.png) `[d](code)`\n")
    assert list(broken_links(page)) == ["page.md#other", "gone.png"]


def test_the_readme_leads_to_every_page():
    assert set(MANUAL) <= {ROOT / link.partition("#")[0] for link in relative_links(ROOT / "README.md")}
