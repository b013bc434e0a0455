import numpy as np
import pyarrow.compute as pc
import pytest

from termloom_services.arrays.strings import regex_mask, strings

WORDS = ["", "a", "AIDS", "LEDs", "İŞ", "ǅ", "Straße", "z.B.", "٣.", "中文", "ПРИВЕТ", "a\u0301", "😀", "A\r"]


@pytest.mark.parametrize(
    "pattern",
    [
        *(r"^\p{Lu}{2}", r"^([a-z]|[^\PL\p{Latin}]){2,5}$", r"^(?:\pL{1,2}\.)+$", r"^.{5}|^[^\pL]+$"),
        *(r"[\pL\pN]\.$", r"^\P{Ll}*\p{Lu}\P{Ll}*$", r"\p{Han}", r"^\pL\w+$", r"\pL$|\d", r"[[:upper:]]\pL"),
    ],
)
def test_a_few_strings_match_as_many_do(pattern):
    for values in (strings(WORDS), strings(["A\n"]), strings([])):
        expected = pc.match_substring_regex(values, pattern).to_numpy(zero_copy_only=False)
        assert np.array_equal(regex_mask(values, pattern), expected)
