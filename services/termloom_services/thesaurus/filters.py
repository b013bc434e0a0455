"""What every method does to its suggestions by spelling and sound."""

import cologne_phonetics
import jellyfish
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from termloom_services.thesaurus.options import Options


def far_enough(terms: pa.Array, rows: np.ndarray, targets: np.ndarray, options: Options) -> np.ndarray:
    """Which pairs differ enough in spelling and in sound."""
    distance = options.min_edit_distance
    if distance is None:
        distance = 2 if options.method == "alt" else 1
    used = np.zeros(len(terms), bool)
    used[rows] = used[targets] = True
    lower, place = np.array(pc.utf8_lower(terms.filter(used)).to_pylist(), object), np.cumsum(used) - 1
    rows, targets = place[rows], place[targets]
    kept = (
        process.cpdist(lower[rows], lower[targets], scorer=Levenshtein.distance, score_cutoff=distance)
        >= distance
    )
    if options.sound_alike:
        codes = np.array([_sound(term, options.sound_alike) for term in lower], object)
        kept &= (codes[rows] != codes[targets]) | (codes[rows] == "")
    return kept


def _sound(term: str, code: str) -> str:
    if code == "soundex":
        return " ".join(map(jellyfish.soundex, term.split()))
    return " ".join(sound for _, sound in cologne_phonetics.encode(term)).strip()
