"""What every analyzer promises. A test class inherits this, with the fixtures `analyzer` and `sample`."""

import unicodedata
from itertools import pairwise

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from termloom_services.analysis.analyzer import Wanted
from termloom_services.analysis.sentences import LONGEST_SENTENCE
from termloom_services.analysis.shards import analyse, tokenize
from termloom_services.annotation import Dep, Entity, Text
from termloom_services.arrays import tables
from tests.services.analysed import documents_of, words_of

PIECES = [*"ab Ü7 .,!?\"'()-\n\t\xa0。中ب\u0301😀", "Dr.", " The ", "n't", "http://a.b/c", "\r\n", "\u2028"]


def check_tokens(texts, tokens):
    assert len(tokens.document_starts) == len(texts) + 1
    for text, (first, last) in zip(texts, pairwise(tokens.document_starts), strict=True):
        spans = []
        for sentence in range(first, last):
            a, b = tokens.sentence_starts[sentence : sentence + 2]
            assert 0 < b - a <= LONGEST_SENTENCE + 1
            written = tokens.sentences[sentence].as_py()
            assert written == text[tokens.start[a] : tokens.end[b - 1]]
            assert len(written.splitlines()) == 1
            gap = text[spans[-1][1] : tokens.start[a]] if spans else "\n"
            assert tokens.opens_block[sentence] == (len(f"<{gap}>".splitlines()) > 1)
            spans += zip(tokens.start[a:b].tolist(), tokens.end[a:b].tolist(), strict=True)
        # The words of a multi-word token share a span.
        kept = "".join(text[start:end] for start, end in dict.fromkeys(spans))
        assert "".join(kept.split()) == "".join(text.split())
    forms = tokens.forms.to_pylist()
    assert len(set(forms)) == len(forms) == len(np.unique(tokens.form))
    assert all(form and unicodedata.is_normalized("NFC", form) for form in forms)


def check_layers(text):
    assert text.tags.covered.all()
    assert all(text.tags.lemmas.take(text.tags.lemma).to_pylist())
    kind, begins = text.entities.kind, text.entities.begins
    assert not (begins & (kind == Entity.NONE)).any()
    for sentence, (a, b) in enumerate(pairwise(text.tokens.sentence_starts)):
        head, dep = np.arange(b - a) + text.parses.head[a:b], text.parses.dep[a:b]
        if not text.parses.covered[sentence]:
            assert not dep.any() and not text.parses.head[a:b].any()
            continue
        [root] = np.flatnonzero(dep == Dep.ROOT)
        assert dep.all() and head.min() >= 0
        for _ in range(10):
            head = head[head]
        assert (head == root).all()


class AnalyzerContract:
    def test_tokens_cover_the_text_and_layers_are_well_formed(self, analyzer, sample):
        texts = [" ".join(sample), "", f"  {sample[0]}\r\n\n{sample[1]}\t", " \n "]
        text = analyse(analyzer, documents_of(texts))
        check_tokens(texts, text.tokens)
        check_layers(text)
        assert text.tokens.sentences.to_pylist() == [*sample, *sample[:2]]
        assert text.repeated.tolist() == [False] * len(sample) + [True, True]

    def test_a_document_is_analysed_alike_in_any_company(self, analyzer, sample):
        alone, later = (analyse(analyzer, documents_of(texts)) for texts in (sample[-1:], sample))
        size = len(alone.tokens.form)
        assert words_of(alone) == words_of(later)[-size:]

    def test_what_is_wanted_is_given_without_the_rest(self, analyzer, sample):
        whole = words_of(analyse(analyzer, documents_of(sample)))
        for wanted, column in (
            (Wanted.ENTITIES, "entity"),
            (Wanted.LEMMAS, "lemma"),
            (Wanted.PARSES, "head"),
        ):
            text = analyse(analyzer, documents_of(sample), wanted)
            assert [getattr(word, column) for word in words_of(text)] == [
                getattr(word, column) for word in whole
            ]

    def test_no_documents_and_empty_ones_give_a_text_that_can_be_stored(self, analyzer, tmp_path):
        for texts in ([], ["", "\n"]):
            tables.save(analyse(analyzer, documents_of(texts)), tmp_path)
            stored = tables.load(Text, tmp_path)
            assert (len(stored.documents), len(stored.tokens.form)) == (len(texts), 0)

    def test_a_long_run_without_punctuation_is_cut_and_kept_whole(self, analyzer, sample):
        texts = [" ".join([sample[0][:-1]] * 400), "x" * 5000]
        check_tokens(texts, tokenize(analyzer, documents_of(texts)))

    def test_any_text(self, analyzer):
        @settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
        @given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=8))
        def check(texts):
            text = analyse(analyzer, documents_of(texts))
            check_tokens(texts, text.tokens)
            check_layers(text)

        check()
