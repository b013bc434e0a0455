"""Everything that the corpus says about a pair of words."""

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, has_pos
from termloom_services.arrays.strings import regex_mask
from termloom_services.languages.language import Language
from termloom_services.thesaurus.default.candidates import row_dots, values_at, word_groups
from termloom_services.thesaurus.default.lexicon import Lexicon
from termloom_services.thesaurus.default.patterns import Patterns
from termloom_services.thesaurus.default.profiles import WordProfiles
from termloom_services.thesaurus.default.registers import registers
from termloom_services.thesaurus.default.spelling import Shape, kindred_pairs
from termloom_services.thesaurus.default.weights import Clues
from termloom_services.thesaurus.default.wording import NameWording
from termloom_services.vectors.neighbours import highest_scores
from termloom_services.vectors.sparse_neighbours import pair_dots
from termloom_services.vectors.store import unit_rows
from termloom_shared.plain import Progress

NEAREST = 2 / 3  # The closeness of two words that are as alike as each is to its nearest neighbours.
_NEIGHBOURHOOD, _RANKED, _COMMON = 5, 30, 30
_TOPIC_SHARE = 0.04
_LONGEST_SUFFIX = 3
# An identifier, an acronym, or a letter or two.
_CODE = r'[_"=]|\p{Ll}\p{Lu}|^\S*\pL\p{Lu}\S*$|^[\p{Latin}\p{Greek}\p{Cyrillic}\pN]{1,2}\.?$'


