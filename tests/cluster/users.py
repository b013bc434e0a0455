"""Users who fill one corpus after another, and hold each against what the server has acknowledged."""

import itertools
import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import termloom
from termloom.jobs import submit
from tests.cluster import audit
from tests.crawling import Crawler
from tests.markers import marker_word, markers_in
from tests.results import assert_same, relation_rows
from tests.sample import DRUGS, SELLERS, reports
from tests.waiting import eventually_none

_BATCH_DOCUMENTS = 1500  # Two shards.
_BATCHES_A_CORPUS = 2
_MARKED_EVERY = 250
_JUDGEMENTS = 6
_JOB_SECONDS = 900
_OUTAGES = ("unreachable", "storage_unavailable", "not_ready", "refreshing", "changed_meanwhile")
_RELATION = {
    "head_set": "sellers",
    "tail_set": "judged",
    "seed_pairs": [["dealer", one] for one in DRUGS[:2]],
}
_numbers = itertools.count()


class User(threading.Thread):
    """`done` counts what has been acknowledged and then found intact."""

    def __init__(self, name, cluster, key, backends):
        super().__init__(name=name, daemon=True)
        self._backends, self._folder = backends, cluster.folder
        # The client's own retries, with their Idempotency-Keys, are all that carries a change through.
        self.client = termloom.Client(cluster.url, key, retries=300, timeout=60)
        self._crawler = Crawler(cluster.url, key, _OUTAGES, _JOB_SECONDS)
        self.has_model, self.stopping = threading.Event(), threading.Event()
        self.job_ids, self.done, self.error = set(), Counter(), None

    def run(self):
        try:
            while not self.stopping.is_set():
                self._begin_corpus()
                for _ in range(_BATCHES_A_CORPUS):
                    with ThreadPoolExecutor(1) as pool:
                        judging = pool.submit(self._judge)
                        self._add_batch()
                        self._delete_and_replace()
                        judging.result()
                    if self.stopping.is_set():
                        break
                self._check_corpus()
                self._delete_corpus()
        except Exception as error:
            self.error = error

    def _begin_corpus(self):
        self._corpus = self.client.corpora.create(f"corpus-{next(_numbers)}", language="en", analyzer="plain")
        self._corpus.sets.create("sellers", SELLERS)
        self._set = self._corpus.sets.create("judged", DRUGS[:2])
        self._texts, self._gone, self._jobs, self._relation = {}, set(), [], None
        self._verdicts, self._changes = dict.fromkeys(DRUGS[:2], "accept"), 1

    def _add_batch(self):
        batch, before = list(reports(_BATCH_DOCUMENTS, next(_numbers))), len(self._texts)
        self._marked = [_mark(report) for report in batch[::_MARKED_EVERY]]
        upload, build = self._upload(batch), self._noted(self._corpus.build())
        while not upload.reload(wait=0.3).finished:
            assert self._corpus.reload().fields["documents"] in (before, len(self._texts)), (
                "An upload shows in part"
            )
        assert upload.wait()["added"] == _BATCH_DOCUMENTS
        assert build.wait(_JOB_SECONDS)["model"]["documents"] == len(self._texts)
        self._relation = self._relation or self._create_relation("sells")
        self.has_model.set()
        self.done.update(batches=1, documents=_BATCH_DOCUMENTS)

    def _delete_and_replace(self):
        named, filtered, replaced = (self._marked[place] for place in (0, 1, -1))
        gone = markers_in(" ".join(self._texts.pop(one["id"]) for one in (named, filtered, replaced)))
        deletions = [
            self._noted(self._corpus.documents.delete([named["id"]])),
            self._noted(self._corpus.documents.delete(where={"source": filtered["source"]})),
        ]
        replacement = self._upload([_mark({"id": replaced["id"], "text": "The case was closed."})])
        assert [job.wait(_JOB_SECONDS)["deleted"] for job in deletions] == [1, 1]
        assert replacement.wait(_JOB_SECONDS)["replaced"] == 1
        assert not [line for word in gone for line in self._corpus.concordance(word)]
        self._gone |= gone
        self.done.update(removals=3)

    def _judge(self):
        """The relation's tails come and go."""
        for _ in range(_JUDGEMENTS):
            term = DRUGS[2 + self._changes % 4]
            verdict = "reject" if self._verdicts.get(term) == "accept" else "accept"
            self._set.judge(**{verdict: [term]})
            self._verdicts[term], self._changes = verdict, self._changes + 1
            if self._relation:
                candidates = self._noted(self._set.start_expansion(limit=10)).wait(_JOB_SECONDS)["candidates"]
                assert {found["term"] for found in candidates} & set(DRUGS)
            time.sleep(1.5)
        self.done.update(judgements=_JUDGEMENTS)

    def _check_corpus(self):
        """Everything that was acknowledged is there, once, and nothing that was deleted."""
        corpus, live = self._corpus, markers_in(" ".join(self._texts.values()))
        self._settle()
        assert corpus.reload().fields["up_to_date"] and self._relation.reload().fields["stale"] == []
        audit.check_storage(self._backends, live, self._gone, _JOB_SECONDS)

        stored = _downloaded(lambda: list(corpus.transport.lines(f"{corpus.path}/export")))
        assert_same([(row["id"], row["text"]) for row in stored], self._texts.items())
        members = sorted(term for term, verdict in self._verdicts.items() if verdict == "accept")
        assert sorted(self._set.reload().members) == members
        assert len(list(self._set.history())) == self._changes
        fresh = self._create_relation("fresh")
        assert_same(*(_downloaded(partial(relation_rows, one)) for one in (self._relation, fresh)))
        assert sorted({pair["tail"] for pair in _downloaded(lambda: list(fresh.pairs()))}) == members

        # An archive that a fault breaks off keeps the corpus's files for another ten minutes.
        skipped = () if self.stopping.is_set() else ("/v1/corpora/{corpus}/archive",)
        values = {"term": [*live, "closed"], "prefix": ["qz"], "export": []}
        shown = set()
        for _, response in self._crawler.answers(values, skipped):
            shown |= markers_in(response.content)
            assert not shown & self._gone, f"{response.url} holds {shown & self._gone}"
        assert live <= shown

        self._settle()
        jobs = list(self.client.jobs.list(corpus.name))
        assert sorted(job.id for job in jobs if job.kind != "refresh") == sorted(job.id for job in self._jobs)
        self.job_ids |= {job.id for job in jobs}
        self.done.update(corpora=1)

    def _delete_corpus(self):
        try:
            self._corpus.delete()
        except termloom.ApiError as error:  # The answer to an earlier attempt was lost.
            assert error.code == "corpus_not_found"

    def _settle(self):
        eventually_none(lambda: list(self.client.jobs.list(unfinished=True)), _JOB_SECONDS, 0.5)

    def _upload(self, rows):
        path = self._folder / f"{next(_numbers)}.jsonl"
        path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        self._texts |= {row["id"]: row["text"] for row in rows}
        return self._noted(self._corpus.upload([path]))

    def _create_relation(self, name):
        job = submit(self._corpus.transport, f"{self._corpus.path}/relations", {"name": name, **_RELATION})
        self._noted(job).wait(_JOB_SECONDS)
        return self._corpus.relations.get(name)

    def _noted(self, job):
        self._jobs.append(job)
        return job


def _mark(report):
    report["source"] = marker_word(next(_numbers))
    report["text"] += f" The dealer sold cocaine to {report['source']}."
    return report


def _downloaded(download):
    """The client leaves it to its caller to repeat a download that broke off."""
    while True:
        try:
            return download()
        except termloom.ConnectionFailed as error:
            assert error.code == "download_broken"
