"""What people have put on a server, as its client shows it. A release and the current code both run this."""

ORPHAN = "orphan"  # A thesaurus that cannot be made again, as its word list is gone.


def picked(fields, *names):
    return {name: fields[name] for name in names}


def without(fields, *names):
    return {name: value for name, value in fields.items() if name not in names}


def server_contents(client):
    return {"keys": list(client.keys.list()), "webhooks": list(client.webhooks.list())}


def corpus_contents(corpus):
    return {
        "settings": picked(corpus.reload().fields, "language", "stop_words", "mask", "mask_patterns"),
        "training": corpus.fields["model"]["settings"],
        "documents": list(corpus.transport.lines(f"{corpus.path}/export")),
        "sets": {one.name: set_contents(one) for one in corpus.sets.list()},
        "relations": {one.name: relation_contents(one) for one in corpus.relations.list()},
        "thesauri": {
            one.name: thesaurus_contents(one) for one in corpus.thesauri.list() if one.name != ORPHAN
        },
        "word_lists": list(corpus.word_lists.list()),
        "vectors": list(corpus.vectors.list()),
    }


def set_contents(entity_set):
    return {
        **without(entity_set.reload().fields, "model", "unmatched"),
        "details": [without(member, "forms", "count") for member in entity_set.details()],
        "history": list(entity_set.history()),
    }


def relation_contents(relation):
    sides = ("head_set", "tail_set", "head_types", "tail_types")
    judgements = [without(one, "phrase") for one in relation.judgements()]
    return {
        **picked(
            relation.fields, *sides, "seed_pairs", "seed_verbs", "seed_patterns", "method", "created_at"
        ),
        "judgements": {one["id"]: one for one in judgements},
    }


def thesaurus_contents(thesaurus):
    return {
        **picked(thesaurus.fields, "options", "created_at"),
        "judgements": {f"{one['headword']}, {one['term']}": one for one in thesaurus.judgements()},
    }


def as_known_to(released, current):
    """`current`, less the fields that have been added since."""
    if isinstance(released, dict) and isinstance(current, dict):
        return {name: as_known_to(released[name], current[name]) for name in released if name in current}
    if isinstance(released, list) and isinstance(current, list) and len(released) == len(current):
        return list(map(as_known_to, released, current))
    return current
