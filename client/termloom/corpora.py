from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from termloom.documents import Documents, Where, where_param
from termloom.expansions import Expansion
from termloom.glossary import Glossary
from termloom.jobs import Job, submit
from termloom.relations import Relations
from termloom.resources import Resources, VectorFiles
from termloom.sets import EntitySets
from termloom.sources import Source
from termloom.terms import Terms
from termloom.thesauri import Thesauri
from termloom.transport import Json, Transport, segment
from termloom.uploads import OnSent, upload
from termloom.vocabularies import Vocabularies


def encoder_setting(written: str) -> bool | str:
    """A build's `encoder`, as typed in a command or a file."""
    return {"true": True, "yes": True, "false": False, "no": False}.get(written.lower(), written)


class Corpus:
    """`fields` is the corpus as the server last described it."""

    def __init__(self, transport: Transport, fields: Json) -> None:
        self.transport, self.fields = transport, fields
        self.name: str = fields["name"]
        self.path = f"/corpora/{segment(self.name)}"
        self.relations = Relations(transport, self.path)
        self.documents = Documents(transport, self.path)
        self.glossary = Glossary(transport, self.path)
        self.sets = EntitySets(transport, self.path)
        self.terms = Terms(transport, self.path)
        self.thesauri = Thesauri(transport, self.path)
        self.vectors = VectorFiles(transport, self.path)
        self.vocabularies = Vocabularies(transport, self.path)
        self.word_lists = Resources(transport, f"{self.path}/word-lists")

    def __repr__(self) -> str:
        return f"<Corpus {self.name}>"

    def reload(self) -> "Corpus":
        self.fields = self.transport.call("GET", self.path)
        return self

    def delete(self) -> None:
        self.transport.call("DELETE", self.path)

    def add_masks(self, mask: Sequence[str] = (), mask_patterns: Sequence[str] = ()) -> Job | None:
        """For later uploads and for what is stored. Gives the job that masks that, if one is needed."""
        added, had = {"mask": mask, "mask_patterns": mask_patterns}, self.reload().fields
        masks = {name: list(dict.fromkeys([*had[name], *more])) for name, more in added.items()}
        self.fields = self.transport.call("PUT", self.path, masks)
        if job_id := self.fields["masking"]:
            return Job(self.transport, self.transport.call("GET", f"/jobs/{job_id}"))
        return None

    def upload(self, files: Iterable[Source], on_sent: OnSent | None = None, **options: Any) -> Job:
        """Sends paths, folders, URLs and names such as "wikipedia:de". The options say how to read them."""
        return upload(self.transport, f"{self.path}/documents", files, options, on_sent)

    def fetch(self, url: str, **options: Any) -> Job:
        """Has the server read s3://BUCKET/PREFIX."""
        return submit(self.transport, f"{self.path}/fetches", {"url": url, **options})

    def split(self, min_share: float | None = None) -> Job:
        """Copies the documents into one corpus a language. The result names those and their jobs."""
        return submit(self.transport, f"{self.path}/splits", {"min_share": min_share})

    def concordance(self, term: str, where: Where = None) -> Iterator[Json]:
        return self.transport.items(f"{self.path}/concordance", {"term": term, "where": where_param(where)})

    def export(self, format: str = "jsonl", where: Where = None) -> Iterator[bytes]:
        """The documents as "jsonl", or the built corpus as cleaned "text" or "conllu"."""
        return self.transport.download(f"{self.path}/export", {"format": format, "where": where_param(where)})

    def archive(self) -> Iterator[bytes]:
        """All of the corpus as one .tar.zst file."""
        return self.transport.download(f"{self.path}/archive")

    def restore(self, archive: Source, keep_model: bool = False) -> Job:
        """Fills this corpus, which must be empty, and builds it unless told to keep the archive's model."""
        return upload(self.transport, f"{self.path}/archive", [archive], {"keep_model": keep_model})

    def preprocess(self, **settings: Any) -> Job:
        return submit(self.transport, f"{self.path}/preprocessings", settings)

    def train(self, **settings: Any) -> Job:
        return submit(self.transport, f"{self.path}/trainings", settings)

    def build(self, **settings: Any) -> Job:
        """Preprocesses and trains, after the uploads that are pending."""
        return submit(self.transport, f"{self.path}/builds", settings)

    def expand(
        self,
        seeds: Sequence[str],
        rejected: Sequence[str] | None = None,
        limit: int | None = None,
        timeout: float | None = None,
        **options: Any,
    ) -> Expansion:
        job = self.start_expansion(seeds, rejected=rejected, limit=limit, **options)
        return Expansion.from_result(job.wait(timeout))

    def start_expansion(self, seeds: Sequence[str], **options: Any) -> Job:
        return submit(self.transport, f"{self.path}/expansions", {"seeds": seeds, **options}, wait=1)

    def grow(self, seeds: Sequence[str], size: int | None = None, **options: Any) -> Job:
        """Expands without a judge, to a size or until the terms drift. Nothing is stored."""
        return submit(self.transport, f"{self.path}/growths", {"seeds": seeds, "size": size, **options})


class Corpora:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def create(
        self,
        name: str,
        files: Iterable[Source] = (),
        language: str | None = None,
        analyzer: str | None = None,
        **settings: Any,
    ) -> Corpus:
        """Returns when `files`, if any, have been read."""
        body = {"name": name, "language": language, "analyzer": analyzer, **settings}
        corpus = Corpus(self._transport, self._transport.call("POST", "/corpora", body))
        if files:
            corpus.upload(files).wait()
            corpus.reload()
        return corpus

    def put(self, name: str, **settings: Any) -> Corpus:
        """The corpus of that name, created if need be."""
        return Corpus(self._transport, self._transport.call("PUT", f"/corpora/{segment(name)}", settings))

    def get(self, name: str) -> Corpus:
        return Corpus(self._transport, self._transport.call("GET", f"/corpora/{segment(name)}"))

    def list(self) -> Iterator[Corpus]:
        return (Corpus(self._transport, fields) for fields in self._transport.items("/corpora"))
