// Files in and out of the browser.
import { useRef } from "../vendor/libraries.js";
import { html } from "./basics.js";
import { t } from "../words.js";

const KIB = 1024;

export function FileButton({ label, take, ...input }) {
  const picker = useRef();
  function picked({ target }) {
    const files = [...target.files];
    target.value = ""; // so that the same file can be picked again
    if (files.length) take(files);
  }
  return html`<button type="button" onClick=${() => picker.current.click()}>${label}</button>
    <input type="file" hidden ref=${picker} onChange=${picked} aria-label=${label} ...${input} />`;
}

/** With its byte order mark and line ends, which the answer then keeps. */
export async function readText(file, limit = 64 * KIB) {
  if (file.size > limit) throw new Error(t("{file} is larger than the limit of {n} KiB.", { file: file.name, n: limit / KIB }));
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error(t("{file} is not UTF-8 text. Save it as UTF-8, or paste it in.", { file: file.name }));
  }
}

export function save(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A cell that a spreadsheet would run as a formula gets a quote in front. */
export function csv(rows) {
  const cell = (text) => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  return `\ufeff${rows.map((row) => row.map(cell).join(",")).join("\r\n")}\r\n`;
}
