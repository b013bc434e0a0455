"""Runs taggers over their corpus, or over new text."""

from collections.abc import Sequence

from termloom_services.annotation import Text
from termloom_services.corpus.words import Words
from termloom_services.parts import Model
from termloom_services.results.members import find_members
from termloom_services.results.tagged import Tagged
from termloom_services.sets.tagging.judged import as_judged
from termloom_services.sets.tagging.tagger import Tagger
from termloom_shared.plain import Progress, no_progress


def tag_corpus(tagger: Tagger, text: Text, words: Words, *, progress: Progress = no_progress) -> Tagged:
    found = find_members(words, tagger.open_set["members"]).longest()
    return as_judged(text, words, Tagged.certain(found), tagger.open_set)


def tag_new(model: Model, taggers: Sequence[Tagger], text: Text, words: Words) -> list[Tagged]:
    """Each tagger's mentions in a text that the model's analyzer has annotated whole.

    `words` is `index_words(text, like=…, wanted=…)`, with the model's words and the sets' members.
    """
    return [tag_corpus(tagger, text, words) for tagger in taggers]
