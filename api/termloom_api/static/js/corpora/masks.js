// Choosing masks, for an upload or for all that a corpus holds.

import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { refresh } from "../core/router.js";
import { button, checkbox, form, submitButton } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";

/** `kept` are the masks that the corpus has already. */
export function maskFields(kept) {
  const masks = { email: checkbox("Mask e-mail addresses"), phone: checkbox("Mask phone numbers") };
  for (const name of kept) Object.assign(masks[name].box, { checked: true, disabled: true });
  return {
    element: h(".pair", masks.email.element, masks.phone.element),
    values: () => Object.keys(masks).filter((name) => masks[name].box.checked),
  };
}

export function masksButton(corpus) {
  const content = (close) => {
    const masks = maskFields(corpus.mask);
    const submit = async () => {
      await call("PUT", corpus.path, { body: { mask: masks.values() } });
      close();
      refresh();
    };
    return form(
      submit,
      h("p.muted", "Matches become asterisks, in the stored documents and in later uploads. This cannot be undone."),
      masks.element,
      h(".row.end", button("Cancel", close), submitButton("Mask the corpus")),
    );
  };
  return button("Masks", () => openDialog("Masks", content));
}
