// A job that is waiting or running, or that ended with no result.
import { cancel, hasEnded, sentence } from "../api.js";
import { html, Problem, useAction } from "./basics.js";
import { language, t } from "../words.js";

export function stateOf(job) {
  if (job.state === "running") return job.progress && language() === "en" ? `${sentence(job.progress).slice(0, -1)}…` : t("Working…");
  const n = job.position;
  if (job.preview) return n > 1 ? t("You are number {n} in the queue for the model.", { n }) : t("You are next in the queue for the model.");
  return n > 1 ? t("You are number {n} in the queue.", { n }) : t("You are next in the queue.");
}

export function Progress({ job, offline, error }) {
  const action = useAction();
  if (error) return html`<${Problem} error=${error} />`;
  if (job?.state === "failed") return html`<${Problem} error=${{ message: sentence(job.error.detail) }} />`;
  if (job?.state === "cancelled") return html`<p class="notice" role="status">${t("Cancelled.")}</p>`;
  if (job && hasEnded(job)) return null;
  return html`<div class="notice progress">
    <span class="spinner" aria-hidden="true"></span>
    <p role="status">
      <strong>${offline ? t("The server does not answer. Your job is kept; trying again…") : job ? stateOf(job) : t("Loading…")}</strong>
      ${job?.preview && html`<span>${t("The rules have answered, below. The model may find more.")}</span>`}
    </p>
    ${job && html`<button type="button" class="end" onClick=${action.run(() => cancel(job))}>${t("Cancel")}</button>`}
  </div>
  <${Problem} error=${action.error} />`;
}
