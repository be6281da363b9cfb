// The student's view: an assignment, a program, and the answer to it.
import { call, get, path, submit, useJob } from "../api.js";
import { useDraft } from "../drafts.js";
import { Arrival, Choice, html, Loaded, Problem, useAction, useLoad, when } from "../parts/basics.js";
import { Editor } from "../parts/editor.js";
import { FileButton, readText, save } from "../parts/files.js";
import { Markdown } from "../parts/markdown.js";
import { Progress } from "../parts/progress.js";
import { BLANK_TEST, Example, fromRow, refuseBlank, TestRows, TestsRun, toRow } from "../parts/tests.js";
import { go, link } from "../route.js";
import { useEffect } from "../vendor/libraries.js";
import { Answer, PassingParts } from "./answer.js";
import { Failing } from "./failing.js";
import { t, tn } from "../words.js";

const OWN_TESTS = "/"; // no folder has this name
const EXAMPLES = 3;
const NOTEBOOK_BYTES = 32 * 1024 * 1024;
const limits = (date) => ({
  nothing: t("Until {date}, there are no suggestions for this assignment.", { date }),
  tips: t("Until {date}, you get tips, without rewritten code.", { date }),
  rules: t("Until {date}, suggestions come from the rules alone, without the model.", { date }),
});

function Task({ assignment: { title, statement, tests, hidden_tests: hidden, limit, release } }) {
  const shown = tests.filter((test) => !test.hidden);
  const held = limits(when(release))[limit];
  return html`
    ${held && html`<p class="notice">${held}</p>`}
    <${Markdown} text=${statement} title=${title} />
    <details class="examples">
      <summary>${hidden ? tn("{n} test, and {hidden} hidden", "{n} tests, and {hidden} hidden", shown.length, { hidden }) : tn("{n} test", "{n} tests", shown.length)}</summary>
      <div class="stack tight">
        ${shown.slice(0, EXAMPLES).map((test) => html`<${Example} test=${test} />`)}
        ${shown.length > EXAMPLES && html`<small>${t("These are the first {n}.", { n: EXAMPLES })}</small>`}
      </div>
    </details>`;
}

const textOf = ({ code, rows, files }) => JSON.stringify([code, rows, files ?? null]);
const modulesOf = ({ file, files }) => (files ? { file, files } : {});

/** The program and tests on show. What was typed and never sent is set aside, not overwritten. */
function useProgram(key, starter) {
  const [saved, setSaved] = useDraft(key, {});
  const draft = { code: starter, rows: [BLANK_TEST], aside: [], ...saved };
  const update = (changes) => setSaved((old) => ({ ...old, ...changes }));
  const typed = "rows" in saved || ![undefined, "", starter].includes(saved.code);
  const unsent = typed && textOf(draft) !== draft.copied;
  /** `isCopy`: the text is also somewhere else, such as in a file or a job. */
  function load(given, { isCopy = true, aside = draft.aside } = {}) {
    const next = { ...draft, ...given, rows: given.rows ?? draft.rows };
    const { code, rows, file, files, notebook } = draft;
    const displaced = unsent && textOf(draft) !== textOf(next) ? [{ code, rows, file, files: files ?? null, notebook: notebook ?? null }] : [];
    update({ ...given, rows: next.rows, copied: isCopy ? textOf(next) : null, aside: [...displaced, ...aside] });
  }
  /** Puts another module in the editor. The one that was there keeps its edits. */
  function turnTo(file) {
    const { [file]: code, ...others } = { ...draft.files, [draft.file]: draft.code };
    const next = { file, code, files: others };
    update({ ...next, copied: unsent ? null : textOf({ ...draft, ...next }) });
  }
  const bringBack = () => load(draft.aside[0], { isCopy: false, aside: draft.aside.slice(1) });
  return { ...draft, unsent, update, load, bringBack, turnTo };
}

/** A notebook becomes the program in its cells. Of several files, `first` goes in the editor. */
async function opened(picked, first = "main.py") {
  const file = picked.find((each) => each.name === first || /\.ipynb$/i.test(each.name)) ?? picked[0];
  const others = await Promise.all(picked.filter((each) => each !== file).map(async (each) => [each.name, await readText(each)]));
  const notebook = /\.ipynb$/i.test(file.name) ? await readText(file, NOTEBOOK_BYTES) : null;
  const code = notebook === null ? await readText(file) : (await call("POST", "v1/notebook", { notebook })).code;
  const name = notebook !== null && others.length ? first : file.name;
  return { code, file: name, notebook: notebook && { name: file.name, text: notebook }, files: others.length ? Object.fromEntries(others) : null };
}

const Offer = ({ children, label, take }) => html`<div class="notice row">
  <p>${children}</p><button type="button" class="plain end" onClick=${take}>${label}</button>
</div>`;

