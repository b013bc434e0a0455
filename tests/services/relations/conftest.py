import numpy as np
import pytest

from bench.folder_model import FolderModel
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.definition import Definition
from termloom_services.relations.pipeline import learn, prepare
from termloom_services.results.mentions import describe_mentions
from termloom_services.results.relations import Selection, selected_rows
from tests.services.analysed import analysed


class Learned:
    def __init__(self, model, head=None, tail=None, **seeds):
        head, tail = (
            given
            if isinstance(given, Argument)
            else Argument({name: [] for name in given or ()}, any_term=not given)
            for given in (head, tail)
        )
        self.model, self.definition, self.judgements = model, Definition(head, tail, **seeds), {}
        self.scope = prepare(model, self.definition)
        self.candidates = self.scope.candidates
        self.judge({})

    def judge(self, judgements):
        self.judgements |= judgements
        self.outcome = learn(self.candidates, self.scope.seeds, self.judgements, self.model)
        return self

    def described(self, rows):
        return list(describe_mentions(self.candidates.mentions, self.outcome.scores, rows))

    def mentions(self, **selection):
        return self.described(
            np.sort(selected_rows(self.candidates.mentions, self.outcome.scores, Selection(**selection)))
        )

    def pairs(self):
        return [(one["head"]["text"], one["tail"]["text"]) for one in self.mentions()]


@pytest.fixture
def learned(tmp_path):
    """Learns a relation from texts or a model, with lists of members (None: any term) and seeds."""

    def run(source, head=None, tail=None, language="en", analyzer="spacy", **seeds):
        model = (
            source
            if isinstance(source, FolderModel)
            else FolderModel(tmp_path, analysed(source, language, analyzer))
        )
        return Learned(model, head, tail, **seeds)

    return run
