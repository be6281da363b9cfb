// The answer to a program that fails a test, and hints towards a fix, one level at a time.
import { submit, useJob } from "../api.js";
import { Badge, count, html, Problem, useAction } from "../parts/basics.js";
import { Diff } from "../parts/diff.js";
import { Lesson } from "../parts/markdown.js";
import { Progress } from "../parts/progress.js";
import { Listing } from "../parts/syntax.js";
import { Sample } from "../parts/tests.js";
import { useEffect, useRef, useState } from "../vendor/libraries.js";

const VERDICTS = {
  wrong_answer: "Its answer is not the expected one.",
  runtime_error: "It stops with an error.",
  time_limit: "It takes too long. Look for a loop that never ends.",
  memory_limit: "It uses too much memory.",
  output_limit: "It prints too much. Look for a loop that never ends.",
};
const LEVELS = ["test", "where", "kind", "patch"];
const NEXT = { where: "What kind of mistake?", kind: "Show the fix" };
const CHECKS = { reference: "the instructor's solution", classmates: "other correct programs" };

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => from + at);
const place = ({ line, end_line: end }) => (line === end ? `Line ${line}` : `Lines ${line} to ${end}`);

function firstDifference(expected, got) {
  const [ours, theirs] = [expected, got].map((text) => text.trimEnd().split("\n").map((line) => line.trimEnd()));
  return range(0, Math.max(ours.length, theirs.length)).find((at) => ours[at] !== theirs[at]);
}

function Evidence({ answer: { verdict, message, failure }, code }) {
  const { input, expected, got } = failure ?? {};
  const wrong = verdict === "wrong_answer" && expected != null && got != null ? firstDifference(expected, got) : undefined;
  const line = verdict === "syntax_error" ? Number(message.match(/\bline (\d+)/)?.[1]) : failure?.line;
  return html`<div class="card stack">
    ${failure?.hidden && html`<p>This test is hidden. Think about the cases that the other tests leave out.</p>`}
    ${input != null && html`<div class="samples">
      <${Sample} label="Given" text=${input} />
      ${expected != null && html`<${Sample} label="Expected" text=${expected} wrong=${wrong} />`}
      ${got != null && html`<${Sample} label="Your program gave" text=${got} wrong=${wrong} />`}
    </div>`}
    ${message && html`<${Sample} label="Message" text=${message} />`}
    ${line > 0 && line <= code.split("\n").length && html`<${Listing} code=${code} marked=${[line]} />`}
  </div>`;
}

function Fix({ repair, code, edit, simplify }) {
  const against = CHECKS[repair.checked_against];
  return html`<div class="row"><h3>The fix</h3>${repair.rewrite && html`<${Badge} tone="warn">A rewrite<//>`}</div>
    <p>It passes the tests${against && `, and agrees with ${against} on ${count(repair.inputs_tried, "input")}`}.</p>
    <${Diff} before=${code} after=${repair.code} titles=${["Your program", "Fixed"]} />
    <div class="row">
      <button type="button" class="primary" onClick=${() => simplify(repair.code)}>Simplify the fixed program</button>
      <button type="button" onClick=${() => edit(repair.code)}>Put it in the editor</button>
    </div>`;
}

/** The server has left out whatever is above `repair.level`. */
function Hints({ repair, code, ...actions }) {
  const [level, setLevel] = useState("where");
  const part = useRef();
  useEffect(() => part.current.focus(), [level]);
  const [shown, allowed] = [level, repair.level].map((name) => LEVELS.indexOf(name));
  const found = repair.status === "repaired" && allowed > 0;
  const none = {
    failed: "Unknot found no fix. Work from the failing test.",
    already_passes: "The program passes now. Send it again.",
    repaired: "The failing test is the only hint that you can have for this program.",
  };
  return html`<section class="card stack" aria-label="Hints" tabindex="-1" ref=${part}>
    ${found ? html`<h3>Where to look</h3>
      <ul class="hints">${repair.hints.map((hint) => html`<li>
        <strong>${place(hint)}</strong>${level !== "where" && html`<${Lesson} text=${hint.text} />`}
      </li>`)}</ul>
      ${level === "patch"
        ? html`<${Fix} repair=${repair} code=${code} ...${actions} />`
        : html`<${Listing} code=${code} marked=${repair.hints.flatMap((hint) => range(hint.line, hint.end_line))} />
          ${shown < allowed
            ? html`<div><button type="button" class="primary" onClick=${() => setLevel(LEVELS[shown + 1])}>${NEXT[level]}</button></div>`
            : html`<p class="quiet">That is the last hint for this assignment.</p>`}`}`
      : html`<p>${none[repair.status]}</p>`}
    ${repair.notes.length > 0 && html`<div class="notice">${repair.notes.map((note) => html`<${Lesson} text=${note} />`)}</div>`}
  </section>`;
}

/** `fix` is the id of the repair job, once the student has asked for a hint. */
export function Failing({ answer, request, fix, setFix, ...actions }) {
  const { job, offline, error } = useJob(fix);
  const action = useAction();
  const ask = action.run(async () => setFix((await submit({ ...request, kind: "repair" })).id));
  const { failure, verdict } = answer;
  const test = failure && `${failure.hidden ? "hidden " : ""}test ${failure.test.replace(/^0+(?=\d)|-hidden$/g, "")}`;
  const headline = verdict === "syntax_error" ? "Python cannot read your program" : `Your program fails ${test ?? "its tests"}`;
  const hasHints = answer.hint_level !== "test" && answer.limit !== "tips";
  const canAsk = hasHints && (!fix || error || ["failed", "cancelled"].includes(job?.state));
  return html`<div class="card verdict bad">
      <span class="emblem" aria-hidden="true">✕</span>
      <div aria-live="polite"><h2>${headline}</h2><p>${VERDICTS[verdict]} It has to pass before it can be simplified.</p></div>
      ${canAsk && html`<button type="button" class="primary" aria-busy=${action.busy} onClick=${ask}>Give me a hint</button>`}
    </div>
    <${Problem} error=${action.error} />
    ${fix && html`<${Progress} job=${job} offline=${offline} error=${error} />`}
    <${Evidence} answer=${answer} code=${request.code} />
    ${job?.result && html`<${Hints} key=${fix} repair=${job.result} code=${request.code} ...${actions} />`}`;
}
