"""What the default and the encoder method derive from a model. All of it is built on first use."""

from termloom_services.corpus.concepts.links import NAME_LINKS
from termloom_services.corpus.samples import CORPUS
from termloom_services.parts import TEXT, Part
from termloom_services.thesaurus.default.lexicon import Lexicon
from termloom_services.thesaurus.default.patterns import Patterns
from termloom_services.thesaurus.default.profiles import WordProfiles
from termloom_services.vectors.store import Vectors

_HERE = "termloom_services.thesaurus.default"

LEXICON = Part("lexicon", Lexicon, f"{_HERE}.lexicon:build_lexicon", (CORPUS, NAME_LINKS), version=7)
PATTERNS = Part("patterns", Patterns, f"{_HERE}.patterns:count_patterns", (CORPUS, LEXICON), version=4)
TOPICS = Part("topics", Vectors, f"{_HERE}.profiles:train_topics", (CORPUS, LEXICON))


def profiles_part(min_count: int) -> Part[WordProfiles]:
    return Part(
        "profiles",
        WordProfiles,
        f"{_HERE}.profiles:build_profiles",
        (CORPUS, LEXICON),
        {"min_count": min_count},
        version=4,
    )


def encoded_part(min_count: int) -> Part[Vectors]:
    return Part(
        "encoded",
        Vectors,
        f"{_HERE}.encoded:encode_words",
        (TEXT, LEXICON),
        {"min_count": min_count},
        version=2,
    )
