import gzip

import numpy as np
import pytest

from termloom_services.annotation import Pos
from termloom_services.arrays.strings import strings
from termloom_services.results.edited_thesaurus import EditedThesaurus
from termloom_services.results.word_list import WordList
from termloom_services.thesaurus.building import build_thesaurus, thesaurus_of_vectors
from termloom_services.thesaurus.options import Options
from termloom_services.thesaurus.wordlists import read_lists
from termloom_services.vectors.store import Vectors
from termloom_shared.errors import InvalidInput

COSINES = {"bird": 1, "birds": 0.99, "fowl": 0.9, "ox": 0.85, "wing": 0.73, "nest": 0.7, "umm": -0.9}
DICTIONARY = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>Tiny</title></titleStmt>
<publicationStmt><availability><p>CC0</p></availability></publicationStmt>
</fileDesc></teiHeader><text><body>
<entry><form><orth>bird</orth><form type="infl"><orth>birds</orth></form></form>
<gramGrp><pos>n</pos></gramGrp>
<sense><cit type="trans"><quote>Vogel</quote></cit>
<cit type="example"><quote>a bird</quote>
<cit type="trans"><quote>ein Vogel</quote></cit></cit></sense></entry>
<entry><form><orth>geese</orth></form><gramGrp><number>pl</number></gramGrp>
<sense><cit type="trans"><quote>Gänse</quote></cit></sense></entry>
</body></text></TEI>"""


def entries_of(lists=(), **options):
    cosines = np.array(list(COSINES.values()), np.float32)
    matrix = np.column_stack([cosines, np.sqrt(1 - cosines**2)])
    vectors = Vectors(strings(list(COSINES)), matrix, np.zeros(len(matrix), np.int64))
    thesaurus = thesaurus_of_vectors(vectors, "en", Options("alt", **options), lists)
    return {entry["headword"]: entry for entry in EditedThesaurus(thesaurus).entries()}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["fowl", "ox", "wing"]),
        ({"min_length": 3}, ["fowl", "wing"]),
        ({"min_edit_distance": 1}, ["birds", "fowl", "ox"]),
        ({"min_cosine": 0.88}, ["fowl"]),
        ({"min_share_of_best": 0}, ["fowl", "ox", "wing", "nest"]),
    ],
)
def test_cut_offs_and_filters(options, expected):
    entries = entries_of(**options)
    assert [item["term"] for item in entries["bird"]["related"]] == expected
    assert "umm" not in entries


def test_neighbours_vote_on_a_missing_part_of_speech():
    listed = WordList(strings(["bird", "fowl", "ox"]), np.array([0, Pos.NOUN, Pos.NOUN], np.uint8), [])
    assert entries_of([listed])["bird"]["pos"] is None
    assert entries_of([listed], pos_vote=True)["bird"]["pos"] == "NOUN"


@pytest.mark.parametrize("more", [{}, {"architecture": "skipgram"}, {"rare_below": 1000}])
def test_it_trains_on_the_cleaned_corpus(model, more):
    options = Options.of(
        {"method": "alt", "sample": 0, "window": 2, "dimensions": 32, "epochs": 10, "threads": 1, **more}
    )
    edited = EditedThesaurus(build_thesaurus(model, options))
    assert edited.lookup("doctor")[0]["related"][0]["term"] == "physician"
    assert not edited.lookup("the")


def test_dictionaries_give_the_side_in_the_language_without_inflections(tmp_path):
    dictionary, plain = tmp_path / "a", tmp_path / "b"
    dictionary.write_bytes(gzip.compress(DICTIONARY.encode()))
    plain.write_text("fowl\n\nbird\n", "utf-16")
    english = read_lists([(dictionary, "eng-deu.tei.gz"), (plain, "more.txt")], "en")
    assert (english.words.to_pylist(), english.pos.tolist()) == (["bird", "fowl"], [Pos.NOUN, 0])
    assert english.sources == ["Tiny. CC0"]
    assert read_lists([(dictionary, "eng-deu.tei")], "de").words.to_pylist() == ["Vogel"]
    assert read_lists([(dictionary, "words.xml")], "de", "translations").words.to_pylist() == ["Vogel"]
    with pytest.raises(InvalidInput, match="from en to de"):
        read_lists([(dictionary, "eng-deu.tei")], "fr")


def test_a_cut_dictionary_is_refused(tmp_path):
    (tmp_path / "a").write_text(DICTIONARY[:-40])
    with pytest.raises(InvalidInput, match="well-formed"):
        read_lists([(tmp_path / "a", "eng-deu.tei")], "en")
