"""The properties that hold of a corpus, whatever was done to it."""

import itertools
import json

import pytest

import termloom
from tests.crawling import Crawler
from tests.leftovers import deleted_but_mapped
from tests.markers import markers_in, markers_in_files, misspelled
from tests.property.actions import OPEN, RELATIONS, SETS, THESAURUS
from tests.property.author import masked
from tests.property.expectations import JOB_SECONDS
from tests.results import assert_same, relation_rows
from tests.sample import DRUGS
from tests.waiting import eventually_none

_CLEANUP_SECONDS = 90


class Checks:
    def __init__(self, server, client, corpus, expected):
        self._server, self._client, self._corpus, self._expected = server, client, corpus, expected
        self.crawler = Crawler(server.url, server.key)

    def settle(self):
        eventually_none(lambda: list(self._client.jobs.list(unfinished=True)), JOB_SECONDS, 0.2)
        failures = [
            job.fields for job in self._client.jobs.list() if job.error and job.error["status"] >= 500
        ]
        assert not failures

    def once_settled(self):
        self.settle()
        self.storage_holds_nothing_deleted()
        self.results_equal_fresh_ones()
        self.nothing_is_lost()

    def answers_hold_nothing_deleted(self):
        """Gives the markers that each route, and each kind of job, does show."""
        gone, shown = self._expected.gone(), {}
        eventually_none(lambda: self._corpus.reload().fields["masking"], JOB_SECONDS)
        words = sorted(marker for marker in self._expected.sent if " " not in marker)
        near = [misspelled(word) for word in words if word in gone][-3:]
        jobs = list(self._client.jobs.list())
        values = {
            "term": ["sold", "of", "in"],
            "prefix": ["qz", *{marker.split()[0] for marker in sorted(gone) if " " in marker}],
            "word": [*DRUGS[:3], "dealer", "sold", *near],
            "export": [
                job.result["id"] for job in jobs if job.kind == "vector_export" and "id" in (job.result or {})
            ],
        }
        listed = ((job.kind, f"The {job.kind} job", json.dumps(job.fields).encode()) for job in jobs)
        crawled = (
            (route, response.url, response.content) for route, response in self.crawler.answers(values)
        )
        for place, address, content in itertools.chain(listed, crawled):
            shown.setdefault(place, set()).update(found := markers_in(content))
            if leaked := found & gone:
                (kept := self._server.data.parent / "leak").write_bytes(content)
                pytest.fail(f"{address} holds {leaked}; see {kept}")
        return shown

    def storage_holds_nothing_deleted(self):
        """With no further call. That the scan sees what is there is shown by the markers that are alive."""
        gone, live, data = self._expected.gone(), self._expected.live(), self._server.data

        def left():
            found = markers_in_files(data)
            assert live <= found.keys()
            return {found[marker]: marker for marker in gone & found.keys()} or deleted_but_mapped(data)

        eventually_none(left, _CLEANUP_SECONDS, 0.5)

    def nothing_is_lost(self):
        expected, corpus = self._expected, self._corpus
        stored = list(corpus.transport.lines(f"{corpus.path}/export"))
        assert_same(stored, expected.documents().values())
        for name, verdicts in expected.terms.items():
            found = corpus.sets.get(name)
            judged = {row["term"] for row in found.details() if row["source"] != "growth"}
            assert judged == {term for term, verdict in verdicts.items() if verdict == "accept"}
            assert set(found.fields["rejected"]) == {
                term for term, verdict in verdicts.items() if verdict == "reject"
            }
        for name, verdicts in expected.mentions.items():
            found = {row["id"]: row["judgement"] for row in corpus.relations.get(name).judgements()}
            assert_same(found.values(), (f"{verdict}ed" for verdict in verdicts.values()))
            for id, verdict in verdicts.items():  # A mention gets another id when its sentence is masked.
                sentence = expected.sentences[id]
                assert found.get(id) == f"{verdict}ed" or masked(sentence, expected.masks) != sentence
        found = {
            frozenset((row["headword"], row["term"])): row["verdict"]
            for row in corpus.thesauri.get("words").judgements()
        }
        assert found == {frozenset(pair): verdict for pair, verdict in expected.pairs.items()}

    def results_equal_fresh_ones(self):
        """On the same model, since its training is not repeatable."""
        corpus = self._corpus.reload()
        assert corpus.fields["up_to_date"] or self._expected.awaits_build or not self._expected.documents()
        if not corpus.fields["model"]:
            return
        self._assert_mentions_stand_as_judged()
        for name, definition in RELATIONS.items():
            self._compare_relation(corpus.relations.get(name), definition)
        kept = corpus.thesauri.get("words")
        self._assert_is_current(kept)
        fresh = corpus.thesauri.create("fresh", JOB_SECONDS, **THESAURUS)
        for pair, verdict in self._expected.pairs.items():
            fresh.judge(**{verdict: [pair]})
        assert_same(kept.entries(), fresh.entries())
        fresh.delete()

    def stale_answers_say_so(self):
        """Right after an input has changed. An export waits instead."""
        relation = self._corpus.relations.get("sells")
        page = self._corpus.transport.call("GET", f"{relation.path}/pairs", params={"limit": 1000})
        exported = list(relation.pairs())
        self.settle()
        assert_same(exported, relation.pairs())
        if not page["stale"]:
            assert_same(page["items"], exported)

    def text_equals_a_fresh_corpus(self, folder):
        """In all that training has no part in."""
        corpus, documents = self._corpus, self._expected.documents()
        stored = list(corpus.transport.lines(f"{corpus.path}/export"))
        (path := folder / "fresh.jsonl").write_text(
            "".join(f"{json.dumps(documents[row['id']])}\n" for row in stored)
        )
        fresh = self._client.corpora.create("fresh", [path], "en", corpus.fields["analyzer"])
        fresh.build().wait(JOB_SECONDS)
        for name in SETS:
            found = corpus.sets.get(name).fields  # Names that are only linked to members come last.
            fresh.sets.create(name, found["members"][: found["counts"]["accepted"]]).judge(
                reject=found["rejected"]
            )
        synonyms = fresh.thesauri.create("words", JOB_SECONDS, **THESAURUS)  # Key phrases fold them.
        for row in corpus.thesauri.get("words").judgements():
            synonyms.judge(**{row["verdict"]: [(row["headword"], row["term"])]})
        for read in (
            lambda one: one.terms.list(fragments=True),
            lambda one: one.terms.key_phrases(500).wait(JOB_SECONDS)["phrases"],
            lambda one: one.glossary.concepts(),
            lambda one: one.concordance("sold"),
            lambda one: [line for name in SETS if name != OPEN for line in one.sets.get(name).mentions()],
            lambda one: b"".join(one.export("conllu")).decode().splitlines(),
        ):
            assert_same(read(corpus), read(fresh))
        fresh.delete()

    def _assert_mentions_stand_as_judged(self):
        stored, documents = self._corpus.sets.get(OPEN), self._expected.documents()
        found = {(one["document"], one["start"], one["end"]) for one in stored.mentions(min_confidence=0)}
        for one in stored.judged_mentions():
            assert documents[one["document"]]["text"][one["start"] : one["end"]] == one["text"]
            assert ((one["document"], one["start"], one["end"]) in found) == (one["verdict"] == "accept")

    def _compare_relation(self, kept, definition):
        if kept.fields["error"]:  # Its seeds have gone with their documents.
            with pytest.raises(termloom.JobFailed) as failure:
                self._corpus.relations.create("fresh", JOB_SECONDS, **definition)
            assert failure.value.code == kept.fields["error"]["code"]
            return
        self._assert_is_current(kept)
        fresh = self._corpus.relations.create("fresh", JOB_SECONDS, **definition)
        matched = [row for row in kept.judgements() if row["matched"]]
        verdicts = {
            one: [row["id"] for row in matched if row["judgement"] == f"{one}ed"]
            for one in ("accept", "reject")
        }
        fresh.judge(**verdicts, timeout=JOB_SECONDS)
        assert_same(relation_rows(kept), relation_rows(fresh))
        fresh.delete()

    def _assert_is_current(self, result):
        """Before any export, which would start a refresh that was missed."""
        assert result.fields["model"]["number"] == self._corpus.fields["model"]["number"]
        assert {one["cause"] for one in result.fields["stale"]} <= {"documents_added"}
        assert not (result.fields["stale"] and self._corpus.fields["up_to_date"])
