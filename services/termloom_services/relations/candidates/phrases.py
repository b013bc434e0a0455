"""Shows patterns as readable phrases, such as "X sold Y" or "X, president of Y"."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Dep
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import strings
from termloom_services.relations.candidates.pairs import ArgumentPairs
from termloom_services.results.mentions import NO_PATTERN

_FUNCTION_WORDS = (Dep.CASE, Dep.MARK, Dep.PRT, Dep.COP, Dep.AUX_PASS, Dep.CC)
_PARTICLE_REACH = 3
_MARKS = ["X", "Y", "[X Y]"]


def phrases(pairs: ArgumentPairs) -> pa.Array:
    """The words that make up each candidate's pattern, as they stand in its sentence."""
    words, heads, tails = pairs.words, pairs.heads, pairs.tails
    nodes, sentence = pairs.paths.nodes, words.sentence[heads.start]
    earliest = np.minimum(
        np.where(nodes >= 0, nodes, len(words)).min(axis=1), np.minimum(heads.start, tails.start)
    )
    latest = np.maximum(nodes.max(axis=1), np.maximum(heads.end, tails.end))
    row, token = spread(earliest, np.minimum(latest + _PARTICLE_REACH, words.bounds[sentence + 1]))

    def in_argument(tokens: np.ndarray) -> np.ndarray:
        return np.logical_or(*((s.start[row] <= tokens) & (tokens < s.end[row]) for s in (heads, tails)))

    def on_path(tokens: np.ndarray) -> np.ndarray:
        return (nodes[row] == tokens[:, None]).any(axis=1)

    start, end = (bound[row] for bound in pairs.between)
    between = (start <= token) & (token < end)
    parent = words.parent[token]
    linking = words.has_dep(*_FUNCTION_WORDS)[token] & (on_path(parent) | in_argument(parent))
    as_it_stands = ~pairs.has_path | (pairs.gap <= 1)
    beside = words.regex_mask("^[-,(]$")[token] & ((token == start) | (token == end - 1))
    shown = (on_path(token) | linking | between & (as_it_stands[row] | beside)) & ~in_argument(token)

    is_head, is_tail = token == heads.start[row], token == tails.start[row]
    word = np.where(is_head | is_tail, len(words.forms) + is_tail + (is_head & is_tail), words.form[token])
    shown |= is_head | is_tail
    table = pa.concat_arrays([words.forms, strings(_MARKS)])
    lists = pa.LargeListArray.from_arrays(
        offsets_of(np.bincount(row[shown], minlength=len(pairs))), table.take(word[shown])
    )
    text = pc.binary_join(lists, pa.scalar(" ", pa.large_string()))
    text = pc.replace_substring_regex(pc.replace_substring(text, " - ", "-"), r" (,|['’]s\b)", r"\1")
    return pc.if_else(pairs.pattern == 0, NO_PATTERN, text)
