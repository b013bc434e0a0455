import conllu
import pyarrow as pa
import pytest

from termloom_services.analysis.shards import analyse
from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_services.export import corpus
from termloom_services.reading.documents import ReadOptions, read_documents
from tests.services.analysed import analysed, analyzer_for

TEXTS = [
    "“Hi”, he said, “have you had a look at the 2nd letter, as I suggested?”",
    "A Heading\nDon't sell 5mg of well-known drugs. It was 1990 (in Boston).\n...",
]


@pytest.fixture(scope="module")
def text():
    return analysed(TEXTS, meta=[{"year": 1}, {"year": 2}])


@pytest.fixture(params=[5, 10**6], autouse=True)
def run_size(request, monkeypatch):
    monkeypatch.setattr(corpus, "_CLEANED_RUN", request.param)
    monkeypatch.setattr(corpus, "_CONLLU_RUN", request.param)


def cleaned(text, stop_words=(), where=None):
    return b"".join(corpus.cleaned_text(text, stop_words, where or {})).decode().splitlines()


def test_cleaned_text_follows_crafts_rules(text):
    assert cleaned(text) == [
        "hi he said have you had a look at the letter as i suggested",
        "a heading",
        "don't sell of well-known drugs it was 1990 in boston",
    ]
    assert cleaned(text, ["A", "heading", "of", "it", "was", "in"], {"year": 2}) == [
        "don't sell well-known drugs 1990 boston"
    ]


def test_cleaned_text_keeps_vowel_signs():
    assert cleaned(analysed(["किताबें हिन्दी में हैं।"], "hi", "plain")) == ["किताबें हिन्दी में हैं"]


def test_conllu_is_read_by_others_and_by_us(text, tmp_path):
    exported = b"".join(corpus.conllu_text(text, {}))
    sentences = conllu.parse(exported.decode())
    assert len(sentences) == len(text.tokens.sentences)
    assert all(sum(word["head"] == 0 for word in sentence) == 1 for sentence in sentences)
    [boston] = [word for sentence in sentences for word in sentence if word["form"] == "Boston"]
    assert (boston["upos"], boston["misc"]) == ("PROPN", {"NER": "B-LOCATION", "SpaceAfter": "No"})
    (path := tmp_path / "out.conllu").write_bytes(exported)
    documents = list(read_documents(path, path.name, ReadOptions()))
    assert [(d.id, d.text, d.meta) for d in documents] == [
        (str(n), TEXTS[n], {"year": n + 1}) for n in (0, 1)
    ]


def test_multi_word_tokens_keep_their_range():
    rows = ["1 Geh gehen VERB _ _ 0 root _ _", "2-3 zum _ _ _ _ _ _ _ _", "2 zu zu ADP _ _ 4 case _ _"]
    rows += ["3 dem der DET _ _ 4 det _ _", "4 Dom Dom NOUN _ _ 1 obl _ _"]
    annotation = "\n".join(rows).replace(" ", "\t") + "\n\n"
    table = pa.table([["d"], ["Geh zum Dom"], ["{}"], [annotation]], schema=DOCUMENT_COLUMNS)
    text = analyse(analyzer_for("de", "plain"), table)
    assert b"".join(corpus.conllu_text(text, {})).decode().endswith(f"# text = Geh zum Dom\n{annotation}")
