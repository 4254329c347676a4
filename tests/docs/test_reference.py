import re

import pytest

from tests.docs.reference import DOCS, PAGES, commands, sections, text_of


@pytest.mark.parametrize("page", PAGES)
def test_the_reference_is_current(page):
    assert (DOCS / page).read_text() == text_of(page), "run `make docs`"


def test_every_setting_is_described():
    assert [key for _, keys in sections() for key, _, text in keys if not text] == []


def test_every_command_and_argument_is_described():
    bare = [name for name, command in commands() if not command.help]
    bare += [f"{name} {p.name}" for name, c in commands() for p in c.params if not p.help]
    assert bare == []


def _anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in _anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
