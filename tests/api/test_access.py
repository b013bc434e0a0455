"""Keys and workspaces, and every route of the OpenAPI document with keys that should not open it."""

import json
import re

import httpx
import pytest

import termloom
from termloom.jobs import submit
from tests.api.tenants import NAME, new_tenant

PUBLIC = {"/health", "/health/live", "/health/ready"}
OPERATOR_ONLY = ("/diagnosis", "/metrics", "/workspaces")
ADMIN_ONLY = ("/keys", "/webhooks")
# The only calls other than GET that a read key may make: they change nothing that is stored.
QUESTIONS = {
    "/expansions",
    "/growths",
    "/key-phrases",
    "/relation-suggestions",
    "/relations/{name}/extractions",
    "/set-evaluations",
    "/set-suggestions",
    "/sets/{name}/estimates",
    "/sets/{name}/expansions",
    "/sets/{name}/maps",
    "/sets/{name}/merge-suggestions",
    "/taggings",
    "/vector-exports",
    "/vocabularies/{name}/gaps",
    "/vocabularies/{name}/links",
}
# Enough for every request to be valid, so that a refusal is about the key.
VALUES = {
    **dict.fromkeys(("prefix", "term", "word", "text"), "cocaine"),
    **{name: ["cocaine"] for name in ("seeds", "members", "ids", "seed_verbs", "gold", "terms")},
    "name": "another",
    "role": "read",
    "url": "s3://bucket/prefix",
    "sets": [NAME],
    "filename": "a.txt",
}
WANTED_IF_OFFERED = ("seed_verbs", "ids", "text", "gold", "terms")


@pytest.fixture(scope="module")
def requests(http, owner, furnished):
    """(method, route, arguments of the call) for each operation, aimed at the owner's things."""
    document = http.get("/openapi.json").json()
    export = submit(owner.client.transport, f"{furnished.path}/vector-exports", {"vectors": NAME})
    export.wait(300)
    names = {
        "corpus": furnished.name,
        "name": NAME,
        "document": "report-0-0",
        "job": export.id,
        "export": re.search(r"[0-9a-f]{32}", json.dumps(export.result))[0],
        "key": owner.key["id"],
        "workspace": owner.workspace,
        "webhook": "none",  # This server allows no host; test_webhooks has real ones.
    }

    def arguments(route, operation):
        parameters = [one for one in operation.get("parameters", ()) if one["in"] == "query"]
        wanted = [one["name"] for one in parameters if one.get("required") or one["name"] == "filename"]
        given = {"url": route.format(**names), "params": {name: VALUES.get(name, "other") for name in wanted}}
        content = operation.get("requestBody", {}).get("content", {})
        if "application/json" not in content:
            return {**given, "content": b"cocaine" if content else None}
        schema = document["components"]["schemas"][
            content["application/json"]["schema"]["$ref"].split("/")[-1]
        ]
        wanted = [
            name for name in schema["properties"] if name in (*schema.get("required", ()), *WANTED_IF_OFFERED)
        ]
        values = {**VALUES, "documents": [{"text": "cocaine"}]}
        return {**given, "json": {name: values.get(name, "other") for name in wanted}}

    found = [
        (method.upper(), route, arguments(route, operation))
        for path, operations in document["paths"].items()
        for route in [path.removeprefix("/v1")]
        for method, operation in operations.items()
        if method != "parameters"
    ]
    assert len(found) > 100
    return found


def statuses(session, requests):
    return {
        (method, route): session.request(method, **given).status_code for method, route, given in requests
    }


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer tl_unknown"}], ids=["none", "unknown"])
def test_without_a_key_only_health_answers(server, requests, headers):
    with httpx.Client(base_url=f"{server.url}/v1", headers=headers, trust_env=False) as anonymous:
        answered = {call: status for call, status in statuses(anonymous, requests).items() if status != 401}
    assert answered == {("GET", route): 200 for route in PUBLIC}


def test_a_read_key_reads_everything_and_changes_nothing(client, owner, requests):
    reader = new_tenant(client, "read", owner.workspace)
    wrong = {}
    for (method, route), status in statuses(reader.http, requests).items():
        asks = method == "GET" or (method == "POST" and route.removeprefix("/corpora/{corpus}") in QUESTIONS)
        allowed = asks and not route.startswith(OPERATOR_ONLY + ADMIN_ONLY)
        if status not in ((200, 202) if allowed else (403,)):
            wrong[method, route] = status
    assert not wrong


def test_a_write_key_manages_neither_keys_nor_the_server(client, owner, requests):
    writer = new_tenant(client, "write", owner.workspace)
    managing = [request for request in requests if request[1].startswith(OPERATOR_ONLY + ADMIN_ONLY)]
    assert set(statuses(writer.http, managing).values()) == {403}


