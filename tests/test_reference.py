import re
from pathlib import Path

import pytest

from bulkhead.gateway.base import limits
from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.operations.commands import LISTED
from tools import reference

TOP = Path(__file__).parents[1]
MANUAL = sorted([*TOP.glob("*.md"), *TOP.glob("docs/**/*.md")])


@pytest.mark.parametrize("page", reference.PAGES)
def test_the_page_is_what_the_declarations_give(page):
    written = (reference.FOLDER / page).read_text(encoding="utf-8")

    assert written == reference.render(page), "run `make docs`"


def test_it_has_each_chat_command_and_the_shells_nested_ones():
    page = reference.render("commands.md")

    assert [s.verb for s in LISTED if not re.search(rf"^- `{s.verb}[ `]", page, re.M)] == []
    assert "- `bulkhead apply FILE [--dry-run] [--force]`:" in page
    assert "- `bulkhead export --out=…" in page, "chat's `export` is another command"
    assert "- `bulkhead keys rotate`:" in page
    assert "- `profile show NAME` †:" in page


def test_every_setting_says_what_it_is_for():
    assert [name for name, field in Settings.model_fields.items() if not field.description] == []


def test_every_limit_says_what_it_counts():
    assert set(reference.limit_meanings()) == {name for name in vars(limits) if name.isupper()}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_its_heading():
    broken = []
    for page in MANUAL:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, link))

    assert broken == []


def test_every_page_that_the_source_names_exists():
    sources = [*TOP.glob("src/**/*.py"), *TOP.glob("benchmarks/*.py")]
    text = "".join(source.read_text(encoding="utf-8") for source in sources)
    named = set(re.findall(r"\bdocs/[\w/.-]+\.(?:md|json)", text))

    assert named and [page for page in named if not (TOP / page).exists()] == []
