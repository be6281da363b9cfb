// The lessons and their lines come first. The student makes the change, and Unknot checks it.
import { submit, useJob } from "../api.js";
import { useDraft } from "../drafts.js";
import { Change, Figure, html, named, place, Problem, useAction } from "../parts/basics.js";
import { Editor } from "../parts/editor.js";
import { Lesson } from "../parts/markdown.js";
import { Progress } from "../parts/progress.js";
import { Listing } from "../parts/syntax.js";
import { findingOf, range, Verification } from "../parts/verification.js";
import { useEffect, useRef } from "../vendor/libraries.js";
import { t } from "../words.js";

function Checked({ checked: { status, before, after, message, verification }, codes }) {
  const section = useRef();
  useEffect(() => section.current.focus(), []);
  const [found, finding] = verification ? findingOf(verification) : [];
  const [tone, headline] = {
    simpler: ["good", t("Your version is simpler")],
    not_simpler: ["warn", t("Your version works, but its complexity is no lower")],
    syntax_error: ["bad", t("Python cannot read your version")],
    breaks_policy: ["warn", t("Your version works, but Unknot would not suggest it")],
    not_the_same: [found, found === "warn" ? t("Your version could not be checked in full") : t("Your version behaves differently")],
  }[status];
  return html`<section class="card stack" tabindex="-1" aria-label=${headline} ref=${section}>
    <div class="verdict ${tone}">
      <span class="emblem" aria-hidden="true">${{ good: "✓", warn: "!", bad: "✕" }[tone]}</span>
      <div><h2>${headline}</h2><p>${finding}</p>${message && html`<${Lesson} text=${message} />`}</div>
      ${verification?.same && html`<dl class="figures">
        <${Figure} label=${t("Complexity (CC)")}><${Change} from=${before.cc} to=${after.cc} /><//>
        <${Figure} label=${t("Cognitive")}><${Change} from=${before.cognitive} to=${after.cognitive} /><//>
      </dl>`}
    </div>
    ${verification && html`<${Verification} found=${verification} codes=${codes} titles=${{ before: t("Your program"), after: t("Your version") }} />`}
  </section>`;
}

/** `id` and `request` are those of the job that `answer` belongs to. */
export function Practice({ id, request, answer, marks, reveal }) {
  const { code, course, assignment, tests, file, files } = request;
  const [draft, setDraft] = useDraft(["practice", id], { code });
  const { job, request: tried, offline, error } = useJob(draft.job);
  const action = useAction();
  const check = action.run(async () => {
    const made = await submit({ kind: "practice", before: code, after: draft.code, course, assignment, tests, file, files });
    setDraft((old) => ({ ...old, job: made.id }));
  });
  return html`<div class="columns">
      <section class="card stack" aria-label=${t("What to change")}>
        <h3>${t("What to change")}</h3>
        ${answer.tips.map((tip, at) => html`<div class="stack tight">
          <h4>${named(place(answer.items[at]), tip.name)}</h4>
          <${Lesson} text=${tip.lesson} />
          <${Listing} code=${code} marked=${range(answer.items[at].line, answer.items[at].end_line)} />
          ${marks(answer.items[at])}
        </div>`)}
      </section>
      <form class="card stack tight" onSubmit=${check}>
        <h3>${t("Your version")}</h3>
        <${Editor} label=${t("Your version")} value=${draft.code} set=${(text) => setDraft((old) => ({ ...old, code: text }))} onSubmit=${check} />
        <${Problem} error=${action.error} />
        <div class="row">
          <button class="primary" aria-busy=${action.busy}>${t("Check my version")}</button>
          <button type="button" onClick=${reveal}>${t("Show the answer")}</button>
        </div>
      </form>
    </div>
    ${draft.job && html`<${Progress} job=${job} offline=${offline} error=${error} />`}
    ${job?.result && html`<${Checked} key=${job.id} checked=${job.result} codes=${tried} />`}`;
}
