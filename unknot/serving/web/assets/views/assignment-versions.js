// Replacing an assignment, from a zip or from an earlier version. Each first shows what would change.
import { call, get, path } from "../api.js";
import { Check, count, html, Loaded, Question, Table, useLoad, when } from "../parts/basics.js";
import { FileButton } from "../parts/files.js";
import { useEffect, useState } from "../vendor/libraries.js";

export const KEPT_DAYS = 30;
const MOST_MIB = 64;
const MOST_NAMED = 30;
const CAUSES = { edited: "Before an edit", replaced: "Before an upload", restored: "Before a restore", deleted: "Deleted" };

const tests = (found) => (found ? `${count(found.tests, "test")}, ${found.hidden || "none"} hidden` : "faulty");
const value = (setting) => (setting === null ? "not set" : JSON.stringify(setting));
const files = (names) => names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "");

function Changes({ changes }) {
  if (changes.new) return html`<p class="quiet">It will be added, with ${tests(changes.after)}.</p>`;
  const rows = [
    ["Tests", `${tests(changes.before)} → ${tests(changes.after)}`],
    ...changes.settings.map(({ key, before, after }) => [html`<code>${key}</code>`, `${value(before)} → ${value(after)}`]),
    ["Files removed", files(changes.removed)],
    ["Files changed", files(changes.changed)],
    ["Files added", files(changes.added)],
  ];
  return html`<dl class="changes">${rows.map(([name, text]) => text && html`<dt>${name}</dt><dd>${text}</dd>`)}</dl>`;
}

const WAY_BACK = html`<p class="quiet">All else stays, as do the submissions. What is there now can be restored for ${KEPT_DAYS} days.</p>`;

/** A `button` that takes a zip, and the `question` that follows if it would change an assignment. */
export function useUpload(course, action, reload, into) {
  const [asked, setAsked] = useState();
  function post({ file, name }, query) {
    const url = path`v1/courses/${course}/uploads?` + new URLSearchParams(name ? [...query, ["name", name]] : query);
    return call("POST", url, file, { "Content-Type": "application/zip" });
  }
  async function preview(zip) {
    const found = await post(zip, [["preview", true]]);
    return { ...zip, found, chosen: found.map(({ id }) => id) };
  }
  async function take(zip) {
    setAsked();
    const taken = await post(zip, [["replace", true], ...zip.chosen.map((id) => ["only", id])]).finally(reload);
    return `Uploaded: ${taken.map(({ name }) => name).join(", ")}.`;
  }
  const pick = ([file]) => action.run(async () => {
    setAsked();
    if (file.size > MOST_MIB << 20) throw new Error(`${file.name} is larger than the limit of ${MOST_MIB} MiB.`);
    // Files with no folder around them are named after the zip.
    const zip = await preview({ file, name: into }).catch((error) =>
      error.message.includes("give `name`") ? preview({ file, name: file.name.replace(/\.zip$/i, "") }) : Promise.reject(error));
    return zip.found.every(({ changes }) => changes.new) ? take(zip) : setAsked(zip);
  })();
  const choose = (id) => (wanted) => setAsked({ ...asked, chosen: wanted ? [...asked.chosen, id] : asked.chosen.filter((each) => each !== id) });
  return {
    button: html`<${FileButton} label="Upload a zip…" accept=".zip" take=${pick} />`,
    question: asked && html`<${Question} title="What ${asked.file.name} would change" yes="Make these changes"
        disabled=${!asked.chosen.length} agree=${action.run(() => take(asked))} cancel=${() => setAsked()}>
      ${asked.found.map(({ id, name, changes }) => html`<div class="stack tight">
        <${Check} label=${html`<strong>${name}</strong>`} checked=${asked.chosen.includes(id)} set=${choose(id)} />
        <${Changes} changes=${changes} />
      </div>`)}
      ${WAY_BACK}
    <//>`,
  };
}

export function Versions({ course, action, listed }) {
  const versions = useLoad(() => get(path`v1/courses/${course}/versions`), []);
  useEffect(() => void ((action.value || action.error) && versions.reload()), [action.busy]);
  const [asked, setAsked] = useState();
  const url = ({ id }) => path`v1/courses/${course}/versions/${id}`;
  const ask = (version) => action.run(async () => setAsked({ ...version, changes: await call("POST", `${url(version)}/restore?preview=true`) }));
  const restore = action.run(async () => {
    setAsked();
    await call("POST", `${url(asked)}/restore`).finally(listed.reload);
    return `Restored: ${asked.name}.`;
  });
  const discard = (version) => action.run(async () => {
    const submissions = version.cause === "deleted" ? ", with its submissions" : "";
    if (!confirm(`Discard this version of ${version.name}${submissions}? This cannot be undone.`)) return;
    await call("DELETE", url(version));
    return `Discarded a version of ${version.name}.`;
  });
  const row = (version) => [
    html`<code>${version.name}</code>`,
    CAUSES[version.cause],
    when(version.until),
    html`<div class="row">
      <button type="button" class="plain" aria-label="Restore ${version.name}" onClick=${ask(version)}>Restore…</button>
      <button type="button" class="plain danger" aria-label="Discard this version of ${version.name}" onClick=${discard(version)}>Discard</button>
    </div>`,
  ];
  return html`${asked && html`<${Question} key=${asked.id} title="Restore ${asked.name} as it was until ${when(asked.until)}?" yes="Restore"
      agree=${restore} cancel=${() => setAsked()}>
      <${Changes} changes=${asked.changes} />
      ${!asked.changes.new && WAY_BACK}
    <//>`}
    <section class="card stack tight">
      <h2>Earlier versions</h2>
      <${Loaded} from=${versions}>${(found) => html`<${Table} label="Earlier versions" columns=${["Folder", "Version", "When", "Actions"]}
        rows=${found.map(row)} empty="When you edit, replace or delete an assignment, you can restore it here." />`}<//>
    </section>`;
}
