"""Rewrites parse trees so that paraphrases of one statement have the same arcs.

"X sold Y", "Y was sold by X", "X, who sold Y", "X bought and sold Y", "the sale of Y by X" and
"X, the seller of Y" all make X the subject and Y the object of one stem.
"""

from dataclasses import dataclass

import numpy as np

from termloom_services.annotation import Dep, Pos, has_pos
from termloom_services.arrays.groups import join
from termloom_services.arrays.keys import key_of, mix
from termloom_services.arrays.masks import before, count_within
from termloom_services.relations.candidates.excerpt import NOUNS, Excerpt

SUBJECT, OBJECT, SAME, AND, CLAUSE, MODIFIER, OTHER = map(
    key_of, ("<subject>", "<object>", "<same>", "<and>", "<clause>", "<modifier>", "<other>")
)
_ROLES = {
    SUBJECT: (Dep.NSUBJ, Dep.OBL_AGENT),
    OBJECT: (Dep.OBJ, Dep.NSUBJ_PASS, Dep.NMOD_POSS, Dep.COMPOUND),
    SAME: (Dep.APPOS, Dep.FLAT),
    AND: (Dep.CONJ,),
    CLAUSE: (Dep.ACL, Dep.ACL_RELCL, Dep.ADVCL, Dep.CCOMP, Dep.XCOMP),
    MODIFIER: (Dep.AMOD, Dep.NMOD, Dep.OBL, Dep.IOBJ, Dep.ADVMOD, Dep.NUMMOD),
}


@dataclass(frozen=True)
class Arcs:
    """The labelled edges of the rewritten parses, which are graphs and no longer trees."""

    governor: np.ndarray
    dependent: np.ndarray
    role: np.ndarray  # One of the keys above, or that of a preposition.
    cost: np.ndarray  # About 1; a path is the cheapest way between two arguments.


def _arcs(governor: np.ndarray, dependent: np.ndarray, role: np.ndarray | np.uint64, cost: float) -> Arcs:
    return Arcs(governor, dependent, np.broadcast_to(role, governor.shape), np.full(len(governor), cost))


def _together(*parts: Arcs) -> Arcs:
    return Arcs(*(np.concatenate(column) for column in zip(*(vars(p).values() for p in parts), strict=True)))


def normalised_arcs(words: Excerpt, argument: np.ndarray) -> Arcs:
    """`argument` marks the last token of each possible head and tail."""
    role = _roles(words)
    attached = np.flatnonzero(words.parent != words.position)
    arcs = _together(
        _arcs(words.parent[attached], attached, role[attached], 1.0),
        _understood_arguments(words, role),
        _surface_clauses(words, argument),
    )
    return _together(arcs, _shared_in_groups(words, arcs, role))


def preposition_key(word: str) -> np.uint64:
    return mix(key_of(word))[0]


def _roles(words: Excerpt) -> np.ndarray:
    role = np.full(len(words), OTHER)
    for key, deps in _ROLES.items():
        role[words.has_dep(*deps)] = key
    marker = np.zeros(len(words), np.uint64)
    markers = np.flatnonzero(words.has_dep(Dep.CASE) | (words.has_dep(Dep.MARK) & (words.pos != Pos.PART)))
    np.add.at(marker, words.parent[markers], mix(words.lemma_key[markers]))
    marked = (marker != 0) & words.has_dep(Dep.NMOD, Dep.OBL, Dep.IOBJ, Dep.ADVCL, Dep.ACL)
    role[marked] = marker[marked]

    is_noun = has_pos(words.pos, *NOUNS)
    under_noun = is_noun[words.parent]
    modifies_noun = under_noun & words.has_dep(Dep.NMOD, Dep.OBL)
    of, by = (
        [preposition_key(word) for word in listed]
        for listed in (words.language.object_prepositions, words.language.agent_prepositions)
    )
    genitive = modifies_noun & (np.isin(marker, of) | (marker == 0))
    role[genitive] = OBJECT
    role[modifies_noun & np.isin(marker, by)] = SUBJECT
    role[words.has_dep(Dep.NMOD_POSS) & (words.child(genitive) >= 0)[words.parent]] = SUBJECT
    title = words.has_dep(Dep.COMPOUND) & (words.pos == Pos.NOUN) & (words.pos[words.parent] == Pos.PROPN)
    role[title] = SAME
    # Where case does not show, a parser may find two subjects. The second is the object.
    subjects = np.flatnonzero(words.has_dep(Dep.NSUBJ))
    role[np.delete(subjects, np.unique(words.parent[subjects], return_index=True)[1])] = OBJECT
    # In "not X but Y", Y may hang on the verb. It plays X's role.
    earlier = before(np.maximum.accumulate(np.where(is_noun, words.position, 0)))
    contrast = words.child(words.is_word(words.language.but_words))
    instead = np.flatnonzero(is_noun & (role == AND) & ~under_noun & (contrast >= 0))
    instead = instead[words.parent[earlier[contrast[instead]]] == words.parent[instead]]
    role[instead] = role[earlier[contrast[instead]]]
    _mend_relatives(words, role)
    return role


