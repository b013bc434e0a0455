from playwright.sync_api import expect

from termloom_shared.schemas.sets import MOST_LISTED
from tests.sample import DRUGS, VEHICLES
from tests.workbench.steps import card, download, judge, shown, tab_to, up_next, wait_until_saved


def test_a_set_is_started_judged_and_exported_by_keyboard_alone(page, corpus, name):
    page.goto(f"{corpus.path}/sets")
    tab_to(page, page.get_by_role("combobox", name="Seeds"))
    page.keyboard.type("coca")
    # The completions of fewer letters may come first, and have it further down.
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text("cocaine")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.keyboard.type("heroin\n")
    page.keyboard.press("Tab")
    page.keyboard.type(f"{name}\n")

    first = shown(page)
    assert first in DRUGS
    assert set(card(page).locator("mark").all_text_contents()) == {first}
    expect(card(page).get_by_role("list", name="Reasons")).to_contain_text("cocaine")
    yes, no, undecided, mistake = (judge(page, key) for key in "ynuy")
    page.keyboard.press("z")
    assert shown(page) == mistake
    wait_until_saved(page)
    stored = corpus.sets.get(name)
    assert stored.open and stored.members == ["cocaine", "heroin", yes]
    assert (stored.fields["rejected"], stored.fields["undecided"]) == ([no], [undecided])
    expect(page.get_by_role("listitem", name="Round 1: 1 yes, 1 no")).to_be_visible()
    assert up_next(page) == [one.term for one in stored.expand(30) if one.term != mistake][:8]

    tab_to(page, page.get_by_role("button", name="Export"))
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_role("button", name="Plain text"))
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert (started.value.suggested_filename, started.value.path().read_text().split()) == (
        f"{name}.txt",
        stored.members,
    )
    stored.delete()


def test_a_chosen_completion_outlasts_an_answer_that_comes_late(page, corpus):
    page.goto(f"{corpus.path}/sets")
    page.get_by_role("combobox", name="Seeds").fill("coc")
    options, held = page.get_by_role("listbox").get_by_role("option"), []
    expect(options.first).to_contain_text("cocaine")
    page.route("**/completions?*", lambda route: held.append(route))
    with page.expect_request("**/completions?*"):
        page.keyboard.type("a")
    page.keyboard.press("ArrowDown")
    while not held:
        page.wait_for_timeout(20)
    held[0].fulfill(json={"items": [{"term": "coca", "count": 9}, {"term": "cocaine", "count": 5}]})
    expect(options.nth(1)).to_contain_text("cocaine")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Remove cocaine")).to_be_visible()


def test_the_card_stays_while_the_ranking_changes_behind_it(page, drugs):
    page.goto(drugs.path)
    second = up_next(page)[0]
    drugs.judge(forget=["cocaine", "heroin"], accept=["Boston", "Denver"])
    judge(page, "u")
    assert "Chicago" in up_next(page)
    assert shown(page) == second


def test_keys_do_not_judge_while_typing_or_held_down_and_work_in_any_layout(page, drugs):
    page.goto(drugs.path)
    first = shown(page)
    page.keyboard.press("/")
    page.keyboard.type("any")
    page.get_by_role("heading", level=1).click()
    page.dispatch_event("body", "keydown", {"key": "n", "code": "KeyN", "repeat": True})
    page.dispatch_event("body", "keydown", {"key": "غ", "code": "KeyY"})
    wait_until_saved(page)
    assert (drugs.reload().members[2:], drugs.fields["rejected"]) == ([first], [])


def test_a_misspelt_seed_is_corrected_in_one_click(page, drugs):
    drugs.judge(accept=["fentanil"])
    page.goto(drugs.path)
    page.locator(".notice").get_by_role("button", name="fentanyl", exact=True).click()
    expect(page.get_by_text("does not occur in the text")).to_be_hidden()
    assert drugs.reload().members == ["cocaine", "heroin", "fentanyl"]


