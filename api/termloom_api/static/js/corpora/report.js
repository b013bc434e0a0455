// What an upload added, and what it skipped and why.

import { h } from "../core/dom.js";
import { dotted, moment, number } from "../core/format.js";
import { refresh } from "../core/router.js";
import { resender } from "../core/upload.js";
import { button } from "../ui/controls.js";
import { table } from "../ui/lists.js";
import { problemNotice } from "../ui/notices.js";
import { panel } from "../ui/page.js";
import { term } from "../ui/text.js";
import { startBuild } from "./activity.js";

const OPEN_UP_TO = 5;
// The ways on from each refusal, as `on_conflict` and its label.
const BOTH = { keep: "Keep both", replace: "Replace them" };
const WAYS_ON = { ids_count_rows: BOTH, file_differs: { merge: "Merge by id", ...BOTH } };

export function uploadReport(view, job) {
  const report = job.result ?? job.error ?? {};
  const changes = ["added", "replaced", "unchanged", "deleted"].map(
    (name) => report[name] && `${number(report[name])} ${name}`,
  );
  const skipped = Object.values(report.skipped_counts ?? {}).reduce((sum, some) => sum + some, 0);
  return panel(
    ["Latest upload", h("span.muted", moment(job.created_at))],
    h(
      ".stack.tight",
      job.state === "succeeded" &&
        h("p", dotted(...changes, skipped ? `${number(skipped)} skipped` : "nothing skipped")),
      job.state === "cancelled" && h("p", "It was cancelled, and added nothing."),
      job.state === "failed" && failure(view, job),
      groups("Skipped", report.skipped, report.skipped_counts),
      groups("Read with a warning", report.warnings, report.warning_counts),
    ),
  );
}

function failure({ corpus, signal }, job) {
  const { code, cause, detail } = job.error;
  if (!(code in WAYS_ON)) return problemNotice({ message: detail });
  const again = resender(job);
  if (!again) return problemNotice({ message: `${cause} Add the files again to choose what happens.` });
  const choice = ([on_conflict, label]) =>
    button(
      label,
      async () => {
        await again({ on_conflict }, { signal });
        await startBuild(corpus.path, corpus.model);
        refresh();
      },
      { kind: ".small" },
    );
  return problemNotice({ message: cause }, Object.entries(WAYS_ON[code]).map(choice));
}

function groups(title, entries = [], counts = {}) {
  return Object.entries(counts).map(([code, total]) => {
    const listed = entries.filter((entry) => entry.code === code);
    const rows = listed.map((entry) => h("tr", h("td", term(entry.source)), h("td.muted", entry.detail)));
    return h(
      "details.more",
      { open: entries.length <= OPEN_UP_TO },
      h("summary", `${title}: ${code.replaceAll("_", " ")} (${number(total)})`),
      table(["Source", "Why"], rows).element,
      total > listed.length && h("p.hint", `And ${number(total - listed.length)} more.`),
    );
  });
}
