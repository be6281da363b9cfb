// A form for the words that students read.
import { useEffect, useRef, useState } from "../vendor/libraries.js";
import { Field, html } from "./basics.js";

const LONGEST = 2000; // the server's limit

export function WordingForm({ label, hint, text, yes, save, cancel }) {
  const [typed, setTyped] = useState(text);
  const form = useRef();
  useEffect(() => form.current.elements[0].focus(), []);
  function pressed(event) {
    event.stopPropagation(); // letters typed here are no shortcuts
    if (event.key === "Escape") cancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.current.requestSubmit();
  }
  return html`<form class="stack tight" ref=${form} onKeyDown=${pressed} onSubmit=${(event) => (event.preventDefault(), save(typed.trim()))}>
    <${Field} as="textarea" rows="3" maxlength=${LONGEST} label=${label} hint=${hint} value=${typed} set=${setTyped} />
    <div class="row">
      <button class="primary">${yes}</button><button type="button" onClick=${cancel}>Cancel</button>
      <small class="keys"><kbd>Ctrl</kbd>+<kbd>Enter</kbd> saves. <kbd>Esc</kbd> cancels.</small>
    </div>
  </form>`;
}
