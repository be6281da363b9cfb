// How complex the class's programs are, and what the class has most to learn.
import { get, path } from "../api.js";
import { Change, Choice, count, Figure, html, Loaded, Table, useLoad } from "../parts/basics.js";
import { go, link } from "../route.js";
import { Prepare } from "./prepare.js";
import { Teaching } from "./teaching.js";

const MOST_BARS = 14;

const Mean = ({ of }) =>
  of.cc_before == null ? "–" : html`<${Change} from=${of.cc_before.toFixed(1)} to=${of.cc_after.toFixed(1)} />`;

const Bar = ({ kind, value, most }) =>
  html`<span class="meter ${kind}"><span style=${{ width: `${(85 * value) / most}%` }}></span>${value}</span>`;

/** A row for each CC from the least on, with the long tail in the last. */
function Histogram({ counts }) {
  const [least, most] = [Math.min, Math.max].map((pick) => pick(...counts.map(({ cc }) => cc)));
  const last = Math.min(most, least + MOST_BARS - 1);
  const rows = Array.from({ length: last - least + 1 }, (_, at) => ({ cc: least + at, before: 0, after: 0 }));
  for (const { cc, before, after } of counts) {
    rows[Math.min(cc, last) - least].before += before;
    rows[Math.min(cc, last) - least].after += after;
  }
  const tallest = Math.max(...rows.flatMap(({ before, after }) => [before, after]));
  return html`<table class="histogram">
    <thead><tr><th scope="col">CC</th><th scope="col">As sent</th><th scope="col">Simplest found</th></tr></thead>
    <tbody>${rows.map((row) => html`<tr>
      <th scope="row">${row.cc}${row.cc === last && most > last && "+"}</th>
      ${["before", "after"].map((kind) => html`<td><${Bar} kind=${kind} value=${row[kind]} most=${tallest} /></td>`)}
    </tr>`)}</tbody>
  </table>`;
}

function Report({ found, course, assignment, titles }) {
  if (!found.programs) {
    const imported = html`${count(found.students, "student")} ${found.students === 1 ? "has" : "have"} imported work. It will count here once its advice is prepared.`;
    return html`<p class="card empty">${found.students ? imported : "No program has been imported or sent yet. Each student's latest one will count here."}</p>`;
  }
  const row = (each) => [
    html`<a href=${link("class", { course, assignment: each.name })}>${titles.get(each.name) ?? each.name}</a>`,
    each.programs, each.improved, each.tips, each.unchanged, each.input_fails, html`<${Mean} of=${each} />`,
  ];
  return html`<${Teaching} teaching=${found.teaching} marks=${found.marks} titles=${titles} />
    <h2>In numbers</h2>
    <dl class="card figures spread">
      <${Figure} label="Students">${found.students}<//>
      <${Figure} label="Programs">${found.programs}<//>
      <${Figure} label="Simplified">${found.improved}<//>
      <${Figure} label="Given tips only">${found.tips}<//>
      <${Figure} label="Already simple">${found.unchanged}<//>
      <${Figure} label="Failing">${found.input_fails}<//>
      <${Figure} label="Mean CC"><${Mean} of=${found} /><//>
    </dl>
    <section class="card stack tight"><h3>Programs by complexity</h3>
      ${found.complexity.length ? html`<${Histogram} counts=${found.complexity} />` : html`<p class="empty">No program passes yet.</p>`}
    </section>
    ${!assignment && html`<section class="card"><${Table} label="By assignment" rows=${found.assignments.map(row)}
      columns=${["Assignment", "#Programs", "#Simplified", "#Given tips only", "#Already simple", "#Failing", "#Mean CC"]} /></section>`}`;
}

export function Overview({ me, course, route: { assignment = "" } }) {
  const listed = useLoad(() => get(path`v1/courses/${course}/assignments`), []);
  const titles = new Map(listed.value?.map(({ name, title }) => [name, title || name]));
  const url = path`v1/courses/${course}/overview` + (assignment && path`?assignment=${assignment}`);
  const overview = useLoad(() => get(url), [assignment]);
  return html`<div class="row inline">
      <div><h1>The class</h1><p class="quiet">Each student's latest program for each assignment, imported or sent here.</p></div>
      <div class="end"><${Choice} label="Assignment" options=${[["", "All"], ...titles]} value=${assignment}
        set=${(name) => go("class", { course, assignment: name })} /></div>
    </div>
    <${Loaded} from=${overview}>
      ${(found) => html`<${Prepare} me=${me} course=${course} assignment=${assignment} unprepared=${found.unprepared} done=${overview.reload} />
        <${Report} found=${found} course=${course} assignment=${assignment} titles=${titles} />`}
    <//>`;
}
