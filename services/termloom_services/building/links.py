"""The steps that link the names of one concept. An increment redoes only the families that it changes."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.arrays.groups import positions_in, sorted_distinct
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.records import join_rows
from termloom_services.arrays.strings import positions
from termloom_services.arrays.tallies import Partition, Tally
from termloom_services.building.drafts import Made, Work
from termloom_services.building.terms import DESCRIBED
from termloom_services.corpus.concepts.linking.clues import CLUES, gathered
from termloom_services.corpus.concepts.linking.compounds import squashed_spellings
from termloom_services.corpus.concepts.linking.found import FoundLinks, LinkSource
from termloom_services.corpus.concepts.linking.names import Names, all_spellings
from termloom_services.corpus.concepts.linking.phrasings import word_triggers
from termloom_services.corpus.concepts.linking.short_forms import abbreviation_links
from termloom_services.corpus.concepts.linking.spellings import plain_keys, word_pairs, word_spellings
from termloom_services.corpus.concepts.linking.term_links import are_changed, term_links
from termloom_services.corpus.concepts.linking.triggers import Triggers, triggered
from termloom_services.corpus.concepts.links import STORED_LINKS
from termloom_services.corpus.segments import FORMS, SEGMENT_TEXT, TERM_TABLE
from termloom_services.pieces import Life, Piece


@dataclass(frozen=True)
class TermChanges:
    """What an increment has done to some terms."""

    terms: np.ndarray  # Their keys.
    triggers: np.ndarray  # Their squashed spellings, before and now.
    lost: pa.Array  # Spellings.


@dataclass(frozen=True)
class RedoneLinks:
    """They take the place of some rows of the previous model's links."""

    links: FoundLinks
    replaced: np.ndarray


@dataclass(frozen=True)
class PlainKeys:
    """See `plain_keys`."""

    keys: np.ndarray


TRIGGERS = Piece("link triggers", Triggers, life=Life.INCREMENTS)  # Those of the last training.
_LATE_TRIGGERS = Piece("late link triggers", Triggers, life=Life.INCREMENTS)  # Of the increments since.
_NEW_TRIGGERS = Piece("new link triggers", Triggers, life=Life.BUILD)
_FOUND = Piece("found links", FoundLinks, life=Life.INCREMENTS)
_PLAIN_KEYS = Piece("plain keys", PlainKeys, life=Life.INCREMENTS)
_CHANGES = Piece("term changes", TermChanges, life=Life.BUILD)
_REDONE = Piece("redone links", RedoneLinks, life=Life.BUILD)


def note_changes(work: Work, partition: Partition) -> Made:
    now, before = work.now.one(TERM_TABLE), work.before.maybe(TERM_TABLE)
    if before is None:
        return {TRIGGERS: squashed_spellings(now, now.by_key[partition.within(now.keys)])}
    described = [keys for one in work.now.all(DESCRIBED) for keys in (one.rows.key, one.replaced)]
    keys = _within(partition, described)
    keys = keys[are_changed(keys, before, now)]
    old, new = (ids[ids >= 0] for ids in (before.ids_of_keys(keys), now.ids_of_keys(keys)))
    had, squashed = all_spellings(before, old)[0], squashed_spellings(now, new)
    lost = had.filter(positions(had, all_spellings(now, new)[0]) < 0)
    triggers = np.append(squashed_spellings(before, old).keys, squashed.keys)
    return {_NEW_TRIGGERS: squashed, _CHANGES: TermChanges(keys, triggers, lost)}


def link_spellings(work: Work, _: Partition) -> Made:
    names, known = _names(work), work.before.maybe(_PLAIN_KEYS)
    keys = known.keys if known else np.zeros(0, np.uint64)  # A form keeps its number.
    keys = np.append(keys, plain_keys(work.text.tokens.forms[len(keys) :], names.language))
    keys[work.words.vocabulary.uses == 0] = 0
    pairs, earlier = word_pairs(names, keys), _earlier(work, names)
    of_words = np.flatnonzero(earlier.source == LinkSource.WORD)
    linked = set(earlier.family[of_words].tolist())
    new, old = ([one for one in pairs if (one.family in linked) == is_old] for is_old in (False, True))
    stays = np.isin(earlier.family[of_words], np.array([one.family for one in old], np.uint64))
    links = FoundLinks.of(names, word_spellings(names, new, old))
    return {_PLAIN_KEYS: PlainKeys(keys), _REDONE: RedoneLinks(links, of_words[~stays])}


