// Finds a key that works: in the link, in the browser's storage, or from the user.

import { call, pause, useKey } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { stored } from "../core/storage.js";
import { button, field, form, input, submitButton } from "../ui/controls.js";
import { notice, problemNotice } from "../ui/notices.js";

const REFUSED = "The server does not know this key, or it has been revoked. Use another.";

const apiKey = stored(localStorage, "key");

export const logo = () => h("img.logo", { src: "/static/icon.svg", alt: "" });

const keyInLink = () => new URLSearchParams(location.hash.slice(1)).get("key");

/** Gives the key's `{ workspace, role }`. */
export async function signIn() {
  const { key, ...identity } = await findKey();
  apiKey.set(key);
  useKey(key);
  addEventListener("storage", () => apiKey.get() !== key && location.reload());
  return identity;
}

async function findKey() {
  const linked = keyInLink();
  if (linked !== null) history.replaceState(null, "", location.pathname + location.search);
  addEventListener("hashchange", () => keyInLink() && location.reload());

  const kept = apiKey.get();
  const [own, offered] = await Promise.all([kept, linked].map(identifyPatiently));
  const elsewhere = own && offered && own.workspace !== offered.workspace;
  if (offered && (!elsewhere || (await wantsToSwitch(own, offered)))) return offered;
  if (own) return own;
  apiKey.set(null);
  return askForKey(Boolean(kept || linked));
}

export function signOut() {
  apiKey.set(null);
  sessionStorage.clear();
  location.assign("/");
}

/** Null if the server refuses the key. */
async function identify(key) {
  if (!key || /[^ -~]/.test(key)) return null;
  try {
    return { ...(await call("GET", "/identity", { key })), key };
  } catch (error) {
    if (error.status === 401) return null;
    throw error;
  }
}

async function identifyPatiently(key) {
  for (;;) {
    try {
      return await identify(key);
    } catch (error) {
      gate("Waiting for the server", problemNotice(error));
      await pause(2);
    }
  }
}

/** Someone else's link must not quietly send a user's uploads to their workspace. */
function wantsToSwitch(own, offered) {
  return new Promise((resolve) => {
    const stay = button(`Stay in ${own.workspace}`, () => resolve(false), { kind: ".primary" });
    gate(
      "Switch workspace?",
      h("p", `This link signs in to the workspace ${offered.workspace}. Whoever has its keys sees what you add there.`),
      h(
        ".row",
        stay,
        button("Switch", () => resolve(true)),
      ),
    );
    stay.focus();
  });
}

function askForKey(refused) {
  return new Promise((resolve) => {
    const key = input({ type: "password", dir: "ltr", required: true, autocomplete: "current-password" });
    const submit = async () => {
      refusal?.remove();
      const identity = await identify(key.value.trim());
      if (!identity) throw new Error(REFUSED);
      resolve(identity);
    };
    const refusal = refused ? notice("warning", REFUSED) : null;
    const hint = [
      "Or open the link that ",
      h("code", "termloom serve"),
      " prints. The key stays in this browser until you sign out.",
    ];
    gate("Sign in to Termloom", refusal, form(submit, field("API key", key, hint), submitButton("Sign in")));
    key.focus();
  });
}

function gate(title, ...content) {
  fill(document.body, h("main.gate", h(".panel.stack", logo(), h("h1", title), content)));
}