def test_another_workspace_finds_nothing(client, owner, furnished, requests):
    stranger = new_tenant(client)
    # This PUT would make the stranger a corpus of that name, which the next test does.
    naming = [(method, route, given) for method, route, given in requests if "{" in route]
    naming = [request for request in naming if request[:2] != ("PUT", "/corpora/{corpus}")]
    wrong = {
        (method, route): status
        for (method, route), status in statuses(stranger.http, naming).items()
        if status != (403 if route.startswith(OPERATOR_ONLY) else 404)
    }
    assert not wrong
    assert [key["id"] for key in stranger.client.keys.list()] == [stranger.key["id"]]
    assert not list(stranger.client.corpora.list()) and not list(stranger.client.jobs.list())
    assert furnished.reload().sets.get(NAME).members


def test_a_corpus_of_the_same_name_shares_no_files_or_cached_answers(client, furnished, requests, tmp_path):
    assert "heroin" in [found.term for found in furnished.expand(["cocaine"])]
    stranger, file = new_tenant(client), tmp_path / "other.txt"
    file.write_text(
        "\n".join(
            f"The lab {number} tested {word} today." for number, word in enumerate(["cocaine", "sugar"] * 9)
        )
    )
    corpus = stranger.client.corpora.create(furnished.name, [file], language="en", analyzer="plain")
    corpus.build().wait(300)
    assert "heroin" not in [found.term for found in corpus.expand(["cocaine"])]
    nested = [request for request in requests if request[0] == "GET" and request[1].count("{") == 2]
    assert set(statuses(stranger.http, nested).values()) == {404}


def test_idempotency_keys_are_apart_too(client):
    first, second = new_tenant(client), new_tenant(client)
    for tenant, name in ((first, "a"), (second, "b")):
        answer = tenant.http.post("/corpora", json={"name": name}, headers={"Idempotency-Key": "same"})
        assert answer.json()["name"] == name


def test_a_secret_is_shown_once_and_revoking_is_immediate(client, server, name):
    key = client.keys.create("nightly", "write", name)
    assert key["secret"] not in json.dumps([client.keys.get(key["id"]), *client.keys.list(name)])
    holder = termloom.Client(server.url, key["secret"])
    assert holder.identity() == {"workspace": name, "role": "write"}
    client.keys.delete(key["id"])
    with pytest.raises(termloom.ApiError, match="unknown or revoked"):
        holder.identity()


def test_a_repeated_creation_gives_one_key_that_works(http, client, server, name):
    body = {"name": "once", "role": "read", "workspace": name}
    *_, key = (http.post("/keys", json=body, headers={"Idempotency-Key": name}).json() for _ in range(2))
    assert [listed["id"] for listed in client.keys.list(name)] == [key["id"]]
    assert termloom.Client(server.url, key["secret"]).identity()["workspace"] == name


def test_an_admin_stays_within_the_workspace(client):
    admin = new_tenant(client)
    assert admin.client.keys.create("colleague", "admin")["workspace"] == admin.workspace
    assert (
        admin.http.post("/keys", json={"name": "x", "role": "read", "workspace": "default"}).status_code
        == 403
    )
    assert admin.http.post("/keys", json={"name": "x", "role": "operator"}).status_code == 422
    assert admin.http.get("/keys?workspace=default").status_code == 403


def test_a_deleted_workspace_leaves_nothing_to_its_successor(client, cli):
    tenant = new_tenant(client)
    tenant.client.corpora.create("mine").build()
    assert {"name": tenant.workspace, "keys": 1, "corpora": 1} in client.workspaces.list()
    for confirm in (None, "default"):
        with pytest.raises(termloom.ApiError, match="holds 1 corpus") as refusal:
            client.workspaces.delete(tenant.workspace, confirm)
        assert refusal.value.code == "confirmation_needed"
    assert "--confirm" in cli("workspaces", "delete", tenant.workspace, "--yes").stderr
    assert tenant.client.corpora.get("mine")
    assert cli("workspaces", "delete", tenant.workspace, typed=f"{tenant.workspace}\n").returncode == 0
    assert tenant.http.get("/identity").status_code == 401
    successor = new_tenant(client, workspace=tenant.workspace).client
    assert not list(successor.corpora.list()) and not list(successor.jobs.list())


def test_keys_on_the_command_line(cli, server, name):
    secret = cli("keys", "create", "ci", "--role", "read", "--workspace", name).stdout.strip()
    assert termloom.Client(server.url, secret).identity()["workspace"] == name
    [key] = json.loads(cli("keys", "list", "--workspace", name, "--json").stdout)
    assert secret.startswith(key["hint"])
    assert cli("keys", "revoke", key["id"]).returncode == 0
    assert name not in cli("workspaces", "list").stdout
