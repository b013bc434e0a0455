from playwright.sync_api import expect

from tests.workbench.awkward import ARABIC, CHINESE, MARKUP, ODD_ID
from tests.workbench.steps import download

_DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_a_folder_becomes_a_corpus_and_what_was_skipped_is_named(page, client, tmp_path, name):
    folder = tmp_path / name
    (folder / "inner").mkdir(parents=True)
    (folder / "inner" / "one.txt").write_text("The dealer sold cocaine in Boston. The gang sold heroin.")
    (folder / "<b>broken.zip").write_bytes(b"PK\x03\x04 and no more")
    (folder / ".env").write_text("The password is private.")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(folder)
    expect(page.get_by_role("dialog")).to_contain_text("1 hidden left out")
    page.get_by_label("Language").fill("en")
    page.keyboard.press("Enter")

    report = page.get_by_role("region", name="Latest upload")
    expect(report).to_contain_text("1 added · 1 skipped")
    expect(report.get_by_role("cell", name=f"{name}/<b>broken.zip", exact=True)).to_be_visible()
    expect(page.get_by_role("link", name="Grow a set")).to_be_visible()
    assert [one["id"] for one in client.corpora.get(name).documents.list()] == [f"{name}/inner/one.txt"]

    page.get_by_role("link", name="Documents").click()
    page.get_by_role("link", name="one.txt").click()
    page.get_by_role("button", name="Delete the document").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete the document").click()
    page.get_by_role("button", name="Delete the corpus").click()
    assert client.corpora.get(name).fields["documents"] == 0
    page.get_by_role("dialog").get_by_role("button", name="Delete the corpus").click()
    expect(page.get_by_role("heading", name="to start a corpus")).to_be_visible()
    assert name not in [one.name for one in client.corpora.list()]


def test_adding_files_keeps_the_settings_of_the_last_build(page, client, name):
    corpus = client.corpora.create(name, language="en", analyzer="plain")
    corpus.documents.put("a", "The dealer sold cocaine.")
    corpus.build(seed=7).wait(120)
    page.goto(corpus.path)
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    page.evaluate(_DROP, ["more.txt", "The gang sold heroin."])
    page.get_by_role("button", name="Add and build").click()
    expect(page.get_by_text("model 2")).to_be_visible()
    assert corpus.reload().fields["model"]["settings"] == {"seed": 7}


def test_a_file_whose_ids_count_rows_can_be_kept_beside_the_other(page, client, name, tmp_path):
    long = 12345678901234567890123
    (tmp_path / "jan.jsonl").write_text(f'{{"id": 1, "text": "The dealer sold cocaine.", "n": {long}}}')
    corpus = client.corpora.create(name, [tmp_path / "jan.jsonl"], language="en", analyzer="plain")
    page.goto(corpus.path)
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    page.evaluate(_DROP, ["feb.csv", "id,text\n1,The gang sold heroin."])
    page.get_by_role("button", name="Add and build").click()
    report = page.get_by_role("region", name="Latest upload")
    expect(report).to_contain_text("The ids of feb.csv only count its rows")
    report.get_by_role("button", name="Keep both").click()
    expect(report).to_contain_text("1 added")
    assert [one["file"] for one in corpus.documents.list()] == ["jan.jsonl", "feb.csv"]
    page.goto(f"{corpus.path}/documents?id=1")
    expect(page.get_by_text(str(long))).to_be_visible()


def test_masks_that_are_ticked_for_a_new_corpus_are_its_own(page, client, name):
    page.evaluate(_DROP, [f"{name}.txt", "The dealer wrote to ann@example.org about it."])
    page.get_by_text("How to read them").click()
    page.get_by_label("Mask e-mail addresses").check()
    page.get_by_role("button", name="Create and build").click()
    expect(page.get_by_role("link", name="Grow a set")).to_be_visible()
    assert client.corpora.get(name).fields["mask"] == ["email"]
    page.evaluate(_DROP, ["more.txt", "The gang sold heroin."])
    expect(page.get_by_label("Mask e-mail addresses")).to_be_checked()


