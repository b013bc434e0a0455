"""Pretrained vectors for the words of a lexicon."""

from termloom_services.annotation import Text
from termloom_services.languages.language import get_language
from termloom_services.thesaurus.default.candidates import searched_rows
from termloom_services.thesaurus.default.lexicon import Lexicon
from termloom_services.vectors.encoder import Encoder
from termloom_services.vectors.store import Vectors, unit_rows
from termloom_shared.plain import Progress, no_progress

# A sentence encoder places a bare word by its topic and spelling. Asked like this, it goes by the meaning.
_PROMPTS = {"sentence-transformers/all-MiniLM-L6-v2": "synonym of "}


def encode_words(
    text: Text, lexicon: Lexicon, *, min_count: int, progress: Progress = no_progress
) -> Vectors:
    words = lexicon.words
    size = searched_rows(words.count[words.count >= min_count])
    prompt = _PROMPTS.get(get_language(text.language).encoder, "")
    asked = [prompt + word for word in words.term[:size].to_pylist()]
    matrix = Encoder.for_language(text.language).encode(asked, progress=progress)
    return Vectors(words.term[:size], unit_rows(matrix - matrix.mean(axis=0)), words.count[:size])
