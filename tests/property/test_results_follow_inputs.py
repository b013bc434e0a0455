"""Seeded runs of all that users do, against a real server. docs/operations.md says how to run longer ones."""

import os
import random

import pytest

import termloom
from termloom_deploy.data_folder import DataFolder
from termloom_deploy.launcher import LocalServer
from tests.conftest import Server
from tests.property.actions import Actions
from tests.property.checks import Checks

pytestmark = [pytest.mark.slow, pytest.mark.timeout(0)]  # Every wait has a limit of its own.

SEEDS = [int(seed) for seed in os.environ.get("TERMLOOM_TEST_SEEDS", "3").split()]
ROUNDS = int(os.environ.get("TERMLOOM_TEST_ROUNDS", "2"))

FEWEST_DOCUMENTS = 5  # Fewer leave little to compare.

REMOVALS = ["replace", "delete_by_id", "delete_by_filter", "delete_by_file", "send_file_again", "mask"]
OTHERS = [
    *["upload", "build", "cancel", "pause", "judge_set", "judge_mentions", "judge_relation"] * 2,
    *["judge_thesaurus", "grow", "undo_or_redo_growth", "expand", "survey"],
]
# That these show markers proves that the checks on them can fail.
QUOTING = {
    *("expansion", "key_phrases", "relation_suggestion", "set_growth"),
    *(
        f"/v1/corpora/{{corpus}}/{route}"
        for route in (
            *("archive", "completions", "concordance", "export", "terms", "vector-exports/{export}"),
            *("sets/{name}", "sets/{name}/history", "sets/{name}/mentions"),
            *("sets/{name}/mention-judgements", "glossary/concepts", "glossary/export"),
            *("relations/{name}/judgements", "relations/{name}/pairs", "relations/{name}/patterns"),
            *("thesauri/{name}/export", "thesauri/{name}/lookup"),
        )
    ),
}


@pytest.fixture
def own_server(tmp_path):
    """All of its bytes are the test's."""
    folder = DataFolder.at(tmp_path / "data")
    with LocalServer(folder, "127.0.0.1", 0, print, on_demand=True) as local:
        yield Server(local.url, folder.api_key(), folder.path)


@pytest.mark.parametrize("seed", SEEDS)
def test_results_follow_their_inputs_and_deleted_text_is_gone(own_server, tmp_path, seed):
    chance, client = random.Random(seed), termloom.Client(own_server.url, own_server.key)
    corpus = client.corpora.create("reports", language="en", analyzer=None if seed % 2 else "plain")
    actions = Actions(client, corpus, chance, tmp_path)
    checks = Checks(own_server, client, corpus, actions.expected)

    def do(*names):
        for name in names:
            print(name, end=" ", flush=True)
            getattr(actions, name)()

    do("expand", "survey", "judge_relation", "judge_relation", "judge_mentions", "judge_mentions")
    checks.settle()
    shown = checks.answers_hold_nothing_deleted()
    assert not {place for place in QUOTING if not shown.get(place)}

    for number in range(ROUNDS):
        print(f"\nRound {number}:", end=" ")
        shuffled = chance.sample(REMOVALS + OTHERS, len(REMOVALS + OTHERS))
        do(*shuffled[: chance.randint(1, 20) if number else None])
        do(chance.choice(REMOVALS))
        checks.answers_hold_nothing_deleted()
        do(*chance.choices(REMOVALS + OTHERS, k=chance.randint(0, 4)))
        checks.once_settled()
        if corpus.reload().fields["documents"] < FEWEST_DOCUMENTS:
            do("refill")
        actions.expected.documents()  # Waits for the upload.
        if not corpus.reload().fields["up_to_date"]:
            do("build")
            checks.once_settled()
        do("judge_set", "judge_set")
        checks.stale_answers_say_so()
        checks.text_equals_a_fresh_corpus(tmp_path)
        if number == ROUNDS - 1 or chance.random() < 0.2:
            do(*chance.choices(OTHERS, k=3), "delete_all")
            checks.answers_hold_nothing_deleted()
            checks.once_settled()
            if number < ROUNDS - 1:
                do("refill")

    corpus.delete()
    actions.expected.typed.clear()
    checks.storage_holds_nothing_deleted()
