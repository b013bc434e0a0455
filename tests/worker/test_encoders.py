import json

import pytest

from termloom import TermloomError
from termloom_services.vectors import encoder
from termloom_shared.errors import InvalidInput, Unavailable
from tests.needs import need_encoder
from tests.sample import DRUGS, write_reports

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def refusal(corpus, wanted):
    with pytest.raises(TermloomError) as raised:
        corpus.build(encoder=wanted).wait(120)
    return raised.value.code


def test_a_build_refuses_an_encoder_before_it_analyses(client, name, reports_file):
    corpus = client.corpora.create(name, [reports_file], language="en")
    for wanted in (1, "e5", "../../etc", "intfloat/a--b", [SMALL]):
        assert refusal(corpus, wanted) == "invalid_request"
    assert refusal(corpus, "stranger/model") == "encoder_not_allowed"
    assert corpus.reload().fields["analyzer_pin"] is None


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(encoder, "_EXTRA", ("not_installed",))
    with pytest.raises(Unavailable, match=r"\.\[encoder\]"):
        encoder.fetch_encoder(SMALL)


@pytest.mark.extras
def test_a_model_that_is_missing_or_no_bert_is_refused(monkeypatch):
    need_encoder()
    with pytest.raises(InvalidInput, match="mpnet"):
        encoder.fetch_encoder("sentence-transformers/all-mpnet-base-v2")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(Unavailable, match="intfloat/missing could not be downloaded"):
        encoder.fetch_encoder("intfloat/missing")


@pytest.mark.extras
def test_a_corpus_keeps_its_encoder_until_a_build_says_otherwise(client, cli, name, tmp_path):
    need_encoder()

    def chosen(corpus):
        return corpus.reload().fields["model"]["settings"].get("encoder")

    plan = {"language": "en", "sources": [str(write_reports(tmp_path / "r.jsonl", 40))], "encoder": SMALL}
    (tmp_path / "corpora.yaml").write_text(json.dumps({"corpora": {name: plan}}))
    assert SMALL in cli("corpora", "apply", tmp_path / "corpora.yaml").stderr
    corpus = client.corpora.get(name)
    assert {one.term for one in corpus.expand([*DRUGS[:2], "was cocaine"], limit=4)} < set(DRUGS)
    assert corpus.build().wait(120)["model"]["number"] == 1 and chosen(corpus) == SMALL

    (tmp_path / "archive").write_bytes(b"".join(corpus.archive()))
    copy = client.corpora.create(f"{name}-copy")
    copy.restore(tmp_path / "archive").wait(300)
    assert chosen(copy) == SMALL

    assert cli("build", name, "--encoder").returncode == 0
    assert chosen(corpus) == "intfloat/e5-small-v2"
    assert cli("build", name, "--encoder", "false").returncode == 0
    assert chosen(corpus) is None
