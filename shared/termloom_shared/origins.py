"""Works out where documents came from, for those that 0.1.0 stored with no more than a file's name."""

import re

from termloom_shared.plain import PART_MARK, Json

_PUT_FILE = "document.jsonl"  # What every single document was said to come from.
_ARCHIVE = re.compile(r".*?\.(?:zip|tar)(?=/)", re.I | re.S)
_MASKED_NAME = re.compile(r"(.*\*.*)#[0-9a-f]{16}", re.S)


def inferred_origin(document_id: str, file: str) -> Json:
    """A part is named after its file. The copies of a split have no file, so there the id has to do."""
    whole, _, number = document_id.rpartition(PART_MARK)
    name = masked[1] if (masked := _MASKED_NAME.fullmatch(whole)) else whole
    is_part = whole and number.isdecimal() and file in ("", whole[:500], name[:500])
    file = "" if file == _PUT_FILE else file
    sent_as = archive[0] if (archive := _ARCHIVE.match(file)) else file
    return {"file": file, "sent_as": sent_as, "part_of": whole if is_part else None}