def test_a_suggestion_fills_in_the_seeds(page, corpus):
    page.goto(f"{corpus.path}/sets")
    suggestion = page.get_by_role("region", name="Suggested sets").locator(".tile").first
    suggestion.click()
    expect(page.locator(".terms-input .chip")).to_have_text(
        suggestion.locator("strong bdi").all_inner_texts()
    )


def test_terms_are_judged_on_the_map_and_among_the_members(page, drugs):
    page.goto(f"{drugs.path}/map")
    expect(page.get_by_role("button", name="cocaine (Member)")).to_be_visible()
    neighbour = page.locator(".inspector h2").inner_text()
    page.keyboard.press("y")
    expect(page.get_by_role("button", name=f"{neighbour} (Member)", exact=True)).to_be_visible()

    page.get_by_role("link", name="Members").click()
    page.get_by_role("button", name="No: heroin").click()
    wait_until_saved(page)
    assert (drugs.reload().members, drugs.fields["rejected"]) == (["cocaine", neighbour], ["heroin"])
    assert download(page, "Mentions", "JSON Lines").path().read_bytes() == b"".join(drugs.export_mentions())


def test_grown_members_are_reviewed_and_aliases_count_with_their_member(page, drugs):
    drugs.judge(merge=[{"label": "cocaine", "terms": ["coke"]}])
    drugs.grow(size=3).wait(60)
    grown = drugs.reload().members[-1]
    page.goto(f"{drugs.path}/members")
    expect(page.get_by_text("3 members")).to_be_visible()
    expect(page.get_by_role("row", name=grown)).to_contain_text("not reviewed")
    page.get_by_role("button", name=f"Yes: {grown}").click()
    expect(page.get_by_text("not reviewed")).to_be_hidden()
    wait_until_saved(page)
    assert [one["source"] for one in drugs.details() if one["term"] == grown] == ["judgement"]


def test_a_large_set_is_judged_although_the_answers_lack_its_lists(page, drugs):
    drugs.judge(reject=[f"term {number}" for number in range(MOST_LISTED)])
    drugs.merge("heroin", ["smack"])
    page.goto(f"{drugs.path}/members")
    page.get_by_role("button", name="No: heroin").click()
    expect(page.get_by_text(f"{MOST_LISTED + 2:,} rejected")).to_be_visible()
    assert drugs.reload().members == ["cocaine"]


def test_seeds_may_be_typed_with_commas(page, corpus):
    page.goto(f"{corpus.path}/sets")
    page.get_by_role("combobox", name="Seeds").fill("Boston, Denver")
    page.keyboard.press("Enter")
    expect(page.locator(".terms-input .chip")).to_have_text(["Boston", "Denver"])


def test_undo_leaves_other_peoples_judgements_and_the_history_undoes_any(page, drugs):
    page.goto(drugs.path)
    judge(page, "y")
    wait_until_saved(page)
    drugs.judge(reject=["Boston"], by="a colleague")
    page.reload()
    shown(page)
    page.keyboard.press("z")
    wait_until_saved(page)
    assert (drugs.reload().members, drugs.fields["rejected"]) == (["cocaine", "heroin"], ["Boston"])

    page.get_by_role("link", name="History").click()
    row = page.get_by_role("row", name="a colleague")
    row.get_by_role("button", name="Undo").click()
    expect(row.get_by_role("button", name="Redo")).to_be_focused()
    assert drugs.reload().fields["rejected"] == []


def test_a_list_in_a_file_becomes_a_set(page, corpus, name):
    page.goto(f"{corpus.path}/sets")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Import a list").click()
    chooser.value.set_files({"name": f"{name}.txt", "mimeType": "text/plain", "buffer": b"truck\r\nvan\r\n"})
    assert shown(page) in VEHICLES
    assert corpus.sets.get(name).members == ["truck", "van"]
    corpus.sets.get(name).delete()
