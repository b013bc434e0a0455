"""Every part and stored result of one small text, each with the recipe that it would be stored under."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, make_dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from gensim.test.utils import datapath
from scipy.sparse import vstack

from bench.folder_model import FolderModel
from bench.linking_task import scheme_of
from termloom_services.corpus.terms.termhood import TERMHOOD
from termloom_services.parts import TEXT, Part
from termloom_services.pieces import Piece
from termloom_services.reading.schemes.scheme import ConceptScheme
from termloom_services.relations import pipeline
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.candidates.steps import (
    candidates_part,
    pairs_part,
    possible_part,
    sides_part,
)
from termloom_services.relations.definition import Definition
from termloom_services.relations.ice.lemma_vectors import LEMMA_VECTORS
from termloom_services.relations.sentence_search import stems_part, together_part
from termloom_services.results.mentions import mention_id
from termloom_services.sets.ice.spaces import SPACES, exported_part, space_part
from termloom_services.sets.tagging.tagger import OpenSet, tagged_part, tagger_part
from termloom_services.sets.translation import MULTILINGUAL
from termloom_services.thesaurus import building
from termloom_services.thesaurus.linking import parts as linking
from termloom_services.thesaurus.options import Options
from termloom_services.vectors.encoder import encoder_for_terms
from termloom_shared.plain import digest
from termloom_shared.schemas.relations import METHODS
from termloom_worker import thesauri
from tests import sample, thesaurus_sample
from tests.services.analysed import analysed
from tests.versions.fingerprints import TOLERANCE, fingerprint

_NEWS = 40  # Documents of the Lee corpus, which ships with gensim.
_THESAURI = {
    "default": Options(),
    "encoder": Options("encoder"),
    # Few words, trained well: among nearly equal cosines, rounding would decide the order.
    "alt": Options.of(
        {"method": "alt", "min_count": 15, "rare_below": 20, "max_suggestions": 3}
        | {"dimensions": 32, "epochs": 20, "sample": 0.01}
    ),
}
_SELLING = Definition(
    Argument({name: [] for name in sample.SELLERS}),
    Argument({}, any_term=True),
    seed_verbs=["sell"],
    seed_pairs=[["dealer", "cocaine"], ["gang", "heroin"]],
)
_DRUGS = OpenSet([{"term": name, "aliases": []} for name in sample.DRUGS[:4]], sample.VEHICLES[:2])
_SIDES = sides_part(Argument({}, ["person", "organization"]), Argument({}, any_term=True))
_TYPED = candidates_part(_SIDES, [pairs_part([_SIDES])])


@dataclass(frozen=True)
class Output:
    name: str
    version: str  # What to raise when it changes.
    recipe: Callable[[str], str]  # From the text's.
    make: Callable[[FolderModel], object]
    needs_encoder: bool
    tolerance: float = TOLERANCE


class Sample:
    def __init__(self, folder):
        news = Path(datapath("lee_background.cor")).read_text("utf-8").splitlines()[:_NEWS]
        reports = (report["text"] for report in sample.reports(60))
        self._model = FolderModel(folder, analysed([*news, *reports, *thesaurus_sample.documents(60)]))
        # A text that is analysed otherwise gives every output a new recipe, as it does on a server.
        self._recipe = digest(fingerprint(self._model.text))

    def take(self, output):
        """As it is recorded."""
        return {"recipe": output.recipe(self._recipe)[:12], "fields": fingerprint(output.make(self._model))}


def _with_needs(*parts):
    for part in parts:
        if part.builder:
            yield from _with_needs(*part.needs)
            yield part


def _pretrained():
    """With trained vectors in place of uploaded ones."""
    part = space_part("mine", {}, "uploaded")
    return replace(part, needs=tuple(need if not need.stored_as else LEMMA_VECTORS for need in part.needs))


def sample_scheme(*, progress):
    return scheme_of({str(number): [name] for number, name in enumerate(sample.DRUGS)})


_SCHEME = Part("vocabulary", ConceptScheme, f"{__name__}:sample_scheme")
PARTS: list[Part] = list(
    _with_needs(
        *(space_part(name, {"dimensions": 32}) for name in SPACES),
        exported_part("units", {"dimensions": 32}),
        _pretrained(),
        MULTILINGUAL,
        _TYPED,
        stems_part(None),
        together_part([["dealer", "cocaine"]], 3),
        possible_part([_SIDES], None),
        TERMHOOD,
        linking.index_part(_SCHEME),
        linking.encoded_part(_SCHEME, encoder_for_terms("en"), "en"),
        tagged_part(tagger_part(_DRUGS)),
        *(part for options in _THESAURI.values() for part in building.parts_for(options)),
    )
)


def _needs_encoder(part):
    return part.name in (MULTILINGUAL.name, "encoded", "encoded vocabulary")


def _result_recipe(inputs, parts, text):
    """RESULTS_VERSION is in the parts' recipes."""
    return digest(inputs, [part.recipe(text) for part in parts])


