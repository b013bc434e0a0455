// What surrounds every view: the sidebar and the places for messages.

import { fill, h } from "../core/dom.js";
import { dotted, languageName } from "../core/format.js";
import { bindEscape, bindKeys } from "../core/keys.js";
import { iconButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { messageAreas, notice } from "../ui/notices.js";
import { showKeys } from "./help.js";
import { savingDisplay } from "./saving.js";
import { logo, signOut } from "./sign-in.js";
import { staleNotice } from "./staleness.js";
import { toggleTheme } from "./theme.js";

const SECTIONS = {
  Text: [
    ["", "overview", "Overview"],
    ["/documents", "documents", "Documents"],
    ["/phrases", "phrases", "Key phrases"],
    ["/concordance", "search", "Concordance"],
  ],
  Vocabulary: [
    ["/sets", "sets", "Sets"],
    ["/relations", "relations", "Relations"],
    ["/thesauri", "thesauri", "Thesauri"],
  ],
};

export function createShell(identity) {
  const navigation = h("nav.sections", { "aria-label": "Sections" });
  const main = h("main", { tabindex: -1 });
  const saving = savingDisplay();
  const tools = h(
    ".tools",
    saving.state,
    iconButton("keyboard", "Keyboard shortcuts", showKeys),
    iconButton("theme", "Switch between light and dark", toggleTheme),
    iconButton("leave", "Sign out", signOut),
  );
  const skip = h("button.button.skip", { onclick: () => main.focus() }, "Skip to the content");
  const sidebar = h("header.sidebar", h("a.brand", { href: "/" }, logo(), "Termloom"), navigation, tools);
  const readOnly =
    identity.role === "read" &&
    notice("info", "Your key can only read. To judge or add anything, sign in with a write key.");
  const content = h(".content", saving.alarm, readOnly, staleNotice, main);
  fill(document.body, skip, h(".shell", sidebar, content), messageAreas);
  bindKeys({ "?": showKeys, "/": () => main.querySelector("input[type=text]")?.focus() });
  bindEscape();
  let shownPath;

  function show(corpus, view) {
    fill(navigation, corpus ? corpusLinks(corpus) : link("/", "overview", "Corpora", location.pathname === "/"));
    fill(main, view);
    saving.update();
    main.ariaBusy = null;
    const heading = main.querySelector("h1, h2");
    document.title = dotted(...new Set([heading?.textContent, corpus?.name, "Termloom"]));
    if (shownPath !== location.pathname) scrollTo(0, 0);
    shownPath = location.pathname;
    (main.querySelector("[data-focus]") ?? main.querySelector("h1") ?? main).focus({ preventScroll: true });
    const current = navigation.querySelector("[aria-current]");
    navigation.scrollLeft = (current?.offsetLeft ?? 0) - navigation.clientWidth / 3;
    main.querySelector("[data-reveal]")?.scrollIntoView({ block: "center" });
  }

  return { show, showLoading: () => (main.ariaBusy = "true") };
}

function corpusLinks(corpus) {
  const [, , , section] = location.pathname.split("/");
  const here = section ? `/${section}` : "";
  const about = languageName(corpus.language) ?? "Corpus";
  return [
    h(
      "a.corpus",
      { href: "/", title: "Choose another corpus" },
      h("strong", h("bdi", corpus.name)),
      h("small", about),
      icon("choose"),
    ),
    Object.entries(SECTIONS).map(([group, links]) => [
      h("span.group", group),
      links.map(([suffix, symbol, label]) => link(corpus.path + suffix, symbol, label, suffix === here)),
    ]),
  ];
}

function link(href, symbol, label, current) {
  return h("a.section", { href, "aria-current": current ? "page" : null }, icon(symbol), label);
}
