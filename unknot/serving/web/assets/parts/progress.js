// A job that is waiting or running, or that ended with no result.
import { cancel, hasEnded, sentence } from "../api.js";
import { html, Problem, useAction } from "./basics.js";

export function stateOf(job) {
  if (job.state === "running") return job.progress ? `${sentence(job.progress).slice(0, -1)}…` : "Working…";
  const queue = job.preview ? "the queue for the model" : "the queue";
  return job.position > 1 ? `You are number ${job.position} in ${queue}.` : `You are next in ${queue}.`;
}

export function Progress({ job, offline, error }) {
  const action = useAction();
  if (error) return html`<${Problem} error=${error} />`;
  if (job?.state === "failed") return html`<${Problem} error=${{ message: sentence(job.error.detail) }} />`;
  if (job?.state === "cancelled") return html`<p class="notice" role="status">Cancelled.</p>`;
  if (job && hasEnded(job)) return null;
  return html`<div class="notice progress">
    <span class="spinner" aria-hidden="true"></span>
    <p role="status">
      <strong>${offline ? "The server does not answer. Your job is kept; trying again…" : job ? stateOf(job) : "Loading…"}</strong>
      ${job?.preview && html`<span>The rules have answered, below. The model may find more.</span>`}
    </p>
    ${job && html`<button type="button" class="end" onClick=${action.run(() => cancel(job))}>Cancel</button>`}
  </div>
  <${Problem} error=${action.error} />`;
}
