// Shows how far a job is.

import { fill, h } from "../core/dom.js";
import { capital, dotted, duration, percent } from "../core/format.js";
import { cancel, run } from "../core/jobs.js";
import { button } from "./controls.js";
import { problemNotice } from "./notices.js";

export function progressBar({ stage, done, total, seconds_left: left }) {
  const known = total > 1 && done > 0;
  const figures = dotted(known && percent(done / total), left != null && `about ${duration(left)} left`);
  const label = capital(stage || "waiting for a worker");
  return h(
    ".progress",
    h(".row.apart", h("span", label), h("span.muted", figures)),
    h("progress", { max: total || 1, value: known ? done : null, "aria-label": label }),
  );
}

export const cancelButton = (action) => button("Cancel", action, { kind: ".small", "data-key": "cancel" });

/** An `onProgress` that draws the job into `element`, with a way to cancel it. */
export const showingIn = (element) => (job) =>
  fill(
    element,
    h(
      ".working",
      progressBar(job.progress),
      cancelButton(() => cancel(job)),
    ),
  );

/** An element that shows a job's progress, and then what `render` makes of its result. */
export function jobResult(path, body, signal, render) {
  const element = h(".stack");
  async function start() {
    fill(element, progressBar({ stage: "working" }));
    try {
      fill(element, render(await run(path, body, { signal, onProgress: showingIn(element) })));
    } catch (error) {
      fill(element, problemNotice(error, button("Try again", start, { kind: ".small" })));
    }
  }
  start();
  return element;
}
