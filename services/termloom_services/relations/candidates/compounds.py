"""Copies sentences into a text of their own, in which "CSU-Chef" is three tokens whatever the analyzer."""

import re
import unicodedata
from itertools import chain

import numpy as np
import pyarrow as pa

from termloom_services.annotation import Dep, Entities, Parses, Pos, Tags, Text, Tokens
from termloom_services.arrays.groups import numbered
from termloom_services.arrays.masks import after
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import strings, take_chunked

_JOINT = re.compile(r"((?<=\w)[-‐‑–/](?=\w)|^[#@](?=\w))")


def split_compounds(text: Text, sentences: np.ndarray) -> tuple[Text, np.ndarray]:
    """The new text, and the token that each of its tokens comes from. Character offsets stay as they are."""
    tokens = text.tokens
    bounds = tokens.sentence_starts
    _, whole = spread(bounds[sentences], bounds[sentences + 1])
    used, form = numbered(tokens.form[whole])
    split = [_pieces(spelling) for spelling in tokens.forms.take(used).to_pylist()]
    pieces = list(chain.from_iterable(split))
    first_piece = offsets_of(np.fromiter(map(len, split), np.int64))
    letters = offsets_of(np.fromiter(map(len, pieces), np.int64))

    owner, piece = spread(first_piece[form], first_piece[form + 1])
    source, first_of = whole[owner], offsets_of(np.diff(first_piece)[form])
    position, last = np.arange(len(owner)), first_of[owner + 1] - 1
    is_first, is_last = position == first_of[owner], position == last
    within = letters[piece] - letters[first_piece[form]][owner]
    decomposed = (np.diff(letters[first_piece])[form] != tokens.end[whole] - tokens.start[whole])[owner]
    for at in np.flatnonzero(decomposed & ~is_first):
        within[at] = _as_written(tokens, source[at], within[at])
    start = tokens.start[source] + within
    end = np.where(is_last, tokens.end[source], after(start))
    starts = first_of[offsets_of(bounds[sentences + 1] - bounds[sentences])]

    # The last piece takes the token's place in the tree, and each other word modifies the next.
    is_joint = np.fromiter((not part[0].isalnum() for part in pieces), bool)[piece] & ~is_last
    parent = first_of[owner + text.parses.head[source] + 1] - 1
    parent = np.where(is_last, parent, position + np.where(is_joint, 1, 2))
    dep = np.where(is_last, text.parses.dep[source], np.where(is_joint, Dep.PUNCT, Dep.COMPOUND))
    covered = text.parses.covered[sentences]
    parsed = np.repeat(covered, np.diff(starts))
    pos = np.where(is_last, text.tags.pos[source], np.where(is_joint, Pos.PUNCT, Pos.NOUN))

    forms = strings(pieces)
    used, lemma = numbered(np.where(is_first & is_last, text.tags.lemma[source], -1 - piece))
    lemmas = pa.concat_arrays(
        [take_chunked(text.tags.lemmas, used[used >= 0]), forms.take(-1 - used[used < 0])]
    )
    lemma = np.argsort(np.argsort(used < 0, kind="stable"))[lemma]
    one_each = np.arange(len(sentences) + 1)
    copied = Text(
        text.language,
        take_chunked(text.documents, tokens.document_of(sentences)),
        Tokens(
            forms,
            piece,
            start,
            end,
            take_chunked(tokens.sentences, sentences),
            starts,
            one_each,
            tokens.opens_block[sentences],
        ),
        Tags(text.tags.covered[sentences], lemmas, lemma, pos),
        Entities(
            text.entities.covered[sentences],
            text.entities.kind[source],
            text.entities.begins[source] & is_first,
        ),
        Parses(covered, (parent - position) * parsed, dep * parsed),
        text.repeated[sentences],
    )
    return copied, source


def _pieces(spelling: str) -> list[str]:
    if spelling.isalpha() or "://" in spelling:
        return [spelling]
    return [piece for piece in _JOINT.split(spelling) if piece]


def _as_written(tokens: Tokens, token: int, offset: int) -> int:
    """An offset in a token's form, which is in NFC, as one in the document's own spelling of it."""
    sentence = tokens.sentence_of(np.asarray(token))
    origin = tokens.start[tokens.sentence_starts[sentence]]
    written = tokens.sentences[int(sentence)].as_py()[
        tokens.start[token] - origin : tokens.end[token] - origin
    ]
    return sum(len(unicodedata.normalize("NFC", written[: end + 1])) <= offset for end in range(len(written)))
