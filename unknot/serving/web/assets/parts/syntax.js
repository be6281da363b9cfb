// Programs as lines of highlighted text.
import { classHighlighter, cppLanguage, highlightCode, pythonLanguage } from "../vendor/libraries.js";
import { html } from "./basics.js";
import { t } from "../words.js";

export const LANGUAGES = { python: pythonLanguage, cpp: cppLanguage };
// Unseen, these could make a line read as something that it is not.
const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069]/g;

export const plain = (code) => code.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
export const visible = (text) =>
  text.replace(INVISIBLE, (found) => `‹U+${found.charCodeAt().toString(16).toUpperCase().padStart(4, "0")}›`);

/** Each line's number, text and pieces; a piece is [text, CSS classes]. */
export function linesOf(code, language = "python", first = 1) {
  const text = visible(plain(code)).replace(/\n$/, "");
  const lines = [[]];
  const put = (piece, classes) => lines.at(-1).push([piece, classes]);
  highlightCode(text, LANGUAGES[language].parser.parse(text), classHighlighter, put, () => lines.push([]));
  const numbered = lines.map((pieces, at) => ({ number: first + at, pieces, text: pieces.map(([piece]) => piece).join("") }));
  return text ? numbered : [];
}

export const coloured = (pieces) =>
  pieces.map(([text, classes]) => (classes ? html`<span class=${classes}>${text}</span>` : text));

const SIGNS = { removed: "−", added: "+", marked: "▶" };
const spoken = (kind) => ({ removed: t("removed"), added: t("added"), marked: t("marked") })[kind];

export function Line({ line, kind, tags = [] }) {
  const Text = { removed: "del", added: "ins" }[kind] ?? "span";
  return html`<div class="line ${kind ?? ""} ${tags.some((tag) => tag.chosen) ? "chosen" : ""}">
    <span class="number">${line.number}</span>
    <span class="sign"><span aria-hidden="true">${SIGNS[kind]}</span>${kind && html`<span class="spoken">${spoken(kind)}</span>`}</span>
    <${Text} class="text">${coloured(line.pieces)}<//>
    ${tags.length > 0 && html`<span class="tags">
      ${tags.map((tag) => html`<span class="tag ${tag.tone}" title=${tag.title}>${tag.text}</span>`)}
    </span>`}
  </div>`;
}

/** The `marked` lines of a program, with a little around them; or all of it, if none are. */
export function Listing({ code, marked = [] }) {
  const near = ({ number }) => !marked.length || marked.some((mark) => Math.abs(mark - number) <= 3);
  return html`<div class="code listing">
    ${linesOf(code).filter(near).map((line, at, shown) => html`
      ${at > 0 && shown[at - 1].number + 1 < line.number && html`<div class="fold">⋯</div>`}
      <${Line} line=${line} kind=${marked.includes(line.number) ? "marked" : undefined} />`)}
  </div>`;
}
