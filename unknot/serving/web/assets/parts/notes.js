// The notes of an answer. Those that the server itself adds are translated here.
import { t } from "../words.js";
import { html } from "./basics.js";
import { Lesson } from "./markdown.js";

const translated = (note) => [
  ["The model is not available", t("The model is not available just now, so this answer was made without it.")],
  ["The model is being trained", t("The model is being trained just now, so this answer was made without it.")],
  ["The model took too much", t("The model took too much time or memory, so this answer was made without it.")],
  ["This assignment is for practice", t("This assignment is for practice. Try the changes yourself before you ask for the answer.")],
].find(([start]) => note.startsWith(start))?.[1] ?? note;

export const Notes = ({ notes }) =>
  notes.length > 0 && html`<div class="notice">${notes.map((note) => html`<${Lesson} text=${translated(note)} />`)}</div>`;
