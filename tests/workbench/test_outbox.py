import json

from playwright.sync_api import expect

from tests.workbench.steps import judge, shown, wait_until_saved

JUDGEMENTS = "**/judgements"


def test_judging_goes_on_without_a_connection(page, drugs):
    page.goto(drugs.path)
    shown(page)
    page.context.set_offline(True)
    yes, no, _ = (judge(page, key) for key in "yny")
    page.keyboard.press("z")
    expect(page.get_by_text("No connection to the server")).to_be_visible()
    assert drugs.reload().members == ["cocaine", "heroin"]

    page.context.set_offline(False)
    wait_until_saved(page)
    assert (drugs.reload().members[2:], drugs.fields["rejected"]) == ([yes], [no])


def test_unsent_judgements_survive_a_reload_and_a_closed_tab(page, drugs):
    page.route(JUDGEMENTS, lambda route: route.abort())
    page.goto(drugs.path)
    accepted = [judge(page, "y") for _ in range(2)]
    page.reload()
    expect(page.get_by_text("4 members")).to_be_visible()
    assert shown(page) not in accepted

    later = page.context.new_page()
    page.close()
    later.goto("/")
    wait_until_saved(later)
    assert drugs.reload().members[2:] == accepted


def test_a_change_whose_answer_is_lost_counts_once(page, drugs):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.goto(drugs.path)
    kept, _ = judge(page, "y"), judge(page, "y")
    page.route("**/undo", lose_the_answer, times=1)
    page.keyboard.press("z")
    wait_until_saved(page)
    assert drugs.reload().members[2:] == [kept]


def test_two_tabs_share_the_outbox(page, drugs):
    other = page.context.new_page()
    page.context.route(JUDGEMENTS, lambda route: route.abort())
    for tab in (page, other):
        tab.goto(drugs.path)
        shown(tab)
    accepted = judge(page, "y")
    expect(other.get_by_text("3 members")).to_be_visible()
    rejected = judge(other, "n")
    page.context.unroute(JUDGEMENTS)
    for tab in (page, other):
        wait_until_saved(tab)
    assert (drugs.reload().members[2:], drugs.fields["rejected"]) == ([accepted], [rejected])
    assert len(list(drugs.history())) == 3


def test_a_refused_judgement_is_kept_until_it_can_be_saved(page, corpus, drugs):
    page.goto(drugs.path)
    shown(page)
    drugs.delete()
    accepted = judge(page, "y")
    alarm = page.get_by_role("alert").filter(has_text="1 judgement could not be saved")
    expect(alarm).to_contain_text(f"no set named '{drugs.name}'")
    with page.expect_download() as started:
        alarm.get_by_role("button", name="Download").click()
    assert json.loads(started.value.path().read_text())["body"]["accept"] == [accepted]

    corpus.sets.create(drugs.name, ["cocaine"])
    alarm.get_by_role("button", name="Try again").click()
    wait_until_saved(page)
    assert drugs.reload().members == ["cocaine", accepted]
