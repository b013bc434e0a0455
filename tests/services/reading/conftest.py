from dataclasses import dataclass

import pytest

from termloom_services.reading.documents import ReadLimits, ReadOptions, read_documents
from termloom_shared.plain import Document


@dataclass
class Read:
    documents: list
    reports: list

    @property
    def texts(self):
        return [document.text for document in self.documents]

    @property
    def ids(self):
        return [document.id for document in self.documents]

    @property
    def codes(self):
        return [report.code for report in self.reports]


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads a text or bytes as a file of the given name."""
    path = tmp_path_factory.mktemp("reading") / "file"

    def run(name, content, limits=None, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        items = list(read_documents(path, name, ReadOptions(limits=ReadLimits(**limits or {}), **options)))
        documents = [item for item in items if isinstance(item, Document)]
        return Read(documents, [item for item in items if not isinstance(item, Document)])

    return run
