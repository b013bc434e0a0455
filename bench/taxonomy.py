"""The thesaurus's broader links against WordNet, beside Hearst's patterns counted on the same noun phrases.

Links whose broader term is a part of the narrower one are left out. WordNet confirms a link if any sense of
the narrower noun lies under, or is an instance of, any sense of the broader one. The signs and the cut-off
were chosen with the links of one half of the words in sight; the other half is held out.
"""

import argparse
import time
import zlib
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from bench.annotated import corpus_model
from bench.common import print_header, print_row
from termloom_services.corpus.concepts.definitions import DEFINITIONS
from termloom_services.corpus.concepts.examples import find_examples
from termloom_services.corpus.concepts.hypernyms import HYPERNYMS
from termloom_services.corpus.concepts.statements import Pattern
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.evaluation.references import _synset
from termloom_services.parts import TEXT, Model
from termloom_services.results.thesaurus import Link
from termloom_services.thesaurus.building import build_thesaurus
from termloom_services.thesaurus.options import Options

Pair = tuple[str, str]  # Narrower, broader.


class WordNet:
    def __init__(self, folder: Path) -> None:
        self._senses: dict[str, set[str]] = defaultdict(set)
        self._parents = {}
        for line in (folder / "data.noun").read_text().splitlines():
            if not line.startswith(" "):
                key, words, pointers = _synset(line)
                self._parents[key] = [pos + at for symbol, at, pos, _ in pointers if symbol in ("@", "@i")]
                for word in words:
                    self._senses[word.lower()].add(key)
        self._singular = dict(line.split()[:2] for line in (folder / "noun.exc").read_text().splitlines())
        self._ancestors = cache(self._find_ancestors)

    def confirms(self, narrower: str, broader: str) -> bool | None:
        """None unless it knows both."""
        low, high = self._senses_of(narrower), self._senses_of(broader)
        return any(self._ancestors(sense) & high for sense in low) if low and high else None

    def _senses_of(self, word: str) -> set[str]:
        forms = {word, self._singular.get(word, word), word.removesuffix("s"), word.removesuffix("es")}
        forms |= {word[:-3] + "y"} if word.endswith("ies") else set()
        return set().union(*(self._senses.get(form, ()) for form in forms))

    def _find_ancestors(self, sense: str) -> set[str]:
        return set(self._parents[sense]).union(*map(self._ancestors, self._parents[sense]))


def beyond_heads(pairs: list[Pair]) -> list[Pair]:
    lowered = dict.fromkeys((low.lower(), high.lower()) for low, high in pairs)
    return [(low, high) for low, high in lowered if high.removesuffix("s").removesuffix("y") not in low]


def hearst(model: Model, min_count: int) -> list[Pair]:
    """A term and the head of the phrase that it is an example of, the most often stated first."""
    terms = model.get(TERMS)
    wording, counts = Wording(model.get(TEXT), model.get(WORDS), terms), Counter[tuple[int, int]]()
    for some in find_examples(wording):
        if some.pattern != Pattern.ENUMERATION:
            head = wording.term_of(some.core_end - 1, some.core_end)
            common = (wording.count[some.narrower] >= min_count) & (wording.count[head] >= min_count)
            counts.update(zip(some.narrower[common].tolist(), head[common].tolist(), strict=True))
    names = terms.term.to_pylist()
    return [(names[low], names[high]) for (low, high), _ in counts.most_common()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path, help="the folder with data.noun, such as /usr/share/wordnet")
    parser.add_argument("--corpus", default="wiki_en_5m")
    args = parser.parse_args()
    report(corpus_model(args.corpus, "en"), WordNet(args.wordnet))


def report(model: Model, wordnet: WordNet) -> None:
    model.require(TERMS)
    started = time.process_time()
    model.require(DEFINITIONS, HYPERNYMS)
    seconds = time.process_time() - started
    thesaurus = build_thesaurus(model, Options())
    names, found = thesaurus.words.term.to_pylist(), thesaurus.suggestions
    found = found.take((found.link == Link.BROADER) & thesaurus.listed[found.row])
    ours, surest = (
        beyond_heads([(names[row], names[target]) for row, target in zip(some.row, some.target, strict=True)])
        for some in (found, found.take(found.score >= 0.9))
    )
    plain = beyond_heads(hearst(model, Options().min_count))
    print_header("Links", "Number", "WordNet knows both", "Confirmed", "Confirmed, held-out half")
    for name, pairs in {
        "Termloom": ours,
        "Termloom, score from 0.9": surest,
        "Hearst patterns, as many of the most stated": plain[: len(ours)],
        "Hearst patterns, all": plain,
    }.items():
        verdicts = [(low, wordnet.confirms(low, high)) for low, high in pairs]
        known = [right for _, right in verdicts if right is not None]
        held_out = [right for low, right in verdicts if right is not None and zlib.crc32(low.encode()) % 2]
        shares = (f"{sum(some) / max(1, len(some)):.1%}" for some in (known, held_out))
        print_row(name, f"{len(pairs):,}", f"{len(known):,}", *shares)
    print(f"\nDefinitions and broader terms took {seconds:.1f} s of CPU.")


if __name__ == "__main__":
    main()
