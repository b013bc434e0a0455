import csv

from playwright.sync_api import expect

from tests.workbench.steps import card, download, judge, shown, wait_until_saved


def start(page, name):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("button", name="Find it").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def verdicts(relation):
    return sorted((one["kind"], one["judgement"]) for one in relation.judgements())


def test_a_relation_from_a_verb_is_judged_by_pattern_and_by_mention(page, corpus, name):
    page.goto(f"{corpus.path}/relations")
    page.get_by_label("Start from verbs").fill("sell")
    start(page, name)
    relation = corpus.relations.get(name)

    phrase = judge(page, "n")
    judge(page, "y")
    page.keyboard.press("z")
    wait_until_saved(page)
    assert [(one["phrase"], one["judgement"]) for one in relation.judgements()] == [(phrase, "rejected")]

    page.get_by_role("link", name="Mentions", exact=True).click()
    expect(card(page)).to_contain_text("Does this sentence")
    for key in "yun":
        for argument in ("head", "tail"):
            in_heading, in_sentence = card(page).locator(f":is(h2, .sentence) [data-kind={argument}]").all()
            assert in_heading.text_content() == in_sentence.text_content()
        judge(page, key)
    wait_until_saved(page)
    assert verdicts(relation) == [("mention", "accepted"), ("mention", "rejected"), ("pattern", "rejected")]

    page.get_by_role("link", name="Judgements").click()
    page.get_by_role("button", name=f"No: {phrase}").click()
    wait_until_saved(page)
    assert verdicts(relation) == [("mention", "accepted"), ("mention", "rejected")]


def test_pairs_from_seed_pairs_follow_the_slider_and_show_their_evidence(page, corpus, name):
    page.goto(f"{corpus.path}/relations")
    for number, pair in enumerate([("dealer", "cocaine"), ("gang", "heroin")], 1):
        for side, value in zip(("Head", "Tail"), pair, strict=True):
            page.get_by_label(f"{side} of pair {number}").fill(value)
    start(page, name)
    relation = corpus.relations.get(name)
    usual, every = list(relation.pairs()), list(relation.pairs(min_confidence=0))
    assert 0 < len(usual) < len(every)

    page.get_by_role("link", name="Pairs", exact=True).click()
    total = page.locator(".toolbar").get_by_role("status").last
    expect(total).to_have_text(f"{len(usual):,} pairs")
    page.get_by_role("slider").press("Home")
    expect(total).to_have_text(f"{len(every):,} pairs")
    page.reload()
    expect(total).to_have_text(f"{len(every):,} pairs")
    with download(page, "Pairs", "CSV").path().open() as file:
        assert len(list(csv.DictReader(file))) == len(every)

    page.get_by_role("button", name="Evidence for").first.click()
    evidence = page.locator(".mentions li").first
    expect(evidence.locator("mark[data-kind=tail]")).to_have_text(every[0]["tail"], ignore_case=True)
    evidence.get_by_role("button", name="No:").click()
    wait_until_saved(page)
    assert verdicts(relation) == [("mention", "rejected")]


def test_a_verb_that_the_text_lacks_is_explained_and_a_suggestion_starts_instead(page, corpus):
    page.goto(f"{corpus.path}/relations")
    page.get_by_label("Start from verbs").fill("levitate")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("levitate")
    expect(page.get_by_label("Start from verbs")).to_have_value("levitate")

    page.get_by_role("button", name="Suggest relations").click()
    page.get_by_role("region", name="Suggested relations").locator(".tile").first.click()
    assert shown(page)
    assert corpus.relations.get(page.get_by_role("heading", level=1).inner_text()).fields["seed_patterns"]
