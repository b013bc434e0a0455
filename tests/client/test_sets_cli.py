import json

from tests.sample import DRUGS


def test_interactive_answers_are_stored_and_can_be_taken_back(cli, reports, name):
    arguments = ("expand", reports.name, "--set", name, "--interactive", "--limit", 3)
    done = cli(*arguments, "-s", "cocaine", "-s", "heroin", typed="y\nwhat\nno\nb\nY\nu\nn\nq\n")
    stored = reports.sets.get(name)
    assert done.stdout.splitlines() == stored.members and len(stored.members) == 4
    assert [(one["accepted"], one["rejected"], one["undecided"]) for one in stored.fields["rounds"]] == [
        (2, 0, 1),
        (0, 1, 0),
    ]
    assert "Round 1: 2 of 3 accepted" in done.stderr
    assert len(cli(*arguments, typed="y\n").stdout.splitlines()) == 5
    stored.delete()


def test_misspelt_seeds_leave_no_set(cli, reports, name):
    done = cli("expand", reports.name, "--set", name, "-s", "cocainne")
    assert done.returncode == 1 and "'cocaine'" in done.stderr
    assert name not in [one.name for one in reports.sets.list()]


def test_proposals_come_with_an_example(cli, reports):
    done = cli("expand", reports.name, "-s", "cocaine", "-s", "heroin", "--weight", "Heroin=2", "-n", 2)
    _, *rows = (line.split("\t") for line in done.stdout.splitlines())
    assert len(rows) == 2 and all(term in DRUGS and f"[{term}]" in example for term, _, _, example in rows)


def test_a_set_from_import_to_export(cli, reports, name, tmp_path):
    (tmp_path / "drugs.txt").write_text("cocaine\nlaudanum\n")
    (tmp_path / "new.txt").write_text("He sold coke.")
    assert (
        "not in the corpus: laudanum"
        in cli("sets", "import", reports.name, name, tmp_path / "drugs.txt").stderr
    )
    cli("sets", "merge", reports.name, name, "cocaine", "coke", "--code", "C1")
    cli("sets", "judge", reports.name, name, "--reject", "laudanum")
    assert cli("sets", "export", reports.name, name, "--format", "text").stdout == "cocaine\ncoke\n"
    [mention] = json.loads(cli("sets", "tag", reports.name, tmp_path / "new.txt", "--set", name).stdout)[
        "mentions"
    ]
    assert (mention["member"], mention["code"]) == ("cocaine", "C1")
    assert "\ncocaine\taccept\t" in cli("sets", "map", reports.name, name).stdout
    mentions = cli("sets", "mentions", reports.name, name, "--where", "year=2021").stdout.splitlines()
    assert {json.loads(line)["meta"]["year"] for line in mentions} == {2021}
    reports.sets.get(name).delete()


def test_evaluation_prints_a_table_and_writes_a_plot(cli, reports, tmp_path):
    (tmp_path / "gold.csv").write_text("\n".join(["term", *DRUGS]), "utf-8-sig")
    options = ("--rounds", 2, "--per-round", 2, "--plot", tmp_path / "plot.svg")
    done = cli("evaluate", "sets", reports.name, tmp_path / "gold.csv", *options)
    assert done.stdout.splitlines()[-1].split("\t") == ["2", "default", "1.000", "0.571", "0.727"]
    assert "<svg" in (tmp_path / "plot.svg").read_text()
