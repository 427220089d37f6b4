"""Every relative link in the Markdown pages leads to a file, and to a heading if it names one."""

import collections
import re
import unittest
from pathlib import Path
from urllib.parse import unquote

from tests.support.programs import Case

TOP = Path(__file__).parents[2]


def prose(page):
    """Without its blocks of code, whose comments look like headings."""
    return re.sub(r"(?ms)^ *```.*?^ *```$", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub names them."""
    seen = collections.Counter()
    for heading in re.findall(r"(?m)^#+ +(.*)", prose(page)):
        words = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", heading).lower()
        name = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def links(page):
    text = re.sub(r"`[^`]*`", "code", prose(page))
    targets = re.findall(r"\]\(([^)\s]+)", text) + re.findall(r"(?m)^\[.+?\]: +(\S+)", text)
    return [target for target in targets if not re.match(r"[a-z]+:", target)]


def resolves(page, link):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    if not anchor or target.suffix != ".md":
        return target.exists()
    return target.exists() and anchor in anchors(target)


class LinksTest(unittest.TestCase):
    def test_every_link_resolves(self):
        pages = [*TOP.glob("*.md"), *TOP.glob("docs/**/*.md"), *TOP.glob("deploy/**/*.md")]
        found = [(page, link) for page in pages for link in links(page)]
        self.assertGreater(len(found), 100)
        broken = [f"{page}: {link}" for page, link in found if not resolves(page, link)]
        self.assertEqual(broken, [], "\n".join(broken))


class CheckerTest(Case):
    def test_tells_sound_links_from_broken_ones(self):
        page = self.scratch / "a.md"
        page.write_text(
            "# `grant`, and more\n## Twice\n## Twice\n```sh\n# comment\n```\n"
            "[a](#grant-and-more) [`b`](a.md#twice-1) [c](https://example.com/) `x[0](y)`\n"
            "[d](#comment) [e](b.md) [f](a.md#twice-2)\n"
        )
        self.assertEqual(len(links(page)), 5)
        broken = [link for link in links(page) if not resolves(page, link)]
        self.assertEqual(broken, ["#comment", "b.md", "a.md#twice-2"])
