// A course's assignments: listed, uploaded and deleted.
import { call, get, path } from "../api.js";
import { Badge, html, Loaded, Problem, Table, useAction, useLoad, when } from "../parts/basics.js";
import { FileButton } from "../parts/files.js";
import { link } from "../route.js";
import { AssignmentForm, BEFORE_RELEASE } from "./assignment-form.js";

const MOST_MIB = 64;

async function upload(course, file) {
  if (file.size > MOST_MIB << 20) throw new Error(`${file.name} is larger than the limit of ${MOST_MIB} MiB.`);
  const post = (query) => call("POST", path`v1/courses/${course}/uploads?` + query, file, { "Content-Type": "application/zip" });
  // Files with no folder around them are named after the zip.
  const send = (replace) => post(`replace=${replace}`).catch((error) =>
    error.message.includes("`name`") ? post(path`replace=${replace}&name=${file.name.replace(/\.zip$/i, "")}`) : Promise.reject(error));
  const added = await send(false).catch((error) => {
    if (error.status === 409 && confirm(`${error.message}\n\nReplace it? Its submissions are kept.`)) return send(true);
    throw error;
  });
  return `Uploaded: ${added.map(({ name }) => name).join(", ")}.`;
}

function Release({ assignment: { problem, release, before_release: limit } }) {
  if (problem) return html`<${Badge} tone="bad">Faulty<//> ${problem}`;
  if (!release || new Date(release) <= new Date()) return html`<${Badge} tone="good">Released<//>`;
  return html`<${Badge} tone="warn">${BEFORE_RELEASE[limit]}<//> until ${when(release)}`;
}

function List({ course }) {
  const listed = useLoad(() => get(path`v1/courses/${course}/assignments`), []);
  const action = useAction();
  const remove = (name) => action.run(async () => {
    if (!confirm(`Delete ${name}, with its tests and submissions? This cannot be undone.`)) return;
    await call("DELETE", path`v1/courses/${course}/assignments/${name}`).finally(listed.reload);
    return `Deleted: ${name}.`;
  });
  const row = (each) => [
    html`<a href=${link("assignments", { course, edit: each.name })}>${each.title || each.name}</a>`,
    html`<code>${each.name}</code>`,
    html`<${Release} assignment=${each} />`,
    html`<div class="row">
      <a href=${link("simplify", { course, assignment: each.name })} aria-label="Try ${each.name}">Try</a>
      <button type="button" class="plain danger" aria-label="Delete ${each.name}" onClick=${remove(each.name)}>Delete</button>
    </div>`,
  ];
  return html`<div class="row">
      <h1>Assignments</h1>
      <div class="row end">
        <${FileButton} label="Upload a zip…" accept=".zip" take=${([file]) => action.run(() => upload(course, file).finally(listed.reload))()} />
        <a class="button primary" href=${link("assignments", { course, create: 1 })}>New assignment</a>
      </div>
    </div>
    <${Problem} error=${action.error} />
    ${action.value && html`<p class="notice good" role="status">${action.value}</p>`}
    <section class="card"><${Loaded} from=${listed}>${(found) => html`
      <${Table} label="Assignments" columns=${["Title", "Folder", "Suggestions", "Actions"]} rows=${found.map(row)}
        empty="There are none yet. Make one, or upload a zip." />`}
    <//></section>
    <p class="quiet small">
      A zip holds one assignment's folder, several of them, or just tests such as <code>01.in</code> and <code>01.out</code>.
    </p>`;
}

export function Assignments({ course, route: { edit, create } }) {
  const stored = useLoad(() => (edit ? get(path`v1/courses/${course}/assignments/${edit}`) : null), [edit]);
  if (!edit && !create) return html`<${List} course=${course} />`;
  return html`<${Loaded} from=${stored}>${(found) => html`<${AssignmentForm} key=${edit} course=${course} stored=${found} />`}<//>`;
}
