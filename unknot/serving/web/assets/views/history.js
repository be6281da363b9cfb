// A user's own earlier programs, and their say in what those are used for.
import { call, get, path } from "../api.js";
import { Badge, Check, html, Loaded, Problem, Table, useAction, useLoad, when, words } from "../parts/basics.js";
import { link } from "../route.js";
import { useState } from "../vendor/libraries.js";
import { t } from "../words.js";

const PAGE = 25;
const TONES = { done: "good", failed: "bad" };
const outcomes = () => ({
  improved: ["good", t("Simplified")], unchanged: ["good", t("Passes")], input_fails: ["bad", t("Fails a test")],
  failed: ["warn", t("No answer")], queued: ["", t("Queued")], running: ["", t("Running")], cancelled: ["", t("Cancelled")],
});

export const State = ({ job }) => html`<${Badge} tone=${TONES[job.state]}>${words(job.state)}<//>`;

/** How the program did. A job that is done may have found that it fails. */
function Outcome({ job }) {
  const [tone, text] = outcomes()[job.outcome ?? job.state] ?? ["", words(job.state)];
  return html`<${Badge} tone=${tone}>${text}<//>`;
}

function Privacy({ me, course, reloadMe }) {
  const action = useAction();
  const url = path`v1/courses/${course}/members/${me.user}/left-out`;
  const set = (leftOut) => action.run(() => call("PUT", url, { left_out: leftOut }).finally(reloadMe))();
  return html`<section class="card stack tight">
    <h2>${t("Privacy")}</h2>
    <p>${t("Programs that you hand in to the course may be used to tune its model, and to suggest ideas to classmates.")}</p>
    <${Check} label=${t("Leave my programs out of both")} set=${set} checked=${me.courses.find(({ name }) => name === course).left_out} />
    <${Problem} error=${action.error} />
  </section>`;
}

function Terminal() {
  const server = new URL(".", location).href;
  return html`<section class="card prose">
    <h2>${t("From a terminal")}</h2>
    <p>${t("The client needs Python 3.11 or newer, on Windows, macOS or Linux. Install it in a virtual environment:")}</p>
    <pre>${[
      `pip install --no-index --find-links ${server}client/ unknot-client`,
      `unknot-client login ${server}`,
      "unknot-client refactor my_program.py -a ASSIGNMENT",
    ].join("\n")}</pre>
  </section>`;
}

export function History({ me, course, staff, reloadMe }) {
  const [before, setBefore] = useState();
  const query = new URLSearchParams({ kind: "refactor", user: me.user, limit: PAGE, ...(before && { before }) });
  const jobs = useLoad(() => get(`v1/jobs?${query}`), [before]);
  const row = (job) => [
    html`<a href=${link("simplify", { course: job.course ?? course, assignment: job.assignment ?? "/", job: job.id })}>
      ${job.assignment ?? t("Tests that I typed in")}
    </a>`,
    when(job.created),
    html`<${Outcome} job=${job} />`,
  ];
  return html`<h1>${t("My work")}</h1>
    <section class="card stack"><${Loaded} from=${jobs}>${(found) => html`
      <${Table} label=${t("My programs")} columns=${[t("Assignment"), t("Sent"), t("Result")]} rows=${found.map(row)}
        empty=${t("Programs that you send will be listed here.")} />
      ${(before || found.length === PAGE) && html`<div class="row">
        <button type="button" disabled=${!before} onClick=${() => setBefore()}>${t("Newest")}</button>
        <button type="button" disabled=${found.length < PAGE} onClick=${() => setBefore(found.at(-1).id)}>${t("Older")}</button>
      </div>`}`}
    <//></section>
    ${course && !staff && html`<${Privacy} me=${me} course=${course} reloadMe=${reloadMe} />`}
    ${me.via !== "lti" && html`<${Terminal} />`}`;
}
