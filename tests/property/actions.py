"""What users do to one corpus, mostly without waiting for it."""

import json
import time
from contextlib import contextmanager

import termloom
from tests.markers import markers_in
from tests.property.author import GLOSSARY, MASKS, SHELVES, Author, content
from tests.property.expectations import JOB_SECONDS, Expectations
from tests.sample import DRUGS, SELLERS

SETS = {"drugs": DRUGS[:4], "sellers": SELLERS[:3]}
OPEN = "drugs"
RELATIONS = {
    "sells": {
        "head_set": "sellers",
        "tail_set": "drugs",
        "seed_pairs": [["dealer", "cocaine"], ["dealer", "heroin"]],
    },
    "trades": {"seed_verbs": ["sell"]},
}
THESAURUS = {"min_count": 2}

_FIRST_REPORTS = 12
# What a call may meet while the corpus is empty or changing.
_REFUSALS = {"no_model", "relation_not_learned", "thesaurus_withdrawn", "unknown_mention", "unknown_span"}


@contextmanager
def _perhaps_refused():
    try:
        yield
    except termloom.ApiError as error:
        assert error.code in _REFUSALS, error.problem


class Actions:
    """Each public method is one. The seed settles all but the timing, and what depends on answers."""

    def __init__(self, client, corpus, chance, folder):
        self._client, self._corpus, self._chance, self._folder = client, corpus, chance, folder
        self._author, self.expected = Author(chance), Expectations()
        self._reports = []  # Those that are stored if no job is cancelled, oldest first.
        self._deleted, self._files = [], {}
        self._send(_FIRST_REPORTS)
        self.build().wait(JOB_SECONDS)
        self._sets = {
            name: corpus.sets.create(name, members, open=name == OPEN) for name, members in SETS.items()
        }
        self.expected.terms = {name: dict.fromkeys(members, "accept") for name, members in SETS.items()}
        self._sets["drugs"].grow(24, stop_at_drift=False).wait(JOB_SECONDS)
        self._relations = [
            corpus.relations.create(name, JOB_SECONDS, **one) for name, one in RELATIONS.items()
        ]
        self.expected.mentions = {name: {} for name in RELATIONS}
        self._thesaurus = corpus.thesauri.create("words", JOB_SECONDS, **THESAURUS)

    def upload(self):
        """New reports, perhaps with a corrected one, and with one that was deleted before."""
        again = [self._author.report(one["id"]) for one in self._some(self._reports, 0, 1)]
        self._send(self._chance.randint(1, 4), [*again, *self._some(self._deleted, 0, 1)])

    def send_file_again(self):
        """Without its first report, which therefore goes."""
        for path, written in self._some(list(self._files.items()), 1, 1):
            self._files[path] = written = [*written[1:], self._author.report()]
            self._upload(
                path, written, lambda one, name=path.name: one["file"] == name, on_conflict="replace"
            )

    def replace(self):
        report = self._author.report(*(one["id"] for one in self._some(self._reports + self._deleted, 1, 1)))
        self._follow(self._corpus.documents.put(**report), [report | {"file": None}])

    def delete_by_id(self):
        if ids := [one["id"] for one in self._some(self._reports, 1, 2)]:
            self._delete(lambda one: one["id"] in ids, ids=ids)

    def delete_by_filter(self):
        shelf = self._chance.randrange(SHELVES)
        self._delete(lambda one: one["meta"]["shelf"] == shelf, where={"shelf": shelf})

    def delete_by_file(self):
        name = self._chance.choice(list(self._files)[1:] or [*self._files]).name
        self._delete(lambda one: one["file"] == name, files=[name])

    def delete_all(self):
        self._delete(lambda one: True, where={"shelf": {"gte": 0}})

    def refill(self):
        self._send(_FIRST_REPORTS)

    def mask(self):
        name = self._chance.choice([name for name in MASKS if name not in self.expected.masks] or [*MASKS])
        self.expected.masks[name] = MASKS[name][0]
        self._corpus.add_masks(**{name: MASKS[name][0]})

    def build(self):
        self.expected.follow(job := self._corpus.build())
        return job

    def cancel(self):
        """The newest unfinished job or the oldest, whoever started it."""
        self._chance.choice([self.build, self.upload, self.delete_by_id, self.judge_set])()
        time.sleep(self._chance.choice([0, 0.1, 0.5]))
        place = self._chance.choice([0, -1])
        if unfinished := list(self._client.jobs.list(self._corpus.name, unfinished=True)):
            with _perhaps_refused():
                unfinished[place].cancel()

    def pause(self):
        time.sleep(self._chance.uniform(0, 2.5))

    def judge_set(self):
        name = self._chance.choice(["drugs", "drugs", "sellers"])
        terms = {"drugs": [*DRUGS[2:], *self._some(self._author.drugs, 6, 6)], "sellers": SELLERS[1:]}[name]
        for term in self._some(terms, 1, 3):
            verdict = self._chance.choice(["accept", "accept", "reject", "forget"])
            self._sets[name].judge(**{verdict: [term]})
            self.expected.terms[name][term] = verdict
            self.expected.typed |= markers_in(term)

    def judge_mentions(self):
        """By their places, so that nobody has typed the markers in them or around them."""
        verdict, place = self._chance.choice(["accept", "reject"]), self._chance.random()
        terms = self._some(self._author.drugs, 12, 12)
        with _perhaps_refused():
            if lines := [line for term in terms for line in self._corpus.concordance(term)]:
                self._sets[OPEN].judge_mentions(**{verdict: [lines[int(place * len(lines))]]})
            self._corpus.sets.tag([*SETS], ["The dealer sold heroin."])

    def judge_relation(self):
        """A mention and a pattern that hold markers, by their ids, so that nobody has typed those."""
        relation, verdict = self._chance.choice(self._relations), self._chance.choice(["accept", "reject"])
        place = self._chance.random()
        with _perhaps_refused():
            chosen = []
            for route, query in (("mentions", {"min_confidence": 0}), ("patterns", {})):
                rows = self._corpus.transport.call("GET", f"{relation.path}/{route}", params=query)["items"]
                rows = [row for row in rows if "*" not in row.get("sentence", "")]
                if marked := [row for row in rows if markers_in(json.dumps({**row, "examples": []}))]:
                    chosen.append(marked[int(place * len(marked))])
            ids = [row["id"] for row in chosen]
            self._corpus.transport.call("POST", f"{relation.path}/judgements", {verdict: ids})
            self.expected.mentions[relation.name] |= dict.fromkeys(ids, verdict)
            self.expected.sentences |= {row["id"]: row.get("sentence", "") for row in chosen}

    def judge_thesaurus(self):
        pair = (
            self._chance.choice(DRUGS),
            self._chance.choice([*SELLERS, *self._some(self._author.drugs, 5, 5)]),
        )
        verdict = self._chance.choice(["accept", "reject", "add"])
        with _perhaps_refused():
            self._thesaurus.judge(**{verdict: [pair]})
            self.expected.pairs[pair] = verdict
            self.expected.typed |= markers_in(pair[1])

    def grow(self):
        name, more = self._chance.choice(["drugs", "drugs", "sellers"]), self._chance.randint(2, 8)
        with _perhaps_refused():
            self._sets[name].grow(self._sets[name].reload().fields["size"] + more, stop_at_drift=False)

    def undo_or_redo_growth(self):
        drugs, place = self._sets["drugs"], self._chance.random()
        if changes := [change for change in drugs.history() if change["kind"] == "growth"]:
            change = changes[int(place * len(changes))]
            (drugs.redo if change["undone"] else drugs.undo)(change["number"])

    def expand(self):
        with _perhaps_refused():
            self._corpus.start_expansion(DRUGS[:2], limit=100)  # The same each time, so it may be cached.
            self._sets[self._chance.choice([*SETS])].start_expansion(limit=100)

    def survey(self):
        """Jobs whose results quote the corpus."""
        corpus = self._corpus
        with _perhaps_refused():
            corpus.terms.key_phrases(200)
            corpus.relations.suggest(head_set="sellers", limit=100)
            corpus.sets.suggest(3)
            corpus.vectors.start_export()
            self._sets["drugs"].map()

    def _some(self, items, least, most):
        return self._chance.sample(items, min(len(items), self._chance.randint(least, most)))

    def _send(self, count, others=()):
        path = self._folder / f"{len(self._files)}.jsonl"
        self._files[path] = [*others, *(self._author.report() for _ in range(count)), GLOSSARY]
        self._upload(path, self._files[path])

    def _upload(self, path, written, deleted=lambda one: False, **options):
        path.write_text("".join(f"{json.dumps(content(report))}\n" for report in written))
        self._follow(
            self._corpus.upload([path], **options), [one | {"file": path.name} for one in written], deleted
        )

    def _delete(self, deleted, **request):
        self._follow(self._corpus.documents.delete(**request), [], deleted)

    def _follow(self, job, written, deleted=lambda one: False):
        self.expected.follow(job, written, deleted)
        ids = {report["id"] for report in written}
        self._deleted = [
            one for one in (*self._deleted, *filter(deleted, self._reports)) if one["id"] not in ids
        ]
        self._reports = [one for one in self._reports if not (one["id"] in ids or deleted(one))]
        self._reports += [one for one in written if one["id"] != GLOSSARY["id"]]
