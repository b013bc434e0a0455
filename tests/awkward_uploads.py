"""Seeded uploads with all that makes cutting them hard: encodings, line ends, faults, repeats, archives."""

import gzip
import io
import json
import tarfile
import zipfile

WORDS = ["the", "café", "größer", "señor", "truck", "seized", "in", "Boston.", "ann@example.org", "x-ray"]
ENCODINGS = ["utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "shift_jis", "iso2022_jp"]
FAULTS = ["", "# a comment", '{"id": 1, "text": ', '{"id": "x", "text": ""}', '"Just a string."', "[" * 70]


def sentence(random, longest=30):
    return " ".join(random.choices(WORDS, k=random.randint(3, longest)))


def json_lines(random, rows=None):
    field, has_ids, lines = random.choice(["text", "body"]), random.random() < 0.8, []
    for number in range(rows or random.choice([2, 40, 300])):
        row = {field: sentence(random, random.choice([30] * 30 + [300])), "year": 2000 + number % 7}
        if has_ids:
            row["id"] = random.choice([number] * 20 + [random.randrange(number + 1)])
        if number > 250:  # Too late to be chosen as the text.
            row["text" if field == "body" else "body"] = sentence(random)
        lines.append(json.dumps(row, ensure_ascii=random.random() < 0.2))
        if random.random() < 0.1:
            lines.append(random.choice([*FAULTS, random.choice(lines)]))
    return lines


def text_file(random, name):
    kind = random.choice(["jsonl", "jsonl", "json", "txt", "txt", "csv", "html"])
    if kind.startswith("json"):
        lines = json_lines(random)
    else:
        lines = [sentence(random) * (random.random() < 0.8) for _ in range(random.choice([0, 3, 100]))]
        lines = ["id,text", *(f"{n},{one}" for n, one in enumerate(lines))] if kind == "csv" else lines
    end = random.choice(["\n", "\n", "\r\n", "\r"])
    return f"{name}.{kind}", end.join(lines) + random.choice(["", end])


def archive(random, name, members):
    packed = io.BytesIO()
    if random.random() < 0.5:
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as opened:
            for member, content in members:
                opened.writestr(member, content)
        return f"{name}.zip", packed.getvalue()
    with tarfile.open(fileobj=packed, mode="w") as opened:
        for member, content in members:
            header = tarfile.TarInfo(member)
            header.size = len(content)
            opened.addfile(header, io.BytesIO(content))
    return f"{name}.tar", packed.getvalue()


def any_file(random, name, encoding, depth=0):
    if depth < 2 and random.random() < 0.25:
        members = [any_file(random, f"m{n}", encoding, depth + 1) for n in range(random.randint(0, 4))]
        name, content = archive(random, name, [*members, (".DS_Store", b"x")])
    else:
        name, text = text_file(random, name)
        content = text.encode(encoding, "replace")
        if content and random.random() < 0.15:
            place = random.randrange(len(content))
            content = content[:place] + b"\xff\x81\xff\x81" + content[place:]
    if random.random() < 0.25:
        name, content = f"{name}.gz", gzip.compress(content, mtime=0)
    if random.random() < 0.03:
        content = content[: len(content) * 2 // 3]
    return name, content


def awkward_upload(random):
    """Its files as (name, bytes), and its options."""
    encoding = random.choice(ENCODINGS)
    names = random.choices(["a", "b", "ann@example.org"], k=random.randint(1, 3))
    options = {"encoding": encoding} if random.random() < 0.7 else {}
    if random.random() < 0.2:
        options["mask"] = ("email",)
    return [any_file(random, name, encoding) for name in names], options
