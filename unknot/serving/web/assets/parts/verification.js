// What running two versions on the same inputs has shown.
import { t, tn } from "../words.js";
import { html } from "./basics.js";
import { Notes } from "./notes.js";
import { Listing } from "./syntax.js";
import { Sample } from "./tests.js";

export const range = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => from + at);

/** Its tone, and one sentence that says only what was run. */
export function findingOf({ same, counterexample, unreached = [], inputs_tried: inputs }) {
  if (same) return ["good", tn("No difference was found on {n} input.", "No difference was found on {n} inputs.", inputs)];
  if (counterexample) return ["bad", t("They behave differently on this input.")];
  if (unreached.length) return ["warn", t("No difference was found, but some changed lines were not checked.")];
  return ["bad", t("They do not behave the same.")];
}

/** `codes` and `titles` each have the keys `before` and `after`. */
export function Verification({ found: { counterexample, unreached = [], notes }, codes, titles }) {
  const missed = (side) => unreached.filter(({ version }) => version === side).flatMap(({ start, end }) => range(start, end));
  return html`${counterexample && html`<div class="samples">
      <${Sample} label=${t("Given")} text=${counterexample.input} />
      ${["before", "after"].map((side) => html`<${Sample} label=${titles[side]} text=${counterexample[side]} />`)}
    </div>`}
    ${["before", "after"].map((side) => missed(side).length > 0 && html`<div class="stack tight">
      <h3>${t("{version}: changed lines that were not checked", { version: titles[side] })}</h3>
      <${Listing} code=${codes[side]} marked=${missed(side)} />
    </div>`)}
    <${Notes} notes=${notes} />`;
}
