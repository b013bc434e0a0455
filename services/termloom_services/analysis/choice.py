"""Which analyzer serves a corpus."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from termloom_services.analysis.analyzer import Analyzer


@dataclass(frozen=True)
class AnalyzerPin:
    name: str
    language: str
    version: str
    package: str | None = None  # The conda-forge package that holds its model.


def candidates(language: str, requested: str | None = None) -> list[AnalyzerPin]:
    genre = "web" if language in ("en", "zh") else "news"
    return [AnalyzerPin("spacy", language, "3.8.*", f"spacy-model-{language}_core_{genre}_sm")]


@cache
def load_analyzer(pin: AnalyzerPin, model_folder: Path | None) -> Analyzer:
    from termloom_services.analysis.spacy_analyzer import SpacyAnalyzer

    assert model_folder
    return SpacyAnalyzer(pin.language, next(model_folder.rglob("config.cfg")).parent)
