// A course's own words for its lessons, the rules that it uses, its language, and its students' marks.
import { call, get, path } from "../api.js";
import { Badge, Check, Choice, Field, html, Loaded, Problem, useAction, useLoad, lessonTitle } from "../parts/basics.js";
import { Lesson } from "../parts/markdown.js";
import { MarkTotals } from "../parts/marks.js";
import { WordingForm } from "../parts/wording.js";
import { useRef, useState } from "../vendor/libraries.js";

const complaints = ({ marks }) => (marks.wrong ?? 0) + (marks.unclear ?? 0);

function Entry({ lesson: { name, text, wording, off, marks }, change }) {
  const [editing, setEditing] = useState(false);
  const reword = useRef();
  const close = () => (setEditing(false), reword.current.focus());
  const save = (typed) => change(name, { wording: typed === text ? "" : typed }, close);
  return html`<li class="stack tight" aria-label=${lessonTitle(name)}>
    <div class="row">
      <strong>${lessonTitle(name)}</strong>${wording && html`<${Badge} tone="named">Your words<//>`}<${MarkTotals} marks=${marks} />
      <div class="row end">
        <button type="button" class="plain" aria-label="Reword ${lessonTitle(name)}" ref=${reword} onClick=${() => setEditing(true)}>Reword</button>
        <${Check} label="In use" aria-label="In use: ${lessonTitle(name)}" checked=${!off} set=${(on) => change(name, { off: !on })} />
      </div>
    </div>
    ${editing
      ? html`<${WordingForm} label="Your words" hint="Leave it empty for Unknot's own. Your words are not translated." text=${wording ?? text} yes="Save" save=${save} cancel=${close} />`
      : html`<${Lesson} text=${wording ?? text} />`}
  </li>`;
}

export function Lessons({ course, route, reloadMe }) {
  const url = path`v1/courses/${course}`;
  const found = useLoad(() => get(`${url}/lessons`), []);
  const [search, setSearch] = useState(route.lesson ? lessonTitle(route.lesson) : "");
  const action = useAction();
  const put = (route, body, then) => action.run(() => call("PUT", url + route, body).then(then).finally(found.reload))();
  const change = (name, body, then) => put(path`/lessons/${name}`, body, then);
  const matches = ({ name, text, wording }) => `${lessonTitle(name)} ${wording ?? text}`.toLowerCase().includes(search.trim().toLowerCase());
  return html`<div><h1>Lessons</h1><p class="quiet">For the whole course. Those that students marked as unclear or wrong come first.</p></div>
    <${Problem} error=${action.error} />
    <${Loaded} from=${found}>${({ language, languages, lessons }) => html`
      <div class="card columns">
        <${Field} label="Find a lesson" type="search" value=${search} set=${setSearch} />
        <${Choice} label="Students' language" value=${language ?? ""} options=${[["", "That of their browser"], ...Object.entries(languages)]}
          hint="Spanish and Japanese are machine translations." set=${(chosen) => put("/language", { language: chosen || null }, reloadMe)} />
      </div>
      <section class="card">${lessons.some(matches)
        ? html`<ul class="lessons">${lessons.filter(matches).sort((a, b) => complaints(b) - complaints(a))
            .map((lesson) => html`<${Entry} key=${lesson.name} lesson=${lesson} change=${change} />`)}</ul>`
        : html`<p class="empty">No lesson has those words.</p>`}
      </section>`}
    <//>`;
}
