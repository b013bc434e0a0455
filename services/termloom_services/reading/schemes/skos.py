"""SKOS and SKOS-XL, streamed through Oxigraph's parsers, which fetch nothing."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any
from xml.parsers import expat

import pyoxigraph
from pyoxigraph import Literal, RdfFormat

from termloom_services.reading.blocks import one_line
from termloom_services.reading.meter import Metered
from termloom_services.reading.schemes.scheme import SchemeDraft, check_size
from termloom_services.reading.source import CHUNK, Source
from termloom_shared.errors import InvalidInput

FORMATS = {
    "turtle": RdfFormat.TRIG,  # It holds Turtle, and with it N-Triples.
    "nquads": RdfFormat.N_QUADS,
    "rdfxml": RdfFormat.RDF_XML,
    "jsonld": RdfFormat.JSON_LD,
}
_SKOS, _XL = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2008/05/skos-xl#"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_LABELS = ("prefLabel", "altLabel", "hiddenLabel")
_ROLES = {
    **{space + role: role for space in (_SKOS, _XL) for role in _LABELS},
    **{_SKOS + role: role for role in ("notation", "definition", "broader", "narrower")},
    f"{_XL}literalForm": "text",
    f"{_RDF}value": "text",
    f"{_RDF}type": "type",
    "http://www.w3.org/2002/07/owl#deprecated": "deprecated",
}
_NO_CONCEPTS = {_SKOS + kind for kind in ("ConceptScheme", "Collection", "OrderedCollection")}
_BASE = "termloom:/"  # For relative IRIs, which lose it again.
_DECLARATION = re.compile(r"^\s*(?:<\?xml\s[^>]*>)?")
_LONGEST_ENTITY = 1_000


class SkosGraph:
    """The statements of all files of an upload: one's labels may be of another's concepts."""

    def __init__(self, draft: SchemeDraft) -> None:
        self._draft = draft
        # By role and subject. A value is a text, or a node's id in a tuple.
        self._values: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        self._no_concepts: set[str] = set()
        self._concepts: dict[str, None] = {}
        self._texts = 0

    def read(self, source: Source, format: str) -> None:
        chunks = _checked_xml(source.chunks()) if format == "rdfxml" else source.chunks()
        stream = io.BufferedReader(Metered(_Utf8(chunks), lambda _: None), CHUNK)
        try:
            for quad in pyoxigraph.parse(
                stream, FORMATS[format], base_iri=_BASE, lenient=True, rename_blank_nodes=True
            ):
                if role := _ROLES.get(quad.predicate.value):
                    self._note(role, _id_of(quad.subject), quad.object)
        except (SyntaxError, expat.ExpatError) as error:
            cause = str(error.args[0])[:300].rstrip(".")
            advice = "Mend it there."
            if "remote context" in cause:
                cause, advice = (
                    "it names a remote @context",
                    "Nothing is fetched: put the context in the file.",
                )
            raise InvalidInput(
                "invalid_vocabulary", f"It cannot be read as RDF: {cause}. {advice}"
            ) from error

    def finish(self) -> None:
        values = self._values
        for subject in self._concepts:
            if subject in self._no_concepts:
                continue
            code = next(iter(self._texts_of("notation", subject)), subject)
            if subject in values["deprecated"]:
                self._draft.retire(code)
                continue
            if code in self._draft.entries:  # Schemes in one file may each number their own concepts.
                code = subject
            preferred, *others = (self._texts_of(role, subject) for role in _LABELS)
            label, definitions = next(iter(preferred), ""), self._texts_of("definition", subject)
            parents, definition = values["broader"].get(subject, ()), next(iter(definitions), "")
            self._draft.add(code, label, chain(preferred, *others), (), parents, definition, subject)

    def _note(self, role: str, subject: str, value: Any) -> None:
        if role == "type":
            if _id_of(value) in _NO_CONCEPTS:
                self._no_concepts.add(subject)
        elif role == "broader":
            self._values[role][subject].append(_id_of(value))
        elif role == "narrower":
            self._values["broader"][_id_of(value)].append(subject)
        elif role == "deprecated":
            if _id_of(value).lower() in ("true", "1"):
                self._values[role][subject].append(True)
        else:
            if role in _LABELS:
                self._concepts[subject] = None
            if not isinstance(value, Literal):
                self._values[role][subject].append((_id_of(value),))
            elif role == "notation" or self._draft.is_own(value.language):
                self._values[role][subject].append(one_line(value.value))
                self._texts += role in _LABELS or role == "text"
                check_size(self._texts)

    def _texts_of(self, role: str, subject: str) -> list[str]:
        nested = (
            self._values["text"].get(value[0], ()) if isinstance(value, tuple) else [value]
            for value in self._values[role].get(subject, ())
        )
        return [text for texts in nested for text in texts if text and isinstance(text, str)]


class _Utf8:
    """Decoded chunks as a stream of bytes again."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks, self._pending = filter(None, chunks), io.BytesIO()

    def read(self, size: int) -> bytes:
        if not (data := self._pending.read(size)):
            self._pending = io.BytesIO(next(self._chunks, "").encode())
        return data or self._pending.read(size)


def _id_of(node: Any) -> str:
    return getattr(node, "value", "").removeprefix(_BASE)


def _checked_xml(chunks: Iterator[str]) -> Iterator[str]:
    """Entities may abbreviate IRIs, as ontology editors write them. Expat sees each chunk before Oxigraph."""
    sizes: dict[str, int] = {}

    def declared(name: str, _is_parameter: bool, value: str | None, *_: Any) -> None:
        inner = re.findall(r"&([^;]+);", value or "")
        sizes[name] = len(value or "") + sum(sizes.get(other, 0) for other in inner)
        if value is None or sizes[name] > _LONGEST_ENTITY:
            raise InvalidInput(
                "invalid_vocabulary",
                f"Its XML entity {name} is external, or over {_LONGEST_ENTITY:,} characters. Write it out.",
            )

    checker = expat.ParserCreate()
    checker.EntityDeclHandler = declared
    for chunk in chain([_DECLARATION.sub("", next(chunks, ""))], chunks):  # It may name another encoding.
        checker.Parse(chunk)
        yield chunk
    checker.Parse("", True)
