// Light or dark: as the system has it, unless the user has chosen the other.

import { stored } from "../core/storage.js";

const chosen = stored(localStorage, "theme");

export function applyTheme() {
  document.documentElement.dataset.theme = chosen.get() ?? "system";
}

export function toggleTheme() {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  chosen.set(chosen.get() === opposite ? null : opposite);
  applyTheme();
}
