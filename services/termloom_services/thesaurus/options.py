"""The options of a thesaurus, with the ALT thesis's settings as the defaults of its method."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from termloom_services.vectors.settings import Word2Vec
from termloom_shared.plain import Json

ALT_TRAINING = Word2Vec("cbow", dimensions=200, window=8, negatives=25, sample=1e-4)


@dataclass(frozen=True)
class Options:
    """How a thesaurus is generated and filtered."""

    method: Literal["default", "encoder", "alt"] = "default"
    min_count: int = 0  # Unless given, 5 for alt and otherwise 2: spelling tells something of rare words too.
    max_suggestions: int = 10
    min_length: int = 1
    min_edit_distance: int | None = None  # 2 for alt, which knows no inflections; otherwise 1.
    sound_alike: Literal["soundex", "cologne"] | None = None

    # Only for alt.
    training: Word2Vec = field(default=ALT_TRAINING)
    stop_words: list[str] | None = None  # The language's own unless given.
    min_share_of_best: float = 0.8
    min_cosine: float = 0.46
    rare_below: int = 0  # Rarer headwords are served by skip-gram with hierarchical softmax.
    pos_vote: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "min_count", self.min_count or (5 if self.method == "alt" else 2))

    @staticmethod
    def of(fields: Json) -> "Options":
        """From a flat object, in which the training settings stand beside the others."""
        training: dict[str, Any] = {name: fields[name] for name in vars(ALT_TRAINING) if name in fields}
        others = {name: fields[name] for name in vars(Options()) if name in fields}
        return Options(**others, training=replace(ALT_TRAINING, **training))
