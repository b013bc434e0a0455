"""Groups each word's synonyms by sense."""

import numpy as np

from termloom_services.arrays.groups import ranks
from termloom_services.results.thesaurus import Link, Suggestions
from termloom_services.thesaurus.default.candidates import row_dots

# Two words of one sense are at least this alike, relative to how alike each is to the headword.
_SHARE = 0.55


def number_senses(suggestions: Suggestions, topics: np.ndarray) -> np.ndarray:
    """Best first, each synonym joins the sense whose members it is most like, or opens a new one."""
    sense = (suggestions.link <= Link.LONG_FORM).astype(np.uint8)
    plain = np.flatnonzero(suggestions.link == Link.SYNONYM)
    row, target = suggestions.row[plain], suggestions.target[plain]
    rank, to_head = ranks(row), np.maximum(row_dots(topics, row, target), 0.05)
    group = np.zeros(len(plain), np.int64)
    for place in range(1, rank.max(initial=0) + 1):
        items = np.flatnonzero(rank == place)
        total, members = np.zeros((2, len(items), place + 1))
        for earlier in (items - back for back in range(1, place + 1)):
            at = np.arange(len(items)), group[earlier]
            total[at] += row_dots(topics, target[items], target[earlier]) / np.sqrt(
                to_head[items] * to_head[earlier]
            )
            members[at] += 1
        likeness = np.where(members > 0, total / np.maximum(members, 1), -np.inf)
        group[items] = np.where(
            likeness.max(axis=1) >= _SHARE, likeness.argmax(axis=1), (members > 0).sum(axis=1)
        )
    sense[plain] = group + 1
    return sense