def link_short_forms(work: Work, partition: Partition) -> Made:
    names, clues = _names(work), work.now.all(CLUES)
    earlier = _earlier(work, names)
    families = _within(partition, _changed_short_forms(work, earlier, partition))
    replaced = (earlier.source == LinkSource.SHORT_FORM) & (positions_in(families, earlier.family) >= 0)
    firsts = offsets_of(np.array([len(one.documents) for one in work.now.all(SEGMENT_TEXT)])).tolist()
    others = earlier.take(np.flatnonzero(~replaced & (earlier.letters > 0)))
    links = FoundLinks.of(names, abbreviation_links(names, *gathered(clues, firsts, families), others))
    return {_REDONE: RedoneLinks(links, np.flatnonzero(replaced))}


def link_terms(work: Work, partition: Partition) -> Made:
    names, terms = _names(work), work.terms
    earlier = _earlier(work, names)
    triggers = [*work.now.all(TRIGGERS), *work.before.all(_LATE_TRIGGERS), *work.now.all(_NEW_TRIGGERS)]
    if work.draft.is_increment:
        keys = _within(partition, _changed_terms(work, earlier, triggers))
    else:
        keys = terms.keys[partition.within(terms.keys)]
    ids = terms.ids_of_keys(keys)
    links, sought = term_links(names, np.sort(ids[ids >= 0]), _current(work, earlier), triggers)
    replaced = (earlier.source >= LinkSource.COMPOUND) & (positions_in(keys, earlier.family) >= 0)
    made: Made = {_REDONE: RedoneLinks(links, np.flatnonzero(replaced))}
    if work.draft.catalog.history["grows"]:
        made[_NEW_TRIGGERS if work.draft.is_increment else TRIGGERS] = sought
    return made


def settle(work: Work, _: Partition) -> Made:
    found = _current(work, work.before.maybe(_FOUND))
    made: Made = {_FOUND: found, STORED_LINKS: found.settled()}
    if late := [*work.before.all(_LATE_TRIGGERS), *work.now.all(_NEW_TRIGGERS)]:
        made[_LATE_TRIGGERS] = Triggers.joined(late)
    return made


def _changed_short_forms(work: Work, earlier: FoundLinks, partition: Partition) -> list[np.ndarray]:
    """A segment that loses documents is removed and added again, with most of its clues as they were."""
    if not work.draft.is_increment:
        return [one.family[partition.within(one.family)] for one in work.added(CLUES)]
    tallies = [*(one.tally() for one in work.added(CLUES)), *(-one.tally() for one in work.removed(CLUES))]
    lost = pa.concat_arrays([_lost_forms(work), *(one.lost for one in work.now.all(_CHANGES))])
    # A name may be unlike its definitions: a long form is spelt as its term is, and RBCs becomes RBC.
    respelt = np.any([pc.is_in(side, lost).to_numpy(False) for side in (earlier.full, earlier.other)], axis=0)
    return [
        Tally.sum(tallies).without_zeros().numbers("family"),
        earlier.family[respelt & (earlier.source == LinkSource.SHORT_FORM)],
    ]


def _lost_forms(work: Work) -> pa.Array:
    before, uses = work.before.one(FORMS), work.words.vocabulary.uses
    return before.forms.filter((before.vocabulary.uses > 0) & (uses[: len(before.forms)] == 0))


def _changed_terms(work: Work, earlier: FoundLinks, triggers: list[Triggers]) -> list[np.ndarray]:
    """Also those that depend on one of them, or on a word whose links are not what they were."""
    changes, redone = work.now.all(_CHANGES), work.now.all(_REDONE)
    old = earlier.take(np.concatenate([one.replaced for one in redone]))
    new = join_rows([one.links for one in redone])
    differing = [
        a.take(np.flatnonzero(~np.isin(a.contents(), b.contents()))) for a, b in ((old, new), (new, old))
    ]
    words = np.concatenate([side for one in differing for side in (one.full_word, one.other_word)])
    keys = [one.terms for one in changes]
    causes = np.concatenate([*keys, *(one.triggers for one in changes), word_triggers(words[words >= 0])])
    return [*keys, triggered(triggers, causes)]


def _current(work: Work, earlier: FoundLinks | None) -> FoundLinks:
    """The links as far as the steps have come."""
    redone = work.now.all(_REDONE)
    links = [one.links for one in redone]
    if earlier:
        replaced = np.concatenate([one.replaced for one in redone])
        links.append(earlier.take(np.delete(np.arange(len(earlier.family)), replaced)))
    return join_rows(links)


def _earlier(work: Work, names: Names) -> FoundLinks:
    return work.before.maybe(_FOUND) or FoundLinks.of(names, [])


def _names(work: Work) -> Names:
    return Names(work.text, work.words, work.terms)


def _within(partition: Partition, keys: list[np.ndarray]) -> np.ndarray:
    distinct = sorted_distinct(np.concatenate(keys))
    return distinct[partition.within(distinct)]
