// A course's members: the roster and its keys, leaving someone out, and deleting their data.
import { call, get, path, sentence } from "../api.js";
import { UNSAVED, useDraft } from "../drafts.js";
import { Check, count, html, Loaded, Problem, Question, Table, useAction, useLoad, words } from "../parts/basics.js";
import { csv, FileButton, save } from "../parts/files.js";
import { useState } from "../vendor/libraries.js";

const OWN_KEY = "administrator";
const MOST_NAMED = 20;
const DELETED = {
  submissions: (n) => count(n, "submission"),
  teams: (n) => `${count(n, "team folder")}, with the teammates' shared work`,
  jobs: (n) => `${count(n, "program")} sent to this server, with the answers`,
  answers: (n) => `${count(n, "stored answer")} of classmates that used their work`,
  pairs: (n) => count(n, "training pair"),
  runs: (n) => `their rows in ${count(n, "run")}`,
  account: () => "their account and keys",
};

const names = (users) => users.slice(0, MOST_NAMED).join(", ") + (users.length > MOST_NAMED ? ` and ${users.length - MOST_NAMED} more` : "");
const deleted = (erasure) => Object.keys(DELETED).filter((key) => erasure[key]).map((key) => DELETED[key](erasure[key]));
const remarks = ({ adapters, notes }) =>
  [...notes, ...(adapters.length ? [`These adapters learned from them, and need training again: ${adapters.join(", ")}`] : [])].map(sentence);

/** The server shows a key once, so every key that it gave stays here until the user has saved it. */
function useNewKeys(course) {
  const [{ rows, downloaded }, set] = useDraft([UNSAVED, "keys"], { rows: [] });
  const own = rows.find(({ role }) => role === OWN_KEY);
  const add = (given) => {
    const made = given.filter(({ key }) => key).map(({ user, role, key }) => ({ user, role, key }));
    if (made.length) set((old) => ({ rows: [...old.rows.filter(({ user }) => !made.some((each) => each.user === user)), ...made] }));
  };
  function download() {
    save(`keys-${course}.csv`, csv([["user", "role", "key"], ...rows.map(({ user, role, key }) => [user, role, key])]));
    set({ rows, downloaded: true });
  }
  const single = own ?? (rows.length === 1 && rows[0]);
  const notice = rows.length > 0 && html`<section class="notice warn stack tight" aria-label="New keys">
    <p>Save ${count(rows.length, "new key")} now. The server cannot show a key again.</p>
    ${own && html`<p>This server now asks everybody for a key. You are signed in as its administrator, and need your own key next time.</p>`}
    ${single && html`<p>${own ? "Your key" : `The key of ${single.user}`}: <code>${single.key}</code></p>`}
    <div class="row">
      <button type="button" class="primary" onClick=${download}>Download the keys</button>
      ${(downloaded || rows.length === 1) && html`<button type="button" onClick=${() => set(null)}>I have saved them</button>`}
    </div>
  </section>`;
  const drop = (user) => set((old) => (old.rows.some((each) => each.user !== user) ? { ...old, rows: old.rows.filter((each) => each.user !== user) } : null));
  return { add, drop, notice };
}

const RosterChanges = ({ added, changed, unchanged, keys, notes }) => html`<dl class="changes">
    <dt>Added</dt><dd>${names(added) || "nobody"}</dd>
    ${changed.map(({ user, field, before, after }) => html`<dt>${user}</dt><dd>${field}: ${before} → ${after}</dd>`)}
    <dt>Unchanged</dt><dd>${count(unchanged, "member")}</dd>
    ${keys > 0 && html`<dt>New keys</dt><dd>${keys}</dd>`}
  </dl>
  ${notes.map((note) => html`<p class="quiet">${sentence(note)}</p>`)}`;

const Deletion = ({ erasure, caveat }) => html`${caveat && html`<p class="notice warn">${caveat}</p>`}
  <p>This cannot be undone. It removes:</p>
  <ul>${deleted(erasure).map((text) => html`<li>${text}</li>`)}<li>their place in this course</li></ul>
  ${remarks(erasure).map((remark) => html`<p>${remark}</p>`)}`;

