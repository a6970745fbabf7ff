import re

import pytest

from tools import settings_reference
from vtuber import paths
from vtuber.settings import load_settings

PAGES = [paths.BUNDLED / "README.md", *sorted((paths.BUNDLED / "docs").glob("*.md"))]


def test_the_settings_page_is_current():
    assert settings_reference.PAGE.read_text("utf-8") == settings_reference.page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_settings_examples_load(page, home):
    text = page.read_text("utf-8")
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    for example in re.findall(r"```toml\n(\[.*?)```", text, re.DOTALL):
        (home / "settings.toml").write_text(example, "utf-8")
        assert load_settings().model_fields_set
