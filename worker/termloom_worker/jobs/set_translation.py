"""Seeds a set from one that was judged in a corpus of another language."""

from termloom_services.parts import TEXT
from termloom_services.reading.freedict import read_dictionary
from termloom_services.sets.translation import Offer, by_dictionary, by_encoder, translate
from termloom_shared.errors import InvalidInput
from termloom_shared.judgements.sets import SetLog, judged_terms
from termloom_shared.ledger.params import SetTranslationParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusRecord
from termloom_shared.records.judgements import ChangeKind
from termloom_shared.records.sets import find_set
from termloom_worker.freshness import await_other_corpus
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob
from termloom_worker.uploads import UploadedFiles


def run(job: RunningJob, params: SetTranslationParams) -> Json:
    await_other_corpus(job, params.source_corpus)
    model = StoredModel(job)
    with job.read() as session:
        record = find_set(session, params.source_corpus, params.source_set)
        members = judged_terms(session, record).members()
        language = session.get_one(CorpusRecord, record.corpus_id).language
    found = translate(model, members, _offers(job, model, members, language, params.upload))
    if not found:
        raise InvalidInput(
            "nothing_translated",
            f"No member of {record.name} has a translation in this corpus. Give a few seeds yourself.",
        )
    request = {
        "accept": [one["term"] for one in found],
        "merge": [{"label": one["term"], "code": one["code"]} for one in found if one["code"]],
    }
    translated = {one["source"] for one in found}
    untranslated = [member["term"] for member in members if member["term"] not in translated]
    result = {"translations": found, "untranslated": untranslated, "model": model.label()}
    with job.write() as session:
        log = SetLog.ensure(session, job.corpus_id, params.set, record.open)
        return job.finish(session, log.add(ChangeKind.TRANSLATION, request) | result)


def _offers(
    job: RunningJob, model: StoredModel, members: list[Json], source: str | None, dictionary: str | None
) -> list[Offer]:
    target, offers = model.get(TEXT).language, []
    if dictionary is None:
        return [] if source == target else by_encoder(model, members, job.progress("translating"))
    for filename, path, _ in UploadedFiles(job, dictionary).each("reading"):
        offers += by_dictionary(model, members, read_dictionary(path, filename), source, target)
    return offers
