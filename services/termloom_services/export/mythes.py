"""LibreOffice's thesaurus format: a .dat file and its .idx, in one zip archive."""

import re
from collections import defaultdict
from collections.abc import Iterable

from termloom_services.export.files import zipped
from termloom_shared.plain import Json

# libmythes reads lines into buffers of 200 and 16,384 bytes.
_HEADWORD_BYTES, _LINE_BYTES = 180, 16_000
_POS = {"NOUN": "noun", "PROPN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}
_NOTES = {"broader": "generic term", "narrower": "specific term", "related": "related term"}


def mythes_archive(entries: Iterable[Json], language: str) -> tuple[bytes, int]:
    """The archive, and how many suggestions the format cannot hold."""
    meanings: dict[bytes, list[bytes]] = defaultdict(list)
    left_out = 0
    for entry in entries:
        headword = _cell(entry["headword"].lower())
        senses: dict[float, bytearray] = {}
        for item in entry["related"]:
            note = "" if item["type"] == "synonym" else f" ({_NOTES.get(item['type'], item['type'])})"
            term, sense = _cell(item["term"] + note), item["sense"] or float("inf")
            line = senses.get(sense) or bytearray(
                f"({_POS[entry['pos']]})" if entry["pos"] in _POS else "-", "ascii"
            )
            if b"|" in headword + term or len(headword) > _HEADWORD_BYTES or len(line + term) > _LINE_BYTES:
                left_out += 1
            else:
                senses[sense] = line + b"|" + term
        if senses:
            meanings[headword] += [bytes(senses[sense]) for sense in sorted(senses)]

    data, index = bytearray(b"UTF-8\n"), bytearray(b"UTF-8\n%d\n" % len(meanings))
    for headword, lines in sorted(meanings.items()):
        index += b"%s|%d\n" % (headword, len(data))
        data += b"%s|%d\n%s\n" % (headword, len(lines), b"\n".join(lines))
    name = f"th_{language.replace('-', '_')}"
    return zipped({f"{name}.dat": data, f"{name}.idx": index}), left_out


def _cell(text: str) -> bytes:
    return re.sub(r"[\s\x00-\x1f]+", " ", text).strip().encode()
