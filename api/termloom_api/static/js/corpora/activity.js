// Follows a corpus's uploads and builds through their stages.

import { get, pause, post } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { cancel, isFinished } from "../core/jobs.js";
import { refresh } from "../core/router.js";
import { icon } from "../ui/icons.js";
import { panel } from "../ui/page.js";
import { cancelButton, progressBar } from "../ui/progress.js";

const POLL_SECONDS = 0.7;
const STEPS = [
  ["Read", /^$|cutting|reading|storing|waiting|tidying/],
  ["Split into words", /tokenizing|installing|detecting/],
  ["Parse", /parsing/],
  ["Learn", /./],
];

async function latest(corpus, kinds, signal) {
  const pages = await Promise.all(kinds.map((kind) => get("/jobs", { corpus: corpus.name, kind, limit: 1 }, signal)));
  return pages.flatMap((page) => page.items).sort((a, b) => b.created_at.localeCompare(a.created_at))[0];
}

/** With the settings of the corpus's last full model, if it has one. */
export function startBuild(address, model) {
  return post(`${address}/builds`, model && !model.preliminary ? model.settings : {});
}

/** The latest `upload` and `build`, and those of them that are `running`. */
export async function latestJobs({ corpus, signal }) {
  const [upload, build] = await Promise.all([
    latest(corpus, ["upload", "fetch"], signal),
    latest(corpus, ["build", "preprocessing", "training"], signal),
  ]);
  return { upload, build, running: [upload, build].filter((job) => job && !isFinished(job)) };
}

/** Draws the whole view again when a job ends or a model appears. */
export function activityPanel(view, running) {
  const [steps, bar] = [h("ol.steps"), h("")];
  const cancelAll = async () => {
    for (const job of running.toReversed()) await cancel(job);
  };

  function show({ progress }) {
    const now = STEPS.findIndex(([, stages]) => stages.test(progress.stage ?? ""));
    const step = ([label], index) =>
      h(
        index < now ? "li.done" : "li",
        { "aria-current": index === now ? "step" : null },
        h("span", index < now ? icon("accept") : index + 1),
        label,
      );
    fill(steps, STEPS.map(step));
    fill(bar, progressBar(progress));
  }

  async function follow() {
    for (let changed = false; !changed || document.querySelector("dialog[open]");) {
      await pause(POLL_SECONDS, view.signal);
      try {
        const [job, corpus] = await Promise.all(
          [`/jobs/${running[0].id}`, view.corpus.path].map((path) => get(path, {}, view.signal)),
        );
        changed = isFinished(job) || corpus.model?.number !== view.corpus.model?.number;
        if (!isFinished(job)) show(job);
      } catch (error) {
        if (error.passing) fill(bar, progressBar({ stage: "waiting for the server to answer" }));
        else changed = true;
      }
    }
    refresh();
  }

  show(running[0]);
  follow();
  const hint = h("p.hint", "This runs on the server: you can close the page and come back.");
  return panel(["Building", cancelButton(cancelAll)], h(".stack", steps, bar, hint));
}
