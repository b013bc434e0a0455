"""Tags new text with stored sets. Nothing is added to the corpus."""

from dataclasses import asdict

from termloom_services.analysis.detection import detect_language, language_code
from termloom_services.corpus.words import WORDS
from termloom_services.reading.documents import WARNING_CODES, read_documents
from termloom_services.sets.tagging.lookup import tag_texts
from termloom_shared.errors import InvalidInput, LimitExceeded
from termloom_shared.judgements.sets import judged_terms
from termloom_shared.ledger.params import FileParams, SetTaggingParams
from termloom_shared.plain import Json, Skipped
from termloom_shared.records.sets import find_set
from termloom_worker.jobs.upload import read_options
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob
from termloom_worker.uploads import UploadedFiles


def run(job: RunningJob, params: SetTaggingParams) -> Json:
    model = StoredModel(job) if job.model_id else None
    like = model.get(WORDS) if model else None
    with job.read() as session:
        sets = {
            name: judged_terms(session, find_set(session, job.corpus_id, name)).members()
            for name in params.sets
        }
    documents, reports = _read(job, params, params.upload) if params.upload else (params.documents, [])
    texts = [document["text"] for document in documents]
    language = language_code(params.language or job.corpus.language or detect_language(texts))
    tagged = [
        # A file's offsets count in the text as it was read, which its sender has not seen.
        {"id": str(number), **(document if params.upload else _without_text(document)), "mentions": mentions}
        for number, (document, mentions) in enumerate(
            zip(documents, tag_texts(texts, sets, language, like), strict=True)
        )
    ]
    return {
        "documents": tagged,
        "skipped": [report for report in reports if report["code"] not in WARNING_CODES],
        "warnings": [report for report in reports if report["code"] in WARNING_CODES],
        "language": language,
        "model": model and model.label(),
    }


def _without_text(document: Json) -> Json:
    return {name: value for name, value in document.items() if name != "text"}


def _read(job: RunningJob, params: FileParams, upload: str) -> tuple[list[Json], list[Json]]:
    documents, skipped, characters, limit = [], [], 0, job.settings.max_json_bytes
    for filename, path, progress in UploadedFiles(job, upload).each("reading"):
        for item in read_documents(path, filename, read_options(job, params), progress):
            if isinstance(item, Skipped):
                skipped.append(asdict(item))
                continue
            documents.append({"id": item.id, "text": item.text})
            if (characters := characters + len(item.text)) > limit:
                raise LimitExceeded(
                    "too_large",
                    f"A batch to tag holds up to {limit:,} characters. Send several, or add the files to the "
                    "corpus and export the set's mentions.",
                )
    if not documents:
        cause = skipped[0]["detail"] if skipped else ""
        raise InvalidInput("nothing_readable", f"The files hold no text to tag. {cause}")
    return documents, skipped