def _mend_relatives(words: Excerpt, role: np.ndarray) -> None:
    """In "Autos, die Opel verkaufte", the verb's number shows that the pronoun is not its subject."""
    language, parent = words.language, words.parent
    pronouns = np.flatnonzero(
        words.regex_mask(f"^(?:{'|'.join(language.ambiguous_pronouns)})$") & (role == SUBJECT)
    )
    auxiliary = words.child(words.has_dep(Dep.AUX))
    clause = parent[pronouns]
    finite, noun = np.maximum(clause, auxiliary[clause]), parent[clause]
    is_plural = (words.pos[noun] == Pos.NOUN) & words.is_inflected(noun)
    other = words.child(role == OBJECT)[clause]
    swapped = is_plural & ~words.ends_with(language.plural_verb_endings)[finite] & (other >= 0)
    swapped &= words.dep[clause] == Dep.ACL_RELCL
    role[pronouns[swapped]], role[other[swapped]] = OBJECT, SUBJECT


def _understood_arguments(words: Excerpt, role: np.ndarray) -> Arcs:
    """Arcs from verbs to the nouns that they borrow from another clause."""
    parent, position = words.parent, words.position
    subject = words.child(words.has_dep(Dep.NSUBJ, Dep.NSUBJ_PASS))
    direct_object = words.child(words.has_dep(Dep.OBJ))
    is_verb = has_pos(words.pos, Pos.VERB, Pos.AUX, Pos.ADJ) | (words.child(words.has_dep(Dep.COP)) >= 0)

    relative = words.is_word(words.language.relative_pronouns) & ~words.has_dep(Dep.DET, Dep.MARK)
    pronouns = np.flatnonzero(relative & (words.dep[parent] == Dep.ACL_RELCL))
    clauses = parent[pronouns]
    resolved = _arcs(clauses, parent[clauses], role[pronouns], 0.9)
    as_subject = clauses[subject[clauses] == pronouns]
    subject[as_subject] = parent[as_subject]
    gaps = np.setdiff1d(np.flatnonzero(words.has_dep(Dep.ACL_RELCL) & (direct_object < 0)), clauses)
    gaps = gaps[subject[gaps] >= 0]  # "the car X sold"

    passive = words.child(words.has_dep(Dep.AUX_PASS, Dep.OBL_AGENT, Dep.NSUBJ_PASS)) >= 0
    participle = (words.pos == Pos.VERB) & words.ends_with(words.language.passive_participles)
    bare = (direct_object < 0) & ~words.ends_with(words.language.active_participles)
    passive |= participle & bare & words.has_dep(Dep.ACL, Dep.AMOD, Dep.ADVCL) & (subject < 0)
    passive |= words.has_dep(Dep.CONJ) & passive[parent] & bare & (subject < 0)

    borrows = is_verb & (subject < 0)
    modifies = words.has_dep(Dep.ACL, Dep.ACL_RELCL) | (words.has_dep(Dep.AMOD) & (words.pos == Pos.VERB))
    subject = np.where(borrows & modifies, parent, subject)
    controlled = words.has_dep(Dep.XCOMP) & (direct_object[parent] >= 0) & (direct_object[parent] < position)
    subject = np.where(borrows & controlled, direct_object[parent], subject)
    for _ in range(3):
        inherits = borrows & (subject < 0) & words.has_dep(Dep.CONJ, Dep.XCOMP, Dep.ADVCL, Dep.OBL)
        subject = np.where(inherits, subject[parent], subject)
    verbs = np.flatnonzero(borrows & (subject >= 0))

    # In "bought and sold Y", one object serves both.
    second = np.flatnonzero(is_verb & words.has_dep(Dep.CONJ) & (position - parent == 2))
    verbs_of_pair = np.concatenate([second, parent[second]])
    other_object = direct_object[np.concatenate([parent[second], second])]
    shares = (direct_object[verbs_of_pair] < 0) & (other_object >= 0)
    return _together(
        resolved,
        _arcs(gaps, parent[gaps], OBJECT, 0.9),
        _arcs(verbs, subject[verbs], np.where(passive[verbs], OBJECT, SUBJECT), 0.95),
        _arcs(verbs_of_pair[shares], other_object[shares], OBJECT, 1.05),
    )


