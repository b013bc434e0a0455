"""Groups a thesaurus's entries and the sets' members into the concepts of one scheme."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from termloom_services.results.concepts import Concept
from termloom_services.results.thesaurus import entry_id
from termloom_shared.plain import Json, SetNode
from termloom_shared.spelling import term_key


class SchemeBuilder:
    """A name belongs to the first concept that has it, and may be a further label of others."""

    def __init__(
        self,
        entries: Iterable[Json] = (),
        is_published: Callable[[Json], bool] = bool,
        base_forms: Callable[[Sequence[str]], list[str]] = list,
    ) -> None:
        self._base_forms = base_forms
        self._concepts: dict[str, Concept] = {}  # By id.
        self._by_key: dict[str, Concept] = {}
        self._entries: dict[str, Json] = {}
        self._synonyms: dict[str, dict[str, str]] = defaultdict(dict)  # The sure ones' spellings, by keys.
        self._items: list[tuple[str, str, Json]] = []  # With the keys of their headword and their term.
        suggested = set()
        for entry in entries:
            self._entries.setdefault(key := term_key(entry["headword"]), entry | {"related": None})
            for item in entry["related"]:
                suggested.add(frozenset((key, other := term_key(item["term"]))))
                if is_published(item):
                    self._items.append((key, other, item))
                    if item["sure"]:
                        self._synonyms[key][other] = item["term"]
                        self._synonyms[other][key] = entry["headword"]
        self.left_out = len(suggested - {frozenset(one[:2]) for one in self._items})

    def add_sets(
        self, sets: Sequence[SetNode], is_rejected: Callable[[str, str], bool] = lambda *_: False
    ) -> None:
        """Labels that people gave come before those that the text prefers. `is_rejected` takes two keys."""
        class_keys = dict(zip((node.name for node in sets), self._keys([n.label for n in sets]), strict=True))
        classes = {node.name: self._concept(class_keys[node.name], node.label) for node in sets}
        for node in sets:
            concept = classes[node.name]
            concept.definition = node.description or concept.definition
            concept.anchor = concept.anchor or node.anchor
            if node.broader in classes and not is_rejected(class_keys[node.name], class_keys[node.broader]):
                concept.broader.append(classes[node.broader].id)
        for is_labelled in (True, False):
            for node in sets:
                members = [one for one in node.members if bool(one["aliases"] or one["code"]) == is_labelled]
                for member, key in zip(members, self._keys([one["term"] for one in members]), strict=True):
                    concept = self._member(key, member)
                    concept.names += (one for one in member["aliases"] if not is_rejected(key, term_key(one)))
                    concept.forms += member.get("forms", ())
                    if not is_rejected(key, class_keys[node.name]):
                        concept.broader.append(classes[node.name].id)
            self._group_synonyms()

    def add_glossary(self, statements: Sequence[Json]) -> None:
        """Each is a `term` with a `verdict`, `label`, `definition` or `code`; the oldest is first."""
        self._group_synonyms()
        said: dict[str, Json] = defaultdict(dict)
        for statement, key in zip(statements, self._keys([one["term"] for one in statements]), strict=True):
            said[key] |= statement
        for key, fields in said.items():
            if fields.get("verdict") == "accept":
                concept = self._concept(key, fields["term"])
                concept.names.append(concept.label)
                concept.label = fields.get("label") or concept.label
                concept.definition = fields.get("definition", concept.definition)
                concept.codes += filter(None, [fields.get("code")])

    def concepts(self) -> list[Concept]:
        self._group_synonyms()
        for key, other, item in sorted(self._items, key=lambda one: -one[2]["score"]):
            if "set" not in item:
                self._link(self._concept(key, self._entries[key]["headword"]), key, other, item)
        for key, concept in self._by_key.items():
            if entry := self._entries.get(key):
                concept.forms += [entry["headword"], *entry["forms"]]
                if concept.definition is None and entry.get("definition"):  # An empty one hides the text's.
                    concept.definition = entry["definition"]["text"]
        return list(self._concepts.values())

    def _link(self, concept: Concept, key: str, other_key: str, item: Json) -> None:
        if item["type"] == "synonym":
            other = self._by_key.get(other_key)
            if other is not concept and not (item["sure"] and other and key in map(term_key, other.names)):
                concept.names.append(item["term"])
        elif (other := self._concept(other_key, item["term"])) is not concept:
            low, high = (other, concept) if item["type"] == "narrower" else (concept, other)
            (low.broader if item["type"] in ("broader", "narrower") else low.related).append(high.id)

    def _member(self, key: str, member: Json) -> Concept:
        """Another code makes another concept."""
        code, known = member["code"], self._by_key.get(key)
        if code and known and known.codes not in ([], [code]):
            del self._by_key[key]
        concept = self._concept(key, member["term"])
        concept.codes = [code] if code else concept.codes
        return concept

    def _keys(self, terms: Sequence[str]) -> list[str]:
        return list(map(term_key, self._base_forms(terms)))

    def _group_synonyms(self) -> None:
        """Long forms make better labels than their abbreviations, and then common words than rare ones."""
        short = {key for key, _, item in self._items if item["kind"] == "long_form"}

        def preference(key: str) -> tuple[bool, int, str]:
            return key in short, -self._entries.get(key, {}).get("count", 0), key

        for key in sorted(self._synonyms.keys() - self._by_key.keys(), key=preference):
            self._concept(key, self._synonyms[next(iter(self._synonyms[key]))][key])

    def _concept(self, key: str, label: str) -> Concept:
        if key not in self._by_key:
            name = self._entries[key]["id"] if key in self._entries else entry_id(label, "NOUN")
            while name in self._concepts:
                name = entry_id(name, None)
            synonyms = self._synonyms.get(key, {})
            self._concepts[name] = concept = Concept(name, label, list(synonyms.values()))
            for one in (key, *synonyms):
                self._by_key.setdefault(one, concept)
        return self._by_key[key]
