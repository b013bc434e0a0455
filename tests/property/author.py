"""Writes reports whose markers stand where drugs, sellers and verbs do, and so get into every result."""

import itertools
import re

from tests.markers import ANIMALS, COLOURS, marker_word
from tests.sample import CITIES, DRUGS, SELLERS, reports

SHELVES = 5
# Each setting of a corpus, with what it masks in these reports.
MASKS = {"mask": (["email"], r"\w+@example\.com"), "mask_patterns": ([r"qz[a-z]+ine\b"], r"qz[a-z]+ine\b")}
# It keeps the words of every marker phrase in the corpus.
GLOSSARY = {
    "id": "glossary",
    "text": " ".join(
        [*(f"The door was {word}." for word in COLOURS), *(f"They saw a {word} there." for word in ANIMALS)]
    ),
    "meta": {"shelf": SHELVES},
}

_USES_OF_A_DRUG = [
    "The {seller} sold {it} in {city}.",
    "Officers seized {number} kilograms of {it} in {city}.",
    "Doctors treated {number} patients for an overdose of {it}.",
    "The search found {it} and {drug} inside a van.",
]
_OTHER_SENTENCES = [
    "The {new_seller} sold {drug} in {city}.",
    "A court in {city} convicted the {new_seller} of smuggling {drug}.",
    *["The {seller} {verb}ed {drug} in {city}."] * 3,
    "The {seller} sold {drug} through {name}@example.com in {city}.",
]


class Author:
    """`drugs` has the names that it has made up and a person might judge."""

    def __init__(self, chance):
        self._chance, self.drugs = chance, []
        self._words = map(marker_word, itertools.count())
        phrases = [" ".join(words) for words in itertools.product(COLOURS, ANIMALS)]
        self._phrases = iter(chance.sample(phrases, len(phrases)))

    def word(self):
        return next(self._words)

    def report(self, id=None):
        drugs = [self.word(), *itertools.islice(self._phrases, 1)]
        self.drugs += drugs
        own = {name: self.word() for name in ("new_seller", "verb", "name")}
        sentences = [
            *(self._fill(use, it=drug) for drug in [*drugs, f"{self.word()}ine"] for use in _USES_OF_A_DRUG),
            *(self._fill(sentence, **own) for sentence in _OTHER_SENTENCES),
            *(plain["text"] for plain in reports(3, self._chance.random())),
        ]
        self._chance.shuffle(sentences)
        sentences.append(f"The dealer sold cocaine to {own['new_seller']}.")  # A relation's seed.
        meta = {"shelf": self._chance.randrange(SHELVES), "source": self.word()}
        return {"id": id or f"case-{self.word()}", "text": " ".join(sentences), "meta": meta}

    def _fill(self, sentence, **own):
        choose = self._chance.choice
        number = self._chance.randint(2, 90)
        return sentence.format(
            seller=choose(SELLERS), drug=choose(DRUGS), city=choose(CITIES), number=number, **own
        )


def content(report):
    return {key: report[key] for key in ("id", "text", "meta")}


def masked(text, settings):
    for name in settings:
        text = re.sub(MASKS[name][1], lambda match: "*" * len(match[0]), text)
    return text
