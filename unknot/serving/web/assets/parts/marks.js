// What students say of a suggestion: the student's buttons, and the staff's totals.
import { call, path } from "../api.js";
import { useState } from "../vendor/libraries.js";
import { t } from "../words.js";
import { Badge, html, Problem, useAction } from "./basics.js";

export const MARK_TONES = { helpful: "good", unclear: "warn", wrong: "bad" };

/** `marks(item)` draws the buttons for one of an answer's `items`. With no job, it draws nothing. */
export function useMarks(job) {
  const [given, setGiven] = useState({});
  return (item) => job && item && html`<${Marks} key=${item.id} url=${path`v1/jobs/${job}/marks/${item.id}`}
    mark=${item.id in given ? given[item.id] : item.mark} set=${(mark) => setGiven((old) => ({ ...old, [item.id]: mark }))} />`;
}

function Marks({ url, mark, set }) {
  const action = useAction();
  const give = (chosen) => action.run(() => call("PUT", url, { mark: chosen }).then(() => set(chosen)));
  const labels = { helpful: t("Helpful"), unclear: t("Unclear"), wrong: t("Wrong") };
  return html`<div class="row marks" role="group" aria-label=${t("Tell your instructor:")}>
    <span class="quiet small" aria-hidden="true">${t("Tell your instructor:")}</span>
    <div class="steps">${Object.entries(labels).map(([name, label]) => html`
      <button type="button" aria-pressed=${name === mark} onClick=${give(name === mark ? null : name)}>${label}</button>`)}
    </div>
    <${Problem} error=${action.error} />
  </div>`;
}

export const MarkTotals = ({ marks = {} }) =>
  Object.entries(MARK_TONES).map(([name, tone]) => marks[name] > 0 && html`<${Badge} tone=${tone}>${marks[name]} ${name}<//> `);
