// A course's members: the roster and its keys, leaving someone out, and deleting their data.
import { call, get, path } from "../api.js";
import { Check, count, html, Loaded, Problem, Table, useAction, useLoad, words } from "../parts/basics.js";
import { csv, FileButton, save } from "../parts/files.js";
import { useState } from "../vendor/libraries.js";

function NewKeys({ roster }) {
  const made = roster.filter(({ key }) => key).map(({ user, role, key }) => [user, role, key]);
  return html`<div class="notice good row" role="status">
    <p>The roster has ${count(roster.length, "member")}, with ${count(made.length, "new key")}.
      ${made.length > 0 && " Save the keys now: they cannot be shown again."}</p>
    ${made.length > 0 && html`<button type="button" class="primary end"
      onClick=${() => save("keys.csv", csv([["user", "role", "key"], ...made]))}>Download the keys</button>`}
  </div>`;
}

function deletion({ user, submissions, jobs, pairs, adapters }) {
  const learned = adapters.length ? ` These adapters learned from them, and need training again: ${adapters.join(", ")}.` : "";
  return `Deleted ${user}: ${count(submissions, "submission")}, ${count(jobs, "job")} and ${count(pairs, "training pair")}.${learned}`;
}

export function People({ me, course }) {
  const members = useLoad(() => get(path`v1/courses/${course}/members`), []);
  const [roster, setRoster] = useState();
  const action = useAction();
  const change = (work) => action.run(() => work().finally(members.reload));
  const member = (user) => path`v1/courses/${course}/members/${user}`;
  const enrol = ([file]) => change(async () =>
    setRoster(await call("POST", path`v1/courses/${course}/roster?keys=${me.via !== "proxy"}`, file, { "Content-Type": "text/csv" })))();
  const leaveOut = (user) => (leftOut) => change(async () => void (await call("PUT", `${member(user)}/left-out`, { left_out: leftOut })))();
  const remove = (user) => change(async () =>
    confirm(`Delete all that ${user} has in this course? This cannot be undone.`) && deletion(await call("DELETE", member(user))));
  const row = ({ user, role, left_out: leftOut }) => [
    user,
    words(role),
    html`<${Check} label="Left out" aria-label="Left out: ${user}" checked=${leftOut} set=${leaveOut(user)} />`,
    role === "student" && html`<button type="button" class="plain danger" aria-label="Delete ${user}" onClick=${remove(user)}>Delete</button>`,
  ];
  return html`<div class="row">
      <h1>People</h1>
      ${me.administrator && html`<div class="end"><${FileButton} label="Upload a roster…" accept=".csv" take=${enrol} /></div>`}
    </div>
    <${Problem} error=${action.error} />
    ${action.value && html`<p class="notice good" role="status">${action.value}</p>`}
    ${roster && html`<${NewKeys} roster=${roster} />`}
    <section class="card"><${Loaded} from=${members}>${(found) => html`
      <${Table} label="Members" columns=${["Name", "Role", "Training and classmates' suggestions", "Actions"]} rows=${found.map(row)}
        empty="Nobody is on the roster yet." />`}
    <//></section>
    ${me.administrator && html`<p class="quiet small">
      A roster is a CSV file with the column <code>user</code>, and optionally <code>role</code> and <code>author</code>.
    </p>`}`;
}
