// What every view is made of. `html` builds elements, never markup: text put in it stays text.
import { h, htm, useEffect, useId, useRef, useState } from "../vendor/libraries.js";
import { language, t } from "../words.js";

export const html = htm.bind(h);

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
export const words = (name) => name.replace(/[-_]/g, " ").replace(/^./, (first) => first.toUpperCase());
export const lessonTitle = (name) => words(name.replace(/^(hint|bug)-/, "$1: "));
/** A lesson's name is English, so a heading in another language goes without it. */
export const named = (heading, lesson) => (language() === "en" ? `${heading}: ${words(lesson)}` : heading);
export const place = ({ cell, line, end_line: end = line }) =>
  cell ? t("Cell {n}", { n: cell }) : line === end ? t("Line {n}", { n: line }) : t("Lines {n} to {end}", { n: line, end });
export const when = (time) => new Date(time).toLocaleString(language() === "en" ? [] : language(), { dateStyle: "medium", timeStyle: "short" });

/** What `load` gives for these `keys`. `reload` keeps the old value on show meanwhile. */
export function useLoad(load, keys) {
  const key = JSON.stringify(keys);
  const [found, setFound] = useState({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let wanted = true;
    Promise.resolve(load()).then(
      (value) => wanted && setFound({ key, value }),
      (error) => wanted && setFound({ key, error }),
    );
    return () => (wanted = false);
  }, [key, round]);
  return { ...(found.key === key && found), reload: () => setRound((old) => old + 1) };
}

/** `action.run(work)` is an event handler. One piece of work runs at a time; its error is kept. */
export function useAction() {
  const [state, setState] = useState({});
  const busy = useRef(false);
  const run = (work) => async (event) => {
    if (event?.type === "submit") event.preventDefault();
    if (busy.current) return;
    busy.current = true;
    setState({ busy: true });
    try {
      setState({ value: await work(event) });
    } catch (error) {
      setState({ error });
    }
    busy.current = false;
  };
  return { ...state, run };
}

export const Problem = ({ error }) => error && html`<p class="notice bad" role="alert">${error.message}</p>`;

export function Loaded({ from, children: show }) {
  if (from.error) {
    return html`<${Problem} error=${from.error} /><button type="button" onClick=${from.reload}>${t("Try again")}</button>`;
  }
  return "value" in from ? show(from.value) : html`<p class="quiet loading" role="status">${t("Loading…")}</p>`;
}

export function Field({ label, hint, as = "input", value, set, children, ...more }) {
  const id = useId();
  return html`<div class="field">
    <label for=${id}>${label}</label>
    <${as} id=${id} value=${value} onInput=${(event) => set(event.target.value)}
      aria-describedby=${hint && `${id}-hint`} ...${more}>${children}<//>
    ${hint && html`<small id="${id}-hint">${hint}</small>`}
  </div>`;
}

/** `options` holds [value, text] pairs. */
export const Choice = ({ options, ...field }) => html`<${Field} as="select" ...${field}>
  ${options.map(([value, text]) => html`<option value=${value}>${text}</option>`)}
<//>`;

export const Check = ({ label, checked, set, ...more }) => html`<label class="check">
  <input type="checkbox" checked=${checked} onChange=${(event) => set(event.target.checked)} ...${more} />
  ${label}
</label>`;

/** `columns` holds headings; one that starts with # is of numbers. A phone shows a card a row. */
export function Table({ label, columns, rows, empty }) {
  if (!rows.length) return html`<p class="empty">${empty}</p>`;
  const kind = (column) => (column.startsWith("#") ? "number" : undefined);
  const name = (column) => column.replace("#", "");
  return html`<table class="rows" aria-label=${label}>
    <thead><tr>${columns.map((column) => html`<th scope="col" class=${kind(column)}>${name(column)}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>
      ${row.map((cell, at) => html`<td class=${kind(columns[at])} data-label=${name(columns[at])}>${cell}</td>`)}
    </tr>`)}</tbody>
  </table>`;
}

export const Figure = ({ label, children }) => html`<div class="figure"><dt>${label}</dt><dd>${children}</dd></div>`;

export const Change = ({ from, to }) =>
  from === to ? from : html`<span class="was">${from}</span><span class="arrow"> → </span>${to}`;

export const Badge = ({ tone = "", children }) => html`<span class="badge ${tone}">${children}</span>`;

/** A section that takes the focus when it appears, so keyboards and screen readers arrive there. */
export function Arrival({ label, children }) {
  const section = useRef();
  useEffect(() => {
    section.current.focus({ preventScroll: true });
    section.current.scrollIntoView();
  }, []);
  return html`<section class="arrival stack" tabindex="-1" aria-label=${label} ref=${section}>${children}</section>`;
}

/** Says what an action will do, and waits for the user's word. */
export function Question({ title, yes, agree, cancel, disabled, children }) {
  const section = useRef();
  useEffect(() => section.current.focus(), []);
  return html`<section class="card question stack" tabindex="-1" aria-label=${title} ref=${section}>
    <h2>${title}</h2>
    ${children}
    <div class="row">
      <button type="button" class="primary" disabled=${disabled} onClick=${agree}>${yes}</button>
      <button type="button" onClick=${cancel}>Cancel</button>
    </div>
  </section>`;
}
