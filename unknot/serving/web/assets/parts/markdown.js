// Markdown as elements. HTML in it is shown as it was typed, and images are not loaded.
import { Lexer, useMemo } from "../vendor/libraries.js";
import { html } from "./basics.js";

const WRAPPERS = { paragraph: "p", blockquote: "blockquote", strong: "strong", em: "em", del: "del" };
const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"', nbsp: "\u00a0", le: "≤", ge: "≥" };

const all = (tokens) => tokens.map(one);
const cells = (row, Cell) => html`<tr>${row.map((cell) => html`<${Cell}>${all(cell.tokens)}<//>`)}</tr>`;
const decoded = (text) => text.replace(/&(lt|gt|amp|quot|nbsp|le|ge);/g, (_, name) => ENTITIES[name]);

function one(token) {
  const inner = token.tokens ? all(token.tokens) : token.text;
  switch (token.type) {
    case "heading":
      return html`<${token.depth > 2 ? "h4" : "h3"}>${inner}<//>`;
    case "code":
      return html`<pre>${inner}</pre>`;
    case "codespan":
      return html`<code>${inner}</code>`;
    case "list":
      return html`<${token.ordered ? "ol" : "ul"} start=${token.start || undefined}>
        ${token.items.map((item) => html`<li>${all(item.tokens)}</li>`)}
      <//>`;
    case "table":
      return html`<table><thead>${cells(token.header, "th")}</thead><tbody>${token.rows.map((row) => cells(row, "td"))}</tbody></table>`;
    case "link":
      return /^(https?|mailto):/i.test(token.href) ? html`<a href=${token.href} rel="noreferrer" target="_blank">${inner}</a>` : token.raw;
    case "image":
      return html`[image: ${token.text || token.href}]`;
    case "html":
      return token.block ? html`<p class="as-typed">${token.raw}</p>` : token.raw;
    case "br":
    case "hr":
      return html`<${token.type} />`;
    case "text":
      return token.tokens ? inner : decoded(inner);
    default:
      return WRAPPERS[token.type] ? html`<${WRAPPERS[token.type]}>${inner}<//>` : inner;
  }
}

/** A first heading that only repeats `title` is left out. */
export function Markdown({ text, title }) {
  const tokens = useMemo(() => Lexer.lex(text), [text]);
  const repeats = tokens[0]?.type === "heading" && tokens[0].text === title;
  return html`<div class="prose">${all(tokens.slice(repeats ? 1 : 0))}</div>`;
}

/** Plain text in which `backticks` mark code. It may quote a student. */
export const withCode = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? html`<code>${part}</code>` : part));

export const Lesson = ({ text }) => html`<p class="lesson">${withCode(text)}</p>`;
