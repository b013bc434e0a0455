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


def reports():
    """Case reports, whose terms are rare and long."""
    for number, organ in enumerate(["renal", "kidney"] * 3):
        yield (
            f"Patient {number} developed {organ} failure after cisplatin. Creatinine rose for {number} days."
            f" Dialysis ended the acute {organ} failure in week {number}. The kidney was biopsied."
            f" Its renal artery was {number} mm wide."
        )
    yield "We saw acute renal failure (ARF) in a diver. The ARF needed dialysis. The ARF resolved."
    for number, word in enumerate(["neurologic", "neurological"] * 2):
        yield f"Vincristine caused {word} toxicity in {number} infants."
    for number in range(4):
        yield f"Salt causes hypertension in {number} rats. The rats were hypertensive for {number} weeks."
        yield f"Nitrates cause hypotension in {number} dogs."
        yield f"Hepatitis B was found in {number} donors. Hepatitis C was found in {number} nurses."
        yield f"We scanned the left atrium {number} times. We scanned the right atrium {number} times."
        yield f"The left and right pupils of {number} owls were wide."
        yield f"We gave {'MK-801' if number else 'MK801'} to {number} mice."
    yield "She took acetaminophen (paracetamol) for a week. The paracetamol hurt her liver."
    yield "An overdose of acetaminophen hurt his liver."
    yield "A stent is a tube that keeps a vessel open. The surgeon placed a stent. The stent held."
