from hypothesis import given, settings
from hypothesis import strategies as st

from termloom_services.export.concept_ids import PublishedIds, stable_ids
from termloom_services.export.concept_scheme import SchemeBuilder
from termloom_services.results.concepts import Concept
from termloom_services.results.thesaurus import Link, blank_entry, entry_id, suggestion


def publish(state, *groups):
    concepts = [Concept(entry_id(label, None), label, list(names)) for label, *names in groups]
    renamed, state = stable_ids(concepts, state)
    return {concept.label: concept for concept in renamed}, state


def test_an_id_outlasts_relabelling_merging_and_splitting():
    first, state = publish(PublishedIds({}, {}), ["anemia", "anaemia"], ["doxorubicin"], ["adriamycin"])
    second, state = publish(state, ["anaemia", "anemia"], ["doxorubicin", "adriamycin"])
    assert second["anaemia"].id == first["anemia"].id
    assert (second["doxorubicin"].id, second["doxorubicin"].replaces) == (
        first["doxorubicin"].id,
        [first["adriamycin"].id],
    )
    third, state = publish(state, ["adriamycin"], ["doxorubicin"])
    assert [third[label].id for label in third] == [first[label].id for label in third]
    assert "anemia" not in str(state)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.lists(st.lists(st.sampled_from("abcdef"), min_size=1, max_size=3), max_size=5), max_size=4)
)
def test_ids_are_distinct_and_a_repeated_export_is_the_same(history):
    state = PublishedIds({}, {})
    for groups in history:
        groups = list({group[0]: group for group in groups}.values())
        concepts, state = publish(state, *groups)
        assert len({concept.id for concept in concepts.values()}) == len(groups)
        assert publish(state, *groups) == (concepts, state)


def test_an_earlier_label_does_not_take_the_id_away():
    first, state = publish(PublishedIds({}, {}), ["DOX", "doxorubicin"])
    _, state = publish(state, ["doxorubicin", "DOX"])
    apart, _ = publish(state, ["DOX"], ["doxorubicin"])
    assert apart["doxorubicin"].id == first["DOX"].id != apart["DOX"].id


def test_a_guess_has_no_claim_to_an_id():
    entry = blank_entry("standby", "NOUN") | {"related": [suggestion("primary server", 0.01, Link.SYNONYM)]}
    [guessed], state = stable_ids(SchemeBuilder([entry]).concepts(), PublishedIds({}, {}))
    assert guessed.guesses == ["primary server"]
    assert publish(state, ["primary server"])[0]["primary server"].id != guessed.id
