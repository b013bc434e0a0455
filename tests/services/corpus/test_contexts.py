import numpy as np
import pytest

from termloom_services.corpus.contexts import NO_WORD, WINDOWS, Contexts, columns_of, count_contexts
from termloom_services.corpus.matching import NO_MATCHES, Matches
from tests.services.analysed import analysed, words_of

SENTENCES = [
    "With insulin, doctors treated the kidney failure.",
    "The rash was treated with steroids and aspirin.",
    "Nurses gave aspirin",
]


@pytest.fixture(scope="module")
def text():
    return analysed(SENTENCES)


def around(text, *phrases):
    """The contexts of each phrase's first occurrence."""
    forms, start, end = [word.form for word in words_of(text)], [], []
    for words in map(str.split, phrases):
        start.append(next(at for at in range(len(forms)) if forms[at : at + len(words)] == words))
        end.append(start[-1] + len(words))
    return Contexts(
        text, text.tags.lemma.take, Matches(np.arange(len(start)), np.array(start), np.array(end))
    )


def forms_at(text, tokens):
    return text.tokens.forms.take(text.tokens.form[tokens]).to_pylist()


def test_windows_are_shared_where_the_words_are(text):
    windows = dict(zip(WINDOWS, around(text, "insulin", "steroids").windows(), strict=True))
    assert [window for window, (one, other) in windows.items() if one == other] == [(-1,)]


def test_no_context_crosses_a_sentence(text):
    contexts = around(text, "With", "The rash", "Nurses gave aspirin")
    assert contexts.word_beside(-1).tolist() == [NO_WORD] * 3
    assert (contexts.word_beside(1) == NO_WORD).tolist() == [False, False, True]
    left, _ = contexts.nearest(np.ones(len(text.tokens.form), bool))
    assert len(set(left)) == 1


def test_the_nearest_content_word_comes_with_its_link(text):
    content = np.array([word.lemma == "treat" for word in words_of(text)])
    left, _ = around(text, "kidney", "failure", "steroids").nearest(content)
    assert left[0] == left[1] != left[2]  # "treated the", "treated with"


def test_the_head_of_a_span_need_not_be_its_last_word(text):
    assert forms_at(text, around(text, "kidney failure", "steroids and aspirin").heads()) == [
        "failure",
        "steroids",
    ]


def test_passives_and_lists_have_the_governor_of_the_plain_wording(text):
    phrase, context = around(text, "kidney failure", "rash", "insulin", "aspirin").governors()
    assert phrase.tolist() == [0, 1, 2, 3]
    assert context[0] == context[1] != context[2] == context[3]


def test_dependencies_leave_the_span(text):
    phrase, _, other = around(text, "kidney failure", "failure").dependencies()
    assert sorted(forms_at(text, other[phrase == 0])) == ["the", "treated"]
    assert sorted(forms_at(text, other[phrase == 1])) == ["kidney", "the", "treated"]


def test_without_spans_or_parses_there_are_no_dependencies(text):
    for contexts in (
        Contexts(text, text.tags.lemma.take, NO_MATCHES),
        around(analysed(["a b"], analyzer="plain"), "b"),
    ):
        assert len(contexts.dependencies()[0]) == len(contexts.governors()[0]) == 0


def test_contexts_are_counted_by_phrase(text):
    before = next(around(text, "insulin", "steroids", "rash").windows())
    keys, counts = count_contexts([(np.array([0, 0, 1]), before)], 3)
    assert counts[:, columns_of(before[1:], keys)].toarray().tolist() == [[2, 0], [0, 1], [0, 0]]
    with pytest.raises(ValueError, match="at once"):
        count_contexts([], 10**6)
