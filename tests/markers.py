"""Words and phrases that each stand in one document only, so that any trace of that document can be found."""

import gzip
import io
import itertools
import os
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from backports import zstd

# A marker phrase is one of each. Its words also occur elsewhere, so dropping words does not remove it.
COLOURS = """
    amber azure beige black blue bronze brown coral crimson cyan golden green grey indigo ivory lilac magenta
    maroon ochre olive orange pink purple russet scarlet silver tawny violet white yellow
""".split()  # noqa: SIM905
ANIMALS = """
    badger beaver bison camel cobra condor coyote crane dingo eagle falcon ferret gecko hornet hyena jackal
    jaguar koala lemur lizard llama marten mongoose otter panda panther python raven tiger viper walrus weasel
""".split()  # noqa: SIM905

_CONSONANTS, _VOWELS = "bdfgklmnprtv", "aeiou"
_SPELLINGS = list(itertools.product(_VOWELS, _CONSONANTS))
_STRIDE = 77_773  # Has no factor in common with the number of words, and makes neighbours unlike.
_WORD = re.compile(rb"qz[a-z]{6}")
_PHRASE = re.compile(rf"({'|'.join(COLOURS)})[ _-]({'|'.join(ANIMALS)})".encode())


def marker_word(number):
    """Differs for each of the first 216,000 numbers."""
    base = len(_SPELLINGS)
    return "qz" + "".join("".join(_SPELLINGS[number * _STRIDE // base**place % base]) for place in range(3))


def misspelled(word):
    """No marker itself, so an answer may repeat it."""
    return word.replace("qz", "qx")


def markers_in(content):
    """In any case, in UTF-8, UTF-16 or UTF-32, and inside the packed formats that Termloom writes."""
    content = content.encode() if isinstance(content, str) else content
    plain = content.replace(b"\0", b"").lower()
    found = {word.decode() for word in _WORD.findall(plain)}
    found |= {b" ".join(words).decode() for words in _PHRASE.findall(plain)}
    return found.union(*map(markers_in, _unpacked(content)))


def markers_in_files(folder):
    """Where each was found. A file may go while it is looked for."""
    found = {}
    for parent, _, names in os.walk(folder):
        for path in filter(Path.is_file, (Path(parent, name) for name in names)):
            with suppress(FileNotFoundError):
                found |= dict.fromkeys(markers_in(path.read_bytes()), path)
    return found


def _unpacked(content):
    if content.startswith(b"\x28\xb5\x2f\xfd"):
        return [zstd.decompress(content)]
    if content.startswith(b"\x1f\x8b"):
        return [gzip.decompress(content)]
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return [archive.read(name) for name in archive.namelist()]
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return [str(pq.read_table(pa.BufferReader(content)).to_pydict())]
    if content.startswith(b"ARROW1") and content.endswith(b"ARROW1"):  # Its buffers may be compressed.
        table, sink = pa.ipc.open_file(content).read_all(), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        return [sink.getvalue().to_pybytes()]
    return []
