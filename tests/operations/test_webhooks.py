import pytest
from standardwebhooks import Webhook

from termloom_shared.errors import Forbidden, InvalidInput
from termloom_shared.webhooks import check_address
from tests.api.tenants import new_tenant
from tests.cluster.receiver import Receiver
from tests.waiting import eventually


@pytest.fixture(autouse=True)
def _forget_requests(receiver):
    receiver.requests.clear()


def upload(tenant):
    return tenant.http.post("/corpora/c/documents?filename=a.txt&wait=60", content=b"Ein Satz.").json()


def test_an_event_is_signed_retried_and_never_redirected(tenant, receiver):
    webhook = tenant.client.webhooks.create(receiver.url)
    with Receiver() as elsewhere:
        receiver.planned.append((307, {"Location": elsewhere.url}))
        job = upload(tenant)
        eventually(lambda: len(receiver.requests) == 2)
        assert not elsewhere.requests
    events = [Webhook(webhook["secret"]).verify(body, headers) for headers, body in receiver.requests]
    data = {"id": job["id"], "kind": "upload", "state": "succeeded", "corpus": "c", "error_code": None}
    assert [(event["type"], event["data"]) for event in events] == [("job.succeeded", data)] * 2

    [delivery] = eventually(
        lambda: [
            one for one in tenant.client.webhooks.deliveries(webhook["id"]) if one["state"] == "delivered"
        ]
    )
    assert (delivery["attempts"], delivery["last_outcome"]) == (2, "HTTP 204")
    assert {headers["webhook-id"] for headers, _ in receiver.requests} == {delivery["id"]}


def test_a_webhook_hears_only_of_its_workspace_and_kinds(operator, tenant, receiver):
    stranger = new_tenant(operator)
    theirs = stranger.client.webhooks.create(receiver.url)
    webhook = tenant.client.webhooks.create(receiver.url, kinds=["training"])
    upload(tenant)
    tenant.http.post("/corpora/c/trainings?wait=60")
    [(_, body)] = eventually(lambda: receiver.requests)
    assert b'"job.failed"' in body and b'"not_preprocessed"' in body
    assert len(list(tenant.client.webhooks.deliveries(webhook["id"]))) == 1
    assert not list(stranger.client.webhooks.deliveries(theirs["id"]))

    path = f"/webhooks/{webhook['id']}"
    for method, route in (("GET", path), ("GET", f"{path}/deliveries"), ("DELETE", path)):
        assert stranger.http.request(method, route).status_code == 404
    assert [listed.keys() for listed in stranger.client.webhooks.list()] == [theirs.keys() - {"secret"}]


def test_a_host_that_the_operator_has_not_allowed_is_refused(tenant):
    with Receiver() as unlisted:
        answer = tenant.http.post("/webhooks", json={"url": unlisted.url})
    assert (answer.status_code, answer.json()["code"]) == (403, "host_not_allowed")


# These only compare strings; nothing is looked up or sent.
ALLOWED = "hooks.test, *.corp.test:8443, [::1]:*"


@pytest.mark.parametrize(
    "url", ["https://HOOKS.test/a", "http://hooks.test:80", "https://a.b.corp.test:8443", "http://[::1]:9/"]
)
def test_entries_that_match(url):
    check_address(url, ALLOWED)
    with pytest.raises(Forbidden):
        check_address(url, "")


@pytest.mark.parametrize(
    "url",
    [
        "https://hooks.test:8443",
        "https://hooks.test.other.test",
        "https://otherhooks.test",
        "https://other.test/hooks.test",
        "https://other.test#@hooks.test",
        "https://hooks.test@other.test",
        "https://corp.test:8443",
        "https://othercorp.test:8443",
        "https://a.corp.test",
        "ftp://hooks.test",
        "hooks.test",
    ],
)
def test_entries_that_do_not(url):
    with pytest.raises((Forbidden, InvalidInput)):
        check_address(url, ALLOWED)
