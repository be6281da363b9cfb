// Makes an assignment, or changes one. Only what was changed is sent, so the rest stays as it is.
import { Check, Choice, count, Field, html } from "../parts/basics.js";
import { Editor } from "../parts/editor.js";
import { Markdown } from "../parts/markdown.js";
import { BLANK_TEST, fromRow, refuseBlank, TestRows, toRow } from "../parts/tests.js";
import { EditForm, partsNamed, useEdits } from "./assignment-edits.js";

const LONGEST_TEST = 64 * 1024;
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

function rowOf(test) {
  const { given, output, ...row } = { ...toRow(test), name: test.name };
  return given.length + output.length > LONGEST_TEST ? { ...row, large: true } : { ...row, given, output };
}

/** Under the names that the server gives their fingerprints. The folder and new tests have none. */
function partsOf(stored) {
  const settings = stored?.settings ?? {};
  return {
    folder: stored?.name,
    added: stored ? [] : [BLANK_TEST],
    statement: stored?.statement ?? "",
    starter: stored?.starter ?? "",
    reference: stored?.reference ?? "",
    "setting title": settings.title ?? "",
    "setting release": stored?.release ? localTime(stored.release) : "",
    "setting before_release": stored?.before_release ?? "rules",
    "setting level": settings.level ?? "anything",
    "setting hint_level": settings.hint_level ?? "patch",
    "setting review": settings.review ?? false,
    "setting practice": settings.practice ?? false,
    "setting compare": settings.compare ?? "lines",
    "setting forbid": settings.forbid?.join(", ") ?? "",
    ...Object.fromEntries(stored?.tests.filter((test) => test.plain).map((test) => [`test ${test.name}`, rowOf(test)]) ?? []),
  };
}

function settingsOf(changes) {
  const { release, forbid, ...settings } = Object.fromEntries(partsNamed("setting", changes));
  if (release !== undefined) settings.release = release ? new Date(release).toISOString() : null;
  if (forbid !== undefined) settings.forbid = forbid.split(/[\s,]+/).filter(Boolean);
  return settings;
}

/** A text that was not edited is not sent, so it keeps its exact line ends. */
function testChange(old, row) {
  const { [row.kind]: given, output } = row.large ? {} : fromRow(row);
  const differs = (key) => old.kind !== row.kind || old[key] !== row[key];
  return { ...(differs("given") && { [row.kind]: given }), ...(differs("output") && { output }), hidden: row.hidden };
}

function bodyOf({ changes, stored, values }, rows) {
  const edited = partsNamed("test", changes);
  const [kept, gone] = [true, false].map((exists) => edited.filter(([name]) => `test ${name}` in stored === exists));
  refuseBlank(rows, (row) => !row.name || `test ${row.name}` in changes);
  return {
    statement: changes.statement,
    starter: changes.starter,
    reference: changes.reference,
    settings: settingsOf(changes),
    change_tests: Object.fromEntries(kept.map(([name, row]) => [name, row && testChange(stored[`test ${name}`], row)])),
    add_tests: [...gone.map(([, row]) => row).filter((row) => row && !row.large), ...values.added].map(fromRow),
  };
}

const folderFor = (title) => title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 60) ?? "";

export function AssignmentForm({ course, assignment, reload }) {
  const edits = useEdits(course, assignment, partsOf(assignment));
  const { values, changes, bound } = edits;
  const folder = values.folder ?? folderFor(values["setting title"]);
  const tests = partsNamed("test", values);
  const rows = [...tests.map(([, row]) => row).filter(Boolean), ...values.added];
  const setRows = (now) => edits.set({
    ...Object.fromEntries(tests.map(([name]) => [`test ${name}`, now.find((row) => row.name === name) ?? null])),
    added: now.filter((row) => !row.name),
  });
  const ticked = (part) => ({ checked: values[part], set: bound(part).set });
  const inFiles = assignment?.tests.filter((test) => !test.plain).length ?? 0;
  const needsDate = ![undefined, "everything"].includes(changes["setting before_release"]);

  return html`<h1>${assignment ? `Edit ${assignment.title || assignment.name}` : "New assignment"}</h1>
    <${EditForm} course=${course} name=${folder} edits=${edits} body=${() => bodyOf(edits, rows)} reload=${reload}>
      <section class="card stack">
        <h2>The task</h2>
        <div class="columns">
          <${Field} label="Title" required=${!assignment} ...${bound("setting title")} />
          <${Field} label="Folder" required disabled=${Boolean(assignment)} hint="Its name in links and on the command line." ...${bound("folder")} value=${folder} />
          <${Field} label="Statement" as="textarea" rows="7" hint="In Markdown." ...${bound("statement")} />
          <div class="field"><span class="label">As students see it</span>
            <div class="preview"><${Markdown} text=${values.statement} title=${values["setting title"]} /></div>
          </div>
        </div>
      </section>
      <section class="card stack">
        <h2>Tests</h2>
        ${inFiles > 0 && html`<p class="quiet">It has ${count(inFiles, "test")} that this form cannot show, such as test files.
          They stay as they are. To change them, upload a zip.</p>`}
        <${TestRows} canHide mayBeEmpty=${inFiles > 0} rows=${rows} set=${setRows} />
        <div class="columns"><${Choice} label="Compare output" options=${Object.entries(COMPARISONS)} ...${bound("setting compare")} /></div>
      </section>
      <section class="card stack">
        <h2>What students may be shown</h2>
        <div class="columns">
          <${Field} label="Release date" type="datetime-local" required=${needsDate} hint="In your time zone. With none, it is released now." ...${bound("setting release")} />
          <${Choice} label="Before that date" options=${Object.entries(BEFORE_RELEASE)} ...${bound("setting before_release")}
            hint="A model that was tuned on classmates' work can give away an answer." />
          <${Choice} label="Suggestions may use" options=${Object.entries(LEVELS)} ...${bound("setting level")} />
          <${Choice} label="Hints for a failing program go up to" options=${Object.entries(HINTS)} ...${bound("setting hint_level")} />
          <${Field} label="Forbidden names" hint="Such as sorted, max. No suggestion brings them in." ...${bound("setting forbid")} />
        </div>
        <${Check} label="Review: students see only the advice that staff have approved" ...${ticked("setting review")} />
        <${Check} label="Practice: show the lesson and its lines first, and let students try" ...${ticked("setting practice")} />
      </section>
      <section class="card columns">
        <div class="stack tight"><h2>Starter code</h2><p class="quiet">Optional. Students begin with it.</p>
          <${Editor} label="Starter code" ...${bound("starter")} /></div>
        <div class="stack tight"><h2>Your solution</h2><p class="quiet">Optional. Repairs are checked against it.</p>
          <${Editor} label="Your solution" ...${bound("reference")} /></div>
      </section>
    <//>`;
}
