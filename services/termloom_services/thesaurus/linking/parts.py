"""What linking derives from a model and a vocabulary. All of it is built on first use."""

from termloom_services.corpus.samples import CORPUS
from termloom_services.parts import TEXT, Model, Part
from termloom_services.reading.schemes.scheme import ConceptScheme
from termloom_services.sets.profiles.store import TRAINED_WORDS
from termloom_services.thesaurus.linking.encoded import EncodedNames
from termloom_services.thesaurus.linking.index import SchemeIndex
from termloom_services.thesaurus.linking.usage import StemUsage


def scheme_part(stored_as: str) -> Part[ConceptScheme]:
    return Part("vocabulary", ConceptScheme, stored_as=stored_as)


STEM_USAGE = Part(
    "stem usage", StemUsage, f"{__package__}.usage:describe_stems", (CORPUS, TRAINED_WORDS), version=4
)


def index_part(scheme: Part[ConceptScheme]) -> Part[SchemeIndex]:
    needs = CORPUS, STEM_USAGE, scheme
    return Part("vocabulary index", SchemeIndex, f"{__package__}.index:index_scheme", needs)


def encoded_part(scheme: Part[ConceptScheme], encoder: str, language: str) -> Part[EncodedNames]:
    builder, settings = f"{__package__}.encoded:encode_names", {"encoder": encoder, "language": language}
    return Part("encoded vocabulary", EncodedNames, builder, (scheme,), settings)


def encoded_parts(model: Model, scheme: Part[ConceptScheme]) -> list[Part[EncodedNames]]:
    """One if the model was built with an encoder, and otherwise none."""
    encoder = model.settings.get("encoder")
    return [encoded_part(scheme, encoder, model.get(TEXT).language)] if encoder else []
