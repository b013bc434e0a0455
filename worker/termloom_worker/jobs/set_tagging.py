"""Tags new text with stored sets. Nothing is added to the corpus."""

from termloom_services.analysis.detection import detect_language, language_code
from termloom_services.corpus.words import WORDS
from termloom_services.sets.tagging.lookup import tag_texts
from termloom_shared.judgements.sets import judged_terms
from termloom_shared.ledger.params import SetTaggingParams
from termloom_shared.plain import Json
from termloom_shared.records.sets import find_set
from termloom_worker.masking import finish_masked, masked_texts
from termloom_worker.models import StoredModel
from termloom_worker.new_texts import read_new_texts
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: SetTaggingParams) -> Json:
    model = StoredModel(job) if job.model_id else None
    like = model.get(WORDS) if model else None
    with job.read() as session:
        sets = {
            name: judged_terms(session, find_set(session, job.corpus_id, name)).members()
            for name in params.sets
        }
    documents, reports = masked_texts(job, params.documents), {"skipped": list[Json](), "warnings": []}
    if params.upload:
        documents, reports = read_new_texts(job, params, params.upload)
    texts = [document["text"] for document in documents]
    language = language_code(params.language or job.corpus.language or detect_language(texts))
    tagged = [
        # A file's offsets count in the text as it was read, which its sender has not seen.
        {"id": str(number), **(document if params.upload else _without_text(document)), "mentions": mentions}
        for number, (document, mentions) in enumerate(
            zip(documents, tag_texts(texts, sets, language, like), strict=True)
        )
    ]
    result = {
        "documents": tagged,
        **reports,
        "language": language,
        "model": model and model.label(),
    }
    return finish_masked(job, result)


def _without_text(document: Json) -> Json:
    return {name: value for name, value in document.items() if name != "text"}
