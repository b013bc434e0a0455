"""Scores a thesaurus as generated, and any variations of it, against an uploaded reference."""

from termloom_services.evaluation.references import read_reference
from termloom_services.evaluation.thesaurus import evaluate, plots_of, sweep_row
from termloom_services.results.thesaurus import ThesaurusTables
from termloom_services.thesaurus.building import parts_for
from termloom_shared.ledger.params import ThesaurusEvaluationParams
from termloom_shared.plain import Json
from termloom_shared.records.thesauri import describe_thesaurus, find_thesaurus, generated_artifact
from termloom_worker.freshness import fresh_result
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob
from termloom_worker.thesauri import generate, options_of, sources_of
from termloom_worker.uploads import UploadedFiles


def run(job: RunningJob, params: ThesaurusEvaluationParams) -> Json:
    record = fresh_result(job, lambda session: find_thesaurus(session, job.corpus_id, params.name))
    thesaurus = job.load(ThesaurusTables, generated_artifact(record))
    with job.read() as session:
        model = describe_thesaurus(session, record)["model"]
    files = UploadedFiles(job, params.upload).each("reading the reference")
    reference = read_reference((path, name) for name, path, _ in files)
    runs, report = params.runs, evaluate(thesaurus, reference)
    if job.model_id:
        trained = (options_of(job, fields) for _, fields in runs if "vectors" not in fields)
        StoredModel(job).require(*(part for options in trained for part in parts_for(options)))
    report["sweep"] = [
        sweep_row(
            option,
            fields[option],
            job.load(ThesaurusTables, generate(job, fields, sources_of(job, fields))),
            reference,
        )
        for option, fields in runs
    ]
    wanted = params.plots
    return {**report, "plots": {} if wanted == "none" else plots_of(report, wanted), "model": model}
