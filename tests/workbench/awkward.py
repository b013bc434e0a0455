"""The sample reports, with text that a careless page would run, mangle or misplace."""

import json

from tests.sample import reports

MARKUP = '<img src="/planted" onerror="window.planted=1"><script>window.planted=1</script>'
# Each of these characters is two UTF-16 units.
ASTRAL = "🚓🚨𠮷"
ARABIC = "ضبطت الشرطة كمية من الكوكايين في الميناء."
CHINESE = "警方在港口查获了 可卡因 和海洛因。"
ODD_ID = "folder/<b>it's</b> #1?.txt"


def write_awkward(path):
    documents = [
        {**report, "id": f"<i>{report['id']}</i>", "text": report["text"].replace("The ", f"{ASTRAL} The ")}
        for report in reports()
    ]
    documents += [
        {"id": ODD_ID, "text": f"{ASTRAL} {MARKUP} Officers found contraband there.", "<u>note</u>": MARKUP},
        {"id": "arabic", "text": ARABIC},
        {"id": "chinese", "text": CHINESE},
    ]
    path.write_text("".join(f"{json.dumps(document)}\n" for document in documents))
    return path
