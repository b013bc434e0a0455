from dataclasses import FrozenInstanceError
from importlib import import_module
from pkgutil import iter_modules
from typing import get_type_hints

import pytest

from termloom_shared.ledger import params
from termloom_worker import jobs


def test_each_kind_has_one_module_whose_run_takes_its_parameters():
    kinds = {one.kind: one for one in vars(params).values() if hasattr(one, "kind")}
    runs = {one.name: import_module(f"{jobs.__name__}.{one.name}").run for one in iter_modules(jobs.__path__)}
    assert {kind: get_type_hints(run)["params"] for kind, run in runs.items()} == kinds


def test_only_what_was_given_is_stored():
    build = params.BuildParams(parse_budget=0, seed=0, preliminary=True)
    assert build.as_json() == {"parse_budget": 0, "seed": 0, "preliminary": True}
    assert build.as_json(params.TrainingParams) == {"seed": 0}
    assert params.BuildParams(**build.as_json()) == build
    with pytest.raises(FrozenInstanceError):
        build.seed = 1