function Workspace({ me, course, name, chooser, route, staff }) {
  const own = name === OWN_TESTS;
  const mine = me.courses.find((each) => each.name === course);
  const isCollected = Boolean(mine?.collects) && !mine.left_out && !staff && !own;
  const assignment = useLoad(() => (own ? null : get(path`v1/courses/${course}/assignments/${name}`)), [name]);
  const program = useProgram(["program", course, name], assignment.value?.starter ?? "");
  const { code, rows } = program;
  const { job, request, offline, error } = useJob(route.job, Boolean(route.reveal));
  const action = useAction();

  const isAnotherJob = Boolean(request) && job.id !== program.job;
  const loadJob = () => program.load({ code: request.code, rows: request.tests?.map(toRow), files: null, ...modulesOf(request), job: job.id });
  useEffect(() => void (isAnotherJob && !program.unsent && loadJob()), [job?.id]);

  /** `modules` are those that go with `text`. */
  async function send(text, modules = modulesOf(program)) {
    if (!text.trim()) throw new Error(t("Paste or open a program first."));
    if (own) refuseBlank(rows);
    if (text !== code) program.load({ code: text, files: null, ...modules });
    const task = own ? { tests: rows.map(fromRow) } : { course, assignment: name };
    const { id } = await submit({ kind: "refactor", code: text, ...modules, ...task, collect: isCollected || undefined });
    program.update({ job: id, copied: textOf({ code: text, rows, ...modules }) });
    go("simplify", { course, assignment: name, job: id });
  }
  const sendDraft = action.run(() => send(code));
  const open = (picked) => action.run(async () => program.load(await opened(picked, assignment.value?.program ?? undefined)))();
  const edit = (text) => {
    program.load({ code: text, files: null, ...modulesOf(request) });
    document.querySelector(".cm-content").focus();
    scrollTo(0, 0);
  };
  const answer = job?.result ?? job?.preview;
  const canMark = !staff && !own;
  const reveal = () => {
    go("simplify", { course, assignment: name, job: route.job, reveal: 1 });
    document.querySelector(".arrival").focus();
  };
  const fileName = request?.file ?? assignment.value?.program ?? program.file?.replace(/\.(txt|ipynb)$/i, "").replace(/(\.py)?$/i, ".py") ?? "main.py";
  const download = (text) => action.run(async () => {
    if (!(program.notebook && /^"Notebook cell \d/m.test(text))) return save(fileName, text);
    save(program.notebook.name, (await call("POST", "v1/notebook", { notebook: program.notebook.text, code: text })).notebook);
  })();
  const modules = program.files && [program.file, ...Object.keys(program.files)].sort().map((each) => [each, each]);

  return html`<div class="workspace">
      <section class="card stack" aria-label=${t("The task")}>
        ${chooser}
        ${own
          ? html`<${TestRows} rows=${rows} set=${(rows) => program.update({ rows })} />`
          : html`<${Loaded} from=${assignment}>${(found) => html`<${Task} assignment=${found} />`}<//>`}
      </section>
      <form class="card stack tight" onSubmit=${sendDraft}>
        <h2>${t("Your program")}</h2>
        ${modules && html`<${Choice} label=${t("File to simplify")} options=${modules} value=${program.file} set=${program.turnTo} />`}
        <${Editor} key=${`${name} ${modules && program.file}`} label=${t("Your program")} placeholder=${t("Paste your Python program here.")} value=${code}
          set=${(code) => program.update({ code })} onSubmit=${sendDraft} />
        ${program.aside.length > 0 && html`<${Offer} label=${t("Bring it back")} take=${program.bringBack}>${t("A draft that you had not sent was set aside.")}<//>`}
        <${Problem} error=${action.error} />
        <div class="row">
          <button class="primary" aria-busy=${action.busy} disabled=${assignment.value?.limit === "nothing"}>${t("Simplify")}</button>
          <${FileButton} label=${t("Open a file…")} accept=".py,.txt,.ipynb" multiple take=${open} />
        </div>
        ${isCollected && html`<p class="quiet">
          ${t("This course keeps the programs that you send here, to evaluate and tune its model and to suggest ideas to classmates.")}
          ${" "}<a href=${link("history", { course })}>${t("You can opt out.")}</a>
        </p>`}
      </form>
    </div>
    ${route.job && html`<${Arrival} key=${route.job} label=${t("The answer")}>
      ${isAnotherJob && program.unsent && html`<${Offer} label=${t("Put that program in the editor")} take=${loadJob}>
        ${t("This answer is for the program that you sent on {date}. The editor still holds your unsent draft.", { date: when(job.created) })}
      <//>`}
      <${Progress} job=${job} offline=${offline} error=${error} />
      ${answer?.status === "input_fails"
        ? html`<${Failing} answer=${answer} request=${request} edit=${edit} simplify=${(fixed) => action.run(() => send(fixed, modulesOf(request)))()}
            canMark=${canMark} fix=${route.fix} setFix=${(fix) => go("simplify", { course, assignment: name, job: route.job, fix })} />
          <${PassingParts} answer=${answer} job=${job} request=${request} canMark=${canMark} reveal=${reveal} download=${download} edit=${edit} />`
        : answer && html`<${Answer} answer=${answer} job=${job} request=${request} canMark=${canMark} reveal=${reveal}
            reviewed=${!staff && assignment.value?.review} download=${download} edit=${edit} />`}
      ${answer && html`<${TestsRun} answer=${answer} />`}
    <//>`}`;
}

export function Simplify({ me, course, staff, route }) {
  const listed = useLoad(() => (course ? get(path`v1/courses/${course}/assignments`) : []), [course]);
  const typedIn = t("Tests that I type in");
  return html`<h1 class="spoken">${t("Simplify a program")}</h1><${Loaded} from=${listed}>${(assignments) => {
    const options = assignments.filter((each) => !each.problem).map((each) => [each.name, each.title || each.name]);
    if (staff || !options.length || route.assignment === OWN_TESTS) options.push([OWN_TESTS, typedIn]);
    const name = route.assignment ?? options[0][0];
    const chooser = html`<${Choice} label=${t("Assignment")} options=${options} value=${name} class="large"
      set=${(assignment) => go("simplify", { course, assignment })} />`;
    return html`<${Workspace} me=${me} course=${course} name=${name} chooser=${chooser} staff=${staff} route=${route} />`;
  }}<//>`;
}
