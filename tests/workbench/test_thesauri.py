from playwright.sync_api import expect

from tests.workbench.awkward import MARKUP
from tests.workbench.steps import download, wait_until_saved


def test_a_thesaurus_is_made_looked_up_edited_and_exported(page, corpus, name):
    page.goto(f"{corpus.path}/thesauri")
    page.get_by_label("Name").fill(name)
    page.keyboard.press("Enter")
    page.get_by_label("Look up a word").fill("cocain")
    page.keyboard.press("Enter")
    page.locator(".empty").get_by_role("link", name="cocaine", exact=True).click()

    selected = page.locator(".neighbour[aria-current] .term")
    judged = []
    for key in "yny":
        judged.append(selected.inner_text())
        expect(page.locator(".inspector mark").first).to_have_text(judged[-1], ignore_case=True)
        page.keyboard.press(key)
    page.keyboard.press("z")
    expect(selected).to_have_text(judged[2])
    page.get_by_label("Type").select_option("broader")
    page.get_by_label("Word to add").fill(MARKUP)
    page.keyboard.press("Enter")
    wait_until_saved(page)
    stored = [(one["term"], one["verdict"]) for one in corpus.thesauri.get(name).judgements()]
    assert stored == [(judged[0], "accept"), (judged[1], "reject"), (MARKUP, "add")]

    page.reload()
    expect(page.get_by_role("region", name="Broader")).to_contain_text(MARKUP)
    expect(page.get_by_role("region", name="Rejected")).to_contain_text(judged[1])
    expect(page.get_by_role("button", name=f"Yes: {judged[0]}", exact=True)).to_have_attribute(
        "aria-pressed", "true"
    )
    exported = download(page, "The thesaurus", "CSV").path().read_bytes()
    assert exported == b"".join(corpus.thesauri.get(name).export("csv"))