def _learned(definition, model):
    """After a few judgements."""
    scope = pipeline.prepare(model, definition)
    keys = sorted(scope.candidates.mentions.id.tolist())[:6]
    return pipeline.learn(
        scope.candidates, scope.seeds, {mention_id(key): key % 2 == 0 for key in keys}, model
    )


# Training stops early, so rounding moves a tagger's weights by a per cent, and faint mentions come and go.
_ROUGHLY = {
    "tagger": lambda tagger: vstack([tagger.weights.hashed, tagger.weights.senses.weights]),
    "tagged": lambda tagged: np.bincount(tagged.end_place % 1000, tagged.confidence, 1000),
}


def _roughly(part, model):
    return _ROUGHLY[part.name](model.get(part))


def _rough_thesaurus(options, model):
    """Words of the same documents tie as neighbours, so rounding decides a few faint guesses."""
    tables = building.build_thesaurus(model, options)
    found, guesses = tables.suggestions, tables.candidates
    if options.method == "alt":
        return tables
    return replace(
        tables,
        suggestions=np.bincount(
            (found.row + 7 * found.target + found.link + found.doubt) % 1000, found.score
        ),
        candidates=guesses.clues.mean(axis=0),
    )


def _pieces(settings, model):
    """All that a build stores, for a corpus that grows by increments."""
    pieces = FolderModel(
        model.folder, model.text, settings, segment_tokens=len(model.text.tokens.form) - 1
    ).pieces
    names = sorted({*pieces.catalog.pieces, *pieces.catalog.segments[0]["pieces"]})
    stored = {name.replace(" ", "_"): pieces.one(Piece.named[name]) for name in names}
    return make_dataclass("Stored", stored)(**stored)


def _outputs():
    for name, settings in {
        "": {},
        " quick": {"quick": True},
        " encoded": {"encoder": encoder_for_terms("en")},
    }.items():
        recipe = partial(_result_recipe, settings, [TEXT])
        yield Output(
            f"pieces{name}", "RESULTS_VERSION", recipe, partial(_pieces, settings), "encoder" in settings
        )
    seen = Counter()
    for part in {part.recipe(""): part for part in PARTS}.values():
        seen[part.name] += 1
        name, version = (
            f"{part.name} {seen[part.name]}".removesuffix(" 1"),
            f"the `version` of {part.builder}",
        )
        if part.name in _ROUGHLY:
            yield Output(name, version, part.recipe, partial(_roughly, part), False, tolerance=0.05)
        else:
            yield Output(
                name, version, part.recipe, partial(FolderModel.get, part=part), _needs_encoder(part)
            )
    for method, options in _THESAURI.items():
        recipe = partial(_result_recipe, [thesauri._VERSION, asdict(options)], building.parts_for(options))
        make, version = partial(_rough_thesaurus, options), "_VERSION in termloom_worker.thesauri"
        yield Output(f"thesaurus {method}", version, recipe, make, method == "encoder", tolerance=0.01)
    for method in METHODS:
        definition = replace(_SELLING, method=method)
        recipe = partial(_result_recipe, asdict(definition), [_TYPED, LEMMA_VECTORS])
        yield Output(f"relation {method}", "RESULTS_VERSION", recipe, partial(_learned, definition), False)


OUTPUTS = list(_outputs())
