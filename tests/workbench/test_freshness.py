"""Answers that are stale, lists that change, and a server that asks for patience."""

import pytest
from playwright.sync_api import expect

from tests.sample import DRUGS, SELLERS
from tests.workbench.steps import download


@pytest.fixture(scope="module")
def trade(client, reports_file):
    corpus = client.corpora.create("freshness", [reports_file], language="en")
    corpus.build().wait(300)
    yield corpus
    corpus.delete()


def test_a_stale_view_says_so_and_is_drawn_again_when_it_is_fresh(page, trade, tmp_path):
    (tmp_path / "new.txt").write_text("The gang sold quokkas in Boston.")
    trade.upload([tmp_path / "new.txt"]).wait(300)
    page.goto(f"{trade.path}/concordance?term=quokkas")
    expect(page.locator(".stale")).to_contain_text("Documents were added")
    trade.build().wait(300)
    expect(page.get_by_text("The gang sold")).to_be_visible()
    expect(page.locator(".stale")).to_be_empty()


def test_a_list_that_has_changed_starts_again(page, trade, name):
    drugs = trade.sets.create(name, DRUGS)
    page.goto(f"{drugs.path}/mentions")
    expect(page.get_by_role("button", name="Show more")).to_be_visible()
    drugs.judge(reject=DRUGS[1:])
    page.get_by_role("button", name="Show more").click()
    expect(page.get_by_text("The list has changed")).to_be_visible()
    assert {text.lower() for text in page.locator("main mark").all_inner_texts()} == {DRUGS[0]}


def test_a_set_in_use_names_its_relation_and_an_export_outlasts_a_refresh(page, trade, name):
    sellers = trade.sets.create(name, SELLERS)
    trade.relations.create("sells", head_set=name, seed_verbs=["sell"])
    page.goto(f"{sellers.path}/members")
    page.get_by_role("button", name="Delete the set").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete the set").click()
    expect(page.get_by_role("alert")).to_contain_text("relation sells")
    page.keyboard.press("Escape")

    refusal = {
        "status": 503,
        "headers": {"Retry-After": "0"},
        "json": {"code": "refreshing", "detail": "Soon."},
    }
    page.route("**/export?*", lambda route: route.fulfill(**refusal), times=5)
    assert SELLERS[0] in download(page, "Members", "CSV").path().read_text()
