// The student's view: an assignment, a program, and the answer to it.
import { get, path, submit, useJob } from "../api.js";
import { Arrival, Choice, count, html, Loaded, Problem, useAction, useLoad, when } from "../parts/basics.js";
import { Editor } from "../parts/editor.js";
import { FileButton, readText } from "../parts/files.js";
import { Markdown } from "../parts/markdown.js";
import { Progress } from "../parts/progress.js";
import { BLANK_TEST, Example, fromRow, TestRows, toRow } from "../parts/tests.js";
import { go } from "../route.js";
import { useEffect, useState } from "../vendor/libraries.js";
import { Answer } from "./answer.js";
import { Failing } from "./failing.js";

const OWN_TESTS = "/"; // no folder has this name
const EXAMPLES = 3;
const LIMITS = {
  nothing: "there are no suggestions for this assignment",
  tips: "you get tips, without rewritten code",
  rules: "suggestions come from the rules alone, without the model",
};

/** Kept for as long as the tab is open, and no longer: computers in a lab are shared. */
function useDraft(key, initial) {
  const [, redraw] = useState();
  function keep(value) {
    sessionStorage.setItem(key, JSON.stringify(value));
    redraw({});
  }
  return [JSON.parse(sessionStorage.getItem(key)) ?? initial, keep];
}

function Task({ assignment: { title, statement, tests, hidden_tests: hidden, limit, release } }) {
  const shown = tests.filter((test) => !test.hidden);
  return html`
    ${LIMITS[limit] && html`<p class="notice">Until ${when(release)}, ${LIMITS[limit]}.</p>`}
    <${Markdown} text=${statement} title=${title} />
    <details class="examples">
      <summary>${count(shown.length, "test")}${hidden > 0 && `, and ${hidden} hidden`}</summary>
      <div class="stack tight">
        ${shown.slice(0, EXAMPLES).map((test) => html`<${Example} test=${test} />`)}
        ${shown.length > EXAMPLES && html`<small>These are the first ${EXAMPLES}.</small>`}
      </div>
    </details>`;
}

function Desk({ me, course, name, chooser, route }) {
  const own = name === OWN_TESTS;
  const assignment = useLoad(() => (own ? null : get(path`v1/courses/${course}/assignments/${name}`)), [name]);
  const drafts = JSON.stringify([me.user, course, name]);
  const [code, setCode] = useDraft(`${drafts} code`, assignment.value?.starter ?? "");
  const [rows, setRows] = useDraft(`${drafts} tests`, [BLANK_TEST]);
  const [draftJob, setDraftJob] = useDraft(`${drafts} job`);
  const { job, request, offline, error } = useJob(route.job);
  const action = useAction();

  // A job that was opened from a link brings its program, but never over a draft on a reload.
  useEffect(() => {
    if (!request || job.id === draftJob) return;
    setDraftJob(job.id);
    setCode(request.code);
    if (request.tests) setRows(request.tests.map(toRow));
  }, [job?.id]);

  const task = own ? { tests: rows.map(fromRow) } : { course, assignment: name };
  async function send(program) {
    if (!program.trim()) throw new Error("Paste or open a program first.");
    setCode(program);
    const { id } = await submit({ kind: "refactor", code: program, ...task });
    setDraftJob(id);
    go("simplify", { course, assignment: name, job: id });
  }
  const sendDraft = action.run(() => send(code));
  const open = ([file]) => action.run(async () => setCode(await readText(file)))();
  const edit = (program) => {
    setCode(program);
    document.querySelector(".cm-content").focus();
    scrollTo(0, 0);
  };
  const answer = job?.result ?? job?.preview;

  return html`<div class="desk">
      <section class="card stack" aria-label="The task">
        ${chooser}
        ${own
          ? html`<${TestRows} rows=${rows} set=${setRows} />`
          : html`<${Loaded} from=${assignment}>${(found) => html`<${Task} assignment=${found} />`}<//>`}
      </section>
      <form class="card stack tight" onSubmit=${sendDraft}>
        <h2>Your program</h2>
        <${Editor} key=${name} label="Your program" placeholder="Paste your Python program here." value=${code} set=${setCode} onSubmit=${sendDraft} />
        <${Problem} error=${action.error} />
        <div class="row">
          <button class="primary" aria-busy=${action.busy} disabled=${assignment.value?.limit === "nothing"}>Simplify</button>
          <${FileButton} label="Open a file…" accept=".py,.txt" take=${open} />
        </div>
      </form>
    </div>
    ${route.job && html`<${Arrival} key=${route.job} label="The answer">
      <${Progress} job=${job} offline=${offline} error=${error} />
      ${answer?.status === "input_fails"
        ? html`<${Failing} answer=${answer} request=${request} edit=${edit} simplify=${(fixed) => action.run(() => send(fixed))()}
            fix=${route.fix} setFix=${(fix) => go("simplify", { course, assignment: name, job: route.job, fix })} />`
        : answer && html`<${Answer} answer=${answer} code=${request.code} final=${Boolean(job.result)} edit=${edit} />`}
    <//>`}`;
}

export function Simplify({ me, course, staff, route }) {
  const listed = useLoad(() => (course ? get(path`v1/courses/${course}/assignments`) : []), [course]);
  return html`<h1 class="spoken">Simplify a program</h1><${Loaded} from=${listed}>${(assignments) => {
    const options = assignments.filter((each) => !each.problem).map((each) => [each.name, each.title || each.name]);
    if (staff || !options.length || route.assignment === OWN_TESTS) options.push([OWN_TESTS, "Tests that I type in"]);
    const name = route.assignment ?? options[0][0];
    const chooser = html`<${Choice} label="Assignment" options=${options} value=${name} class="large"
      set=${(assignment) => go("simplify", { course, assignment })} />`;
    return html`<${Desk} me=${me} course=${course} name=${name} chooser=${chooser} route=${route} />`;
  }}<//>`;
}
