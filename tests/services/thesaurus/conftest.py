import pytest

from bench.folder_model import FolderModel
from termloom_services.thesaurus.building import build_thesaurus
from termloom_services.thesaurus.options import Options
from tests.services.analysed import analysed
from tests.thesaurus_sample import documents


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return FolderModel(tmp_path_factory.mktemp("parts"), analysed(documents()))


@pytest.fixture(scope="session")
def thesaurus(model):
    return build_thesaurus(model, Options())
