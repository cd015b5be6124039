from pathlib import Path

from report.kits.reference import api_page, public_names


def test_every_public_name_says_what_it_is():
    assert [name for names in public_names().values() for name, summary in names.items() if not summary] == []


def test_the_page_of_public_names_is_current():
    page = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    assert page == api_page(), "Run `python -m report.kits.reference docs/api.md`."
