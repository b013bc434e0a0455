"""The steps that train word vectors, and apply them and an encoder to the corpus."""

from dataclasses import dataclass, replace

import numpy as np

from termloom_services.arrays.tallies import Partition
from termloom_services.building.drafts import Made, Work
from termloom_services.corpus.segments import FORMS, SEGMENT_TERMS, SEGMENT_TEXT, TERM_TABLE
from termloom_services.pieces import Life, Piece
from termloom_services.sets.profiles.blocks import PROJECTION, WORD_VECTORS
from termloom_services.sets.profiles.embedding import sentence_themes, train_word_vectors
from termloom_services.sets.profiles.encoded import EncodedTerms, fit_projection
from termloom_shared.plain import Json

_DENSE_DEFAULTS = {"dimensions": 64, "seed": 1}
_WORD2VEC_SETTINGS = ("epochs", "window", "min_count")


@dataclass(frozen=True)
class SegmentThemes:
    """See `sentence_themes`."""

    rows: np.ndarray  # float16


THEMES = Piece("themes", SegmentThemes, per_segment=True, life=Life.INCREMENTS)
ENCODED = Piece("encoded terms", EncodedTerms, life=Life.BUILD)


def dense_settings(settings: Json) -> Json:
    return {
        name: default if settings.get(name) is None else settings[name]
        for name, default in _DENSE_DEFAULTS.items()
    }


def train(work: Work, _: Partition) -> Made:
    given = {name: work.settings[name] for name in _WORD2VEC_SETTINGS if work.settings.get(name) is not None}
    settings = dense_settings(work.settings) | given
    return {
        WORD_VECTORS: train_word_vectors(
            work.text, work.now.one(FORMS).vocabulary, **settings, progress=work.progress
        )
    }


def find_themes(work: Work, segment: Partition) -> Made:
    text, form = work.now.one(SEGMENT_TEXT, segment.number), work.now.one(SEGMENT_TERMS, segment.number).form
    text, forms = replace(text, tokens=replace(text.tokens, form=form)), work.now.one(FORMS)
    rows = sentence_themes(text, forms.vocabulary, work.now.one(WORD_VECTORS), np.arange(len(text.repeated)))
    return {THEMES: SegmentThemes(rows.astype(np.float16))}


def fit_encoder(work: Work, _: Partition) -> Made:
    encoded = fit_projection(work.now.one(TERM_TABLE).term, work.settings["encoder"], work.progress)
    return {PROJECTION: encoded.projection, ENCODED: encoded}
