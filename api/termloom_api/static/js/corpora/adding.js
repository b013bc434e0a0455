// The dialog between choosing files and building from them.

import { call, path, post } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { bytes, count, dotted, freeName, languageName, stemOf } from "../core/format.js";
import { go } from "../core/router.js";
import { upload } from "../core/upload.js";
import { button, field, form, input, more, submitButton } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/notices.js";
import { progressBar } from "../ui/progress.js";
import { startBuild } from "./activity.js";
import { maskFields } from "./masks.js";

const COMMON_LANGUAGES = "ar de en es fr it ja ko nl pl pt ru sv tr uk zh".split(" ");

/** Adds to `corpus`, or else creates one with a name that is not `taken`. */
export function askToAdd({ files, hidden }, { corpus, taken }) {
  if (!files.length) return toast(new Error("There is no file to send: the folder is empty or all hidden."));
  const stop = new AbortController();
  const naming = corpus ? null : namingFields(files, taken);
  const reading = readingFields(corpus?.mask ?? []);
  const progress = h("");
  const size = bytes(files.reduce((sum, { file }) => sum + file.size, 0));
  const summary = dotted(count(files.length, "file"), size, hidden && `${hidden} hidden left out`);

  async function submit(close) {
    const settings = naming && { ...naming.values(), mask: reading.values().mask };
    const address = corpus?.path ?? path`/corpora/${(await post("/corpora", settings)).name}`;
    try {
      const onProgress = (state) => fill(progress, progressBar(state));
      await upload(`${address}/documents`, files, reading.values(), { signal: stop.signal, onProgress });
    } catch (error) {
      fill(progress);
      // Frees the name for another try. If the server is out of reach, the first error says so.
      if (!corpus) await call("DELETE", address).catch(() => {});
      throw error;
    }
    await startBuild(address, corpus?.model); // It waits for the upload, so the tab may now be closed.
    close();
    go(address);
  }

  const content = (close) =>
    form(
      () => submit(close),
      h("p.muted", summary),
      naming?.element,
      reading.element,
      progress,
      h(".row.end", button("Cancel", close), submitButton(corpus ? "Add and build" : "Create and build")),
    );
  openDialog(corpus ? "Add documents" : "New corpus", content, { onClose: () => stop.abort() });
}

function namingFields(files, taken) {
  const name = input({ required: true, autofocus: true, value: freeName(stemOf(files[0].name), taken) });
  const language = input({ list: "languages", placeholder: "Detect it", pattern: "[A-Za-z]{2,3}" });
  const codes = h(
    "datalist",
    { id: "languages" },
    COMMON_LANGUAGES.map((value) => h("option", { value }, languageName(value))),
  );
  return {
    element: h(".pair", field("Name", name), field("Language", language, "A code, such as en or de."), codes),
    values: () => ({ name: freeName(name.value, []), language: language.value.toLowerCase() || null }),
  };
}

/** `kept` are the masks that the corpus applies to every upload. */
function readingFields(kept) {
  const [text, id, encoding] = [0, 1, 2].map(() => input({ placeholder: "Detect it" }));
  const masks = maskFields(kept);
  return {
    element: more(
      "How to read them",
      h(".pair", field("Field or column with the text", text), field("Field or column with the id", id)),
      field("Encoding", encoding),
      masks.element,
    ),
    values: () => ({
      text_field: text.value.trim(),
      id_field: id.value.trim(),
      encoding: encoding.value.trim(),
      mask: masks.values(),
    }),
  };
}
