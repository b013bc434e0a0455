"""What a user does and sees, in several tests."""

from playwright.sync_api import expect


def card(page):
    return page.get_by_role("region", name="To judge")


def shown(page):
    """The heading of the card, once there is one."""
    return card(page).locator(".headline h2").inner_text()


def judge(page, key):
    """Judges the card by a key, and gives what it showed."""
    heading = shown(page)
    page.keyboard.press(key)
    return heading


def up_next(page):
    queue = page.locator(".queue")
    expect(queue).to_have_attribute("aria-busy", "false")
    return queue.locator("strong").all_inner_texts()


def wait_until_saved(page):
    expect(page.get_by_text("All saved")).to_be_visible()


def download(page, group, format):
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as started:
        page.get_by_role("region", name=group).get_by_role("button", name=format).click()
    page.keyboard.press("Escape")
    return started.value


def tab_to(page, target):
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")
