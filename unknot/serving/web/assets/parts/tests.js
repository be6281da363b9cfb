// Tests: shown, and typed in.
import { Check, Choice, Field, html } from "./basics.js";
import { visible } from "./syntax.js";
import { t, tn } from "../words.js";

/** Text that a program reads or prints. `wrong` is the index of a line to point at. */
export function Sample({ label, text, wrong }) {
  const lines = visible(text).replace(/\n$/, "").split("\n");
  const shown = lines.map((line, at) => (at === wrong ? html`<mark>${line}</mark>` : `${line}\n`));
  return html`<div class="sample">
    <span>${label}</span>
    <pre tabindex=${lines.length > 10 ? 0 : undefined}>${text ? shown : html`<i>${t("nothing")}</i>`}</pre>
  </div>`;
}

export const Example = ({ test }) => html`<div class="samples">
  <${Sample} label=${{ input: t("Input"), call: t("Call") }[test.kind] ?? t("Test")} text=${test.call ?? test.input} />
  ${!["doctest", "suite"].includes(test.kind) && html`<${Sample} label=${test.kind === "call" ? t("Value") : t("Output")} text=${test.output} />`}
</div>`;

export const TestsRun = ({ answer: { tests_run: count, left_out: others = [] } }) => html`
  ${count > 0 && html`<p class="quiet small">${tn("{n} test was run.", "{n} tests were run.", count)}</p>`}
  ${others.length > 0 && html`<div class="notice"><p>${t("These were not run:")}</p><ul lang="en">${others.map((each) => html`<li>${each}</li>`)}</ul></div>`}`;

export const BLANK_TEST = { kind: "input", given: "", output: "", hidden: false };

export const toRow = (test) => ({
  kind: test.call == null ? "input" : "call",
  given: test.call ?? test.input,
  output: test.output,
  hidden: Boolean(test.hidden),
});

/** People leave out the last line end, which a program's `input()` and `print()` have. */
export function fromRow({ kind, given, output, hidden }) {
  const ended = (text) => (kind === "input" ? text.replace(/[^\n]$/, "$&\n") : text);
  return { [kind]: ended(given), output: ended(output), ...(hidden && { hidden }) };
}

const isBlank = (row) => !row.large && !row.given.trim() && !row.output.trim();

/** Only the rows that are `checked` count. */
export function refuseBlank(rows, checked = () => true) {
  const at = rows.findIndex((row) => checked(row) && isBlank(row));
  if (at >= 0) throw new Error(t("{test} is blank. Fill it in, or remove it.", { test: titleOf(rows[at], at) }));
}

const titleOf = (row, at) => t("Test {n}", { n: row.name ?? at + 1 });
const kinds = () => [["input", t("Input and output")], ["call", t("Call and value")]];

/** A `large` row has no texts. With `mayBeEmpty`, the last row can be removed too. */
export function TestRows({ rows, set, canHide, mayBeEmpty }) {
  const change = (at, key) => (value) => set(rows.with(at, { ...rows[at], [key]: value }));
  const box = { as: "textarea", rows: 2, class: "mono", spellcheck: false, autocapitalize: "off" };
  return html`<div class="stack tight">
    ${rows.map((row, at) => html`<fieldset class="test">
      <legend>${titleOf(row, at)}</legend>
      ${row.large ? html`<p class="quiet">This test is too large to show here. It stays as it is.</p>` : html`<div class="columns">
        <${Field} ...${box} label=${row.kind === "call" ? t("Call") : t("Input")} value=${row.given} set=${change(at, "given")} />
        <${Field} ...${box} label=${row.kind === "call" ? t("Value") : t("Output")} value=${row.output} set=${change(at, "output")} />
      </div>`}
      <div class="row inline">
        ${!row.large && html`<${Choice} label=${t("Kind")} options=${kinds()} value=${row.kind} set=${change(at, "kind")} />`}
        ${canHide && html`<${Check} label="Hidden from students" checked=${row.hidden} set=${change(at, "hidden")} />`}
        ${(mayBeEmpty || rows.length > 1) && html`<button type="button" class="plain end" onClick=${() => set(rows.toSpliced(at, 1))}>${t("Remove")}</button>`}
      </div>
    </fieldset>`)}
    <div><button type="button" onClick=${() => set([...rows, { ...BLANK_TEST, kind: rows.at(-1)?.kind ?? "input" }])}>${t("Add a test")}</button></div>
  </div>`;
}
