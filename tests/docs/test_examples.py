import pytest

from tests.docs.pages import PAGES, examples
from tests.docs.running import RUNNERS, desk  # noqa: F401

EXAMPLES = [
    pytest.param(page, language, id=f"{page.name}-{language}", marks=[pytest.mark.extras] * ("curl " in code))
    for language in RUNNERS
    for page in PAGES
    if (code := examples(page, language))
]


@pytest.mark.parametrize(("page", "language"), EXAMPLES)
@pytest.mark.usefixtures("desk")
def test_examples_run(page, language, client):
    RUNNERS[language](page, client)
