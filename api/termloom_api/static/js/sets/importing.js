// Starts a set from a list in a file.

import { path } from "../core/api.js";
import { h } from "../core/dom.js";
import { stemOf } from "../core/format.js";
import { resultOf } from "../core/jobs.js";
import { go } from "../core/router.js";
import { upload } from "../core/upload.js";
import { button } from "../ui/controls.js";

/** `nameFor(stem)` names the set. */
export function importButton({ corpus, signal }, nameFor) {
  const picker = h("input", { type: "file", hidden: true, onchange: send });
  const opener = button("Import a list", () => picker.click(), { kind: ".small", title: "A text, CSV or Excel file" });

  async function send() {
    const [file] = picker.files;
    picker.value = "";
    const address = corpus.path + path`/sets/${nameFor(stemOf(file.name))}`;
    opener.ariaBusy = "true";
    try {
      await resultOf(await upload(`${address}/imports`, [{ name: file.name, file }], {}, { signal }), { signal });
    } finally {
      opener.ariaBusy = null;
    }
    await go(address);
  }

  return h("", opener, picker);
}
