// Buttons, fields and forms.

import { fill, h } from "../core/dom.js";
import { icon } from "./icons.js";
import { problemNotice } from "./notices.js";

/** `kind` adds classes, as in ".primary". While an async `action` runs, further presses are ignored. */
export function button(label, action, { kind = "", symbol, ...properties } = {}) {
  const onclick = (event) => busyWith(event.currentTarget, action);
  return h(`button.button${kind}`, { type: "button", onclick, ...properties }, symbol && icon(symbol), label);
}

export function iconButton(symbol, label, action, { kind = "", ...properties } = {}) {
  return button(null, action, { kind: `.plain${kind}`, symbol, title: label, "aria-label": label, ...properties });
}

export const submitButton = (label) => h("button.button.primary", label);

async function busyWith(element, action) {
  if (element.ariaBusy) return;
  const running = action();
  if (!(running instanceof Promise)) return;
  element.ariaBusy = "true";
  await running.finally(() => (element.ariaBusy = null));
}

/** What `submit` throws is shown in the form, which keeps all that was typed. */
export function form(submit, ...children) {
  const problem = h(".problem");
  const onsubmit = (event) => {
    event.preventDefault();
    busyWith(element, async () => {
      fill(problem);
      try {
        await submit();
      } catch (error) {
        if (error.name !== "AbortError") fill(problem, problemNotice(error));
      }
    });
  };
  const element = h("form.stack", { onsubmit }, children, problem);
  return element;
}

export function field(label, control, hint) {
  return h(".field", h("label", h("span.label", label), control), hint && h("p.hint", hint));
}

export function input(properties) {
  return h("input", { type: "text", dir: "auto", autocomplete: "off", spellcheck: "false", ...properties });
}

/** `options` are `[value, label]` pairs. */
export function select(options, chosen, properties = {}) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  return h("select", properties, options.map(option));
}

export function checkbox(label, properties = {}) {
  const box = h("input", { type: "checkbox", ...properties });
  return { box, element: h("label.check", box, label) };
}

export const more = (summary, ...children) => h("details.more", h("summary", summary), h(".stack", children));

/** A choice of one among a few. `labels` maps each value to its label. */
export function segments(name, labels, chosen, onChoose) {
  const segment = ([value, label]) =>
    h(
      "label",
      h("input.unseen", { type: "radio", name, checked: value === chosen, onchange: () => onChoose(value) }),
      label,
    );
  return h(".segments", { role: "radiogroup", "aria-label": name }, Object.entries(labels).map(segment));
}
