from itertools import product

import numpy as np
import pytest
import spacy
from gensim.test.utils import datapath

from termloom_services.analysis.analyzer import Wanted
from termloom_services.analysis.choice import candidates
from termloom_services.analysis.network.embeddings import Embeddings
from termloom_services.analysis.network.pipeline import ArrayPipeline
from termloom_services.analysis.shards import analyse
from termloom_services.analysis.spacy_analyzer import SpacyAnalyzer
from termloom_services.analysis.trees import Column
from tests.services.analysed import analysed, analyzer_for, documents_of, model_folder, words_of

GERMAN = [
    "Siemens hat gestern einen Konkurrenten gekauft, der in Frankreich Züge baut.",
    "Darüber haben die Minister am Montag in Berlin lange nicht sprechen wollen.",
    "Die Kinder der Nachbarn stellen im Sommer kleine Boote aus Holz her und verkaufen sie.",
]
CHINESE = ["浙商银行在北京和上海收购了腾讯公司。", "这本书被很多学生读过，但是我们没有看。"]


def news():
    with open(datapath("lee_background.cor"), encoding="utf-8") as file:  # noqa: PTH123
        return file.readlines()[:12]


def model_path(language):
    return next(model_folder(candidates(language)[0]).rglob("config.cfg")).parent


@pytest.mark.parametrize(
    ("language", "wanted"), [*product(["en", "de", "zh"], [Wanted.ALL]), ("en", Wanted.POS)]
)
def test_the_array_pipeline_gives_what_spacy_gives(language, wanted):
    texts = {"en": [*news(), "Let's go, there is no time."], "de": GERMAN, "zh": CHINESE}[language]
    analyzer = analyzer_for(language)
    tokens = analyzer.tokenize(texts)
    predict = analyzer.predictor(wanted)
    assert isinstance(predict, ArrayPipeline)
    ours, theirs = (
        predict(tokens),
        SpacyAnalyzer(language, model_path(language)).predict_with_spacy(tokens, wanted),
    )
    for name in vars(ours):
        found, expected = (
            value.table.take(value.index).to_pylist() if isinstance(value, Column) else value
            for value in (getattr(ours, name), getattr(theirs, name))
        )
        # Rounding may tip a near tie.
        assert (np.array(found) != np.array(expected)).mean() <= 0.002, name


def test_odd_words_are_embedded_as_through_lexemes(monkeypatch):
    """Models with word vectors go that way. "X" and "PERSON" are among spaCy's reserved strings."""
    analyzer = analyzer_for("en")
    tokens = analyzer.tokenize([f"X PERSON can't Ärztekammer, ÉÉÉÉÉÉa 12345678 ٣٤ colour 北京 {'a' * 100}."])
    networks, found = [analyzer._nlp.get_pipe("tok2vec").model], []
    for _ in range(2):
        embeddings = Embeddings(analyzer._nlp, networks)
        assert bool(embeddings._hashed) == (not found)
        rows = embeddings.rows_of(tokens)
        found.append(embeddings.tables[0][rows])
        monkeypatch.setattr("termloom_services.analysis.network.embeddings._BY_SPELLING", set())
    np.testing.assert_allclose(*found, atol=1e-4)


def test_a_pipeline_with_other_components_is_run_by_spacy(tmp_path, caplog):
    nlp = spacy.load(model_path("en"))
    nlp.add_pipe("entity_ruler", before="ner").add_patterns([{"label": "PRODUCT", "pattern": "aspirin"}])
    nlp.to_disk(tmp_path)
    analyzer, documents = SpacyAnalyzer("en", tmp_path), documents_of(["She took aspirin."])
    words = words_of(analyse(analyzer, documents))
    assert words[2] == ("aspirin", "aspirin", "NOUN", "OBJ", "took", "PRODUCT")
    [warning] = caplog.messages
    assert "en_core_web_" in warning and "misses the fast path" in warning and "entity_ruler" in warning
    text = analyse(analyzer, documents, Wanted.POS)
    assert text.parses.covered.all() and not text.entities.covered.any()  # The rules may read the parse.


@pytest.mark.parametrize("language", ["en", "de"])
def test_what_is_not_wanted_is_not_computed(language):
    analyzer, documents = analyzer_for(language), documents_of(["Angela Merkel bought Häuser."])
    for wanted in (Wanted.POS, Wanted.ENTITIES):
        text = analyse(analyzer, documents, wanted)
        assert text.entities.covered.all() == (wanted == Wanted.ENTITIES) and not text.parses.covered.any()
        assert text.tags.covered.all() == (wanted == Wanted.POS)
    assert all(word.lemma == word.form for word in words_of(analyse(analyzer, documents, Wanted.POS)))


@pytest.mark.parametrize(
    ("language", "sentence", "arcs"),
    [
        ("en", "Seizures were caused by lithium.", "Seizures NSUBJ_PASS caused, lithium OBL_AGENT caused"),
        (
            "en",
            "He is a doctor in Paris.",
            "doctor ROOT doctor, is COP doctor, in CASE Paris, Paris NMOD doctor",
        ),
        ("en", "They sell cars, boats and planes.", "boats CONJ cars, planes CONJ cars, and CC planes"),
        ("en", "He ran out of the house.", "house OBL ran, out CASE house, of CASE house"),
        ("en", "She didn't win by cheating them.", "n't NEG win, cheating ADVCL win, by MARK cheating"),
        ("de", "Die Firma wurde von Siemens gekauft.", "Firma NSUBJ_PASS gekauft, Siemens OBL_AGENT gekauft"),
        ("de", "Er stellt in Bonn und Köln Autos her.", "her PRT stellt, Köln CONJ Bonn, und CC Köln"),
        ("de", "Sie hat das Haus nicht kaufen wollen.", "Sie NSUBJ kaufen, hat AUX kaufen, Haus OBJ kaufen"),
        ("de", "Hans Müller ist ein guter Arzt.", "Müller FLAT Hans, ist COP Arzt, guter AMOD Arzt"),
        ("zh", CHINESE[0], "北京 OBL 收购, 上海 CONJ 北京, 公司 OBJ 收购"),
    ],
)
def test_trees_have_the_universal_shape(language, sentence, arcs):
    found = {f"{word.form} {word.dep} {word.head}" for word in words_of(analysed([sentence], language))}
    assert set(arcs.split(", ")) <= found
