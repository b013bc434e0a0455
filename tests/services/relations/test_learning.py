import random

import numpy as np
import pytest

from bench.folder_model import FolderModel
from termloom_services.analysis.assembly import AnnotatedShard, assemble
from termloom_services.analysis.shards import annotate, tokenize
from termloom_services.corpus.segment_views import SEGMENTS
from termloom_services.corpus.word_indexing import index_words
from termloom_services.relations import scope
from termloom_services.relations.candidates import index
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.learning import regression
from termloom_services.relations.learning.calibration import RelationPrior, calibrate
from termloom_services.relations.pipeline import apply, new_candidates, prepare
from termloom_services.results.relations import describe_patterns, selected_patterns
from termloom_shared.errors import InvalidInput, LimitExceeded
from tests.services.analysed import analysed, analyzer_for, documents_of

DRUGS = [
    "aspirin",
    "heparin",
    "lithium",
    "morphine",
    "insulin",
    "warfarin",
    "codeine",
    "quinine",
    "digoxin",
    "penicillin",
]
ILLS = [
    "headache",
    "nausea",
    "fever",
    "anemia",
    "asthma",
    "insomnia",
    "hepatitis",
    "diarrhea",
    "arthritis",
    "eczema",
]
CAUSING = ["The {0} caused {1}.", "The {0} triggered {1}.", "A patient developed {1} after taking {0}."]
OTHERS = ["The {0} was given for {1}.", "The {0} prevented {1}.", "A nurse saw {1} and counted the {0}."]


def case_reports():
    """Each drug causes two ills, and is mentioned with others for other reasons."""
    generator, texts = random.Random(0), {}
    for number, drug in enumerate(DRUGS):
        for step in range(7):
            ill = ILLS[(number + step) % len(ILLS)]
            for template in generator.sample(CAUSING if step < 2 else OTHERS, 2 if step < 2 else 1):
                texts[template.format(drug, ill)] = step < 2
    return texts


TRUTH = case_reports()
SEEDS = [[DRUGS[number], ILLS[number]] for number in range(4)]


@pytest.fixture(scope="module", params=["spacy", "plain"])
def model(request, tmp_path_factory):
    return FolderModel(tmp_path_factory.mktemp("model"), analysed(TRUTH, analyzer=request.param))


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    return FolderModel(tmp_path_factory.mktemp("parsed"), analysed(TRUTH))


def sentences(relation):
    return {one["sentence"] for one in relation.mentions()}


def having(*words):
    return {text for text in TRUTH if any(word in text for word in words)}


def judge_questions(relation, count):
    asked = relation.described(relation.outcome.scores.questions[:count])
    return relation.judge({one["id"]: TRUTH[one["sentence"]] for one in asked})


def test_seed_pairs_tell_causing_from_treating(learned, model):
    found = sentences(learned(model, DRUGS, ILLS, seed_pairs=SEEDS))
    assert not found & having("given", "prevented") and len(found & having("nurse")) < len(found) / 10
    assert len(found) > 2 / 3 * sum(TRUTH.values())


def test_questions_lead_from_one_verb_to_the_whole_relation(learned, model):
    relation = learned(model, DRUGS, ILLS, seed_verbs=["trigger"])
    assert not sentences(relation) & having("given", "prevented", "nurse")
    assert sentences(judge_questions(judge_questions(relation, 10), 10)) == having(
        "caused", "triggered", "developed"
    )


def test_a_sample_of_the_candidates_is_enough_to_train_on(learned, parsed, monkeypatch):
    monkeypatch.setattr(regression, "_SAMPLE_SIZE", 30)
    relation = judge_questions(learned(parsed, DRUGS, ILLS, seed_pairs=SEEDS), 12)
    assert sentences(relation) == having("caused", "triggered", "developed")


def test_judged_patterns_count_on_new_text_too(learned, parsed):
    relation = learned(parsed, DRUGS, ILLS, seed_pairs=SEEDS)
    ids = {one["pattern"]: one["pattern_id"] for one in relation.mentions(min_confidence=0)}
    relation.judge({ids["X triggered Y"]: False, ids["X was given for Y"]: True})
    assert not sentences(relation) & having("triggered")
    assert sentences(relation) >= having("given")
    texts = ["Codeine caused fever.", "Codeine triggered fever.", "Codeine prevented fever."]
    fresh = new_candidates(analysed(texts), parsed, relation.candidates)
    scores = apply(fresh, relation.outcome)
    assert (scores.confidence >= scores.cutoff).tolist() == [True, False, False]