def test_a_mask_that_is_turned_on_covers_the_stored_documents(page, client, name):
    corpus = client.corpora.create(name)
    corpus.documents.put("a", "Write to ann@example.org.").wait(60)
    page.goto(corpus.path)
    page.get_by_role("button", name="Masks").click()
    page.get_by_label("Mask e-mail addresses").check()
    page.get_by_role("button", name="Mask the corpus").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert corpus.documents.get("a")["text"] == "Write to ***************."


def test_a_dropped_file_that_cannot_be_read_says_why(page, name):
    page.evaluate(_DROP, [f"{name}.txt", ""])
    page.get_by_role("button", name="Create and build").click()
    expect(page.get_by_role("alert")).to_contain_text(f"Nothing in the upload could be read. {name}.txt")


def test_a_file_dropped_while_the_view_loads_is_taken(page, name):
    held = []
    page.route("**/v1/corpora?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/corpora?*"):
        page.reload()
    page.evaluate(_DROP, [f"{name}.txt", "Some text."])
    expect(page.locator(".dropzone")).to_have_count(0)
    held[0].continue_()
    expect(page.get_by_role("dialog").get_by_label("Name")).to_have_value(name)


def test_a_file_dropped_on_another_view_says_where_it_belongs(page, corpus):
    page.goto(f"{corpus.path}/phrases")
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    page.evaluate(_DROP, ["notes.txt", "Some text."])
    expect(page.get_by_role("alert")).to_contain_text("drop them on a corpus's overview")


def test_the_empty_page_offers_the_demo_whose_build_can_be_cancelled(stranger, client, name):
    stranger.goto(f"/#key={client.keys.create('newcomer', 'write', workspace=name)['secret']}")
    stranger.get_by_role("button", name="Try the demo corpus").click()
    expect(stranger.get_by_role("region", name="Latest upload")).to_contain_text("106 added")
    expect(stranger.get_by_role("link", name="CC BY-SA")).to_be_visible()
    building = stranger.get_by_role("region", name="Building")
    expect(building.get_by_role("progressbar")).to_be_visible()
    building.get_by_role("button", name="Cancel").click()
    expect(stranger.get_by_text("The build was cancelled")).to_be_visible()
    client.workspaces.delete(name, confirm=name)


def test_markup_stays_text_and_offsets_count_code_points(page, corpus):
    page.goto(f"{corpus.path}/concordance")
    page.get_by_role("combobox").fill("Contraband")
    page.keyboard.press("Enter")
    expect(page.locator(".kwic mark")).to_have_text("contraband")
    page.get_by_role("link", name=ODD_ID).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(ODD_ID)
    page.reload()
    expect(page.get_by_role("article")).to_contain_text(MARKUP)
    expect(page.get_by_role("definition")).to_have_text(MARKUP)
    assert page.locator("article mark").text_content() == "contraband"
    assert page.locator("main :is(img, script, b, i, u)").count() == 0

    page.go_back()
    expect(page.get_by_role("combobox")).to_have_value("Contraband")


def test_arabic_runs_from_the_right_and_chinese_from_the_left(page, corpus):
    for word, sentence, from_right in (("الكوكايين", ARABIC, True), ("可卡因", CHINESE, False)):
        page.goto(f"{corpus.path}/concordance?term={word}")
        expect(page.locator(".line")).to_have_text(sentence)
        before, after = (page.locator(f".line .{side}").bounding_box()["x"] for side in ("before", "after"))
        assert (before > after) == from_right


def test_a_key_phrase_leads_to_its_lines_and_the_terms_download(page, corpus):
    page.goto(f"{corpus.path}/phrases")
    assert "cocaine" in download(page, "All terms", "CSV").path().read_text()
    page.get_by_role("link", name="cocaine", exact=True).click()
    expect(page.get_by_text(f"{len(list(corpus.concordance('cocaine')))} matches")).to_be_visible()


def test_an_unknown_address_says_what_is_missing(page):
    page.goto("/corpora/no-such-corpus/sets")
    expect(page.get_by_role("main")).to_contain_text("no-such-corpus")
    expect(page.get_by_role("link", name="All corpora")).to_be_visible()
