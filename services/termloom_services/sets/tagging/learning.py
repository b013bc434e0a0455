"""Learns an open set's tagger."""

from termloom_services.annotation import Text
from termloom_services.corpus.words import Words
from termloom_services.sets.tagging.tagger import Tagger
from termloom_shared.plain import Json, Progress


def learn_tagger(text: Text, words: Words, *, open_set: Json, progress: Progress) -> Tagger:
    return Tagger(open_set, {"precision": None, "recall": None, "judgements": 0})
