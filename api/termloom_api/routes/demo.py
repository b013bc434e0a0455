from importlib.util import find_spec
from pathlib import Path

from termloom_api.blueprint import Blueprint
from termloom_api.receiving import submit_upload
from termloom_shared.errors import NotFound
from termloom_shared.ledger.ledger import DOCUMENTS_LANE, Order
from termloom_shared.ledger.params import UploadParams

blueprint = Blueprint("demo", __name__)

_EXCERPT = "test/test_data/enwiki-latest-pages-articles1*.bz2"


@blueprint.post("/corpora/<corpus>/demo-documents")
@blueprint.job
def add_demo_documents(corpus: str) -> str:
    """Add an excerpt of English Wikipedia

    The text is by Wikipedia's contributors, under CC BY-SA, and ships with gensim.
    """
    return submit_upload(
        corpus,
        "wikipedia.xml.bz2",
        lambda _session, _corpus, upload: Order(UploadParams(upload=upload), lane=DOCUMENTS_LANE),
        _excerpt().read_bytes(),
    )


def _excerpt() -> Path:
    gensim = find_spec("gensim")  # Importing it would cost the API seconds.
    for path in Path(gensim.origin).parent.glob(_EXCERPT) if gensim and gensim.origin else ():
        return path
    raise NotFound(
        "demo_not_installed", "This server's gensim lacks the demo's text. Upload files of your own instead."
    )
