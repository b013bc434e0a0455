"""One seed verb finds its many wordings, the right way round and with their assertions."""

from unicodedata import normalize

import numpy as np
import pytest

from termloom_services.languages.stems import stems
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.results.mentions import NO_PATTERN, describe_mentions, without_documents

FIRMS, GOODS = ["Acme", "Globex", "Initech"], ["widgets", "gears"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Acme sold widgets.",
        "The widgets were sold by Acme.",
        "Acme, which sold widgets, has closed.",
        "We liked the widgets that Acme sold.",
        "The widgets sold by Acme are cheap.",
        "Acme makes and sells widgets.",
        "Acme bought a factory and sold widgets.",
        "Acme sells nails, screws and widgets.",
        "The largest firm, Acme, sold widgets.",
        "Acme agreed to sell widgets.",
        "Acme was fined for selling widgets.",
        "Acme sold ten boxes of widgets.",
        "The sale of widgets by Acme was legal.",
        "Acme's sale of widgets was legal.",
        "Acme, a seller of widgets, has closed.",
        "Acme is a seller of widgets.",
        "We tested the Acme-sold widgets.",
    ],
)
def test_wordings_of_one_statement(learned, sentence):
    relation = learned(
        [sentence, "Globex sells gears.", "Initech inspects gears."], FIRMS, GOODS, seed_verbs=["sell"]
    )
    assert relation.pairs() == [("Acme", "widgets"), ("Globex", "gears")]
    assert len({one["pattern_id"] for one in relation.mentions()}) == 1


@pytest.mark.parametrize("analyzer", ["spacy", "plain"])
def test_direction_is_kept(learned, analyzer):
    texts = ["Acme acquired Globex.", "Acme was acquired by Initech."]
    relation = learned(texts, FIRMS, FIRMS, analyzer=analyzer, seed_verbs=["acquired"])
    assert relation.pairs() == [("Acme", "Globex"), ("Initech", "Acme")]


ASSERTIONS = {
    "Aspirin causes nausea.": "affirmed",
    "Aspirin not only causes nausea, it is dear.": "affirmed",
    "It is not cheap, but aspirin causes nausea.": "affirmed",
    "In May 2020 aspirin caused nausea.": "affirmed",
    "Aspirin may cause nausea.": "uncertain",
    "Aspirin possibly caused nausea.": "uncertain",
    "Doctors suspect that aspirin caused nausea.": "uncertain",
    "Has aspirin caused nausea?": "uncertain",
    "Aspirin does not cause nausea.": "negated",
    "Aspirin never caused nausea.": "negated",
    "Aspirin caused no nausea.": "negated",
    "Aspirin failed to cause nausea.": "negated",
    "There is no evidence that aspirin causes nausea.": "negated",
}


@pytest.mark.parametrize("analyzer", ["spacy", "plain"])
def test_assertions(learned, analyzer):
    relation = learned(ASSERTIONS, ["aspirin"], ["nausea"], analyzer=analyzer, seed_verbs=["cause"])
    assert {one["sentence"]: one["assertion"] for one in relation.mentions(negated=True)} == ASSERTIONS
    assert "negated" not in {one["assertion"] for one in relation.mentions()}


@pytest.mark.parametrize(
    ("language", "sentence", "affirmed", "negated"),
    [
        ("en", "Ford, not Honda, sells trucks.", ["Ford trucks"], ["Honda trucks"]),
        ("en", "Ford sells cars, never trucks.", ["Ford cars"], ["Ford trucks"]),
        ("en", "Ford sells not trucks but cars.", ["Ford cars"], ["Ford trucks"]),
        ("en", "Ford sells cars and does not sell trucks.", ["Ford cars"], ["Ford trucks"]),
        ("en", "Ford is unlikely to sell cars.", [], ["Ford cars"]),
        ("en", "We found no evidence of cars sold by Ford.", [], ["Ford cars"]),
        ("en", "We did not find that Ford sold cars.", [], ["Ford cars"]),
        ("en", "We did not know that Ford sold cars.", ["Ford cars"], []),
        ("en", "It is not true that Ford sold cars.", [], ["Ford cars"]),
        ("en", "Ford did not build the factory or sell any trucks.", [], ["Ford trucks"]),
        ("en", "Ford no longer sells cars.", [], ["Ford cars"]),
        ("en", "Ford sold none of the cars.", [], ["Ford cars"]),
        ("de", "Ford verkauft nicht Turbinen, sondern Autos.", ["Ford Autos"], ["Ford Turbinen"]),
        ("de", "Ford verkauft keinerlei Autos.", [], ["Ford Autos"]),
        ("de", "Ford hat zu keinem Zeitpunkt Autos verkauft.", [], ["Ford Autos"]),
        ("de", "Es stimmt nicht, dass Ford die Autos verkauft hat.", [], ["Ford Autos"]),
        ("de", "Die Autos, die Opel verkaufte, waren alt.", ["Opel Autos"], []),
    ],
)
def test_a_negation_reaches_what_it_denies_and_no_further(learned, language, sentence, affirmed, negated):
    verb, other = {"en": ("sell", "Acme sells gears."), "de": ("verkaufen", "Bosch verkauft Motoren.")}[
        language
    ]
    firms = ["Ford", "Honda", "Opel", "Acme", "Bosch"]
    goods = ["cars", "trucks", "Autos", "Turbinen", "gears", "Motoren"]
    mentions = learned([sentence, other], firms, goods, language, seed_verbs=[verb]).mentions(negated=True)
    found = {"affirmed": [], "negated": []}
    for one in mentions[:-1]:
        found[one["assertion"]].append(f"{one['head']['text']} {one['tail']['text']}")
    assert found == {"affirmed": affirmed, "negated": negated}


