"""The concordance, mentions, tagging, counts and relations' arguments give the same, right answer."""

from itertools import product

import pytest

from termloom_services.analysis.analyzer import Wanted
from termloom_services.analysis.shards import analyse
from termloom_services.corpus.matching import find
from termloom_services.corpus.terms.indexing import index_terms
from termloom_services.corpus.word_indexing import index_words, with_guessed_lemmas
from termloom_services.reading.blocks import blocks_in_place
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.candidates.index import index_candidates
from termloom_services.results.concordance import lines
from termloom_services.results.members import find_members, with_usage
from termloom_services.sets.tagging.gazetteer import Gazetteer
from termloom_services.sets.tagging.lookup import tag_texts
from tests.services.analysed import analysed, analyzer_for, documents_of

# What the phrase should find is in brackets.
CASES = [
    ("en", "AIDS", "Hearing aids are cheap. Foreign aid fell. [AIDS] is rare."),
    ("en", "aids", "Hearing [aids] are cheap. Foreign [aid] fell. AIDS is rare."),
    ("en", "AIDS", "Foreign aid fell."),
    ("en", "LED", "It leads to the [LED], and led to two [LEDs]."),
    ("en", "SAD", "He was sad. Sad news came."),
    ("en", "led", "The [LED] is on."),
    ("en", "WHO", "The [WHO] knows who won."),
    ("en", "DNA", "The [DNA] test is a [dna] test."),
    ("en", "nsaid", "Take [NSAIDs] or one [NSAID]."),
    ("en", "China", "It went to [China], and from [China] to [CHINA] again."),
    ("en", "AIDS", "HEARING AIDS\n[AIDS] IN AFRICA\nHe fights [AIDS] in Asia with hearing aids."),
    ("en", "hearing aid", "[HEARING AIDS]\nAIDS IN AFRICA\nHe fights AIDS in Asia with [hearing aids]."),
    ("en", "HEARING AIDS", "He fights AIDS with [hearing aids]."),
    ("en", "CAT SCAN", "The cat had a [CAT scan]."),
    ("en", "pain", "[PAIN] IN THE CHEST"),
    ("en", "PAIN", "[PAIN] IN THE CHEST"),
    (
        "en",
        "cocaine",
        "Police seized [COCAINE], [cocaine]-based paste and [cocaine]/heroin or [cocaine]+lime.",
    ),
    ("en", "C", "We write C++, C# and [C], or [C]/C++."),
    ("en", "C#", "We write C++, [C#] and C."),
    ("en", "C+", "We write C++."),
    ("en", "CD4-", "Only CD4+ cells and [CD4-] cells and [CD4−] cells have CD4."),
    ("en", "CD4+", "Only [CD4+] cells and CD4- cells have CD4."),
    ("en", "DOX", "Both [DOX]- and lime-induced harm."),
    ("en", ".NET", "See example.net or ASP.NET for [.NET] tools."),
    ("en", "R", "The R&D unit uses [R]."),
    ("en", "CO", "CO2 and CO₂ are not [CO]."),
    ("en", "CO2", "[CO2] and [CO₂] are not CO."),
    ("en", "Don", "Don't call [Don]'s wife."),
    ("en", "liver failure", "It hit the liver—failure came, the liver – failure came, liver--failure came."),
    ("en", "liver failure", "He died of [liver\nfailure] last year."),
    ("en", "Bose-Einstein", "A [Bose–Einstein] gas."),
    ("en", "paracetamol", "Take [para\u200bcetamol], [para\u2060cetamol] or [para\xadcetamol]\u200b now."),
    ("en", "paracetamol", "He was given some [para-\ncetamol] for it."),
    ("en", "Crohn's disease", "Is [Crohnʼs disease] or [Crohn´s disease] or [Crohn‘s disease] rare?"),
    ("en", "IL-2", "Levels of [IL−2] and [IL2] rose, not of IL-21."),
    ("en", "warfarin", "He took [warfarin]¹² daily."),
    ("en", "warfarin therapy", "He had [warfarin¹² therapy]."),
    ("en", "km", "It is 5 [km] long and covers 9 km²."),
    ("en", "email", "Send an [e-mail], two [e-mails] or an [email], not e mail."),
    ("en", "e-mail", "Send an [email] or two [emails]."),
    ("en", "inpatient", "The [in-patient] ward is for pain in patients."),
    ("en", "café", "The [cafe\u0301] is no cafe."),
    ("en", ".*", "A [.*] and a (b)."),
    ("en", "LED", "An RGB [LED] TV and a SAMSUNG [LED] screen led the market."),
    ("en", "pain", "He has SEVERE [PAIN] today and no [pain] now."),
    ("en", "seizure", "[SEIZURES] IN PORT\nPolice made a [seizure]."),
    ("en", "SEIZURES", "The patients had a [seizure]."),
    ("en", "MS", "Ms Smith has [MS]. It took 5 ms. Ms Jones came too."),
    ("en", "RAM", "Ask Ram, or Ram, or Ram, or Ram if a ram has [RAM] or no [RAM]."),
    ("en", "ace inhibitor", "An ace takes no [ACE inhibitor]."),
    ("en", ".NET", "We use [.NET] to the end. NET gains came."),
    ("en", "HIV", "He has [HIV].The man has [HIV].¹² We left."),
    ("en", "ADR", "The [ADR]+LOS group."),
    ("en", "CD4", "The [CD4] gene and CD4⁻ cells."),
    ("en", "CD4 cells", "The CD4- cells and the [CD4 cells]."),
    ("en", "warfarin", "He took [warfarin].¹² She took [warfarin].12 We did not."),
    ("en", "warfarin therapy", "He had [warfarin¹,² therapy] and [warfarin¹⁻³ therapy]."),
    ("en", "MS", "He has [MS]¹² now."),
    ("en", "CO2", "The [CO²] level rose."),
    ("en", "Crohn's disease", "Is [Crohn‛s disease] or [Crohnʻs disease] rare?"),
    ("en", "paracetamol", "Take [para\u2063cetamol] now."),
    ("en", "paracetamol", "He took [para-\r\n  cetamol] and [para\xad\ncetamol] today."),
    ("en", "TNF-alpha", "Levels of [TNF-\nalpha] rose."),
    ("en", "COVID-19", "He had [COVID-\n19] then."),
    ("en", "liver failure", "He had [liver\nfailure]"),
    ("en", "liver failure", "Diseases of the liver\nFailure is rare."),
    ("en", "New York", "He moved to [New\nYork] last year."),
    ("en", "New York", "What is New\n\nYork has a minster."),
    ("en", "email", "Send two [e-mails] now."),
    ("ko", "Boston", "나는 [Boston]에서 일한다."),
    ("ru", "СПИД", "Это [СПИД], а не вирус [СПИДа]."),
    ("tr", "kitap", "Bir [KİTAP] aldım ve [kitap] iyi."),
    ("de", "CSU", "Der CDU-[CSU]-Streit."),
    ("de", "Stadt", "Der Streit in den [Städten]."),
    ("tr", "Ankara", "[Ankara]'da yaşıyor ve [ANKARA]’YA gidiyor."),
    ("tr", "Ankara'da", "[Ankara] büyük."),
    ("tr", "ışık", "Burada [IŞIK] var. [Işık] yandı ama işik yok."),
    ("tr", "IŞIK", "Burada [ışık] var."),
    ("tr", "istanbul", "[İSTANBUL] ve [İstanbul]."),
    ("zh", "Boston", "我在[Boston]工作。"),
    ("zh", "北京", "他在[北京]大学读书。"),
]


