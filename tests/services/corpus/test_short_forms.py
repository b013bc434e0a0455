import numpy as np
import pytest

from termloom_services.corpus.abbreviations import locate_abbreviations
from termloom_services.corpus.short_forms import ShortForms
from termloom_services.corpus.word_indexing import index_words
from tests.services.analysed import analysed

DEFINITIONS = [
    "Rats got adriamycin (ADR) or doxorubicin (DOX).",
    "An adverse drug reaction (ADR) changed the heart rate (HR).",
    "She had acute lymphoblastic leukemia (ALL).",
]


def meant(name, text):
    """In the text's last sentence, as new text."""
    new = analysed([text], analyzer="plain")
    elsewhere = locate_abbreviations(analysed(DEFINITIONS, analyzer="plain"))
    found = ShortForms(new, index_words(new), elsewhere).expand([name], np.array([len(new.repeated) - 1]))
    return found[0].long if found else None


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("DOX", "DOX was given.", "doxorubicin"),
        ("Dox", "We gave doxorubicin. Dox was toxic.", "doxorubicin"),
        ("DOX", "We gave doxycycline (DOX). DOX helped.", "doxycycline"),
        ("ADR", "ADR was seen.", None),
        ("ADRs", "Adverse drug reactions are common. ADRs were seen.", "adverse drug reaction"),
        ("ADR", "Adriamycin had an adverse drug reaction. ADR was seen.", None),
        ("CD", "A compact disc (CD) broke. Crohn disease (CD) is rare. CD hurts.", "Crohn disease"),
        ("HR", "HR hired her.", None),
        ("all", "We saw acute lymphoblastic leukemia (ALL) in all.", None),
        ("All", "All were well.", None),
    ],
)
def test_the_document_decides(name, text, expected):
    assert meant(name, text) == expected
