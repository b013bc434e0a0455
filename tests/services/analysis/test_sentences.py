import unicodedata

import numpy as np
import pytest

from termloom_services.analysis.sentences import LONGEST_SENTENCE
from tests.services.analysed import analyzer_for


def tokenized(text, language="en"):
    return analyzer_for(language, "plain").tokenize([text])


def forms(text, language="en"):
    tokens = tokenized(text, language)
    return tokens.forms.take(tokens.form).to_pylist()


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. J. R. Smith left the U.S. |He came back."),
        ("en", "The U.S. Army lost approx. 5 tanks (see Fig. 3 and No. 4). |Smith et al. (2001) agree."),
        ("en", 'He said "Stop." |"Why?" she asked. |(Nobody knew.) |Yahoo! was sold.'),
        ("en", 'Mr . Jones paid 3 . |" It is cheap . " |He left .'),
        ("en", "It binds the receptor. |mRNA levels fell. |20 patients died."),
        ("en", "Dr. No met Mr. Who, e.g. The Times says."),
        ("en", "1. Mix the flour.\n|2. Bake it"),
        ("de", "Am 3. Oktober kam z. B. Dr. Sieben. |Das war 1990. |Siemens sagte: „Nein.“ |Gut."),
        ("fr", "Il dit : « Non. » |« Pourquoi ? » demanda M. Dupont."),
        ("ar", "زادت بنسبة 12%. |ارتفعت إلى 15. |سمعنا به. |كان كبيراً. |قال د. أحمد ذلك."),
        ("zh", "他说：“好。”|我们走了!|花了3.5元。|“真的？”"),
    ],
)
def test_boundaries(language, marked):
    found = tokenized(marked.replace("|", ""), language).sentences.to_pylist()
    assert found == [sentence.strip() for sentence in marked.split("|")]


def test_a_letter_that_ends_a_sentence_is_no_initial():
    assert forms("He has hepatitis B. It spreads.")[2:5] == ["hepatitis", "B", "."]


def test_invisible_characters_and_loose_accents_change_no_word():
    clean = "L'été de Noël, désordre"
    odd = "\ufeff\u200f" + unicodedata.normalize("NFD", clean).replace("ordre", "or\xaddre").replace(
        " ", "\xa0"
    )
    assert forms(odd, "fr") == forms(clean, "fr") == ["L'", "été", "de", "Noël", ",", "désordre"]


def test_a_line_of_ten_megabytes_is_cut_at_its_pauses():
    tokens = tokenized("one two three four five six seven, " * 300_000)
    assert len(tokens.form) == 8 * 300_000
    assert np.diff(tokens.sentence_starts).max() <= LONGEST_SENTENCE
    assert set(tokens.forms.take(tokens.form[tokens.sentence_starts[1:] - 1]).to_pylist()) == {","}
