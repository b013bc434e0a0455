"""Settles which pretrained encoder a corpus's next model has."""

from termloom_services.vectors.encoder import encoder_for_terms, fetch_encoder, require_extra
from termloom_shared.errors import InvalidInput
from termloom_shared.records.corpora import current_model
from termloom_worker.running import RunningJob


def chosen_encoder(job: RunningJob, wanted: bool | str | None) -> str | None:
    """Without a wish the last model's stays. It fails unless the encoder can be run.

    The default's name is None until the corpus's language is known.
    """
    with job.read() as session:
        model = current_model(session, job.corpus_id)
    last = model.settings.get("encoder") if model else None
    name = last if wanted is None else wanted
    if name is True:
        require_extra()
        name = job.corpus.language and encoder_for_terms(job.corpus.language)
    elif name and name != last:
        _check_publisher(name, job.settings.encoder_publishers)
    if name:
        fetch_encoder(name)
    return name or None


def _check_publisher(name: str, allowed: str) -> None:
    """Otherwise any user could have the workers download whatever is on the hub."""
    publishers = allowed.replace(",", " ").split()
    if not {"*", name.partition("/")[0]}.intersection(publishers):
        raise InvalidInput(
            "encoder_not_allowed",
            f"This server loads encoders only from these publishers: {', '.join(publishers) or 'none'}. "
            f"For {name}, the operator can add its publisher to TERMLOOM_ENCODER_PUBLISHERS.",
        )
