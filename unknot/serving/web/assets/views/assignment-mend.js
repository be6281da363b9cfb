// An assignment that does not load: the cause, and its files to put right.
import { sentence } from "../api.js";
import { Choice, Field, html } from "../parts/basics.js";
import { useState } from "../vendor/libraries.js";
import { EditForm, partsNamed, useEdits } from "./assignment-edits.js";

const NOT_SHOWN = false;

export function Mend({ course, assignment, reload }) {
  const stored = Object.fromEntries(Object.entries(assignment.files).map(([name, text]) => [`file ${name}`, text ?? NOT_SHOWN]));
  const edits = useEdits(course, assignment, stored);
  const names = partsNamed("file", edits.values).filter(([, text]) => text !== null).map(([name]) => name).sort();
  const [chosen, choose] = useState(names.findLast((name) => assignment.problem.includes(name)));
  const name = names.includes(chosen) ? chosen : names[0];
  const part = `file ${name}`;
  const isText = typeof edits.values[part] === "string";

  function add(text, more) {
    const asked = prompt("The file's path in the assignment:", more ? name : "tests/")?.trim();
    if (!asked || asked === name) return;
    if (names.includes(asked)) return alert(`There is a file ${asked} already.`);
    edits.set({ ...more, [`file ${asked}`]: text });
    choose(asked);
  }
  const body = () => ({ files: Object.fromEntries(partsNamed("file", edits.changes)) });
  return html`<h1>Mend ${assignment.name}</h1>
    <p class="notice bad">Students cannot use this assignment. ${sentence(assignment.problem)}</p>
    <${EditForm} course=${course} name=${assignment.name} edits=${edits} body=${body} reload=${reload}>
      <section class="card stack">
        <div class="row inline">
          ${name && html`<${Choice} label="File" options=${names.map((each) => [each, each])} value=${name} set=${choose} />`}
          <div class="row end">
            <button type="button" class="plain" onClick=${() => add("")}>Add a file…</button>
            ${isText && html`<button type="button" class="plain" onClick=${() => add(edits.values[part], { [part]: null })}>Rename…</button>`}
            ${name && html`<button type="button" class="plain danger" onClick=${() => edits.set({ [part]: null })}>Remove this file</button>`}
          </div>
        </div>
        ${isText
          ? html`<${Field} label="Its text" as="textarea" rows="16" class="mono" spellcheck=${false} ...${edits.bound(part)} />`
          : name && html`<p class="empty">This file is too large to show, or is not text. You can remove it, or replace it from a zip.</p>`}
      </section>
    <//>`;
}