def member(term, *aliases):
    return {"term": term, "aliases": list(aliases), "code": None}


def unmarked(marked):
    """The text, and the spans that were in brackets."""
    places = [at for at, character in enumerate(marked) if character in "[]"]
    bounds = [at - number for number, at in enumerate(places)]
    return marked.replace("[", "").replace("]", ""), list(zip(bounds[::2], bounds[1::2], strict=True))


@pytest.mark.parametrize("analyzer", ["plain", "spacy"])
@pytest.mark.parametrize(("language", "phrase", "marked"), CASES)
def test_every_way_of_looking_finds_the_same(language, phrase, marked, analyzer):
    document, expected = unmarked(marked)
    text = analysed([blocks_in_place(document)], language, analyzer if language in ("en", "de") else "plain")
    words = index_words(text)
    assert [(one["start"], one["end"]) for one in lines(text, words, find(words, [phrase]))] == expected
    assert list(zip(*find_members(words, [member(phrase)]).characters(words), strict=True)) == expected
    assert with_usage(text, words, [member(phrase)])[0]["count"] == len(expected)
    # Of a long list, only the members that the text may have are looked for.
    for like, others in product((None, words), ([], [member("zzz")] * 301)):
        [tagged] = tag_texts([document], {"set": Gazetteer([*others, member(phrase)])}, language, like)
        assert [(one["start"], one["end"]) for one in tagged] == expected
    terms = index_terms(text, words)
    for term in map(terms.entry, range(len(terms))):
        assert term["count"] == len(find(words, [term["term"]])) > 0, term


