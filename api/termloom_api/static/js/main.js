// Signs in, then draws the view that the address names.

import { apiEvents, get, path, pause, Problem } from "./core/api.js";
import { h } from "./core/dom.js";
import { openOutbox } from "./core/outbox.js";
import { refresh, startRouter } from "./core/router.js";
import { watchDrops } from "./corpora/dropzone.js";
import { unbuiltView } from "./corpora/overview.js";
import { findRoute } from "./routes.js";
import { createShell } from "./shell/shell.js";
import { signIn } from "./shell/sign-in.js";
import { watchStaleness } from "./shell/staleness.js";
import { applyTheme } from "./shell/theme.js";
import { button } from "./ui/controls.js";
import { empty, toast } from "./ui/notices.js";
import { setTextLanguage } from "./ui/text.js";

const RETRY_SECONDS = 3;

for (const type of ["error", "unhandledrejection"]) addEventListener(type, reportUncaught);
applyTheme();

const identity = await signIn();
const shell = createShell(identity);
// Starting again leads to the sign-in form at this same address. Unsent judgements stay in the outbox.
apiEvents.addEventListener("unauthorized", () => location.reload(), { once: true });
openOutbox(identity);
startRouter(draw);
watchDrops();

async function draw({ segments, query, signal }) {
  const route = findRoute(segments);
  const view = { ...route?.params, query, signal, corpus: null };
  let content;
  shell.showLoading();
  watchStaleness(signal);
  try {
    content = route ? await load(route, view) : failure("There is no such page", "Check the address.");
  } catch (error) {
    if (signal.aborted) return;
    content = failure(error.status === 404 ? "Not found" : "This view cannot be shown", error.message);
    if (error.passing) pause(RETRY_SECONDS, signal).then(refresh);
    else if (!(error instanceof Problem)) console.error(error);
  }
  if (!signal.aborted) shell.show(view.corpus, content);
}

async function load(route, view) {
  if (view.corpusName) {
    const address = path`/corpora/${view.corpusName}`;
    view.corpus = { ...(await get(address, {}, view.signal)), path: address };
    setTextLanguage(view.corpus.language);
  }
  const model = view.corpus?.model;
  const lacking = route.needs && (!model || (model.preliminary && route.needs === "full model"));
  return lacking ? unbuiltView(view) : route.view(view);
}

/** Only the page's own faults go on to the console. */
function reportUncaught(event) {
  const error = event.reason ?? event.error;
  const abandoned = error?.name === "AbortError";
  if (abandoned || error instanceof Problem) event.preventDefault();
  if (error && !abandoned) toast(error);
}

function failure(title, text) {
  const home = h("a.button", { href: "/" }, "All corpora");
  return empty("warning", title, text, button("Try again", refresh, { kind: ".primary" }), home);
}
