// Makes an assignment, or changes one. Only what was changed is sent, so the rest stays as it is.
import { call, path } from "../api.js";
import { Choice, Field, html, Problem, useAction } from "../parts/basics.js";
import { Editor } from "../parts/editor.js";
import { Markdown } from "../parts/markdown.js";
import { BLANK_TEST, fromRow, TestRows, toRow } from "../parts/tests.js";
import { go, link } from "../route.js";
import { useState } from "../vendor/libraries.js";

export const BEFORE_RELEASE = { nothing: "Nothing", tips: "Tips only", rules: "Rules only", everything: "Everything" };
const LEVELS = {
  anything: "Any Python",
  comprehensions: "Up to comprehensions",
  "built-ins": "Up to built-in functions",
  "loops-and-ifs": "Loops and ifs",
};
const HINTS = { test: "The failing test only", where: "Where the mistake is", kind: "What kind of mistake it is", patch: "The fix" };
const COMPARISONS = {
  lines: "Line by line",
  tokens: "Word by word",
  exact: "Exactly",
  trimmed: "Exactly, but for space at both ends",
  included: "It includes the expected text",
  regex: "It matches a regular expression",
};

/** As a datetime-local input holds it. */
const localTime = (time) => new Date(new Date(time) - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

function fieldsOf(stored) {
  const settings = stored?.settings ?? {};
  return {
    name: stored?.name ?? "",
    title: settings.title ?? "",
    statement: stored?.statement ?? "",
    starter: stored?.starter ?? "",
    reference: stored?.reference ?? "",
    tests: stored?.tests.map(toRow) ?? [BLANK_TEST],
    release: stored?.release ? localTime(stored.release) : "",
    before_release: stored?.before_release ?? "rules",
    level: settings.level ?? "anything",
    hint_level: settings.hint_level ?? "patch",
    compare: settings.compare ?? "lines",
    forbid: settings.forbid?.join(", ") ?? "",
  };
}

function bodyOf({ name, tests, statement, starter, reference, release, forbid, ...settings }) {
  if (release !== undefined) settings.release = release ? new Date(release).toISOString() : null;
  if (forbid !== undefined) settings.forbid = forbid.split(/[\s,]+/).filter(Boolean);
  return { tests: tests?.map(fromRow), statement, starter, reference, settings };
}

const folderFor = (title) => title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 60) ?? "";

export function AssignmentForm({ course, stored }) {
  const [changes, setChanges] = useState({});
  const fields = { ...fieldsOf(stored), ...(!stored && { name: folderFor(changes.title ?? "") }), ...changes };
  const bound = (key) => ({ value: fields[key], set: (value) => setChanges((old) => ({ ...old, [key]: value })) });
  const action = useAction();
  const store = action.run(async () => {
    const url = path`v1/courses/${course}/assignments/${fields.name}`;
    await call("PUT", url, bodyOf(stored ? changes : { ...changes, tests: fields.tests }), stored ? {} : { "If-None-Match": "*" });
    go("assignments", { course });
  });
  const typedIn = !stored || stored.tests.every((test) => test.plain);

  return html`<h1>${stored ? `Edit ${stored.title || stored.name}` : "New assignment"}</h1>
    <form class="stack" onSubmit=${store}>
      <section class="card stack">
        <h2>The task</h2>
        <div class="columns">
          <${Field} label="Title" required=${!stored} ...${bound("title")} />
          <${Field} label="Folder" required disabled=${Boolean(stored)} hint="Its name in links and on the command line." ...${bound("name")} />
          <${Field} label="Statement" as="textarea" rows="7" hint="In Markdown." ...${bound("statement")} />
          <div class="field"><span class="label">As students see it</span>
            <div class="preview"><${Markdown} text=${fields.statement} title=${fields.title} /></div>
          </div>
        </div>
      </section>
      <section class="card stack">
        <h2>Tests</h2>
        ${typedIn
          ? html`<${TestRows} canHide rows=${fields.tests} set=${bound("tests").set} />`
          : html`<p class="quiet">These tests are of a kind that is kept in files. To change them, upload a zip.</p>`}
        <div class="columns"><${Choice} label="Compare output" options=${Object.entries(COMPARISONS)} ...${bound("compare")} /></div>
      </section>
      <section class="card stack">
        <h2>What students may be shown</h2>
        <div class="columns">
          <${Field} label="Release date" type="datetime-local" hint="In your time zone. With none, it is released now." ...${bound("release")} />
          <${Choice} label="Before that date" options=${Object.entries(BEFORE_RELEASE)} ...${bound("before_release")}
            hint="A model that was tuned on classmates' work can give away an answer." />
          <${Choice} label="Suggestions may use" options=${Object.entries(LEVELS)} ...${bound("level")} />
          <${Choice} label="Hints for a failing program go up to" options=${Object.entries(HINTS)} ...${bound("hint_level")} />
          <${Field} label="Forbidden names" hint="Such as sorted, max. No suggestion brings them in." ...${bound("forbid")} />
        </div>
      </section>
      <section class="card columns">
        <div class="stack tight"><h2>Starter code</h2><p class="quiet">Optional. Students begin with it.</p>
          <${Editor} label="Starter code" ...${bound("starter")} /></div>
        <div class="stack tight"><h2>Your solution</h2><p class="quiet">Optional. Repairs are checked against it.</p>
          <${Editor} label="Your solution" ...${bound("reference")} /></div>
      </section>
      <${Problem} error=${action.error} />
      <div class="row">
        <button class="primary" aria-busy=${action.busy}>Save</button>
        <a class="button" href=${link("assignments", { course })}>Cancel</a>
      </div>
    </form>`;
}
