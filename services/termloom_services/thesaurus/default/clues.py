"""Everything that the corpus says about a pair of words."""

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, has_pos
from termloom_services.arrays.strings import regex_mask
from termloom_services.languages.language import Language
from termloom_services.results.thesaurus import Headwords
from termloom_services.sets.profiles.traits import everyday
from termloom_services.thesaurus.default.candidates import row_dots, values_at, word_groups
from termloom_services.thesaurus.default.patterns import Patterns
from termloom_services.thesaurus.default.profiles import WordProfiles
from termloom_services.thesaurus.default.spelling import Shape, kindred_pairs
from termloom_services.thesaurus.default.weights import Clues
from termloom_services.thesaurus.default.wording import Wording
from termloom_services.vectors.neighbours import highest_scores
from termloom_services.vectors.sparse_neighbours import pair_dots
from termloom_services.vectors.store import unit_rows
from termloom_shared.plain import Progress

_NEIGHBOURHOOD, _RANKED = 5, 30
_TOPIC_SHARE = 0.04
_EVERYDAY = 0.7  # Five times in a million words of general text.
_CODE = r"[_\"=]|\p{Ll}\p{Lu}|^\S*\pL\p{Lu}\S*$|^[^\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]{1,2}$"


class Evidence:
    """What is known of each word that is common enough. Of a pair, the lower row always comes first."""

    def __init__(
        self,
        language: Language,
        words: Headwords,
        profiles: WordProfiles,
        patterns: Patterns,
        topics: np.ndarray,
        encoded: np.ndarray | None,
        broader: csr_array,
        termhood: np.ndarray,
        tokens: int,
    ) -> None:
        size = len(profiles.dispersion)
        lowered = pc.utf8_lower(words.term[:size])
        self.names, self.pos, self.count = lowered.to_pylist(), words.pos[:size], words.count[:size]
        self.profiles, self.patterns, self.topics, self.encoded = profiles, patterns, topics[:size], encoded
        self.language = language
        self.group = word_groups(self.pos)
        self.shapes = kindred_pairs(self.names, self.group, self.pos == Pos.UNKNOWN, language)
        self.wording = wording = Wording(self.names, self.count, language)
        self.together = (patterns.joined + patterns.listed)[:size, :size]
        self.partners = self.together.sum(axis=1)
        self.composed = unit_rows(wording.stems @ wording.of_stems(self.topics))
        self._broader = (broader + broader.T).tocsr()
        self._letters = pc.utf8_length(lowered).to_numpy()
        self._code = regex_mask(words.term[:size], _CODE)  # An acronym or an identifier.
        self._general = everyday(language.code, lowered).astype(np.float32)
        if not self._general.any():  # The language has no frequency list.
            self._general = np.log10(self.count / 10, dtype=np.float32).clip(0) * (wording.length == 1)
        self.everyday = self._general > 0
        self._termhood = termhood[:size]
        keyness = np.log10(1e6 * self.count / tokens, dtype=np.float32) - np.where(
            self.everyday, self._general, -0.5
        )
        of_stem = wording.words_of_stem.sign().multiply(np.clip(2 * keyness - 1, 0, 1)).max(axis=1).toarray()
        self.technical = wording.stems.sign().multiply(of_stem).max(axis=1).toarray()
        self.technical[wording.length == 1] = np.clip(2 * keyness - 1, 0, 1)[wording.length == 1]
        self._stem_subjects, holders = wording.of_stems(profiles.subjects), wording.words_of_stem.sign()
        self._stems_together = (
            holders @ (self.together + patterns.contrast[:size, :size]) @ holders.T
        ).tocsr()
        self._stem_count = holders @ self.count + 1

    def likeness(self, rows: np.ndarray, others: np.ndarray, progress: Progress) -> Clues:
        """Clues that set a pair against the other pairs of its words, so all are needed at once.

        Rare and common words then share one scale, and hubs drop out.
        """

        def neighbourhoods(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            best = highest_scores(rows, others, values, len(self.names), _NEIGHBOURHOOD)
            known = np.isfinite(best)
            mean = best.sum(axis=1, where=known) / known.sum(axis=1, dtype=np.float32).clip(1)
            return mean[rows], mean[others]

        contexts = pair_dots(self.profiles.contexts, rows, others, progress=progress)
        contexts = np.maximum(contexts + _TOPIC_SHARE * row_dots(self.topics, rows, others), 1e-3)
        closeness = contexts / np.sqrt(np.multiply(*neighbourhoods(contexts)))
        closer = np.zeros((2, len(rows)), np.uint8)
        for column in highest_scores(rows, others, closeness, len(self.names), _RANKED).T.copy():
            closer += [column[rows] > closeness, column[others] > closeness]
        clues = {"closeness": np.log(closeness.clip(0.3)), "rank": np.log1p(closer, dtype="f4").mean(axis=0)}
        spaces = {"topic": self.composed, "subject": self.profiles.subjects, "encoded": self.encoded}
        for name, vectors in spaces.items():
            if vectors is not None:
                known, cosine = others < len(vectors), np.zeros(len(rows), np.float32)
                cosine[known] = row_dots(vectors, rows[known], others[known])
                clues |= {name: cosine, f"{name}_margin": known * (cosine - sum(neighbourhoods(cosine)) / 2)}
        return clues

    def clues(self, rows: np.ndarray, others: np.ndarray, swaps: csr_array) -> Clues:
        """All the others."""
        profiles, count = self.profiles, self.count

        def either(mask: np.ndarray) -> np.ndarray:
            return mask[rows] | mask[others]

        def mean(values: np.ndarray) -> np.ndarray:
            return geometric_mean(values, rows, others)

        return self._of_wording(rows, others, swaps) | {
            "termhood": np.minimum(self._termhood[rows], self._termhood[others]) / 2,
            "general": 1 - (self.technical[rows] + self.technical[others]) / 2,
            "jargon": ~either(self.everyday),
            "local": np.log1p(pair_dots(profiles.local, rows, others)),
            "dispersion": np.log(mean(profiles.dispersion)),
            "rarity": np.log(30 / np.minimum(count[others], 30), dtype=np.float32),
            "everyday": (self._general[rows] + self._general[others]) / 2,
            "passages": np.minimum(40 * pair_dots(profiles.passages, rows, others), 1),
            "sentences": np.sqrt(pair_dots(profiles.sentences, rows, others)),
            "coordination": np.log1p(50 * values_at(self.together, rows, others) / mean(count)),
            "listing": np.minimum(mean(self.partners / (count + 10)), 1),
            "alias": np.log1p(np.minimum(values_at(self.patterns.alias, rows, others), 2)),
            "contrast": np.log1p(values_at(self.patterns.contrast, rows, others)),
            "broader": values_at(self._broader, rows, others),
            "length": np.log(mean(self._letters) / 7),
            "other_role": values_at(self.shapes, rows, others) == Shape.OTHER_ROLE,
            "other_class": self.group[rows] != self.group[others],
            "quality": ~either(~has_pos(self.pos, Pos.ADJ, Pos.ADV)),
            "verb": either(has_pos(self.pos, Pos.VERB, Pos.ADV)),
            "name": either(self.pos == Pos.PROPN),
            "code": either(self._code),
        }

    def _of_wording(self, rows: np.ndarray, others: np.ndarray, swaps: csr_array) -> Clues:
        wording = self.wording
        one, other = wording.aligned(rows, others), wording.aligned(others, rows)
        prefix, suffix = wording.shared_ends(rows, others)
        phrase = wording.length[rows] + wording.length[others] > 2
        same_head = one.keeps_head & other.keeps_head
        # In "renal failure" and "kidney failure", it is all up to "renal" and "kidney".
        swapped, stems = phrase & (one.left > 0) & (other.left > 0), (one.stem.clip(0), other.stem.clip(0))
        listed = values_at(self._stems_together, *stems)
        return {
            "letters": pair_dots(wording.letters, rows, others),
            "covered": np.minimum(one.covered, other.covered, dtype=np.float32),
            "prefix": prefix,
            "suffix": suffix,
            "same_head": same_head & (one.left + other.left > 0),
            "fragment": ((one.left == 0) != (other.left == 0)) & ~same_head,
            "phrase": phrase,
            "same_stems": one.left + other.left == 0,
            "extended": ((one.left == 0) != (other.left == 0)) & same_head,
            "swap_synonym": swapped * np.sqrt(values_at(swaps, *stems)),
            "swap_modifier": swapped * same_head * row_dots(self._stem_subjects, *stems),
            "swap": swapped * row_dots(self._stem_subjects, *stems),
            "swap_listed": swapped * np.log1p(listed * (0.5 + 50 / geometric_mean(self._stem_count, *stems))),
        }


def geometric_mean(values: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    roots = np.sqrt(values, dtype=np.float32)
    return roots[rows] * roots[others]
