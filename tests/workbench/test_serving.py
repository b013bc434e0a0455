import httpx
import pytest


@pytest.fixture(scope="module")
def keyless(server):
    with httpx.Client(base_url=server.url, trust_env=False) as session:
        yield session


@pytest.mark.parametrize("address", ["/", "/corpora/any/sets/drugs/map"])
def test_each_view_is_served_without_a_key_under_a_strict_policy(keyless, address):
    response = keyless.get(address)
    policy = dict(rule.split(" ", 1) for rule in response.headers["Content-Security-Policy"].split("; "))
    assert (response.status_code, response.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    assert policy.pop("require-trusted-types-for") == "'script'"
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'"}


def test_files_are_checked_for_change_at_each_visit(keyless):
    first = keyless.get("/static/js/main.js")
    again = keyless.get("/static/js/main.js", headers={"If-None-Match": first.headers["ETag"]})
    assert (first.headers["Cache-Control"], again.status_code) == ("no-cache", 304)


def test_nothing_else_becomes_public(keyless):
    assert keyless.get("/static/%2e%2e/app.py").status_code == 404
    assert keyless.get("/v1/corpora").status_code == 401
    assert keyless.post("/v1/corpora/any/demo-documents").status_code == 401
