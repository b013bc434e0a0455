"""Suggested sets beside clusters of the key terms' vectors: `python -m bench.set_suggestions [CORPUS ...]`.

Where a corpus has gold classes, a set's *purity* is the share of its members that are in its commonest class.
Gold lists hold only some of a corpus's classes, so sets with fewer than half of their members in any are
left out. `--show` prints the sets for reading.
"""

import argparse
import json
import time
from collections import Counter

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.cluster.vq import kmeans2

from bench.annotated import corpus_model
from bench.common import data_file, print_header, print_row
from bench.folder_model import FolderModel
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.ranking import rank_terms
from termloom_services.sets.profiles.store import PROFILES
from termloom_services.sets.suggestions.suggesting import suggest_sets
from termloom_services.vectors.store import unit_rows
from termloom_shared.spelling import fold

CORPORA = {
    "bc5cdr": ("en", "spacy"),
    "crossner": ("en", "spacy"),
    "germeval14": ("de", "spacy"),
    "quaero": ("fr", "plain"),
    "wiki_en_5m": ("en", "spacy"),
}
SETS, SIZE, PURE = 20, 12, 0.75
KEY_TERMS, CLUSTERS = 2000, 60


def suggested(model: FolderModel) -> list[dict]:
    return suggest_sets(model, SETS, SIZE, {})


def clustered(model: FolderModel, method: str) -> list[dict]:
    """The tightest clusters that are large enough, each as the terms nearest to its centre."""
    ranked, terms = rank_terms(model), model.get(TERMS)
    ids = ranked.ids[(ranked.ids >= 0) & (ranked.counts >= 3)][:KEY_TERMS]
    vectors = unit_rows(model.get(PROFILES).dense[ids])
    if method == "k-means":
        cluster = kmeans2(vectors, CLUSTERS, minit="++", rng=0)[1]
    else:
        cluster = fcluster(linkage(vectors, "ward"), CLUSTERS, "maxclust")
    found = []
    for number in np.flatnonzero(np.bincount(cluster) >= SIZE):
        rows = np.flatnonzero(cluster == number)
        closeness = vectors[rows] @ vectors[rows].mean(axis=0)
        members = terms.term.take(ids[rows[np.argsort(-closeness)[:SIZE]]]).to_pylist()
        found.append((closeness.mean(), {"label": None, "members": members}))
    return [one for _, one in sorted(found, key=lambda pair: -pair[0])[:SETS]]


METHODS = {
    "Termloom": suggested,
    "k-means": lambda model: clustered(model, "k-means"),
    "Ward": lambda model: clustered(model, "ward"),
}


def against_gold(corpus: str, sets: list[dict]) -> tuple[object, ...]:
    """The sets that gold classes cover, their mean purity, and the distinct classes of the pure ones."""
    if not (path := data_file(f"sets/{corpus}.json")).exists():
        return "", "", ""
    gold = {name: set(map(fold, members)) for name, members in json.loads(path.read_text("utf-8")).items()}
    purities, classes = [], set()
    for one in sets:
        members = list(map(fold, one["members"]))
        if sum(any(member in known for known in gold.values()) for member in members) >= len(members) / 2:
            hits = Counter(name for name, known in gold.items() for member in members if member in known)
            [(name, most)] = hits.most_common(1)
            purities.append(most / len(members))
            classes |= {name} if purities[-1] >= PURE else set()
    return len(purities), f"{np.mean(purities):.2f}" if purities else "", f"{len(classes)} of {len(gold)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=list(CORPORA)[:4], help=", ".join(CORPORA))
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    shown = []
    print_header(
        *("Corpus", "Method", "Sets", "Labelled", "In gold", "Purity", "Distinct pure classes", "CPU s"),
        labels=2,
    )
    for corpus in options.corpora:
        model = corpus_model(corpus, *CORPORA[corpus])
        suggested(model)  # Builds the parts.
        for name, method in METHODS.items():
            began = time.process_time()
            sets = method(model)
            seconds, labelled = time.process_time() - began, sum(bool(one["label"]) for one in sets)
            print_row(corpus, name, len(sets), labelled, *against_gold(corpus, sets), f"{seconds:.1f}")
            shown += ["", f"{corpus}, {name}"]
            shown += [f"  {one['label'] or '-'}: {', '.join(one['members'])}" for one in sets]
    if options.show:
        print("\n".join(shown))


if __name__ == "__main__":
    main()
