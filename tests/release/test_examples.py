"""Programs that follow a release's manual go on running."""

import sys

import pytest

from termloom_services.analysis.choice import candidates, load_analyzer
from tests.docs.pages import ROOT, examples, install_plugin, pages_in
from tests.docs.running import RUNNERS, desk  # noqa: F401
from tests.needs import need
from tests.release.releases import RELEASES, checkout
from tests.services.analysis.contract import AnalyzerContract

pytestmark = pytest.mark.slow


def lines(page, language):
    return [line for line in examples(page, language).splitlines() if line] if page.exists() else []


def chosen_examples():
    """The client's page, and those with which today's page no longer begins. tests/docs runs the others."""
    for release in RELEASES:
        for page in pages_in(released) if (released := checkout(release)) else ():
            for language in RUNNERS:
                then, now = lines(page, language), lines(ROOT / page.relative_to(released), language)
                if then != now[: len(then)] or (then and page.name == "client.md"):
                    yield pytest.param(page, language, id=f"{release}-{page.name}-{language}")


@pytest.mark.parametrize(("page", "language"), list(chosen_examples()))
@pytest.mark.usefixtures("desk")
def test_released_examples_run(page, language, client):
    RUNNERS[language](page, client)


class TestPlugin(AnalyzerContract):
    @pytest.fixture(params=RELEASES)
    def analyzer(self, request, tmp_path, monkeypatch):
        released = need(checkout(request.param), "git and the project's history")
        monkeypatch.syspath_prepend(install_plugin(released, tmp_path / "plugins"))
        monkeypatch.delitem(sys.modules, "my_package", raising=False)
        return load_analyzer.__wrapped__(*candidates("en", "mine"))

    @pytest.fixture
    def sample(self):
        return ["The gang sold five grams in Paris.", "Was it pure cocaine?", "Nobody knows!"]