def test_none_is_no_affirmed_argument(learned):
    texts = ["None of the drugs caused tremor.", "Lithium caused tremor."]
    assert learned(texts, seed_verbs=["cause"]).pairs() == [("Lithium", "tremor")]


def test_accepting_a_mention_overrules_its_negation(learned):
    relation = learned(
        ["Acme does not sell widgets.", "Globex sells gears."], FIRMS, GOODS, seed_verbs=["sell"]
    )
    relation.judge({relation.mentions(negated=True)[0]["id"]: True})
    assert [one["assertion"] for one in relation.mentions()] == ["affirmed", "affirmed"]


@pytest.mark.parametrize("verb", ["born in", "was born in"])
def test_a_passive_verb_has_its_subject_as_head(learned, verb):
    texts = ["Smith was born in Ohio.", "Jones, born in Texas, is old.", "Brown was arrested in Ohio."]
    relation = learned(texts, ["Smith", "Jones", "Brown"], ["Ohio", "Texas"], seed_verbs=[verb])
    assert relation.pairs() == [("Smith", "Ohio"), ("Jones", "Texas")]


def test_prepositions_tell_relations_apart(learned):
    texts = [
        "Ann works for Acme.",
        "Bob works against Globex.",
        "Eve worked for Initech.",
        "Ann lives in Boston.",
    ]
    people = ["Ann", "Bob", "Eve"]
    assert learned(texts, people, FIRMS, seed_verbs=["work for"]).pairs() == [
        ("Ann", "Acme"),
        ("Eve", "Initech"),
    ]
    assert learned(texts, people, ["Boston"], seed_verbs=["live"]).pairs() == [("Ann", "Boston")]


def test_german_particles_nouns_and_compounds(learned):
    texts = [
        "Siemens kauft die Firma Osram auf.",
        "Bosch hat Varta aufgekauft.",
        "Siemens kauft Varta nicht auf.",
        "Die Übernahme von Varta durch Siemens ist abgeschlossen.",
        "Die Osram-Übernahme durch Bosch ist abgeschlossen.",
    ]
    firms = ["Siemens", "Osram", "Bosch", "Varta"]
    relation = learned(texts, firms, firms, "de", seed_verbs=["aufkaufen"])
    assert relation.pairs() == [("Siemens", "Osram"), ("Bosch", "Varta")]
    relation = learned(texts, firms, firms, "de", seed_verbs=["übernehmen"])
    assert relation.pairs() == [("Siemens", "Varta"), ("Bosch", "Osram")]
    tail = relation.mentions()[1]["tail"]
    assert texts[4][tail["start"] : tail["end"]] == "Osram"


@pytest.mark.parametrize("analyzer", ["spacy", "plain"])
def test_any_term(learned, analyzer):
    texts = [
        "Farmers sell wheat in the city.",
        "Bakers buy wheat.",
        "Bakers sell bread to farmers.",
        "Farmers eat bread.",
    ]
    pairs = learned(texts * 2, analyzer=analyzer, seed_verbs=["sell"]).pairs()
    assert set(pairs) == {("Farmers", "wheat"), ("Bakers", "bread")}


def test_entity_types(learned):
    texts = ["Bill Gates founded Microsoft in Albuquerque.", "The settlers founded a town."]
    relation = learned(
        texts, Argument(types=["person"]), Argument(types=["organization"]), seed_verbs=["found"]
    )
    assert relation.pairs() == [("Bill Gates", "Microsoft")]


@pytest.mark.parametrize(
    ("language", "family"),
    [
        ("en", "sell seller sale"),
        ("en", "murder murderer murdered"),
        ("en", "acquire acquisition"),
        ("en", "induce induction induced"),
        ("de", "gründen Gründung Gründer"),
        ("xx", "Same same"),
    ],
)
def test_a_family_has_one_stem(language, family):
    assert len(set(stems(family.split(), language))) == 1


@pytest.mark.parametrize(
    ("language", "text", "head", "verb", "tail"),
    [
        ("fr", "🙂 Nestle\u0301 vend du cafe\u0301.", "Nestlé", "vend", "café"),
        ("de", "Die Mu\u0308ller-Gruppe verkauft #Milch.", "Müller", "verkauft", "Milch"),
        ("ru", "Газпром продаёт газ.", "газпром", "продаёт", "газ"),
    ],
)
def test_offsets_hold_in_any_script(learned, language, text, head, verb, tail):
    [mention] = learned([text], [head], [tail], language, "plain", seed_verbs=[verb]).mentions()
    for side, member in ((mention["head"], head), (mention["tail"], tail)):
        assert normalize("NFC", text[side["start"] : side["end"]]).lower() == member.lower()


def test_a_pattern_that_was_worded_after_a_deleted_document_loses_its_phrase(learned):
    found = learned(["Acme sells widgets.", "Globex sold gears."], ["Acme", "Globex"], seed_verbs=["sell"])
    [phrase] = {one["pattern"] for one in found.mentions()}
    deleted = "0" if "sells" in phrase else "1"

    def phrases(lost):
        mentions, scores = without_documents(found.candidates.mentions, found.outcome.scores, [deleted], lost)
        return [one["pattern"] for one in describe_mentions(mentions, scores, np.arange(len(mentions)))]

    assert (phrases(set), phrases(lambda _: set())) == ([NO_PATTERN], [phrase])
