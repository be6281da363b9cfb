// The answer to a program that passes its tests.
import { Badge, Change, Figure, html, named, place } from "../parts/basics.js";
import { Diff, Patch } from "../parts/diff.js";
import { Lesson, withCode } from "../parts/markdown.js";
import { useMarks } from "../parts/marks.js";
import { Notes } from "../parts/notes.js";
import { Listing } from "../parts/syntax.js";
import { useState } from "../vendor/libraries.js";
import { t, tn } from "../words.js";
import { Practice } from "./practice.js";

function verdict({ status, steps, tips, notes, practice, waiting, inputs_tried: inputs, likely_bugs: bugs }, final, reviewed) {
  const passes = t("Your program passes the tests");
  if (status === "improved") {
    const same = tn("It passes the tests, and behaves as yours does on {n} input.", "It passes the tests, and behaves as yours does on {n} inputs.", inputs);
    return [tn("A simpler version, in {n} step", "A simpler version, in {n} steps", steps.length), inputs ? same : t("It passes the tests.")];
  }
  if (practice) return [t("It passes. Now make it simpler yourself"), t("Read each lesson, change the marked lines, and check your version.")];
  if (tips.some((tip) => !tip.diff)) {
    return [tn("It passes, and there is {n} tip", "It passes, and there are {n} tips", tips.length), t("Try them yourself, and send it again.")];
  }
  if (waiting) return [passes, t("You can open this answer again under My work.")];
  if (reviewed || bugs?.length || notes.length) return [passes, t("There is no simpler version to show you.")];
  if (!final) return [passes, t("The rules found nothing to simplify.")];
  return [t("Already simple"), t("Your program passes the tests, and Unknot has no simpler version to show you.")];
}

function Steps({ code, answer: { steps, items = [], code: simplest }, download, edit, marks }) {
  const [at, setAt] = useState(0); // 0 is the whole change
  const step = steps[at - 1];
  const before = steps[at - 2]?.code ?? code;
  const sources = { rules: t("From a rule"), model: t("From the model"), peers: t("From a classmate's idea") };
  const labels = [t("All changes"), ...steps.map((_, index) => index + 1)];
  const move = (to, label, kind) => html`<button type="button" class=${kind} aria-disabled=${to < 0 || to > steps.length}
    onClick=${() => to >= 0 && to <= steps.length && setAt(to)}>${label}</button>`;
  return html`<div class="card stack">
    <div class="row">
      <div class="steps" role="group" aria-label=${t("Steps")}>
        ${labels.map((label, index) => html`
          <button type="button" aria-pressed=${index === at} aria-label=${index ? t("Step {n}", { n: index }) : undefined}
            onClick=${() => setAt(index)}>${label}</button>`)}
      </div>
      <div class="row end">${move(at - 1, t("← Back"))}${move(at + 1, at ? t("Next step →") : t("Step by step →"), "primary")}</div>
    </div>
    <div class="step" aria-live="polite">${step && html`
      <div class="row">
        <h3>${named(t("Step {n} of {all}", { n: at, all: steps.length }), step.name)}</h3>
        <${Badge} tone="good">${step.cc_change ? `CC ${String(step.cc_change).replace("-", "−")}` : t("Less nesting")}<//>
        ${step.cell && html`<${Badge}>${place(step)}<//>`}
        <${Badge}>${sources[step.source] ?? step.source}<//>
        ${step.refactorings?.map((name) => html`<${Badge} tone="named"><span lang="en">${name}</span><//>`)}
      </div>
      <${Lesson} text=${step.lesson} />`}
    </div>
    <${Diff} key=${at} before=${before} after=${step?.code ?? simplest}
      titles=${step ? [t("Before this step"), t("After it")] : [t("Your program"), t("Simpler")]} />
    <div class="row">
      <button type="button" onClick=${() => edit(step?.code ?? simplest)}>${t("Put this version in the editor")}</button>
      <button type="button" onClick=${() => download(step?.code ?? simplest)}>${t("Download it")}</button>
      <div class="end">${(step || steps.length === 1) && marks(items[Math.max(at - 1, 0)])}</div>
    </div>
  </div>`;
}

const Tips = ({ answer: { steps, tips, items = [] }, marks }) => html`<div class="card stack">
  <h3>${t("Tips")}</h3>
  ${tips.map((tip, at) => html`<div class="stack tight">
    <h4>${named(place(tip), tip.name)}</h4>
    <${Lesson} text=${tip.lesson} />
    <${Patch} diff=${tip.diff} />
    ${marks(items[steps.length + at])}
  </div>`)}
</div>`;

const LikelyBugs = ({ answer: { steps, tips, items = [], likely_bugs: bugs = [] }, code, marks }) => bugs.map((bug, at) => html`
  <div class="card stack tight">
    <div class="row"><${Badge} tone="warn"><span aria-hidden="true">!</span><//><h3>${t("Possible bug on line {n}", { n: bug.line })}</h3></div>
    <${Lesson} text=${bug.message} />
    <${Listing} code=${code} marked=${[bug.line]} />
    ${marks(items[steps.length + tips.length + at])}
  </div>`);

const Advice = ({ answer, job, request, marks, download, edit, reveal }) => html`
  ${answer.steps.length > 0 && html`<${Steps} key=${answer.code} code=${request.code} answer=${answer} download=${download} edit=${edit} marks=${marks} />`}
  ${answer.practice
    ? html`<${Practice} id=${job.id} request=${request} answer=${answer} marks=${marks} reveal=${reveal} />`
    : answer.tips.length > 0 && html`<${Tips} answer=${answer} marks=${marks} />`}`;

/** Of a program that fails, the functions that pass. Practice needs a program that passes. */
export function PassingParts({ answer, canMark, ...rest }) {
  const marks = useMarks(canMark && rest.job.id);
  return answer.passing?.length > 0 && html`<div class="card verdict good">
      <span class="emblem" aria-hidden="true">✓</span>
      <div><h2>${t("These parts pass their tests")}</h2><p class="mono">${answer.passing.join(", ")}</p></div>
    </div>
    <${Advice} answer=${{ ...answer, practice: false }} marks=${marks} ...${rest} />`;
}

/** Until `job` has a result, `answer` is the rules' alone. */
export function Answer({ answer, job, request, canMark, reviewed, ...actions }) {
  const [headline, detail] = verdict(answer, Boolean(job.result), reviewed);
  const marks = useMarks(canMark && job.id);
  const measures = { cc: t("Complexity (CC)"), cognitive: t("Cognitive"), loc: t("Lines") };
  const aboutMeasures = t("CC, or cyclomatic complexity, is one plus the number of decisions in a program: each `if`, loop, `and` and `or`. Cognitive complexity also counts how deeply they are nested.");
  const { code } = request;
  return html`<div class="card verdict good">
      <span class="emblem" aria-hidden="true">✓</span>
      <div aria-live="polite"><h2>${headline}</h2><p>${detail}</p></div>
      <dl class="figures">${Object.entries(measures).map(([key, label]) => html`
        <${Figure} label=${label}><${Change} from=${answer.before[key]} to=${answer.after[key]} /><//>`)}
      </dl>
    </div>
    <${LikelyBugs} answer=${answer} code=${code} marks=${marks} />
    <${Notes} notes=${answer.notes} />
    <${Advice} answer=${answer} job=${job} request=${request} marks=${marks} ...${actions} />
    <p class="quiet small">${withCode(aboutMeasures)}</p>`;
}