def trade(other):
    """Each trader deals in one good, with both verbs; bystanders are mentioned with the rest."""
    traders = ["Acme", "Globex", "Initech", "Hooli", "Umbrella", "Stark", "Wayne", "Wonka"]
    goods = ["steel", "copper", "wheat", "timber", "cotton", "sugar", "rubber", "coal"]
    texts = [
        f"{trader} {verb} {good}."
        for trader, good in zip(traders, goods, strict=True)
        for verb in ("sold", other)
    ]
    texts += [
        f"{trader} inspected {goods[number - step]}."
        for number, trader in enumerate(traders)
        for step in (1, 2, 3)
    ]
    return texts, traders, goods


def test_a_verb_reaches_its_synonym_and_not_its_opposite(learned):
    assert len(learned(*trade("peddled"), seed_verbs=["sell"]).mentions()) == 16
    assert {one["pattern"] for one in learned(*trade("bought"), seed_verbs=["sell"]).mentions()} == {
        "X sold Y"
    }


def test_a_converse_is_known_by_its_prepositions(learned):
    texts, traders, goods = trade("obtained")
    texts = [
        text.replace(".", " to a customer." if "sold" in text else " from a supplier.") for text in texts
    ]
    assert {one["pattern"] for one in learned(texts, traders, goods, seed_verbs=["sell"]).mentions()} == {
        "X sold Y"
    }


@pytest.mark.parametrize(
    ("options", "verbs"),
    [
        ({"method": "pairs"}, ("caused", "triggered")),
        ({"method": "exact"}, ("caused", "triggered", "prevented")),
        ({"method": "embedding", "similarity": 0}, ("caused", "triggered")),
        ({"method": "embedding", "similarity": 1}, ("caused",)),
        ({"method": "arguments", "similarity": 0}, ("caused", "triggered", "prevented")),
        ({"method": "ice"}, ("caused",)),
    ],
)
def test_named_methods(learned, parsed, options, verbs):
    assert sentences(learned(parsed, DRUGS, ILLS, seed_verbs=["cause"], **options)) == having(*verbs)


def test_ice_offers_the_patterns_that_share_pairs(learned, parsed):
    relation = learned(parsed, DRUGS, ILLS, seed_verbs=["cause"], method="ice")
    mentions, scores = relation.candidates.mentions, relation.outcome.scores
    offered = list(describe_patterns(mentions, scores, selected_patterns(mentions, scores, "open", [])[:2]))
    assert all(TRUTH[example["sentence"]] for pattern in offered for example in pattern["examples"])
    relation.judge({pattern["id"]: True for pattern in offered})
    assert having("caused", "triggered") < sentences(relation) <= having("caused", "triggered", "developed")


def test_seeds_that_are_wrong_or_missing(learned, parsed):
    with pytest.raises(InvalidInput, match="Swap them"):
        learned(parsed, DRUGS, ILLS, seed_pairs=[["headache", "aspirin"]])
    with pytest.raises(InvalidInput, match=r"Verbs that do: .*prevent"):
        learned(parsed, DRUGS, ILLS, seed_verbs=["sell"])
    with pytest.raises(InvalidInput, match="No sentence holds both"):
        learned(parsed, ["unobtainium"], ILLS, seed_verbs=["cause"])
    relation = learned(parsed, DRUGS, ILLS, seed_pairs=[*SEEDS, ["aspirin", "eczema"]])
    assert relation.scope.seeds.notes == ["'aspirin' and 'eczema' never occur together, unless negated."]


def test_copies_of_a_sentence_have_their_own_ids_and_share_a_judgement(learned):
    relation = learned(
        ["Aspirin caused fever. Aspirin caused fever.", "Aspirin caused fever."],
        DRUGS,
        ILLS,
        seed_verbs=["cause"],
    )
    ids = [one["id"] for one in relation.mentions()]
    assert len(set(ids)) == 3
    assert relation.judge({ids[1]: False}).mentions() == []


@pytest.mark.parametrize("arguments", [(DRUGS, ILLS), (None, None)])
def test_sentences_are_parsed_when_they_are_needed(learned, tmp_path, monkeypatch, arguments):
    monkeypatch.setattr(scope, "SEARCHED_WHOLE", 10)
    monkeypatch.setattr(scope, "_BACKGROUND", 40)
    analyzer = analyzer_for()
    documents = documents_of([*TRUTH, *(f"The ward had {number} beds." for number in range(40))])
    tokens = tokenize(analyzer, documents)
    layers = annotate(analyzer, documents, tokens, np.arange(len(documents)) % 10 == 0)
    model = FolderModel(
        tmp_path, assemble("en", [AnnotatedShard(documents, tokens, [layers])]), analyzer=analyzer
    )
    parsed, annotated = [], model.annotated

    def counted(segment, numbers):
        parsed.append(np.count_nonzero(~model.text.parses.covered[numbers]))
        return annotated(segment, numbers)

    monkeypatch.setattr(model, "annotated", counted)
    relation = learned(model, *arguments, seed_verbs=["cause"])
    assert sentences(relation) >= having("caused", "triggered")
    assert sum(parsed) > 0 and model.text.parses.covered.sum() + max(parsed) < len(documents)


