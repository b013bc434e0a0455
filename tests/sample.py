"""A small made-up corpus of police reports, with known classes of terms."""

import json
import random

DRUGS = [
    "cocaine",
    "heroin",
    "cannabis",
    "methamphetamine",
    "fentanyl",
    "ecstasy",
    "opium",
    "ketamine",
    "morphine",
]
CITIES = ["Boston", "Chicago", "Denver", "Houston", "Seattle", "Atlanta", "New York", "San Diego", "Miami"]
VEHICLES = ["truck", "van", "boat", "car", "motorcycle", "trailer", "bus"]
SELLERS = ["dealer", "smuggler", "courier", "gang", "supplier"]

_TEMPLATES = [
    "Officers seized {number} kilograms of {drug} in {city}.",
    "The {seller} sold {drug} in {city}.",
    "A laboratory confirmed that the powder was {drug}.",
    "The search found {drug} and {other_drug} inside a {vehicle}.",
    "The {seller} drove a {vehicle} from {city} to {other_city}.",
    "A court in {city} convicted the {seller} of smuggling {drug}.",
    "Police stopped the {vehicle} near {city} after {number} hours.",
    "Doctors treated {number} patients for an overdose of {drug}.",
    "The {seller} bought a stolen {vehicle} in {city}.",
]


def reports(count=120, seed=0):
    generator = random.Random(seed)
    for index in range(count):
        sentences = []
        for template in generator.sample(_TEMPLATES, 4):
            drug, other_drug = generator.sample(DRUGS, 2)
            city, other_city = generator.sample(CITIES, 2)
            sentences.append(
                template.format(
                    drug=drug,
                    other_drug=other_drug,
                    city=city,
                    other_city=other_city,
                    vehicle=generator.choice(VEHICLES),
                    seller=generator.choice(SELLERS),
                    number=generator.randint(2, 90),
                )
            )
        yield {"id": f"report-{seed}-{index}", "text": " ".join(sentences), "year": 2020 + index % 3}


def write_reports(path, count=120, seed=0):
    path.write_text("".join(f"{json.dumps(report)}\n" for report in reports(count, seed)))
    return path
