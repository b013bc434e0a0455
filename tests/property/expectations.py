"""What a corpus must hold, worked out from the calls alone."""

import json
from contextlib import suppress

import termloom
from tests.markers import markers_in
from tests.property.author import content, masked

JOB_SECONDS = 300


class Expectations:
    def __init__(self):
        self.masks = {}
        self.terms = {}  # For each set, term to verdict.
        self.mentions = {}  # For each relation, id to verdict.
        self.sentences = {}  # Of those ids.
        self.pairs = {}  # The thesaurus's pair to verdict.
        self.sent, self.typed = set(), set()  # The markers in documents, and those that a person has typed.
        self.awaits_build = False
        self._documents, self._pending = {}, []

    def follow(self, job, written=(), deleted=lambda report: False):
        """The job takes effect if it succeeds. Those on one corpus's documents run in order."""
        self.sent |= markers_in(json.dumps(written))
        self._pending.append((job, written, deleted))

    def documents(self):
        """By id, once the jobs that change them have ended."""
        for job, written, deleted in self._pending:
            with suppress(termloom.JobFailed):
                job.wait(JOB_SECONDS)
            assert not job.error or (job.kind, job.error["code"]) == ("build", "no_documents"), job.error
            if job.state == "succeeded" and job.kind == "build":
                self.awaits_build = False
            elif job.state == "succeeded":
                self._documents = {id: one for id, one in self._documents.items() if not deleted(one)}
                self._documents |= {one["id"]: one for one in written}
                self.awaits_build |= bool(written)
                self.typed |= markers_in(json.dumps(job.result.get("unknown")))
        self._pending.clear()
        return {
            id: content(one) | {"text": masked(one["text"], self.masks)}
            for id, one in self._documents.items()
        }

    def live(self):
        return markers_in(json.dumps(self.documents()))

    def gone(self):
        """Deleted, replaced or masked, or in an upload that was cancelled."""
        return self.sent - self.live() - self.typed