def test_following_words_finds_judged_mentions_and_suggested_patterns_again(learned, parsed, monkeypatch):
    nurse = next(
        one for one in learned(parsed, seed_verbs=["see"]).mentions() if "digoxin" in one["sentence"]
    )
    monkeypatch.setattr(scope, "SEARCHED_WHOLE", 40)
    monkeypatch.setattr(scope, "_BACKGROUND", 1)
    definition = learned(parsed, seed_verbs=["cause"]).definition
    judged = {**nurse, "accepted": False, "head": nurse["head"]["text"], "tail": nurse["tail"]["text"]}
    assert int(nurse["id"], 16) not in prepare(parsed, definition).candidates.mentions.id
    assert int(nurse["id"], 16) in prepare(parsed, definition, [judged]).candidates.mentions.id
    assert sentences(learned(parsed, seed_patterns=[nurse["pattern_id"]])) == having("nurse")


@pytest.mark.parametrize("method", ["default", "ice", "pairs"])
@pytest.mark.parametrize("text", ["Aspirin caused fever.", "Aspirin never caused fever."])
def test_one_sentence_is_enough(learned, method, text):
    relation = learned([text], DRUGS, ILLS, seed_verbs=["cause"], method=method)
    [mention] = relation.mentions(negated=True)
    assert relation.judge({mention["id"]: False}).mentions(negated=True) == []


def test_too_many_candidates_are_refused(learned, monkeypatch):
    monkeypatch.setattr(index, "MAX_CANDIDATES", 1)
    with pytest.raises(LimitExceeded, match="smaller sets"):
        learned(["Aspirin caused fever and asthma."], DRUGS, ILLS, seed_verbs=["cause"])


def test_batches_leave_no_trace(learned, parsed, tmp_path, monkeypatch):
    whole = learned(parsed, DRUGS, ILLS, seed_pairs=SEEDS).mentions()
    monkeypatch.setattr(index, "_SENTENCES_AT_ONCE", 7)
    batched = learned(FolderModel(tmp_path, parsed.text), DRUGS, ILLS, seed_pairs=SEEDS).mentions()
    assert batched == [{**one, "confidence": pytest.approx(one["confidence"], abs=0.02)} for one in whole]


@pytest.mark.parametrize("arguments", [(DRUGS, ILLS), (None, None)])
def test_segments_leave_no_trace(learned, parsed, tmp_path, monkeypatch, arguments):
    monkeypatch.setattr(scope, "SEARCHED_WHOLE", 10)
    models = (FolderModel(tmp_path, parsed.text, segment_tokens=size) for size in (10**6, 150))
    whole, cut = (learned(model, *arguments, seed_pairs=SEEDS, seed_verbs=["cause"]) for model in models)
    assert len(cut.model.get(SEGMENTS)) > 2 and cut.scope.followed == whole.scope.followed
    assert np.array_equal(cut.candidates.tail_token, whole.candidates.tail_token)
    expected = [{**one, "confidence": pytest.approx(one["confidence"], abs=0.02)} for one in whole.mentions()]
    assert cut.mentions() == expected != []


def test_how_members_are_capitalised_changes_nothing(learned, parsed):
    def confidences(drugs):
        return [one["confidence"] for one in learned(parsed, drugs, ILLS, seed_pairs=SEEDS).mentions()]

    assert confidences([drug.title() for drug in DRUGS[:5]] + DRUGS[5:]) == pytest.approx(
        confidences(DRUGS), abs=0.02
    )


def test_an_open_side_tells_an_acronym_from_its_twin_but_not_two_apostrophes():
    things = ["AIDS", "aids", "O’Brien", "O'Brien"]
    text = analysed([f"Doctors study {thing}." for thing in things])
    sides = Argument({"doctor": []}), Argument(any_term=True)
    mentions = index.index_candidates(text, index_words(text), sides).mentions
    aids_capital, aids, curly, straight = mentions.tail.member
    assert aids_capital != aids and curly == straight


def test_one_badly_ranked_seed_mention_does_not_make_a_relation_common():
    def prevalence(ranks):
        nothing = np.zeros(0)
        seen = (np.array(ranks), np.ones(len(ranks)), nothing, nothing.astype(bool), nothing)
        return calibrate(RelationPrior(0.05, 0.05), *seen).prevalence

    assert prevalence([0.01] * 9 + [0.9]) == pytest.approx(prevalence([0.01] * 10))
    assert prevalence([0.01] * 5 + [0.9] * 5) > 2 * prevalence([0.01] * 10)
