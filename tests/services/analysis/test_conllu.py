import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from termloom_services.analysis.shards import analyse
from tests.services.analysed import analyzer_for, documents_of, words_of
from tests.services.analysis.contract import check_layers, check_tokens


def conllu(*rows):
    return "".join("\t".join([*row.split(), "_", "_"]) + "\n" if row else "\n" for row in rows)


GIVEN = "# text = Anna wohnt im Haus.\n" + conllu(
    "1 Anna Anna PROPN NE _ 2 nsubj",
    "2 wohnt hausen VERB _ _ 0 root",
    "3-4 im _ _ _ _ _ _",
    "3 in in ADP _ _ 5 case",
    "4 dem der DET _ _ 5 det",
    "4.1 ist sein AUX _ _ _ _",
    "5 Haus Haus NOUN _ _ 2 obl:lmod",
    "6 . . PUNCT _ _ 2 punct",
    "",
    "1 Sie _ _ _ _ _ _",
    "2 schläft _ _ _ _ _ _",
)


def with_conllu(texts, annotations, analyzer="spacy"):
    documents = documents_of(texts).set_column(3, "conllu", pa.array(annotations, pa.large_string()))
    return analyse(analyzer_for("de", analyzer), documents)


def test_given_annotation_is_used_and_the_analyzer_adds_what_it_lacks():
    texts = ["Er wohnt hier.", "Anna wohnt im Haus.\nSie schläft", "Gut."]
    text = with_conllu(texts, [None, GIVEN, None])
    check_tokens(texts, text.tokens)
    words = words_of(text)
    assert " ".join(word.lemma for word in words[:10]) == "er wohnen hier . Anna hausen in der Haus ."
    assert words[8][3:5] == ("OBL", "wohnt")
    assert text.tokens.start[6:8].tolist() == [11, 11]
    assert words[4].entity == "PERSON"
    assert words[10][2:5] == ("PRON", "NSUBJ", "schläft")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 7), min_size=1, max_size=7))
def test_any_heads_give_a_tree_or_none(heads):
    rows = [f"{number} w{number} w X _ _ {head} dep" for number, head in enumerate(heads, 1)]
    text = with_conllu([" ".join(row.split()[1] for row in rows)], [conllu(*rows)], "plain")
    check_layers(text)
    assert text.parses.covered[0] == (max(heads) <= len(heads))
