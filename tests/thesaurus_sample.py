"""A made-up corpus with known synonyms, siblings, opposites, spellings and abbreviations."""

import random

# A document keeps to one word of each slot.
_TOPICS = [
    (
        ["car", "automobile"],
        [
            "She parked the {} in the garage.",
            "The mechanic repaired the {} with a wrench.",
            "A stolen {} crashed on the highway.",
            "He drove his {} across the bridge.",
        ],
    ),
    (
        ["doctor", "physician"],
        [
            "The {} examined the patient in the clinic.",
            "A {} prescribed the tablets for the fever.",
            "The nurse called the {} to the ward.",
            "Our {} diagnosed an infection of the lung.",
        ],
    ),
    (
        ["colour", "color"],
        [
            "The painter mixed a bright {} on the palette.",
            "The {} of the canvas faded in the sun.",
            "She chose a darker {} for the curtain.",
        ],
    ),
    (
        ["poultry", "chicken"],
        [
            "The cook roasted the {} in the oven.",
            "They served {} with rice for dinner.",
            "The butcher sold frozen {} at the market.",
        ],
    ),
    (
        ["legal", "illegal"],
        [
            "The judge declared the contract {} after the trial.",
            "The lawyer described an {} trade in ivory.",
            "Both legal and illegal imports were counted.",
        ],
    ),
    (
        ["Monday", "Tuesday", "Friday"],
        ["The meeting was moved to {} morning.", "The shop opens on Monday, Tuesday and Friday."],
    ),
    (
        ["cars", "doctors"],
        ["The town counted its {} last year."],
    ),
]
_FACTS = [
    "The scan used magnetic resonance imaging (MRI) of the knee. The MRI showed a tear.",
    "The farm grows fruit such as apples and pears.",
    "The engine consists of pistons and valves.",
    "The firm hired an accountant. The ground was firm under the tent.",
]


def documents(count=160, seed=0):
    generator = random.Random(seed)
    for number in range(count):
        sentences = []
        for words, templates in generator.sample(_TOPICS, 2):
            word = generator.choice(words)
            sentences += [template.format(word) for template in templates]
        sentences += generator.choice(_FACTS).replace(". ", ".\n").splitlines()
        # Repeated sentences would count only once.
        yield " ".join(f"In {1800 + number}, {sentence[0].lower()}{sentence[1:]}" for sentence in sentences)