export function People({ me, course }) {
  const inCourse = path`v1/courses/${course}`;
  const people = useLoad(() => get(`${inCourse}/people`), []);
  const keys = useNewKeys(course);
  const [question, ask] = useState();
  const action = useAction();
  // After a server's first key its administrator has a new name: the reload is refused, and the page takes that name.
  const change = (work) => action.run(async () => {
    ask();
    return work().finally(people.reload);
  });
  const member = (user) => inCourse + path`/members/${user}`;
  const usesKeys = me.via !== "proxy";

  const enrol = ([file]) => action.run(async () => {
    const post = (route) => call("POST", `${inCourse}/${route}?keys=${usesKeys}`, file, { "Content-Type": "text/csv" });
    const preview = await post("roster/preview");
    const agree = change(async () => {
      const roster = await post("roster");
      keys.add(roster);
      return `The roster has ${count(roster.filter(({ role }) => role !== OWN_KEY).length, "member")}.`;
    });
    ask({ title: `What ${file.name} would change`, yes: "Enrol them", agree, children: html`<${RosterChanges} ...${preview} />` });
  })();
  const issue = ({ user, role, keys: live }) => change(async () => {
    if (live && !confirm(`Give ${user} a new key? The key that they have stops working.`)) return;
    const made = await call("POST", "v1/keys", { user, replace: true });
    keys.add([{ user, role, key: made.key }, { user: "admin", role: OWN_KEY, key: made.administrator_key }]);
  });
  const revoke = (user) => change(async () => {
    if (!confirm(`Revoke the key of ${user}? They cannot sign in until you give them a new one. Their work stays.`)) return;
    await call("DELETE", path`v1/users/${user}/keys`);
    keys.drop(user);
    return `Revoked the key of ${user}.`;
  });
  const leaveOut = (user) => (leftOut) => change(async () => void (await call("PUT", `${member(user)}/left-out`, { left_out: leftOut })))();
  const remove = (user) => action.run(async () => {
    const preview = async (query, caveat) => ({ query, caveat, erasure: await get(`${member(user)}/deletion${query}`) });
    const { query, ...shown } = await preview("").catch((error) =>
      error.status === 409 ? preview("?account_only=true", error.message) : Promise.reject(error));
    const agree = change(async () => {
      const erasure = await call("DELETE", member(user) + query);
      if (erasure.account) keys.drop(user);
      return `${[`Deleted ${user}`, deleted(erasure).join("; ")].filter(Boolean).join(": ")}. ${remarks(erasure).join(" ")}`;
    });
    ask({ title: `Delete ${user}?`, yes: query ? "Delete the account only" : "Delete for good", agree, children: html`<${Deletion} ...${shown} />` });
  });

  const act = (label, text, work, kind = "") => html`<button type="button" class="plain ${kind}" aria-label=${label} onClick=${work}>${text}</button>`;
  const row = (each) => [
    each.user,
    words(each.role),
    html`<${Check} label="Left out" aria-label="Left out: ${each.user}" checked=${each.left_out} set=${leaveOut(each.user)} />`,
    each.keys ? (each.signed_in ? "In use" : "Not used yet") : "None",
    html`<div class="row">
      ${me.administrator && each.user !== me.user && act(`New key for ${each.user}`, "New key", issue(each))}
      ${me.administrator && each.user !== me.user && each.keys > 0 && act(`Revoke the key of ${each.user}`, "Revoke key", revoke(each.user), "danger")}
      ${each.role === "student" && act(`Delete ${each.user}`, "Delete", remove(each.user), "danger")}
    </div>`,
  ];
  return html`<div class="row">
      <h1>People</h1>
      ${me.administrator && html`<div class="end"><${FileButton} label="Upload a roster…" accept=".csv,.tsv,.txt" take=${enrol} /></div>`}
    </div>
    ${people.value?.problems.map((problem) => html`<${Problem} error=${{ message: sentence(problem) }} />`)}
    <${Problem} error=${action.error} />
    ${action.value && html`<p class="notice good" role="status">${action.value}</p>`}
    ${keys.notice}
    ${question && html`<${Question} key=${question.title} ...${question} cancel=${() => ask()} />`}
    <${Loaded} from=${people}>${({ members, unlinked }) => html`
      <section class="card"><${Table} label="Members" rows=${members.map(row)} empty="Nobody is on the roster yet."
        columns=${["Name", "Role", "Training and classmates' suggestions", "Key", "Actions"]} /></section>
      ${unlinked.length > 0 && html`<details class="card">
        <summary>${count(unlinked.length, "author")} with submissions and no account</summary>
        <${Table} label="Authors with no account" columns=${["Author", "Actions"]}
          rows=${unlinked.map((author) => [author, act(`Delete ${author}`, "Delete", remove(author), "danger")])} />
      </details>`}`}
    <//>
    ${me.administrator && html`<p class="quiet small">
      A roster is a Canvas or Moodle gradebook, or a CSV file with the column <code>user</code> and optionally <code>role</code> and <code>author</code>.
    </p>`}`;
}
