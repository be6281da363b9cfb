// Evaluations and training runs, their reports, and the adapter that the course uses.
import { call, get, hasEnded, open, path, submit, useJob } from "../api.js";
import { isLaunched } from "../launched.js";
import { Badge, Check, Choice, count, Field, html, Loaded, Problem, Table, useAction, useLoad, when, words } from "../parts/basics.js";
import { save } from "../parts/files.js";
import { Progress } from "../parts/progress.js";
import { go, link } from "../route.js";
import { useEffect, useState } from "../vendor/libraries.js";
import { State } from "./history.js";

const KINDS = ["evaluation", "feedback", "training"];
const REFRESH_SECONDS = 5;

/** `asked` is the request's keys that `children` set. */
function Start({ kind, title, about, course, titles, asked, children }) {
  const [assignment, setAssignment] = useState("");
  const action = useAction();
  const start = action.run(async () => {
    const job = await submit({ kind, course, assignments: assignment ? [assignment] : undefined, ...asked });
    go("runs", { course, job: job.id });
  });
  return html`<form class="card stack tight" aria-label=${title} onSubmit=${start}>
    <h2>${title}</h2>
    <p class="quiet">${about}</p>
    <div class="columns narrow">
      <${Choice} label="Assignments" options=${[["", "All"], ...titles]} value=${assignment} set=${setAssignment} />
      ${children[0]}
    </div>
    ${children[1]}
    <${Problem} error=${action.error} />
    <div><button class="primary" aria-busy=${action.busy}>Start ${kind}</button></div>
  </form>`;
}

const numberIn = (text) => (text === "" ? undefined : Number(text));

function Evaluate(given) {
  const [sample, setSample] = useState("");
  const [rules, setRules] = useState(false);
  return html`<${Start} ...${given} kind="evaluation" title="Evaluate" asked=${{ sample: numberIn(sample), sources: rules ? ["rules"] : undefined }}
      about="Simplifies the course's stored submissions, and reports how much simpler they get.">
    <${Field} label="Sample size" hint="Programs from each assignment." type="number" min="1" placeholder="All programs" value=${sample} set=${setSample} />
    <${Check} label="Rules only, which is much quicker" checked=${rules} set=${setRules} />
  <//>`;
}

function Train(given) {
  const [trial, setTrial] = useState("");
  const [repairs, setRepairs] = useState(false);
  return html`<${Start} ...${given} kind="training" title="Train" asked=${{ trial: numberIn(trial), repairs }}
      about="Tunes an adapter on the course's stored submissions, and tries it against the base model.">
    <${Field} label="Trial size" type="number" min="0" placeholder="The default" value=${trial} set=${setTrial} />
    <${Check} label="Learn repairs too" checked=${repairs} set=${setRepairs} />
  <//>`;
}

function Collection({ course }) {
  const url = path`v1/courses/${course}/collection`;
  const collection = useLoad(() => get(url), []);
  const action = useAction();
  const set = (on) => action.run(async () => {
    const { programs } = await get(url);
    const agreed = on || !programs || confirm(`Stop collecting, and delete the ${count(programs, "program")} collected so far?`);
    await (agreed ? call("PUT", url, { on }) : Promise.resolve()).finally(collection.reload);
  })();
  return html`<section class="card stack tight">
    <h2>Programs from this page</h2>
    <${Loaded} from=${collection}>${({ on, programs, retention_days: days }) => html`
      <${Check} label="Collect the programs that students send" checked=${on} set=${set} />
      <p class="quiet">Evaluations, training and classmates' suggestions then use them. Students are told, and can opt out.
        Each program is kept for ${count(days, "day")}. ${on && `The course holds ${count(programs, "program")}.`}</p>`}
    <//>
    <${Problem} error=${action.error} />
  </section>`;
}