class WordEvidence:
    """What is known of each word that is common enough. Of a pair, the lower row always comes first."""

    def __init__(
        self,
        language: Language,
        lexicon: Lexicon,
        profiles: WordProfiles,
        patterns: Patterns,
        topics: np.ndarray,
        encoded: np.ndarray | None,
        broader: csr_array,
        termhood: np.ndarray,
    ) -> None:
        words, size = lexicon.words, len(profiles.dispersion)
        lowered = pc.utf8_lower(words.term[:size])
        self.names, self.pos, self.count = lowered.to_pylist(), words.pos[:size], words.count[:size]
        self.profiles, self.patterns, self.topics, self.encoded = profiles, patterns, topics[:size], encoded
        self.language, self.group = language, word_groups(self.pos)
        self.shapes = kindred_pairs(self.names, self.group, self.pos == Pos.UNKNOWN, language)
        self.wording = wording = NameWording(self.names, self.count, language)
        self.everyday, self.technical = registers(
            language, lowered, self.count, len(lexicon.content), wording
        )
        self.together = (patterns.joined + patterns.listed)[:size, :size]
        self.partners = self.together.sum(axis=1)
        self.composed = unit_rows(wording.stems @ wording.of_stems(self.topics))
        self.termhood, self._broader = termhood, (broader + broader.T).tocsr()
        self._code = regex_mask(words.term[:size], _CODE)
        self._glossable = (
            ~self.everyday & (wording.length == 1) & (np.diff(patterns.alias.indptr)[:size] <= 2)
        )
        self._stem_subjects, holders = wording.of_stems(profiles.subjects), wording.words_of_stem.sign()
        self._fields = unit_rows(profiles.subjects + unit_rows(wording.stems @ self._stem_subjects))
        self._code_stem = holders @ (self._code * self.count) > holders @ self.count / 2
        self._stems_together = (
            holders @ (self.together + patterns.contrast[:size, :size]) @ holders.T
        ).tocsr()

    def likeness(self, rows: np.ndarray, others: np.ndarray, progress: Progress) -> Clues:
        """The clues that set a pair against the other pairs of its words, so all are needed at once."""

        def relative(cosine: np.ndarray) -> np.ndarray:
            """Rare and common words then share one scale, and hubs drop out."""
            best = highest_scores(rows, others, cosine, len(self.names), _NEIGHBOURHOOD)
            known = np.isfinite(best)
            mean = best.sum(axis=1, where=known) / known.sum(axis=1, dtype=np.float32).clip(1)
            return NEAREST * cosine / geometric_mean(mean.clip(1e-3), rows, others)

        contexts = pair_dots(self.profiles.contexts, rows, others, progress=progress)
        closeness = relative(contexts + _TOPIC_SHARE * row_dots(self.topics, rows, others))
        closer = np.zeros((2, len(rows)), np.uint8)
        for column in highest_scores(rows, others, closeness, len(self.names), _RANKED).T.copy():
            closer += [column[rows] > closeness, column[others] > closeness]
        grammar, close = np.zeros(len(rows), np.float32), closeness >= NEAREST / 2
        grammar[close] = pair_dots(self.profiles.grammar, rows[close], others[close], progress=progress)
        clues = {
            "closeness": closeness,
            "grammar": grammar**4,  # Any two nouns have much of it in common.
            "mutual_rank": 1
            - np.log1p(closer, dtype=np.float32).mean(axis=0) / np.float32(np.log1p(_RANKED)),
            "topic": relative(row_dots(self.composed, rows, others)),
            "subject": relative(row_dots(self.profiles.subjects, rows, others)),
        }
        if self.encoded is not None:
            known, cosine = others < len(self.encoded), np.zeros(len(rows), np.float32)
            cosine[known] = row_dots(self.encoded, rows[known], others[known]).clip(1e-3)
            clues |= {"encoded": cosine, "encoded_closeness": relative(cosine)}
        return {name: values.clip(0, 1) for name, values in clues.items()}

    def clues(self, rows: np.ndarray, others: np.ndarray, swaps: csr_array) -> Clues:
        """All the others. `swaps` has the chance that the words of two stems are synonyms."""
        profiles, count = self.profiles, self.count

        def either(mask: np.ndarray) -> np.ndarray:
            return mask[rows] | mask[others]

        def mean(values: np.ndarray) -> np.ndarray:
            return geometric_mean(values, rows, others)

        alias, passages = (
            values_at(self.patterns.alias, rows, others),
            pair_dots(profiles.passages, rows, others),
        )
        wording = self._of_wording(rows, others, swaps)
        technical = self.technical[rows], self.technical[others]
        return wording | {
            "skipgram": row_dots(self.topics, rows, others).clip(0),
            "field": row_dots(self._fields, rows, others).clip(0),
            "termhood": np.minimum(self.termhood[rows], self.termhood[others]),
            # A rare compound does not make a term of the everyday word in it.
            "general": 1 - np.where(wording["phrase"], np.mean(technical, 0), np.minimum(*technical)),
            "jargon": ~either(self.everyday),
            "rarity": (1 - np.log(count[others], dtype=np.float32) / np.float32(np.log(_COMMON))).clip(0),
            "bursts": 1 - mean(profiles.dispersion),
            "local": _saturated(pair_dots(profiles.local, rows, others)),
            "passages": np.minimum(40 * passages, 1),
            "side_by_side": wording["swapped"] * passages,
            "sentences": np.sqrt(pair_dots(profiles.sentences, rows, others)),
            "coordination": _saturated(50 * values_at(self.together, rows, others) / mean(count)),
            "listing": np.minimum(mean(self.partners / (count + 10)), 1),
            "alias": np.minimum(alias, 1),
            "glossed": (alias > 0) & self._glossable[rows] & self._glossable[others],
            "contrast": _saturated(values_at(self.patterns.contrast, rows, others)),
            "broader": values_at(self._broader, rows, others),
            "other_role": values_at(self.shapes, rows, others) == Shape.OTHER_ROLE,
            "other_class": self.group[rows] != self.group[others],
            "verb": either(has_pos(self.pos, Pos.VERB, Pos.ADV)),
            "name": either(self.pos == Pos.PROPN),
            "code": either(self._code),
        }

    def _of_wording(self, rows: np.ndarray, others: np.ndarray, swaps: csr_array) -> Clues:
        wording = self.wording
        one, other = wording.aligned(rows, others), wording.aligned(others, rows)
        phrase = wording.length[rows] + wording.length[others] > 2
        same_head = one.keeps_head & other.keeps_head
        # In "renal failure" and "kidney failure", it is all up to "renal" and "kidney".
        swapped, stems = phrase & (one.left > 0) & (other.left > 0), (one.stem.clip(0), other.stem.clip(0))
        prefix, suffix = wording.shared_ends(rows, others)
        contained = (one.left == 0) != (other.left == 0)
        headless = contained & ~same_head
        if self.language.joins_compounds:  # A modifier comes first, and the head last: Geldnot, Geld, Not.
            short, long = np.sort([wording.size[rows], wording.size[others]], axis=0)
            compound = long - (prefix * short).round() > _LONGEST_SUFFIX
            headless |= compound & (prefix == 1)
            contained |= compound & (suffix == 1)
            prefix[compound] = 0
        listed = swapped * _saturated(values_at(self._stems_together, *stems))
        return {
            "letters": pair_dots(wording.letters, rows, others),
            "covered": np.minimum(one.covered, other.covered, dtype=np.float32),
            "prefix": prefix,
            "ending": suffix,
            "only_ending": (suffix - prefix).clip(0),
            "phrase": phrase,
            "long": ((np.minimum(wording.length[rows], wording.length[others]) - 2) / 3).clip(0, 1),
            "reversed": (one.left + other.left == 0) & (wording.head[rows] != wording.head[others]),
            "swap_prefixed": swapped & wording.prefixed(*stems),
            "swapped": swapped,
            "swap_code": swapped & (self._code_stem[stems[0]] | self._code_stem[stems[1]]),
            "other_modifier": swapped & same_head,
            "contained": contained | headless,
            "headless": headless,
            "swap_synonym": swapped * (1 - listed) * np.sqrt(values_at(swaps, *stems), dtype=np.float32),
            "swap_modifier": swapped
            * same_head
            * (1 - listed)
            * row_dots(self._stem_subjects, *stems).clip(0),
            "swap_listed": listed,
        }


def geometric_mean(values: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    roots = np.sqrt(values, dtype=np.float32)
    return roots[rows] * roots[others]


def _saturated(times: np.ndarray) -> np.ndarray:
    return times / (times + 1)
