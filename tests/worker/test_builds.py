from tests.sample import DRUGS, write_reports


def test_two_seeds_bring_the_rest_of_their_class_with_evidence(reports):
    expansion = reports.expand(["Cocaine", "heroin"], limit=7)
    assert {candidate.term for candidate in expansion} == set(DRUGS) - {"cocaine", "heroin"}
    assert all(candidate.term in candidate.examples[0]["sentence"] for candidate in expansion)
    assert expansion.model == {"number": 1, "preliminary": False, "newer": None}


def test_work_that_is_done_is_not_done_again(client, name, reports_file, tmp_path):
    corpus = client.corpora.create(name, [reports_file], language="en")
    assert corpus.preprocess().wait()["new_shards"] == 1
    assert corpus.train().wait()["model"]["number"] == 1

    unchanged = corpus.build().wait()
    assert (
        unchanged["new_shards"],
        unchanged["newly_annotated_sentences"],
        unchanged["model"]["number"],
    ) == (0, 0, 1)
    assert corpus.train(seed=5).wait()["model"]["number"] == 2

    corpus.upload([write_reports(tmp_path / "more.jsonl", count=5, seed=1)])
    grown = corpus.build().wait()
    assert (grown["shards"], grown["new_shards"], grown["model"]["documents"]) == (2, 1, 125)
    assert 0 < grown["newly_annotated_sentences"] <= 20
    assert [model["number"] for model in client.transport.items(f"{corpus.path}/models")] == [3]


def test_corpora_build_side_by_side_and_a_cancelled_build_can_be_run_again(client, name, tmp_path):
    file = write_reports(tmp_path / "reports.jsonl", count=1500)
    corpora = [client.corpora.create(f"{name}-{number}", [file], language="en") for number in range(2)]
    kept, cancelled = (corpus.build() for corpus in corpora)
    while cancelled.reload(0.05).progress.stage in ("queued", "starting", "waiting for uploads"):
        pass
    assert not kept.reload().finished
    assert cancelled.cancel().state == "cancelled"
    assert corpora[1].reload().fields["model"] is None
    assert corpora[1].build().wait(300)["model"]["tokens"] == kept.wait(300)["model"]["tokens"]
