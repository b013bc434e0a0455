"""Links mentions. A short form means what its own document says."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from termloom_services.analysis.assembly import AnnotatedShard, assemble
from termloom_services.analysis.plain import PlainAnalyzer
from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_services.arrays.groups import numbered, pair_keys
from termloom_services.arrays.keys import mix, sequence_keys
from termloom_services.corpus.examples import describe_occurrences
from termloom_services.corpus.short_forms import Meaning, ShortForms
from termloom_services.corpus.word_indexing import index_words
from termloom_services.reading.batches import text_batches
from termloom_services.results.mention_codes import MentionCodes
from termloom_services.results.set_mentions import SetMentions
from termloom_services.thesaurus.linking.linker import Linker, names_of
from termloom_shared.plain import Json

Names = tuple[str, ...]

_SUGGESTIONS = 3


def code_mentions(linker: Linker, mentions: SetMentions, members: Sequence[Json]) -> MentionCodes:
    """Those of a set in its corpus. `members` have their aliases."""
    text, words, found = linker.text, linker.words, mentions.found
    start, end = found.characters(words)
    forms = sequence_keys(text.tokens.form, found.start, found.end)
    _, spelling = numbered(mix(found.phrase.clip(-1) + 1, forms, end - start)[: len(found)])
    samples = found.take(np.unique(spelling, return_index=True)[1])
    written = [" ".join(one["text"].split()) for one in describe_occurrences(text, words, samples)]
    known = _names_by_member(members)
    terms = [mentions.members[number]["term"] if number >= 0 else "" for number in samples.phrase.tolist()]
    groups = [known.get(term, (one,)) for term, one in zip(terms, written, strict=True)]

    short = np.flatnonzero(np.array(list(map(linker.senses.may_be_short, written)), bool)[spelling])
    readings: dict[tuple[Names, Meaning | None], int] = {}
    row = np.array([readings.setdefault((group, None), len(readings)) for group in groups], np.int32)[
        spelling
    ]
    if len(short):
        sentences = text.tokens.sentence_of(found.start[short])
        meanings = linker.senses.short_forms.expand([written[at] for at in spelling[short]], sentences)
        for at, meaning in meanings.items():
            row[short[at]] = readings.setdefault((groups[spelling[short[at]]], meaning), len(readings))
    order = np.argsort(found.span_keys())
    suggestions = linker.suggestions(_link(linker, list(readings)), _SUGGESTIONS)
    return MentionCodes.of(found.span_keys()[order], row[order], suggestions)


def code_tagged(
    linker: Linker, texts: Sequence[str], tagged: Sequence[list[Json]], members: Mapping[str, Sequence[Json]]
) -> None:
    """Gives the mentions in new texts their `suggested_codes`. `members` are by set."""
    known = {name: _names_by_member(own) for name, own in members.items()}
    meanings = _meanings(linker, texts, tagged)
    readings: dict[tuple[Names, Meaning | None], int] = {}
    rows = []
    for mention in (mention for own in tagged for mention in own):
        group = known[mention["set"]].get(mention["member"], (" ".join(mention["text"].split()),))
        rows.append((mention, readings.setdefault((group, meanings.get(id(mention))), len(readings))))
    suggestions = linker.suggestions(_link(linker, list(readings)), _SUGGESTIONS)
    for mention, row in rows:
        mention["suggested_codes"] = suggestions[row]


def _link(linker: Linker, readings: Sequence[tuple[Names, Meaning | None]]) -> csr_array:
    """An ambiguous short form stands for its long form alone: its member's names may be of another sense."""
    groups = [
        names if not meaning else (meaning.long, *(() if meaning.ambiguous else names))
        for names, meaning in readings
    ]
    return linker.link(groups)


def _meanings(linker: Linker, texts: Sequence[str], tagged: Sequence[list[Json]]) -> dict[int, Meaning]:
    """By the `id` of each mention that is a short form."""
    language, found = linker.text.language, dict[int, Meaning]()
    capitalised = [[one for one in own if not one["text"].islower()] for own in tagged]
    analyzer = PlainAnalyzer(language)
    for batch in text_batches(text if own else "" for text, own in zip(texts, capitalised, strict=True)):
        pieces = [piece.text for piece in batch]
        documents = pa.Table.from_pylist([{"text": piece} for piece in pieces], DOCUMENT_COLUMNS)
        text = assemble(language, [AnnotatedShard(documents, analyzer.tokenize(pieces), [])])
        inside = [
            (number, one["start"] - piece.offset, one)
            for number, piece in enumerate(batch)
            for one in capitalised[piece.document]
            if 0 <= one["start"] - piece.offset < len(piece.text)
        ]
        if not inside:
            continue
        tokens, (piece, start, mentions) = text.tokens, zip(*inside, strict=True)
        opening = tokens.start[tokens.sentence_starts[:-1]]
        starts = pair_keys(tokens.document_of(np.arange(len(opening))), opening)
        sentences = np.searchsorted(starts, pair_keys(np.array(piece), np.array(start)), "right") - 1
        short_forms = ShortForms(text, index_words(text, like=linker.words), linker.index.defined)
        meanings = short_forms.expand([one["text"] for one in mentions], sentences)
        found |= {id(mentions[at]): meaning for at, meaning in meanings.items()}
    return found


def _names_by_member(members: Sequence[Json]) -> dict[str, Names]:
    return {names[0]: tuple(names) for names in names_of(members)}