@pytest.mark.parametrize(("language", "phrase", "marked"), [case for case in CASES if "\n" not in case[2]])
def test_a_relation_takes_the_mentions_for_its_arguments(language, phrase, marked):
    document, expected = unmarked("Zebra " + marked.replace(". ", ". Zebra "))
    text = analysed([document], language, "plain")
    words, sides = index_words(text), (Argument({"zebra": []}), Argument({phrase: []}))
    tails = index_candidates(text, words, sides).mentions.tail
    assert list(zip(tails.start, tails.end, strict=True)) == expected


def test_a_text_without_lemmas_has_the_forms_of_members_and_of_the_corpus():
    like = index_words(analysed(["The women took drugs and pills. A woman took a drug and a statin."]))
    documents = documents_of(["The women gave gliflozins to mice with Bates, and took no statins."])
    text = with_guessed_lemmas(analyse(analyzer_for("en"), documents, Wanted.POS), like)
    members = ["woman", "gliflozin", "mouse", "bate"]
    words = index_words(text, like=like, wanted=members)
    assert find(words, members).phrase.tolist() == [0, 1, 2]
    assert len(find(words, ["statin"])) == 1


def test_a_term_is_shown_in_a_spelling_that_finds_it():
    text = analysed(["SEVERE PAIN clinics open. They pain us."], analyzer="plain")
    words = index_words(text)
    terms = index_terms(text, words)
    assert terms.ids(words, terms.term.to_pylist()).tolist() == list(range(len(terms)))


def test_a_list_in_capitals_is_known_by_words_that_the_text_lacks():
    members = Gazetteer([member("PAIN"), member("HEADACHE"), member("VOMITING")])
    assert [one["text"] for one in tag_texts(["He has pain."], {"a": members}, "en")[0]] == ["pain"]


def test_a_member_counts_nested_aliases_once():
    text = analysed(["Germany met West Germany.", "West Germany won.", "West Germany won."], analyzer="plain")
    members = [member("Germany", "West Germany", "GERMANY"), member("West")]
    assert [one["count"] for one in with_usage(text, index_words(text), members)] == [4, 3]


def test_tagging_takes_the_longest_member_and_knows_a_dictionary():
    members = [member("renal failure"), member("acute renal failure"), member("mice")]
    texts = ["Acute renal failures and renal failure in a mouse.", "", "Nothing."]
    sets = {
        "a": Gazetteer(members),
        "b": Gazetteer([]),
        "c": Gazetteer([*[member("zzz")] * 301, member("mice")]),
    }
    tagged = [[one["text"] for one in found] for found in tag_texts(texts, sets, "en")]
    assert tagged == [["Acute renal failures", "renal failure", "mouse", "mouse"], [], []]
