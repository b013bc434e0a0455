import stat

import pytest
from playwright.sync_api import expect

from termloom_deploy.data_folder import DataFolder
from termloom_deploy.sign_in import sign_in_link
from tests.workbench.steps import judge, shown, wait_until_saved


@pytest.fixture
def folder(tmp_path, server, monkeypatch):
    monkeypatch.delenv("TERMLOOM_API_KEY", raising=False)
    (tmp_path / "api-key").write_text(server.key)
    return DataFolder.at(tmp_path)


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


@pytest.mark.parametrize("on_terminal", [True, False])
def test_the_printed_link_signs_in_and_the_key_is_in_no_address(stranger, server, folder, on_terminal):
    link, requested = sign_in_link(server.url, folder, on_terminal), []
    stranger.on("request", lambda request: requested.append(request.url.partition("#")[0]))
    stranger.goto(link)
    expect(stranger.get_by_role("button", name="Sign out")).to_be_visible()
    assert stranger.url == f"{server.url}/"
    assert not any(server.key in url for url in requested)
    assert (server.key in link) == on_terminal
    if not on_terminal:
        assert stat.S_IMODE((folder.path / "sign-in.html").stat().st_mode) == 0o600


def test_an_operators_key_is_neither_printed_nor_written(folder, monkeypatch):
    monkeypatch.setenv("TERMLOOM_API_KEY", "from-a-vault")
    for on_terminal in (True, False):
        assert "from-a-vault" not in sign_in_link("http://127.0.0.1:8642", folder, on_terminal)
    assert [file.name for file in folder.path.iterdir()] == ["api-key"]


def test_the_form_refuses_a_wrong_key_and_keeps_the_address(stranger, server, corpus):
    stranger.goto(f"{corpus.path}/documents")
    sign_in(stranger, "wrong")
    expect(stranger.get_by_role("alert")).to_contain_text("does not know this key")
    sign_in(stranger, server.key)
    expect(stranger.get_by_role("heading", level=1)).to_have_text("Documents")

    stranger.get_by_role("button", name="Sign out").click()
    expect(stranger.get_by_label("API key")).to_be_visible()
    assert server.key not in stranger.evaluate("JSON.stringify(localStorage)")


def test_a_link_to_another_workspace_asks_first(page, client, corpus, name):
    page.goto(f"/#key={client.keys.create('theirs', 'write', workspace=name)['secret']}")
    page.get_by_role("button", name="Stay in").click()
    expect(page.get_by_role("link", name=corpus.name)).to_be_visible()


def test_a_judgement_outlasts_a_revoked_key(stranger, server, client, drugs):
    key = client.keys.create("short-lived", "write")
    stranger.goto(f"{drugs.path}#key={key['secret']}")
    expect(stranger.locator(".queue li").first).to_be_visible()
    client.keys.delete(key["id"])
    accepted = judge(stranger, "y")
    sign_in(stranger, server.key)
    wait_until_saved(stranger)
    assert accepted in drugs.reload().members


def test_a_read_key_sees_proposals_and_is_told_why_it_cannot_judge(stranger, client, drugs):
    stranger.goto(f"{drugs.path}#key={client.keys.create('reader', 'read')['secret']}")
    first = judge(stranger, "y")
    expect(stranger.get_by_role("alert")).to_contain_text("sign in with a write key")
    assert shown(stranger) == first
    wait_until_saved(stranger)
