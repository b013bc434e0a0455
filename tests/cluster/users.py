"""Users who upload, build and judge, and who remember what the server has acknowledged."""

import json
import threading
import time

import termloom
from tests.sample import DRUGS, reports

BATCH_DOCUMENTS = 1500  # Two shards.
_BATCHES_A_CORPUS = 3
_JUDGEMENTS = 6
_JOB_SECONDS = 600


class User:
    def __init__(self, name, url, key, folder):
        self.name, self._folder = name, folder
        # The client's own retries, with their Idempotency-Keys, are all that carries a user through.
        self.client = termloom.Client(url, key, retries=30, timeout=60)
        self.jobs, self.batches, self.judged = [], {}, {}
        self._cycles, self._threads, self._errors = 0, [], []
        self._corpus = None

    def work(self):
        """Starts an upload with its build, and some judging, unless the last are still under way."""
        if self._errors:
            raise self._errors[0]
        if not any(thread.is_alive() for thread in self._threads):
            if self._cycles % _BATCHES_A_CORPUS == 0:
                self._begin_corpus()
            self._cycles += 1
            self._threads = [
                threading.Thread(target=self._guarded, args=[task], daemon=True)
                for task in (self._upload_and_build, self._judge)
            ]
            for thread in self._threads:
                thread.start()

    def rest(self):
        for thread in self._threads:
            thread.join()
        if self._errors:
            raise self._errors[0]

    def check(self):
        """Everything that was acknowledged is there, once."""
        assert sorted(job.id for job in self.client.jobs.list()) == sorted(job.id for job in self.jobs)
        for name, batches in self.batches.items():
            corpus = self.client.corpora.get(name)
            stored = [json.loads(line) for line in b"".join(corpus.export()).splitlines()]
            sent = [report for seed in batches for report in reports(BATCH_DOCUMENTS, seed)]
            assert sorted((row["id"], row["text"]) for row in stored) == sorted(
                (row["id"], row["text"]) for row in sent
            )
            assert corpus.fields["up_to_date"] and corpus.fields["model"]["number"] == len(batches)
            judged = corpus.sets.get("judged")
            assert sorted(judged.members) == sorted([*DRUGS[:2], *self.judged[name]])
            assert len(list(judged.history())) == 1 + len(self.judged[name])

    def _begin_corpus(self):
        self._corpus = self.client.corpora.create(f"corpus-{self._cycles}", language="en", analyzer="plain")
        self._set = self._corpus.sets.create("judged", DRUGS[:2])
        self.batches[self._corpus.name], self.judged[self._corpus.name] = [], []

    def _upload_and_build(self):
        path, batches = self._folder / f"{self.name}.jsonl", self.batches[self._corpus.name]
        path.write_text(
            "".join(f"{json.dumps(report)}\n" for report in reports(BATCH_DOCUMENTS, self._cycles))
        )
        upload, build = self._corpus.upload([path]), self._corpus.build()
        self.jobs += [upload, build]
        batches.append(self._cycles)
        while not upload.reload(wait=0.3).finished:
            assert self._corpus.reload().fields["documents"] % BATCH_DOCUMENTS == 0, "An upload shows in part"
        assert upload.wait()["added"] == BATCH_DOCUMENTS
        model = build.wait(_JOB_SECONDS)["model"]
        assert (model["number"], model["documents"]) == (len(batches), len(batches) * BATCH_DOCUMENTS)

    def _judge(self):
        has_model = self._corpus.reload().fields["model"]
        for number in range(_JUDGEMENTS):
            term = f"term {self._cycles} {number}"
            self._set.judge(accept=[term])
            self.judged[self._corpus.name].append(term)
            if has_model:
                self.jobs.append(round_ := self._set.start_expansion(limit=10))
                assert {found["term"] for found in round_.wait(_JOB_SECONDS)["candidates"]} & set(DRUGS)
            time.sleep(0.7)

    def _guarded(self, task):
        try:
            task()
        except Exception as error:
            self._errors.append(error)
