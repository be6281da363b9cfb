// The answer to a program that fails a test, and hints towards a fix, one level at a time.
import { submit, useJob } from "../api.js";
import { Badge, html, place, Problem, useAction } from "../parts/basics.js";
import { Diff } from "../parts/diff.js";
import { Lesson } from "../parts/markdown.js";
import { useMarks } from "../parts/marks.js";
import { Notes } from "../parts/notes.js";
import { Progress } from "../parts/progress.js";
import { Listing } from "../parts/syntax.js";
import { Sample } from "../parts/tests.js";
import { range } from "../parts/verification.js";
import { useEffect, useRef, useState } from "../vendor/libraries.js";
import { t, tn } from "../words.js";

const verdicts = () => ({
  wrong_answer: t("Its answer is not the expected one."),
  runtime_error: t("It stops with an error."),
  time_limit: t("It takes too long. Look for a loop that never ends."),
  memory_limit: t("It uses too much memory."),
  output_limit: t("It prints too much. Look for a loop that never ends."),
});
const LEVELS = ["test", "where", "kind", "patch"];

function firstDifference(expected, got) {
  const [ours, theirs] = [expected, got].map((text) => text.trimEnd().split("\n").map((line) => line.trimEnd()));
  return range(0, Math.max(ours.length, theirs.length)).find((at) => ours[at] !== theirs[at]);
}

function Evidence({ answer: { verdict, message, failure }, code }) {
  const { input, expected, got } = failure ?? {};
  const wrong = verdict === "wrong_answer" && expected != null && got != null ? firstDifference(expected, got) : undefined;
  const line = verdict === "syntax_error" ? Number(message.match(/\bline (\d+)/)?.[1]) : failure?.line;
  return html`<div class="card stack">
    ${failure?.hidden && html`<p>${t("This test is hidden. Think about the cases that the other tests leave out.")}</p>`}
    ${input != null && html`<div class="samples">
      <${Sample} label=${t("Given")} text=${input} />
      ${expected != null && html`<${Sample} label=${t("Expected")} text=${expected} wrong=${wrong} />`}
      ${got != null && html`<${Sample} label=${t("Your program gave")} text=${got} wrong=${wrong} />`}
    </div>`}
    ${message && html`<${Sample} label=${t("Message")} text=${message} />`}
    ${line > 0 && line <= code.split("\n").length && html`<${Listing} code=${code} marked=${[line]} />`}
  </div>`;
}

function Fix({ repair, code, edit, simplify }) {
  const inputs = repair.inputs_tried;
  const evidence = {
    reference: tn("It passes the tests, and agrees with the instructor's solution on {n} input.", "It passes the tests, and agrees with the instructor's solution on {n} inputs.", inputs),
    classmates: tn("It passes the tests, and agrees with other correct programs on {n} input.", "It passes the tests, and agrees with other correct programs on {n} inputs.", inputs),
  };
  return html`<div class="row"><h3>${t("The fix")}</h3>${repair.rewrite && html`<${Badge} tone="warn">${t("A rewrite")}<//>`}</div>
    <p>${evidence[repair.checked_against] ?? t("It passes the tests.")}</p>
    <${Diff} before=${code} after=${repair.code} titles=${[t("Your program"), t("Fixed")]} />
    <div class="row">
      <button type="button" class="primary" onClick=${() => simplify(repair.code)}>${t("Simplify the fixed program")}</button>
      <button type="button" onClick=${() => edit(repair.code)}>${t("Put it in the editor")}</button>
    </div>`;
}

/** The server has left out whatever is above `repair.level`. */
function Hints({ repair, code, marks, reveal, ...actions }) {
  const [level, setLevel] = useState("where");
  const part = useRef();
  useEffect(() => part.current.focus(), [level]);
  const [shown, allowed] = [level, repair.level].map((name) => LEVELS.indexOf(name));
  const found = repair.status === "repaired" && allowed > 0;
  const next = () => (shown >= allowed && reveal(), setLevel(LEVELS[shown + 1] ?? level));
  const none = {
    failed: t("Unknot found no fix. Work from the failing test."),
    already_passes: t("The program passes now. Send it again."),
    repaired: repair.waiting ? t("You can ask for the hint again later.") : t("The failing test is the only hint that you can have for this program."),
  };
  return html`<section class="card stack" aria-label=${t("Hints")} tabindex="-1" ref=${part}>
    ${found ? html`<h3>${t("Where to look")}</h3>
      <ul class="hints">${repair.hints.map((hint, at) => html`<li>
        <strong>${place(hint)}</strong>${level !== "where" && html`<${Lesson} text=${hint.text} />${marks(repair.items?.[at])}`}
      </li>`)}</ul>
      ${level === "patch" && repair.level === "patch"
        ? html`<${Fix} repair=${repair} code=${code} ...${actions} />`
        : html`<${Listing} code=${code} marked=${repair.hints.flatMap((hint) => range(hint.line, hint.end_line))} />
          ${shown < allowed || repair.practice
            ? html`<div><button type="button" class="primary" onClick=${next}>${level === "where" ? t("What kind of mistake?") : t("Show the fix")}</button></div>`
            : html`<p class="quiet">${t("That is the last hint for this assignment.")}</p>`}`}`
      : html`<p>${none[repair.status]}</p>`}
    <${Notes} notes=${repair.notes} />
  </section>`;
}

/** `fix` is the id of the repair job, once the student has asked for a hint. */
export function Failing({ answer, request, fix, setFix, canMark, ...actions }) {
  const [revealed, setRevealed] = useState(false);
  const { job, offline, error } = useJob(fix, revealed);
  const marks = useMarks(canMark && fix);
  const action = useAction();
  const ask = action.run(async () => setFix((await submit({ ...request, kind: "repair" })).id));
  const { failure, verdict } = answer;
  const name = failure?.test.replace(/^0+(?=\d)|-hidden$/g, "");
  const fails = failure?.hidden ? t("Your program fails hidden test {name}", { name }) : t("Your program fails test {name}", { name });
  const headline = verdict === "syntax_error" ? t("Python cannot read your program") : failure ? fails : t("Your program fails its tests");
  const hasHints = answer.hint_level !== "test" && answer.limit !== "tips";
  const canAsk = hasHints && (!fix || error || ["failed", "cancelled"].includes(job?.state));
  return html`<div class="card verdict bad">
      <span class="emblem" aria-hidden="true">✕</span>
      <div aria-live="polite"><h2>${headline}</h2><p>${verdicts()[verdict]} ${answer.passing?.length ? t("Still to finish: {names}", { names: answer.failing.join(", ") }) : t("It has to pass before it can be simplified.")}</p></div>
      ${canAsk && html`<button type="button" class="primary" aria-busy=${action.busy} onClick=${ask}>${t("Give me a hint")}</button>`}
    </div>
    <${Problem} error=${action.error} />
    ${fix && html`<${Progress} job=${job} offline=${offline} error=${error} />`}
    <${Evidence} answer=${answer} code=${request.code} />
    ${job?.result && html`<${Hints} key=${fix} repair=${job.result} code=${request.code} marks=${marks} reveal=${() => setRevealed(true)} ...${actions} />`}`;
}
