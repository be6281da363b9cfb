// Imported programs have no advice until a run has prepared it.
import { hasEnded, submit, useJob } from "../api.js";
import { useDraft } from "../drafts.js";
import { count, html, Problem, useAction } from "../parts/basics.js";
import { Progress } from "../parts/progress.js";
import { useEffect } from "../vendor/libraries.js";

export function Prepare({ me, course, assignment, unprepared, done }) {
  const [id, setId] = useDraft(["prepare", course, assignment], null);
  const { job, offline, error } = useJob(id);
  const action = useAction();
  const ended = Boolean(job) && hasEnded(job);
  useEffect(() => void (ended && done()), [id, ended]);
  const start = (sources) => action.run(async () => {
    setId((await submit({ kind: "feedback", course, assignments: assignment ? [assignment] : undefined, sources })).id);
  });
  if (!unprepared) return null;
  return html`${id && html`<${Progress} job=${job} offline=${offline} error=${error} />`}
    ${(!id || ended || error) && html`<div class="notice row">
      <p>${count(unprepared, "imported program")} ${unprepared === 1 ? "has" : "have"} no advice yet. ${job?.result?.headline}</p>
      <div class="row end">
        <button type="button" class="primary" aria-busy=${action.busy} onClick=${start()}>Prepare the advice</button>
        ${me.sources.includes("rules") && me.sources.length > 1 && html`<button type="button" onClick=${start(["rules"])}>Rules only, which is quicker</button>`}
      </div>
    </div>`}
    <${Problem} error=${action.error} />`;
}
