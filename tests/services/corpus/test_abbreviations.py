import pytest

from termloom_services.corpus.abbreviations import (
    ambiguous_short_forms,
    find_abbreviations,
    locate_abbreviations,
)
from tests.services.analysed import analysed


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We met on the Tennessee Titans Tour (TTT).", [("TTT", "Tennessee Titans Tour")]),
        ("Rats were treated with doxorubicin (DOX, 5 mg).", [("DOX", "doxorubicin")]),
        ("We saw two adverse drug reactions(ADRs).", [("ADRs", "adverse drug reactions")]),
        ("An MRI (magnetic resonance imaging) was made.", [("MRI", "magnetic resonance imaging")]),
        ("She left the Organization of American States (OAS).", [("OAS", "Organization of American States")]),
        ("They inhaled carbon tetrachloride (CCl4).", [("CCl4", "carbon tetrachloride")]),
        ("We gave 5,7-dihydroxytryptamine (5,7-DHT).", [("5,7-DHT", "5,7-dihydroxytryptamine")]),
        (
            "Both heart rate (HR) and blood pressure (BP) fell.",
            [("BP", "blood pressure"), ("HR", "heart rate")],
        ),
        ("It is listed in ICD-11 (ICD).", []),
        ("He was born in London (UK).", []),
        ("We looked at tests (AT).", []),
        ("(AB) opens this sentence, and () is empty.", []),
        ("There are no brackets.", []),
    ],
)
def test_definitions(sentence, expected):
    assert find_abbreviations(analysed([sentence], analyzer="plain")) == expected


def test_spellings_of_one_long_form_are_no_ambiguity():
    definitions = [
        ("ADR", "adriamycin"),
        ("ADR", "adverse drug reaction"),
        ("CT", "computed tomography"),
        ("CT", "Computed tomographies"),
    ]
    assert ambiguous_short_forms(definitions) == {"adr"}


def test_each_definition_is_located_in_its_document():
    texts = [
        "He joined an Institute in Tehran (Iran).",
        "It rained. We gave doxorubicin (Dox) before an MRI (magnetic resonance imaging).",
    ]
    texts.append("Their heart  rate (HR) fell.")
    text = analysed(texts, analyzer="plain")
    found = locate_abbreviations(text)
    assert found.short.to_pylist() == ["Dox", "MRI", "HR"]
    assert found.long.to_pylist() == ["doxorubicin", "magnetic resonance imaging", "heart  rate"]
    documents = text.tokens.document_of(found.sentence)
    for forms, starts in ((found.short, found.short_start), (found.long, found.long_start)):
        for form, document, start in zip(forms.to_pylist(), documents, starts, strict=True):
            assert texts[document].startswith(form, start)
