"""Every route that finds or counts a phrase gives the same number."""

import json

import pytest

LINES = [
    *["Police found heroin in West Germany."] * 12,
    "Germany banned heroin and cocaine.",
    "Hearing aids are cheap, but AIDS is not rare.",
    "AIDS spread with heroin.",
    "We count CD4+ cells in C# and send an e-mail.",
    "We count CD4- cells in C and send an email.",
]
COUNTS = {"heroin": 14, "AIDS": 2, "aids": 1, "C#": 1, "C": 1, "CD4+": 1, "email": 2, "Germany": 13}


@pytest.fixture(scope="module")
def corpus(client, tmp_path_factory):
    path = tmp_path_factory.mktemp("matching") / "lines.jsonl"
    rows = ({"id": str(number), "text": line, "late": number > 5} for number, line in enumerate(LINES))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    made = client.corpora.create(path.parent.name, [path], language="en")
    made.build().wait(120)
    yield made
    made.delete()


def test_concordance_members_mentions_and_tagging_agree(corpus):
    stored = corpus.sets.create("all", list(COUNTS))
    assert {phrase: len(list(corpus.concordance(phrase))) for phrase in COUNTS} == COUNTS
    assert {one["term"]: one["count"] for one in stored.details()} == COUNTS
    mentions = [(one["document"], one["member"], one["start"], one["end"]) for one in stored.mentions()]
    assert len(mentions) == sum(COUNTS.values())
    tagged = corpus.sets.tag(["all"], LINES).wait(60)["documents"]
    assert [(d["id"], m["member"], m["start"], m["end"]) for d in tagged for m in d["mentions"]] == mentions


def test_terms_proposals_key_phrases_and_entries_count_matches(corpus):
    counted = [
        *corpus.terms.list(fragments=True),
        *corpus.terms.complete("h"),
        *corpus.terms.key_phrases().wait(60)["phrases"],
        *({"term": one.term, "count": one.count} for one in corpus.expand(["cocaine"], timeout=60)),
        *(
            {"term": one["headword"], "count": one["count"]}
            for one in corpus.thesauri.create("all", timeout=120, min_count=1).lookup("heroin")["entries"]
        ),
    ]
    assert [one["term"] for one in counted].count("heroin") == 5
    totals = {term: len(list(corpus.concordance(term))) for term in {one["term"] for one in counted}}
    assert [one for one in counted if one["count"] != totals[one["term"]]] == []
    late = corpus.terms.key_phrases(where={"late": True}).wait(60)["phrases"]
    assert {one["term"]: one["count"] for one in late}["heroin"] == 8


def test_an_acronym_is_accepted_while_its_twin_is_rejected(corpus):
    stored = corpus.sets.create("illnesses", ["AIDS"]).judge(reject=["aids"])
    assert (stored.members, [one["text"] for one in stored.mentions()]) == (["AIDS"], ["AIDS"] * 2)


def test_no_spelling_of_a_judged_term_is_proposed(corpus):
    def proposed(**judged):
        return {one.term for one in corpus.expand(["C#", "CD4+"], limit=100, timeout=60, **judged)}

    assert {"email", "e-mail"} <= proposed()
    assert not {"email", "e-mail"} & proposed(rejected=["email"])


def test_a_merged_member_counts_each_mention_once(corpus):
    stored = corpus.sets.create("lands", ["Germany"]).merge("Germany", ["West Germany"])
    assert [one["count"] for one in stored.details()] == [len(list(stored.mentions()))] == [13]


def test_a_wrapped_line_of_inline_text_hides_no_argument(corpus):
    corpus.sets.create("drugs", ["heroin"]), corpus.sets.create("places", ["West Germany"])
    definition = {"head_set": "drugs", "tail_set": "places", "seed_pairs": [["heroin", "West Germany"]]}
    relation = corpus.relations.create("found", timeout=120, **definition)
    wrapped = "Police officers, so we hear, have found some heroin in a part of West\nGermany."
    [mention] = relation.extract(wrapped, min_confidence=0)
    assert mention["tail"]["member"] == "West Germany"
