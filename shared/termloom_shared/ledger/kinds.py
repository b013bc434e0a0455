"""The kinds of job that users see, and can filter jobs and webhooks by."""

from termloom_shared.ledger import params

# Steps of other jobs, and housekeeping.
_HIDDEN = (
    params.UnpackingParams,
    params.TidyingParams,
    params.TokenizationParams,
    params.AnnotationParams,
    params.QuickTrainingParams,
    params.AssemblyParams,
    params.ChoiceParams,
    params.StepParams,
    params.PieceReadingParams,
    params.PartParams,
    params.CleanupParams,
    params.ProbeParams,
)
VISIBLE_KINDS = sorted(
    vars(one)["kind"]
    for one in vars(params).values()
    if isinstance(one, type) and "kind" in vars(one) and one not in _HIDDEN
)
