"""Every feature, as a function from an input and the number of the turn to the calls that use it.

What such a function does before it returns is not timed. No turn can be answered from an earlier one's
result: each has a corpus, seeds or a setting of its own.
"""

import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import islice

from bench.width.formats import SAMPLES, sample_file
from bench.width.inputs import Input
from bench.width.interfaces import Calls, Request
from termloom import Corpus, Relation, Thesaurus
from termloom_services.sets.ice.spaces import SPACES
from termloom_services.sets.methods import SCORERS
from termloom_shared.schemas import relations, thesauri

_TABLES = ("jsonl", "csv", "parquet")
_NEW_TEXT = "The patient developed hepatitis after treatment with methotrexate. " * 10


@dataclass(frozen=True)
class Feature:
    name: str
    calls: Callable[[Input, int], Calls]
    needs: str | None = None  # A package of an extra.
    keeps_work: bool = True  # Whether its first use may make something that later ones find ready.


def flags(flag: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def new_corpus(given: Input, **settings: str) -> Corpus:
    return given.client.corpora.create(uuid.uuid4().hex, language="en", **settings)


def reading(reader: str, given: Input, turn: int) -> Calls:
    corpus, file = new_corpus(given), sample_file(given, reader)
    return Calls(
        [Request("POST", f"{corpus.path}/documents", file)],
        lambda: corpus.upload([file]),
        ["corpora", "add", corpus.name, file],
    )


def building(analyzer: str, given: Input, turn: int) -> Calls:
    corpus = new_corpus(given, analyzer=analyzer)
    corpus.upload([given.folder / "documents.jsonl"]).wait()
    return Calls([Request("POST", f"{corpus.path}/builds", {})], corpus.build, ["build", corpus.name])


def expanding(method: str, given: Input, turn: int) -> Calls:
    corpus, seeds = given.corpus, given.drugs[turn : turn + 2]
    return Calls(
        [Request("POST", f"{corpus.path}/expansions", {"seeds": seeds, "method": method})],
        lambda: corpus.expand(seeds, method=method),
        ["expand", corpus.name, *flags("--seed", seeds), "--method", method],
    )


def growing(given: Input, turn: int) -> Calls:
    corpus, seeds = given.corpus, given.drugs[turn : turn + 2]
    return Calls(
        [Request("POST", f"{corpus.path}/growths", {"seeds": seeds, "size": 100})],
        lambda: corpus.grow(seeds, 100),
        ["expand", corpus.name, *flags("--seed", seeds), "--unattended", "--limit", 100],
    )


def suggesting_sets(given: Input, turn: int) -> Calls:
    corpus = given.corpus
    return Calls(
        [Request("POST", f"{corpus.path}/set-suggestions", {})],
        corpus.sets.suggest,
        ["sets", "suggest", corpus.name],
    )


def key_phrases(given: Input, turn: int) -> Calls:
    corpus = given.corpus
    return Calls(
        [Request("POST", f"{corpus.path}/key-phrases", {"limit": 50})],
        lambda: corpus.terms.key_phrases(50),
        ["terms", "key-phrases", corpus.name],
    )


def concordance(given: Input, turn: int) -> Calls:
    corpus, term = given.corpus, given.drugs[turn]
    return Calls(
        [Request("GET", f"{corpus.path}/concordance", query={"term": term})],
        lambda: next(corpus.concordance(term)),
        ["concordance", corpus.name, term],
    )


def opened(given: Input, name: str, size: int = 100) -> str:
    """The name of an open set with the commonest members of that list."""
    members = given.corpus.sets.get(name).members[:size]
    return given.corpus.sets.put(f"open-{name}", members, open=True).name


def learning_a_tagger(given: Input, turn: int) -> Calls:
    stored = given.corpus.sets.get(opened(given, "drugs", 20 + turn))
    return Calls(
        [Request("POST", f"{stored.path}/estimates", {})],
        stored.start_estimate,
        ["sets", "estimate", given.corpus.name, stored.name],
    )


def tagging(open_set: bool, given: Input, turn: int) -> Calls:
    corpus, file = given.corpus, given.folder / "documents.jsonl"
    name = opened(given, "drugs") if open_set else "drugs"
    return Calls(
        [Request("POST", f"{corpus.path}/file-taggings", file, {"sets": name})],
        lambda: corpus.sets.tag_files([name], [file]),
        ["sets", "tag", corpus.name, file, "--set", name],
    )


def evaluating_sets(given: Input, turn: int) -> Calls:
    corpus, seeds = given.corpus, given.drugs[turn : turn + 2]
    return Calls(
        [Request("POST", f"{corpus.path}/set-evaluations", {"gold": given.drugs, "seeds": seeds})],
        lambda: corpus.sets.evaluate(given.drugs, seeds=seeds),
        ["evaluate", "sets", corpus.name, given.folder / "drugs.txt", *flags("--seed", seeds)],
    )


def relating(method: str, given: Input, turn: int, open_sets: bool = False) -> Calls:
    """With the export, since the command prints what it finds."""
    corpus, pairs, verbs = given.corpus, given.pairs[turn : turn + 5], ["cause", "induce"]
    head, tail = (opened(given, name) if open_sets else name for name in ("drugs", "effects"))
    definition = {"head_set": head, "tail_set": tail, "seed_pairs": pairs, "seed_verbs": verbs}
    path = f"{corpus.path}/relations/{method}"
    return Calls(
        [Request("PUT", path, definition | {"method": method}), Request("GET", f"{path}/export")],
        lambda: corpus.relations.put(method, method=method, **definition).export(),
        [
            *("relations", corpus.name, "--name", method, "--method", method, "--format", "jsonl"),
            *("--head-set", head, "--tail-set", tail, *flags("--verb", verbs)),
            *(word for pair in pairs for word in ("--pair", *pair)),
        ],
    )


def stored_relation(given: Input) -> Relation:
    if "default" not in (one.name for one in given.corpus.relations.list()):
        relating("default", given, 0).client()
    return given.corpus.relations.get("default")


def suggesting_relations(given: Input, turn: int) -> Calls:
    corpus, sides = given.corpus, {"head_set": "drugs", "tail_set": "effects"}
    return Calls(
        [Request("POST", f"{corpus.path}/relation-suggestions", sides)],
        lambda: corpus.relations.suggest(**sides),
        ["relations", "suggest", corpus.name, "--head-set", "drugs", "--tail-set", "effects"],
    )


def relearning(given: Input, turn: int) -> Calls:
    relation = stored_relation(given)
    ids = [question["id"] for question in relation.questions(2)]
    return Calls(
        [Request("POST", f"{relation.path}/judgements", {"accept": ids})],
        lambda: relation.judge(ids),
        ["relations", "judge", given.corpus.name, relation.name, *flags("--accept", ids)],
    )


def extracting(given: Input, turn: int) -> Calls:
    relation = stored_relation(given)
    return Calls(
        [Request("POST", f"{relation.path}/extractions", {"text": _NEW_TEXT})],
        lambda: relation.extract(_NEW_TEXT),
        ["relations", "apply", given.corpus.name, relation.name, _NEW_TEXT],
    )


def evaluating_relations(given: Input, turn: int) -> Calls:
    relation, gold, kind = stored_relation(given), given.folder / "relations.jsonl", "adverse_effect"
    return Calls(
        [Request("POST", f"{relation.path}/evaluations", gold, {"type": kind})],
        lambda: relation.evaluate([gold], kind),
        ["evaluate", "relations", given.corpus.name, relation.name, gold, "--type", kind],
    )


def generating(method: str, given: Input, turn: int) -> Calls:
    """With the export, since the command prints the thesaurus."""
    corpus, options = given.corpus, {"method": method, "max_suggestions": 10 + turn}
    path = f"{corpus.path}/thesauri/{method}"
    return Calls(
        [Request("PUT", path, options), Request("GET", f"{path}/export")],
        lambda: corpus.thesauri.put(method, **options).export(),
        ["thesaurus", corpus.name, "--method", method, "--max-suggestions", options["max_suggestions"]],
    )


def stored_thesaurus(given: Input) -> Thesaurus:
    if "default" not in (one.name for one in given.corpus.thesauri.list()):
        generating("default", given, 0).client()
    return given.corpus.thesauri.get("default")


def looking_up(given: Input, turn: int) -> Calls:
    thesaurus, word = stored_thesaurus(given), ("patient", "treatment", "case", "year")[turn]
    return Calls(
        [Request("GET", f"{thesaurus.path}/lookup", query={"word": word})],
        lambda: thesaurus.lookup(word),
        ["thesauri", "lookup", given.corpus.name, thesaurus.name, word],
    )


def asking_about_pairs(given: Input, turn: int) -> Calls:
    """After a verdict, from which the ranking has to learn."""
    thesaurus = stored_thesaurus(given)
    thesaurus.judge(accept=[(one["headword"], one["term"]) for one in thesaurus.questions(1)])
    return Calls(
        [Request("GET", f"{thesaurus.path}/questions")],
        thesaurus.questions,
        ["thesauri", "questions", given.corpus.name, thesaurus.name],
    )


def suggesting_merges(given: Input, turn: int) -> Calls:
    drugs = given.corpus.sets.get("drugs")
    return Calls(
        [Request("POST", f"{drugs.path}/merge-suggestions", {})],
        drugs.start_merge_suggestions,
        ["sets", "merges", given.corpus.name, drugs.name],
    )


def listing_glossary(given: Input, turn: int) -> Calls:
    """After a verdict, from which the ranking has to learn."""
    glossary = given.corpus.glossary
    glossary.judge(accept=[given.drugs[turn]])
    return Calls(
        [Request("GET", f"{glossary.path}/concepts", query={"limit": 100})],
        lambda: [*islice(glossary.concepts(), 100)],
        ["glossary", "list", given.corpus.name, "-n", 100],
    )


def stored_vocabulary(given: Input) -> str:
    """Every other drug."""
    vocabularies, file = given.corpus.vocabularies, given.folder / "vocabulary.tsv"
    if not file.exists():
        rows = (f"D{number}\t{drug}\n" for number, drug in enumerate(given.drugs[::2]))
        file.write_text("".join(["code\tname\n", *rows]), "utf-8")
        vocabularies.put("ours", [file]).wait()
    return f"{given.corpus.path}/vocabularies/ours"


def linking(given: Input, turn: int) -> Calls:
    return Calls(
        [Request("POST", f"{stored_vocabulary(given)}/links", {"set": "drugs"})],
        lambda: given.corpus.vocabularies.link("ours", set="drugs"),
        ["vocabularies", "link", given.corpus.name, "ours", "--set", "drugs"],
    )


def finding_gaps(given: Input, turn: int) -> Calls:
    return Calls(
        [Request("POST", f"{stored_vocabulary(given)}/gaps", {})],
        lambda: given.corpus.vocabularies.gaps("ours"),
        ["vocabularies", "gaps", given.corpus.name, "ours"],
    )


def evaluating_thesaurus(given: Input, turn: int) -> Calls:
    thesaurus, reference = stored_thesaurus(given), given.folder / "synonyms.tsv"
    return Calls(
        [Request("POST", f"{thesaurus.path}/evaluations", reference, {"plots": "none"})],
        lambda: thesaurus.evaluate([reference], plots="none"),
        ["evaluate", "thesaurus", given.corpus.name, reference, "--name", thesaurus.name],
    )


# By what is exported: its formats, its route, its method, and its command with any name after the corpus's.
_EXPORTS: dict[str, tuple[Iterable[str], str, Callable[[Input], Callable], str]] = {
    "corpus": (("jsonl", "text", "conllu"), "export", lambda given: given.corpus.export, "corpora export"),
    "terms": (_TABLES, "terms/export", lambda given: given.corpus.terms.export, "terms export"),
    "glossary": (
        (*_TABLES, "skos"),
        "glossary/export",
        lambda given: given.corpus.glossary.export,
        "glossary export",
    ),
    "set": (
        (*_TABLES, "spacy", "text", "skos", "solr"),
        "sets/drugs/export",
        lambda given: given.corpus.sets.get("drugs").export,
        "sets export drugs",
    ),
    "set's mentions": (
        _TABLES,
        "sets/drugs/mentions/export",
        lambda given: given.corpus.sets.get("drugs").export_mentions,
        "sets mentions drugs",
    ),
    "relation": (
        (*_TABLES, "ttl"),
        "relations/default/export",
        lambda given: stored_relation(given).export,
        "relations export default",
    ),
    "thesaurus": (
        thesauri.FORMATS,
        "thesauri/default/export",
        lambda given: stored_thesaurus(given).export,
        "thesauri export default",
    ),
}


def exporting(what: str, format: str, given: Input, turn: int) -> Calls:
    _, route, method_of, command = _EXPORTS[what]
    group, verb, *name = command.split()
    return Calls(
        [Request("GET", f"{given.corpus.path}/{route}", query={"format": format})],
        partial(method_of(given), format),
        [group, verb, given.corpus.name, *name, "--format", format],
    )


def exporting_vectors(given: Input, turn: int) -> Calls:
    corpus = given.corpus
    path = f"{corpus.path}/vector-exports"
    return Calls(
        [Request("POST", path, {}), Request("GET", path + "/{id}")],
        corpus.vectors.export,
        ["vectors", "export", corpus.name],
    )


def archiving(given: Input, turn: int) -> Calls:
    corpus = given.corpus
    return Calls(
        [Request("GET", f"{corpus.path}/archive")], corpus.archive, ["archive", "export", corpus.name]
    )


FEATURES = [
    *(Feature(f"Read {reader}", partial(reading, reader)) for reader in SAMPLES),
    Feature("Build with spacy", partial(building, "spacy"), keeps_work=False),
    Feature("Build with plain", partial(building, "plain"), keeps_work=False),
    Feature("Build with stanza", partial(building, "stanza"), "stanza", keeps_work=False),
    Feature("Archive", archiving),  # Before the methods below add their vectors to it.
    Feature("Concordance", concordance),
    Feature("Key phrases", key_phrases),
    Feature("Glossary after a verdict", listing_glossary),
    *(
        Feature(f"Expand by {method}", partial(expanding, method))
        for method in ("default", *SCORERS, *(f"cosine.{space}" for space in SPACES if space != "sparse"))
    ),
    Feature("Grow a set to 100", growing),
    Feature("Suggest sets", suggesting_sets),
    Feature("Tag the text anew", partial(tagging, False)),
    Feature("Evaluate sets", evaluating_sets),
    *(Feature(f"Relation by {method}", partial(relating, method)) for method in relations.METHODS),
    Feature("Suggest relations", suggesting_relations),
    Feature("Judge and relearn", relearning),
    Feature("Apply a relation", extracting),
    Feature("Evaluate a relation", evaluating_relations),
    Feature("Thesaurus by default", partial(generating, "default")),
    Feature("Thesaurus by alt", partial(generating, "alt")),
    Feature("Thesaurus by encoder", partial(generating, "encoder"), "onnxruntime"),
    Feature("Look a word up", looking_up),
    Feature("Pairs to judge after a verdict", asking_about_pairs),
    Feature("Suggest merges", suggesting_merges),
    Feature("Link a set to a vocabulary", linking),
    Feature("Find a vocabulary's gaps", finding_gaps),
    Feature("Evaluate a thesaurus", evaluating_thesaurus),
    *(
        Feature(f"Export {what} as {format}", partial(exporting, what, format))
        for what, (formats, *_) in _EXPORTS.items()
        for format in formats
    ),
    Feature("Export vectors", exporting_vectors),
    # Last, since these sets would be rivals in the features above.
    Feature("Learn a tagger", learning_a_tagger),
    Feature("Tag the text anew with it", partial(tagging, True)),
    Feature("Relation between open sets", partial(relating, "default", open_sets=True)),
]
