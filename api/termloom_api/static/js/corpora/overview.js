// A corpus at a glance: its size, its build, and where to go next.

import { h } from "../core/dom.js";
import { dotted, languageName, number } from "../core/format.js";
import { refresh } from "../core/router.js";
import { button } from "../ui/controls.js";
import { exportButton } from "../ui/exports.js";
import { icon } from "../ui/icons.js";
import { notice } from "../ui/notices.js";
import { deleteButton, page } from "../ui/page.js";
import { exportRecipe } from "../ui/recipes.js";
import { activityPanel, latestJobs, startBuild } from "./activity.js";
import { askToAdd } from "./adding.js";
import { DEMO_NAME, demoCredit } from "./demo.js";
import { dropzone } from "./dropzone.js";
import { masksButton } from "./masks.js";
import { phraseCloud } from "./phrases.js";
import { uploadReport } from "./report.js";

const NEXT_STEPS = [
  ["sets", "Grow a set", "From two examples to every drug, country or part in the text."],
  ["relations", "Find a relation", "From one verb to a table of who does what to whom."],
  ["thesauri", "Make a thesaurus", "Synonyms and related words, ready for a search engine."],
];

export function stateBadge(corpus) {
  if (corpus.up_to_date) return h("span.badge.accept", "Ready");
  const state = !corpus.model
    ? "Not built"
    : corpus.model.preliminary
      ? "Preliminary model"
      : "Changed since its build";
  return h("span.badge.undecided", state);
}

export async function overviewView(view) {
  const { corpus } = view;
  const jobs = await latestJobs(view);
  const loses = "Its documents, sets, relations, thesauri and judgements go with it.";
  const formats = corpus.model && !corpus.model.preliminary ? ["jsonl", "text", "conllu"] : ["jsonl"];
  return page(
    view,
    {
      title: corpus.name,
      lead: dotted(
        languageName(corpus.language),
        corpus.analyzer && `analysed with ${corpus.analyzer}`,
        corpus.model && `model ${corpus.model.number}`,
      ),
      actions: [
        masksButton(corpus),
        exportButton(() => [{ title: "Documents", path: `${corpus.path}/export`, formats }]),
        deleteButton({ what: "corpus", name: corpus.name, loses, path: corpus.path, then: "/" }),
      ],
      recipes: () => recipes(corpus),
    },
    buildState(view, jobs),
    corpus.model && [
      figures(corpus),
      h(
        ".tiles.three",
        NEXT_STEPS.map((step) => nextStep(corpus, step)),
      ),
    ],
    corpus.model && !corpus.model.preliminary && phraseCloud(view),
    (jobs.build?.result?.notes ?? []).map((note) => notice("info", note)),
    jobs.upload?.finished_at && uploadReport(view, jobs.upload),
    dropzone({ title: "Drop files or a folder to add them", onFiles: (found) => askToAdd(found, { corpus }) }),
    corpus.name === DEMO_NAME && demoCredit(),
  );
}

/** Stands in for a view that needs a model which is not there yet. */
export async function unbuiltView(view) {
  const jobs = await latestJobs(view);
  const lead = "This view opens once the corpus is built.";
  const addSome = h("a.button.small", { href: view.corpus.path }, "Add documents");
  const state = buildState(view, jobs) ?? notice("info", "The corpus has no documents.", addSome);
  return page(view, { title: view.corpus.name, lead, recipes: () => recipes(view.corpus) }, state);
}

function buildState(view, { build, running }) {
  const { corpus } = view;
  if (running.length) return activityPanel(view, running);
  if (corpus.up_to_date || !corpus.documents) return null;
  const start = () => startBuild(corpus.path, corpus.model).then(refresh);
  const again = button("Build", start, { kind: ".primary.small" });
  if (build?.state === "failed") return notice("error", `The build failed. ${build.error.detail}`, again);
  if (build?.state === "cancelled")
    return notice("warning", "The build was cancelled. The next one keeps what it had finished.", again);
  return notice(
    "info",
    corpus.model ? "The documents have changed since the last build." : "The corpus is not built yet.",
    again,
  );
}

function figures(corpus) {
  const { sentences, tokens, terms } = corpus.model.summary;
  const known = Object.entries({
    Documents: corpus.documents,
    Sentences: sentences,
    Tokens: tokens,
    Terms: terms,
  }).filter(([, value]) => value != null);
  return h(
    "dl.figures",
    known.map(([name, value]) => h("", h("dt", name), h("dd", number(value)))),
  );
}

function nextStep(corpus, [section, title, text]) {
  return h("a.tile", { href: `${corpus.path}/${section}` }, h("strong", icon(section), title), h("span.muted", text));
}

function recipes({ path }) {
  return [
    {
      title: "Add files",
      path: `${path}/documents`,
      upload: "reports.jsonl",
      job: true,
      python: 'corpus.upload(["reports.jsonl"]).wait()',
    },
    { title: "Build", path: `${path}/builds`, body: {}, job: true, python: "corpus.build().wait()" },
    { title: "Read its state", path, python: "print(corpus.reload().fields)" },
    exportRecipe(`${path}/export`, "corpus.export", { format: "jsonl" }, "documents.jsonl"),
  ];
}
