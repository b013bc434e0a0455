"""How soon the workbench answers a key, in Chromium on the demo corpus: `python -m bench.workbench`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

import termloom
from termloom.jobs import submit
from termloom_deploy.data_folder import DataFolder
from termloom_deploy.launcher import LocalServer
from tests.workbench.chromium import chromium, find_chromium

JUDGEMENTS = 100
_SETTLED = ".queue[aria-busy=false] li"

# From the key's own timestamp to the first frame with the next card, and to the first with the new ranking.
_STOPWATCH = """() => {
    const queue = document.querySelector(".queue");
    const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => resolve(performance.now())));
    window.timing = new Promise((resolve) => {
        const onKey = async ({ timeStamp }) => {
            const card = await nextFrame();
            let ranking = card;
            while (queue.ariaBusy === "true") ranking = await nextFrame();
            resolve([card - timeStamp, ranking - timeStamp]);
        };
        addEventListener("keydown", onKey, { once: true });
    });
}"""


def measure(page: Page, address: str, keys: str) -> np.ndarray:
    """Milliseconds to the card and to the ranking, for each key."""
    page.goto(address)
    page.wait_for_selector(_SETTLED, timeout=120_000)
    timings = []
    for key in keys:
        page.evaluate(_STOPWATCH)
        page.keyboard.press(key)
        timings.append(page.evaluate("window.timing"))
    return np.array(timings)


def report(url: str, key: str, corpus: termloom.Corpus) -> None:
    countries = corpus.sets.put("timed", ["France", "Germany"])
    influence = corpus.relations.put("timed", seed_verbs=["influence"])
    decks = {
        "Set": (countries.path, "yyyn" * (JUDGEMENTS // 4)),
        "Relation": (f"{influence.path}/mentions", "ynnn" * (JUDGEMENTS // 20)),
    }
    print("| Judging | Keys | Next card, median | p95 | New ranking, median | p95 |")
    print("| --- | --- | --- | --- | --- | --- |")
    with chromium(find_chromium() or sys.exit("This benchmark needs Chromium on PATH.")) as browser:
        page = browser.new_page()
        for name, (path, keys) in decks.items():
            figures = np.percentile(measure(page, f"{url}{path}#key={key}", keys), [50, 95], axis=0).T.ravel()
            print(f"| {name} | {len(keys)} | {' | '.join(f'{figure:.0f} ms' for figure in figures)} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as data:
        folder = DataFolder.at(Path(data))
        with (
            LocalServer(folder, "127.0.0.1", 0, lambda note: print(note, file=sys.stderr), True) as server,
            termloom.Client(server.url, folder.api_key()) as client,
        ):
            corpus = client.corpora.create("demo", language="en")
            submit(client.transport, f"{corpus.path}/demo-documents", {}).wait()
            corpus.build().wait()
            report(server.url, folder.api_key(), corpus)


if __name__ == "__main__":
    main()
