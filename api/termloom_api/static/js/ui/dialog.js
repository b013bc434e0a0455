// Modal dialogs.

import { h } from "../core/dom.js";
import { button, form, iconButton } from "./controls.js";

/** `content(close)` gives what it holds. */
export function openDialog(title, content, { kind = "", onClose } = {}) {
  const close = () => dialog.close();
  const onclose = () => {
    dialog.remove();
    onClose?.();
  };
  const head = h("header", h("h2", title), iconButton("reject", "Close", close));
  const dialog = h(`dialog${kind}`, { "aria-label": title, onclose }, head, h(".stack", content(close)));
  document.body.append(dialog);
  dialog.showModal();
}

/** Asks before a step that cannot be undone. */
export function confirmThen(title, text, label, action) {
  openDialog(title, (close) =>
    form(
      async () => {
        await action();
        close();
      },
      h("p", text),
      h(".row.end", button("Cancel", close, { autofocus: true }), h("button.button.danger", label)),
    ),
  );
}
