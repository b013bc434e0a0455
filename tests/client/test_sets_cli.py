import io
import json
from itertools import islice

from termloom.cli.judging import review_mentions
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
    assert "Round 1: 2 of 3 accepted" in done.stderr and stored.open and "its tagger" in done.stderr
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


def test_from_two_seeds_to_tagged_text(cli, reports, name):
    def sets(command, *arguments, typed=None):
        done = cli("sets", command, reports.name, name, *arguments, typed=typed)
        assert done.returncode == 0, done.stderr
        return done

    assert "It is open" in sets("create", "cocaine", "heroin").stderr
    done = cli(
        "sets", "tag", reports.name, "--set", name, "--text", "He sold heroin.", "--min-confidence", 0.2
    )
    assert "heroin" in [one["member"] for one in json.loads(done.stdout)["mentions"]]
    assert "its tagger" in sets("show").stderr

    line = next(reports.concordance("New York"))
    york, whole = (f"{line['document']}:{line['start'] + skip}-{line['end']}" for skip in (4, 0))
    assert "2 judged mentions" in sets("judge-mentions", "--replace", york, whole).stderr
    rows = [row.split("\t")[:2] for row in sets("judged-mentions").stdout.splitlines()[1:]]
    assert rows == [[whole, "accept"], [york, "reject"]]
    assert "\nNew York\t" in sets("new-names").stdout
    assert "It is closed" in sets("close").stderr
    assert "It is closed" in sets("create", "cocaine", "--replace").stderr
    reports.sets.get(name).delete()


def test_doubtful_mentions_are_judged_and_corrected(reports, name, monkeypatch):
    stored = reports.sets.create(name, DRUGS[:2], open=True)
    lines = list(islice(reports.concordance("York"), 4))
    monkeypatch.setattr(stored, "doubtful_mentions", lambda limit, where: lines)
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nb\nn\ns\nc\nabsent\nc\new Yor\nc\nnew york\nq\n"))
    review_mentions(stored, 4, None)
    found = {(one["document"], one["end"], one["text"], one["verdict"]) for one in stored.judged_mentions()}
    expected = [(0, "York", "reject"), (2, "York", "reject"), (2, "New York", "accept")]
    assert found == {(lines[at]["document"], lines[at]["end"], *rest) for at, *rest in expected}
    stored.delete()
