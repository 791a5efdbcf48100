"""The page of a study across environments, in a real browser."""

import csv

import autotelic

MARKUP = "<b>a</b> #1?"


def test_the_card_shows_every_cell_and_links_to_each_environment(tmp_path, browser):
    config = {
        "budget": 40,
        "seeds": 2,
        "evaluation": {"count": 5, "every": 40},
        "variants": {"=1+1": {"method": "sagg-random"}, MARKUP: {"method": "actuator-random"}},
        "environments": {"arm": {}, MARKUP: {"environment": {"use": "arm", "joints": 2}}},
    }
    card = autotelic.compare(config, tmp_path, jobs=1)
    page, trouble = browser.new_page(viewport={"width": 375, "height": 800}), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.goto((tmp_path / "report.html").as_uri())
    assert page.inner_text("#verdict") == card.verdict
    assert page.locator("b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    for row, standing in zip(page.locator(".card tbody tr").all(), card.ranking, strict=True):
        assert row.locator("th").inner_text() == standing.variant
        errors = [cells[standing.variant].error.mean for cells in card.cells.values()]
        shown = [text.split()[0] for text in row.locator("td").all_inner_texts()]
        assert shown == [f"{error:#.3g}" for error in (standing.estimates["error"].mean, *errors)]
    assert MARKUP in page.text_content("#ranking svg")
    for link in page.locator("main a").all():
        assert (tmp_path / link.get_attribute("href")).is_file()
    page.locator(".card thead a", has_text=MARKUP).click()
    assert page.inner_text("h1") == "2 variants on arm"
    assert "joints = 2" in page.text_content("#config")
    assert trouble == []
    with (tmp_path / "figures" / "card.csv").open(encoding="utf-8") as file:
        assert {row["variant"] for row in csv.DictReader(file)} == {"'=1+1", MARKUP}