function Adapter({ course, made }) {
  const adapters = useLoad(() => get(path`v1/courses/${course}/adapters`), [made]);
  const action = useAction();
  const row = ({ name, active, verdict, opted_out: gone }) => {
    const choose = action.run(async () => {
      await call("PUT", path`v1/courses/${course}/adapter`, { name }).finally(adapters.reload);
      return `The course has now chosen ${name ?? "the base model"}.`;
    });
    return [
      name ?? "The base model",
      html`${verdict}${gone > 0 && html` <${Badge} tone="warn">Learned from ${count(gone, "student")} now left out<//>`}`,
      active
        ? html`<${Badge} tone="good">Chosen<//>`
        : html`<button type="button" class="plain" aria-label="Use ${name ?? "the base model"}" onClick=${choose}>Use</button>`,
    ];
  };
  return html`<section class="card stack tight">
    <h2>The course's model</h2>
    <${Loaded} from=${adapters}>${(found) => html`<${Table} label="Adapters" columns=${["Adapter", "Trial", "State"]}
      rows=${[{ name: null, active: !found.some(({ active }) => active) }, ...found].map(row)} />`}<//>
    <${Problem} error=${action.error} />
    ${action.value && html`<p class="notice good" role="status">${action.value}</p>`}
  </section>`;
}

function Run({ course, id }) {
  const { job, offline, error } = useJob(id);
  const file = (name) => path`v1/jobs/${id}/files/${name}`;
  const { headline, files = [], adapter } = job?.result ?? {};
  // Without a cookie the browser cannot load a file by its address, so each is a download.
  const embeds = !isLaunched();
  const action = useAction();
  const download = (name) => action.run(async () => save(name, await (await open(file(name))).blob()));
  const offer = (name) => embeds
    ? html`<a href=${file(name)} target="_blank">${name}</a>`
    : html`<button type="button" class="plain" onClick=${download(name)}>${name}</button>`;
  const report = embeds && files.find((name) => name.endsWith(".html"));
  return html`<div><a href=${link("runs", { course })}>← All runs</a>
      <h1>${job ? `${words(job.kind)} of ${when(job.created)}` : "Run"}</h1>
    </div>
    <${Progress} job=${job} offline=${offline} error=${error} />
    ${job && !hasEnded(job) && html`<p class="quiet">You can close this page: the run goes on. Students' work goes first.</p>`}
    ${job?.result && html`<section class="card stack tight">
      <p class="as-typed">${headline}</p>
      ${embeds && adapter && files.includes("loss.png") && html`<img class="plot" src=${file("loss.png")} alt="The loss at each step of training" />`}
      <div class="row">${files.map(offer)}</div>
      <${Problem} error=${action.error} />
    </section>`}
    ${adapter && html`<${Adapter} course=${course} made=${adapter} />`}
    ${report && html`<iframe class="report" title="The report" sandbox="" src=${file(report)}></iframe>`}`;
}

function All({ course }) {
  const listed = useLoad(() => get(path`v1/courses/${course}/assignments`), []);
  const titles = listed.value?.map(({ name, title }) => [name, title || name]) ?? [];
  const runs = useLoad(async () => {
    const lists = await Promise.all(KINDS.map((kind) => get(path`v1/jobs?course=${course}&kind=${kind}`)));
    return lists.flat().sort((a, b) => new Date(b.created) - new Date(a.created));
  }, []);
  useEffect(() => {
    const timer = runs.value?.every(hasEnded) === false && setTimeout(runs.reload, REFRESH_SECONDS * 1000);
    return () => clearTimeout(timer);
  }, [runs.value]);
  const row = (job) => [
    html`<a href=${link("runs", { course, job: job.id })}>${words(job.kind)}</a>`,
    when(job.created),
    job.user,
    html`<${State} job=${job} /> ${job.state === "running" && job.progress}`,
  ];
  return html`<h1>Runs</h1>
    <div class="columns">
      <${Evaluate} course=${course} titles=${titles} />
      <${Train} course=${course} titles=${titles} />
    </div>
    <section class="card"><${Loaded} from=${runs}>${(found) => html`
      <${Table} label="Runs" columns=${["Run", "Started", "By", "State"]} rows=${found.map(row)} empty="No run has been started yet." />`}
    <//></section>
    <${Collection} course=${course} />
    <${Adapter} course=${course} made=${runs.value?.filter(hasEnded).length} />`;
}

export const Runs = ({ course, route }) =>
  route.job ? html`<${Run} course=${course} id=${route.job} />` : html`<${All} course=${course} />`;
