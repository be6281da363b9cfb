// A course's assignments: listed, opened and deleted.
import { call, get, path } from "../api.js";
import { Badge, html, Loaded, Problem, Table, useAction, useLoad, when } from "../parts/basics.js";
import { link } from "../route.js";
import { isUnsaved } from "./assignment-edits.js";
import { AssignmentForm, BEFORE_RELEASE } from "./assignment-form.js";
import { Mend } from "./assignment-mend.js";
import { KEPT_DAYS, useUpload, Versions } from "./assignment-versions.js";

function Release({ assignment: { problem, release, before_release: limit } }) {
  if (problem) return html`<${Badge} tone="bad">Faulty<//> ${problem}`;
  if (!release || new Date(release) <= new Date()) return html`<${Badge} tone="good">Released<//>`;
  return html`<${Badge} tone="warn">${BEFORE_RELEASE[limit]}<//> until ${when(release)}`;
}

function List({ course }) {
  const listed = useLoad(() => get(path`v1/courses/${course}/assignments`), []);
  const action = useAction();
  const upload = useUpload(course, action, listed.reload);
  const remove = (name) => action.run(async () => {
    if (!confirm(`Delete ${name}, with its tests and submissions? You can restore it for ${KEPT_DAYS} days.`)) return;
    await call("DELETE", path`v1/courses/${course}/assignments/${name}`).finally(listed.reload);
    return `Deleted: ${name}. It is now among the earlier versions, below.`;
  });
  const row = (each) => [
    html`<a href=${link("assignments", { course, edit: each.name })}>${each.title || each.name}</a>
      ${isUnsaved(course, each.name) && html` <${Badge} tone="warn">Changes not saved<//>`}`,
    html`<code>${each.name}</code>`,
    html`<${Release} assignment=${each} />`,
    html`<div class="row">
      ${each.problem
        ? html`<a href=${link("assignments", { course, edit: each.name })} aria-label="Mend ${each.name}">Mend</a>`
        : html`<a href=${link("simplify", { course, assignment: each.name })} aria-label="Try ${each.name}">Try</a>`}
      <button type="button" class="plain danger" aria-label="Delete ${each.name}" onClick=${remove(each.name)}>Delete</button>
    </div>`,
  ];
  return html`<div class="row">
      <h1>Assignments</h1>
      <div class="row end">
        ${isUnsaved(course) && html`<${Badge} tone="warn">A new assignment is not saved yet<//>`}
        ${upload.button}
        <a class="button primary" href=${link("assignments", { course, create: 1 })}>New assignment</a>
      </div>
    </div>
    <${Problem} error=${action.error} />
    ${action.value && html`<p class="notice good" role="status">${action.value}</p>`}
    ${upload.question}
    <section class="card"><${Loaded} from=${listed}>${(found) => html`
      <${Table} label="Assignments" columns=${["Title", "Folder", "Suggestions", "Actions"]} rows=${found.map(row)}
        empty="There are none yet. Make one, or upload a zip." />`}
    <//></section>
    <p class="quiet small">
      A zip holds one assignment's folder, several of them, or just tests such as <code>01.in</code> and <code>01.out</code>.
      If an assignment of that name exists, you are shown what would change.
    </p>
    <${Versions} course=${course} action=${action} listed=${listed} />`;
}

/** A zip that is uploaded here goes into this assignment, whatever its name. */
function Open({ course, name }) {
  const stored = useLoad(() => get(path`v1/courses/${course}/assignments/${name}`), []);
  const action = useAction();
  const upload = useUpload(course, action, stored.reload, name);
  return html`<div class="row"><a href=${link("assignments", { course })}>← All assignments</a><div class="end">${upload.button}</div></div>
    <${Problem} error=${action.error} />
    ${action.value && html`<p class="notice good" role="status">${action.value}</p>`}
    ${upload.question}
    <${Loaded} from=${stored}>${(found) => html`
      <${found.problem ? Mend : AssignmentForm} course=${course} assignment=${found} reload=${stored.reload} />`}
    <//>`;
}

export function Assignments({ course, route: { edit, create } }) {
  if (edit) return html`<${Open} key=${edit} course=${course} name=${edit} />`;
  return html`<${create ? AssignmentForm : List} course=${course} />`;
}
