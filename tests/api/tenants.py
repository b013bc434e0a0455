"""Workspaces for tests, and a corpus that has one of everything."""

import uuid
from dataclasses import dataclass

import httpx

import termloom
from termloom.jobs import Job, submit
from tests.sample import CITIES, DRUGS, SELLERS

NAME = "drugs"  # Of its set, relation, thesaurus, word list, vectors and vocabulary alike.


@dataclass(frozen=True)
class Tenant:
    workspace: str
    key: dict
    client: termloom.Client
    http: httpx.Client


def new_tenant(operator, role="admin", workspace=None):
    workspace = workspace or f"w-{uuid.uuid4().hex[:8]}"
    key, url = operator.keys.create("tests", role, workspace), operator.transport.url
    headers = {"Authorization": f"Bearer {key['secret']}"}
    http = httpx.Client(base_url=f"{url}/v1", headers=headers, timeout=120, trust_env=False)
    return Tenant(workspace, key, termloom.Client(url, key["secret"]), http)


def furnish(client, name, reports_file):
    corpus = client.corpora.create(name, [reports_file], language="en", stop_words=["the"])
    corpus.build(dimensions=16).wait(300)
    drugs = corpus.sets.create(NAME, DRUGS[:3], open=True).judge(DRUGS[3:], ["truck"], by="tests")
    drugs.judge_mentions(reject=[next(corpus.concordance("heroin"))])
    corpus.sets.create("sellers", SELLERS)
    relation = corpus.relations.create(NAME, head_set="sellers", tail_set=NAME, seed_verbs=["sell"])
    judged = {"reject": [next(relation.mentions())["id"]]}
    submit(client.transport, f"{relation.path}/judgements", judged).wait(300)
    submit(client.transport, f"{corpus.path}/thesauri", {"name": NAME}).wait(300)
    pair = {"headword": "heroin", "term": "smack"}
    client.transport.call("POST", f"{corpus.path}/thesauri/{NAME}/judgements", {"add": [pair]})
    b"".join(corpus.thesauri.get(NAME).export("solr"))
    corpus.glossary.judge(reject=["kilograms"], by="tests").describe("heroin", definition="An opiate.")
    vectors = "".join(f"{word} {number} 1\n" for number, word in enumerate(DRUGS))
    uploads = {"word-lists": "\n".join(CITIES), "vectors": f"{len(DRUGS)} 2\n{vectors}"}
    for kind, content in (uploads | {"vocabularies": "code,name\nN1,heroin"}).items():
        path, body = f"{corpus.path}/{kind}/{NAME}", [content.encode()]
        sent = client.transport.call("PUT", path, params={"filename": "a.txt"}, content=body.copy)
        Job(client.transport, sent).wait(300)
    return corpus.reload()