def _surface_clauses(words: Excerpt, argument: np.ndarray) -> Arcs:
    """ "X-induced Y" and "X caused Y", which parsers often misread where X or Y is a rare word."""
    is_noun = (has_pos(words.pos, *NOUNS) | argument) & words.parsed
    last_nouns = np.append(np.flatnonzero(is_noun & ~words.shifted(is_noun, 1)), len(words))
    following = last_nouns[
        np.searchsorted(last_nouns, words.position, side="right").clip(max=len(last_nouns) - 1)
    ]
    ends_phrase = has_pos(words.pos, Pos.ADP, Pos.SCONJ, Pos.PART, Pos.AUX, Pos.CCONJ)
    ends_phrase |= words.regex_mask(r"^[,;:.(]$")
    reaches = following < np.minimum(words.position + 6, words.bounds[words.sentence + 1])
    reaches &= count_within(ends_phrase, words.position, following) == 0

    participle = (
        words.ends_with(words.language.passive_participles) & ~has_pos(words.pos, *NOUNS) & words.parsed
    )
    hyphenated = (
        participle & words.shifted(words.regex_mask("^[-‐‑–]$"), -1) & words.shifted(words.is_content, -2)
    )
    is_verb = (words.pos == Pos.VERB) & (words.child(words.has_dep(Dep.OBJ, Dep.CCOMP, Dep.AUX_PASS)) < 0)
    after_noun = is_verb & words.shifted(is_noun, -1) & words.has_dep(Dep.AMOD)
    stray_object = np.append(words.has_dep(Dep.ADVMOD, Dep.DEP, Dep.XCOMP) & argument, False)[following]
    stray_verb = (
        is_verb & words.has_dep(Dep.CONJ) & is_noun[words.parent] & ~words.has_dep(Dep.AMOD)[words.parent]
    )
    transitive = np.flatnonzero(reaches & (hyphenated | after_noun | stray_verb | (is_verb & stray_object)))
    latest_subject = np.maximum.accumulate(np.where(words.has_dep(Dep.NSUBJ), words.position, -1))
    subject = np.select([hyphenated, after_noun], [words.position - 2, words.position - 1], latest_subject)
    verbs = np.flatnonzero(
        (hyphenated | after_noun | stray_verb & reaches) & (subject >= words.bounds[words.sentence])
    )
    return _together(
        _arcs(verbs, subject[verbs], SUBJECT, 0.8), _arcs(transitive, following[transitive], OBJECT, 0.8)
    )


def _shared_in_groups(words: Excerpt, arcs: Arcs, role: np.ndarray) -> Arcs:
    """A role that one noun has is shared by its conjuncts, its appositions and what it measures."""
    measured = (
        (role == OBJECT) & words.has_dep(Dep.NMOD) & words.is_word(words.language.measures)[words.parent]
    )
    follows = (np.isin(role, (AND, SAME)) | measured) & ~has_pos(words.pos, Pos.VERB, Pos.AUX)
    # What follows the colon of a heading is a subtitle: "X-induced Y: a case report".
    colons = count_within(words.regex_mask("^:$"), words.parent, words.position)
    is_clause = np.bincount(words.sentence, words.has_dep(Dep.ROOT) & ~has_pos(words.pos, *NOUNS)) > 0
    follows &= (colons == 0) | is_clause[words.sentence]
    group = np.where(follows, words.parent, words.position)
    for _ in range(3):
        group = group[group]
    members = np.flatnonzero(np.bincount(group, minlength=len(words))[group] > 1)
    outward = np.flatnonzero(
        (group[arcs.governor] != group[arcs.dependent]) & ~np.isin(arcs.role, (AND, OTHER))
    )
    arc, member = join(group[arcs.dependent[outward]], group[members])
    arc, member = outward[arc], members[member]
    # In "PD and levodopa-induced tremor", the verb does not reach back to the first.
    governor = arcs.governor[arc]
    same_side = (member < governor) == (arcs.dependent[arc] < governor)
    arc, member = arc[same_side], member[same_side]
    return Arcs(arcs.governor[arc], member, arcs.role[arc], arcs.cost[arc] + 0.15)
