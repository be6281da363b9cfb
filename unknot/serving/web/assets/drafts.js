// What a user has typed. It outlasts navigation, a reload and an expired session, but not the tab
// or a change of user: computers in a lab are shared.
import { storage } from "./storage.js";
import { useState } from "./vendor/libraries.js";

const OWNER = "owner";
/** The start of a key whose loss is worth a warning before the tab closes. */
export const UNSAVED = "unsaved";

/** Also holds what is too large for the browser's storage. */
const memory = new Map();
const notStored = new Set();

export function readDraft(key) {
  const name = JSON.stringify(key);
  if (!memory.has(name)) memory.set(name, JSON.parse(storage?.getItem(name) ?? null));
  return memory.get(name);
}

function writeDraft(key, value) {
  const name = JSON.stringify(key);
  memory.set(name, value);
  notStored.delete(name);
  storage?.removeItem(name);
  try {
    if (value !== null) storage.setItem(name, JSON.stringify(value));
  } catch {
    notStored.add(name);
  }
}

/** As `useState`, under `key`, which is a list. Setting null returns to `initial`. */
export function useDraft(key, initial) {
  const [, redraw] = useState();
  const read = () => readDraft(key) ?? initial;
  function set(value) {
    writeDraft(key, typeof value === "function" ? value(read()) : value);
    redraw({});
  }
  return [read(), set];
}

const isUnsaved = (name) => name.startsWith(`["${UNSAVED}"`);
export const hasUnsaved = () => (storage ? notStored.size > 0 || Object.keys(storage).some(isUnsaved) : [...notStored].some(isUnsaved));

export function forgetDrafts() {
  memory.clear();
  notStored.clear();
  storage?.clear();
}

/** True if the drafts were somebody else's. Whoever locks a keyless server keeps theirs. */
export function claimDrafts({ user, via }) {
  const owner = readDraft(OWNER);
  const another = Boolean(owner) && owner.user !== user && owner.via !== "open";
  if (another) forgetDrafts();
  writeDraft(OWNER, { user, via });
  return another;
}

addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
