"""Every relative link of the manual leads to a file and a heading, and no page is far from the README."""

import functools
import itertools
import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]


@functools.cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them: lower case, no punctuation, hyphens for spaces, and a number on a repeat."""
    seen = Counter()
    for opening, heading in itertools.pairwise(tokens(page)):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children)
            name = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def links(page):
    """The file and the anchor of each relative link and image."""
    for part in (part for token in tokens(page) for part in token.children or ()):
        if target := part.attrGet("href") or part.attrGet("src"):
            url = urlsplit(target)
            if not url.scheme:
                yield (page.parent / unquote(url.path)).resolve() if url.path else page, unquote(url.fragment)


def broken_links(page):
    return [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_and_a_missing_heading_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`, c\n[good](#a-b-c) [bad](page.md#d) ![bad](e.png)\n```sh\n# d\n[code](f)\n```\n")
    assert broken_links(page) == ["page.md#d", "e.png#"]


def test_every_page_is_within_two_clicks_of_the_readme():
    one = {file for file, _ in links(README)} & set(PAGES)
    two = {file for page in one for file, _ in links(page)}
    assert set(PAGES) - {README} - one - two == set()


def test_pages_that_the_source_names_exist():
    sources = (file.read_text(encoding="utf-8") for file in ROOT.glob("*/megamul*/**/*.py"))
    named = {name for source in sources for name in re.findall(r"\bdocs/[\w/-]+\.md", source)}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_paths_on_the_contributors_page_exist():
    """A path starts at the root, or at the folder that heads a table."""
    page = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    bases = [ROOT, *(ROOT / folder for folder in re.findall(r"^\| In `(.*?)`", page, re.MULTILINE))]
    paths = re.findall(r"`(\w+/[\w/.]*)`", page)
    assert paths
    assert [path for path in paths if not any((base / path).exists() for base in bases)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_source_files_that_a_page_names_exist(page):
    path = r"`((?:amaranth_src|examples|openlane|pdk|sim|sram|sw|tests)/[\w/.]*)`"
    assert [name for name in re.findall(path, page.read_text("utf-8")) if not (ROOT / name).exists()] == []
