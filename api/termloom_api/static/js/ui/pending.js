// Jobs that are making something which is not in its list yet.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { resultOf } from "../core/jobs.js";
import { refresh } from "../core/router.js";
import { problemNotice } from "./notices.js";
import { panel } from "./page.js";
import { showingIn } from "./progress.js";

/** A panel for each unfinished job of that kind. The view is drawn again when one succeeds. */
export async function pendingPanels({ corpus, signal }, kind, title) {
  const { items } = await get("/jobs", { corpus: corpus.name, kind, unfinished: true }, signal);
  return items.map((job) => {
    const state = h("");
    resultOf(job, { signal, onProgress: showingIn(state) }).then(refresh, (error) => fill(state, problemNotice(error)));
    return panel(title, state);
  });
}
