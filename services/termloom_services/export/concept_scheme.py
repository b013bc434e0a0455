"""Groups a thesaurus's entries and the sets' members into the concepts of one scheme."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from termloom_services.export.concept_ids import unused_id
from termloom_services.results.concepts import FAR_COMMONER, Concept
from termloom_services.results.thesaurus import Headwords, entry_id
from termloom_shared.plain import Json, SetNode
from termloom_shared.spelling import term_key


class SchemeBuilder:
    """A name belongs to the first concept that has it, and may be a further label of others."""

    def __init__(
        self,
        entries: Iterable[Json] = (),
        is_published: Callable[[Json], bool] = bool,
        words: Headwords | None = None,
    ) -> None:
        self._words = words
        self._concepts: dict[str, Concept] = {}  # By id.
        self._by_key: dict[str, Concept] = {}
        self._entries: dict[str, Json] = {}
        self._synonyms: dict[str, dict[str, str]] = defaultdict(dict)  # The sure ones' spellings, by keys.
        self._items: list[tuple[str, str, Json]] = []  # With the keys of their headword and their term.
        self._wanted: set[str] = set()  # The ids of what a set holds.
        self._rejected: set[str] = set()  # The ids of what the glossary has rejected.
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
        self._short = {key for key, _, item in self._items if item["kind"] == "long_form"}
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
        members = [member for node in sets for member in node.members]
        homes = [node.name for node in sets for _ in node.members]
        keys = self._keys([member["term"] for member in members])
        preference = self._preference(keys)
        ranks = [
            () if one["aliases"] or one["code"] else preference[key]
            for one, key in zip(members, keys, strict=True)
        ]
        for at in sorted(range(len(members)), key=ranks.__getitem__):
            member, key = members[at], keys[at]
            aliases = [alias for alias in member["aliases"] if not is_rejected(key, term_key(alias))]
            concept = self._member(key, member, aliases)
            if not is_rejected(key, class_keys[homes[at]]):
                concept.broader.append(classes[homes[at]].id)
        self._wanted |= self._concepts.keys()

    def add_glossary(self, statements: Sequence[Json]) -> None:
        """Each is a `term` with a `verdict`, `label`, `definition` or `code`; the oldest is first."""
        self._group_synonyms()
        said: dict[str, Json] = defaultdict(dict)  # By the id of a concept, or else by key.
        for statement, key in zip(statements, self._keys([one["term"] for one in statements]), strict=True):
            said[self._by_key[key].id if key in self._by_key else key] |= statement | {"key": key}
        for fields in said.values():
            if fields.get("verdict") == "reject":
                self._rejected.add(self._concept(fields["key"], fields["term"]).id)
            elif fields.get("verdict") == "accept":
                concept = self._concept(fields["key"], fields["term"])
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
        return self._without_rejected()

    def _without_rejected(self) -> list[Concept]:
        """What a set holds, or an accepted link, stays though it is no term of the glossary."""
        accepted = (key for *keys, item in self._items if item["accepted"] for key in keys)
        gone = (
            self._rejected - self._wanted - {self._by_key[key].id for key in accepted if key in self._by_key}
        )
        kept = [concept for concept in self._concepts.values() if concept.id not in gone]
        for concept in kept if gone else ():
            concept.broader = [one for one in concept.broader if one not in gone]
            concept.related = [one for one in concept.related if one not in gone]
        return kept

    def _link(self, concept: Concept, key: str, other_key: str, item: Json) -> None:
        if item["type"] == "synonym":
            other = self._by_key.get(other_key)
            if other is not concept and not (item["sure"] and other and key in map(term_key, other.names)):
                concept.guesses.append(item["term"])
        elif (other := self._concept(other_key, item["term"])) is not concept:
            concept.link(other, item["type"])

    def _member(self, key: str, member: Json, aliases: list[str]) -> Concept:
        """Another code makes another concept."""
        code, known = member["code"], self._by_key.get(key)
        if code and known and known.codes not in ([], [code]):
            del self._by_key[key]
        concept = self._concept(key, member["term"])
        concept.codes = [code] if code else concept.codes
        concept.names += [member["term"], *aliases]
        concept.forms += member.get("forms", ())
        for alias in aliases:
            self._by_key.setdefault(term_key(alias), concept)
        return concept

    def _keys(self, terms: Sequence[str]) -> list[str]:
        return list(map(term_key, self._words.base_forms(terms) if self._words else terms))

    def _group_synonyms(self) -> None:
        preference = self._preference(list(self._synonyms.keys() - self._by_key.keys()))
        for key in sorted(preference, key=preference.__getitem__):
            self._concept(key, self._synonyms[next(iter(self._synonyms[key]))][key])

    def _preference(self, keys: list[str]) -> dict[str, tuple[float, int, str]]:
        """As a label, the lowest first: the commonest full name, in its commonest spelling."""
        uses: dict[str, int] = {}
        if self._words:
            position, rows = self._words.find(keys)
            for at, count in zip(position.tolist(), self._words.count[rows].tolist(), strict=True):
                uses[keys[at]] = uses.get(keys[at], 0) + count

        def merit(key: str) -> float:
            return self._entries.get(key, {}).get("count", 0) / (FAR_COMMONER if key in self._short else 1)

        return {key: (-merit(key), -uses.get(key, 0), key) for key in keys}

    def _concept(self, key: str, label: str) -> Concept:
        if key not in self._by_key:
            name = self._entries[key]["id"] if key in self._entries else entry_id(label, "NOUN")
            name = unused_id(name, self._concepts)
            synonyms = self._synonyms.get(key, {})
            self._concepts[name] = concept = Concept(name, label, list(synonyms.values()))
            for one in (key, *synonyms):
                self._by_key.setdefault(one, concept)
        return self._by_key[key]
