// The answer to a program that passes its tests.
import { Badge, Change, count, Figure, html, words } from "../parts/basics.js";
import { Diff, Patch } from "../parts/diff.js";
import { save } from "../parts/files.js";
import { Lesson } from "../parts/markdown.js";
import { useState } from "../vendor/libraries.js";

const MEASURES = { cc: "Complexity (CC)", cognitive: "Cognitive", loc: "Lines" };
const SOURCES = { rules: "From a rule", model: "From the model", peers: "From a classmate's idea" };

function verdict({ status, steps, tips, limit, inputs_tried: inputs }, final) {
  if (status === "improved") {
    const same = inputs ? `, and behaves as yours does on ${count(inputs, "input")}` : "";
    return [`A simpler version, in ${count(steps.length, "step")}`, `It passes the tests${same}.`];
  }
  if (!final) return ["Your program passes the tests", "The rules found nothing to simplify."];
  if (limit === "tips" && tips.length) {
    return [`It passes, and there ${tips.length > 1 ? "are" : "is"} ${count(tips.length, "tip")}`, "Try them yourself, and send it again."];
  }
  return ["Already simple", "Your program passes the tests, and Unknot found no simpler way to write it."];
}

function Steps({ code, answer: { steps, code: simplest }, fileName, edit }) {
  const [at, setAt] = useState(0); // 0 is the whole change
  const step = steps[at - 1];
  const before = steps[at - 2]?.code ?? code;
  const move = (to, label, kind) => html`<button type="button" class=${kind} aria-disabled=${to < 0 || to > steps.length}
    onClick=${() => to >= 0 && to <= steps.length && setAt(to)}>${label}</button>`;
  return html`<div class="card stack">
    <div class="row">
      <div class="steps" role="group" aria-label="Steps">
        ${["All changes", ...steps.map((_, index) => index + 1)].map((label, index) => html`
          <button type="button" aria-pressed=${index === at} aria-label=${index ? `Step ${index}` : undefined}
            onClick=${() => setAt(index)}>${label}</button>`)}
      </div>
      <div class="row end">${move(at - 1, "← Back")}${move(at + 1, at ? "Next step →" : "Step by step →", "primary")}</div>
    </div>
    <div class="step" aria-live="polite">${step && html`
      <div class="row">
        <h3>Step ${at} of ${steps.length}: ${words(step.name)}</h3>
        <${Badge} tone="good">${step.cc_change ? `CC ${String(step.cc_change).replace("-", "−")}` : "Less nesting"}<//>
        <${Badge}>${SOURCES[step.source] ?? step.source}<//>
        ${step.refactorings?.map((name) => html`<${Badge} tone="named">${name}<//>`)}
      </div>
      <${Lesson} text=${step.lesson} />`}
    </div>
    <${Diff} key=${at} before=${before} after=${step?.code ?? simplest}
      titles=${step ? ["Before this step", "After it"] : ["Your program", "Simpler"]} />
    <div class="row">
      <button type="button" onClick=${() => edit(step?.code ?? simplest)}>Put this version in the editor</button>
      <button type="button" onClick=${() => save(fileName, step?.code ?? simplest)}>Download it</button>
    </div>
  </div>`;
}

const Tips = ({ tips }) => html`<div class="card stack">
  <h3>Tips</h3>
  ${tips.map((tip) => html`<div class="stack tight">
    <h4>Line ${tip.line}: ${words(tip.name)}</h4>
    <${Lesson} text=${tip.lesson} />
    <${Patch} diff=${tip.diff} />
  </div>`)}
</div>`;

/** `code` is the student's own. An answer that is not `final` is the rules' alone. */
export function Answer({ answer, code, final, fileName, edit }) {
  const [headline, detail] = verdict(answer, final);
  return html`<div class="card verdict good">
      <span class="emblem" aria-hidden="true">✓</span>
      <div aria-live="polite"><h2>${headline}</h2><p>${detail}</p></div>
      <dl class="figures">${Object.entries(MEASURES).map(([key, label]) => html`
        <${Figure} label=${label}><${Change} from=${answer.before[key]} to=${answer.after[key]} /><//>`)}
      </dl>
    </div>
    ${answer.notes.length > 0 && html`<div class="notice">${answer.notes.map((note) => html`<${Lesson} text=${note} />`)}</div>`}
    ${answer.steps.length > 0 && html`<${Steps} key=${answer.code} code=${code} answer=${answer} fileName=${fileName} edit=${edit} />`}
    ${answer.tips.length > 0 && html`<${Tips} tips=${answer.tips} />`}
    <p class="quiet small">
      CC, or cyclomatic complexity, is one plus the number of decisions in a program: each <code>if</code>, loop,${" "}
      <code>and</code> and <code>or</code>. Cognitive complexity also counts how deeply they are nested.
    </p>`;
}
