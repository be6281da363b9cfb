// Unsaved changes to an assignment, part by part, and what to do where a colleague changed the same part.
import { call, path } from "../api.js";
import { readDraft, UNSAVED, useDraft } from "../drafts.js";
import { Badge, html, Problem, useAction } from "../parts/basics.js";
import { Sample } from "../parts/tests.js";
import { go } from "../route.js";

const keyOf = (course, name = null, faulty = false) => [UNSAVED, course, name, faulty];
const same = (one, other) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);

export const isUnsaved = (course, name) => [false, true].some((faulty) => readDraft(keyOf(course, name, faulty)));

/** The [name, value] pairs of the parts called "KIND NAME". */
export const partsNamed = (kind, parts) =>
  Object.entries(parts).filter(([part]) => part.startsWith(`${kind} `)).map(([part, value]) => [part.slice(kind.length + 1), value]);

/** `stored` holds the parts as the server has them. Each edit remembers the fingerprint that it began from. */
export function useEdits(course, assignment, stored) {
  const [edits, setEdits] = useDraft(keyOf(course, assignment?.name, Boolean(assignment?.problem)), {});
  const fingerprint = (part) => assignment?.fingerprints[part] ?? "";
  const each = (key) => Object.fromEntries(Object.entries(edits).map(([part, edit]) => [part, edit[key]]));
  const set = (values) => setEdits((old) => {
    const now = { ...old };
    for (const [part, value] of Object.entries(values)) {
      if (same(value, stored[part])) delete now[part];
      else now[part] = { value, seen: old[part]?.seen ?? fingerprint(part) };
    }
    return Object.keys(now).length ? now : null;
  });
  const changes = each("value");
  const values = { ...stored, ...changes };
  return {
    stored, changes, values, set,
    isNew: !assignment,
    seen: assignment ? each("seen") : {},
    bound: (part) => ({ value: values[part], set: (value) => set({ [part]: value }) }),
    conflicts: Object.keys(edits).filter((part) => edits[part].seen !== fingerprint(part)),
    keepMine: (part) => setEdits({ ...edits, [part]: { ...edits[part], seen: fingerprint(part) } }),
    discard: () => setEdits(null),
  };
}

function Conflict({ part, edits }) {
  const theirs = edits.stored[part];
  const text = typeof theirs === "object" ? [theirs.given, theirs.output, theirs.hidden && "(hidden)"].filter(Boolean).join("\n") : String(theirs);
  return html`<div class="notice warn stack tight" role="group" aria-label="Conflict in ${part}">
    <p role="alert">Somebody else has ${theirs === undefined ? "removed" : "changed"} <strong>${part}</strong> since you began to edit it.</p>
    ${theirs !== undefined && html`<${Sample} label="Theirs" text=${text} />`}
    <div class="row">
      <button type="button" onClick=${() => edits.set({ [part]: theirs })}>Keep theirs</button>
      <button type="button" onClick=${() => edits.keepMine(part)}>Keep mine</button>
    </div>
  </div>`;
}

/** `body` makes the request from the edits. */
export function EditForm({ course, name, edits, body, reload, children }) {
  const action = useAction();
  const unsaved = Object.keys(edits.changes).length > 0;
  function leave() {
    edits.discard();
    go("assignments", { course });
  }
  const save = action.run(async () => {
    if (!unsaved && !edits.isNew) return leave();
    const url = path`v1/courses/${course}/assignments/${name}`;
    await call("PUT", url, { ...body(), seen: edits.seen }, edits.isNew ? { "If-None-Match": "*" } : {}).then(leave, (error) => {
      if (error.status === 409) reload?.();
      if (!error.message.startsWith("Somebody else")) throw error; // the reload shows each conflict
    });
  });
  return html`<form class="stack" onSubmit=${save}>
    ${children}
    <${Problem} error=${action.error} />
    ${edits.conflicts.map((part) => html`<${Conflict} part=${part} edits=${edits} />`)}
    <div class="row">
      <button class="primary" aria-busy=${action.busy}>Save</button>
      <button type="button" onClick=${() => (!unsaved || confirm("Discard your changes?")) && leave()}>Cancel</button>
      ${unsaved && html`<${Badge} tone="warn">Changes not saved<//>`}
    </div>
  </form>`;
}
