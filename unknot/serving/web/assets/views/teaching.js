// What to teach next: the class's commonest lessons and mistakes, as a list or one at a time for a lecture.
import { html, lessonTitle } from "../parts/basics.js";
import { Diff } from "../parts/diff.js";
import { Lesson } from "../parts/markdown.js";
import { MarkTotals } from "../parts/marks.js";
import { Listing } from "../parts/syntax.js";
import { Sample } from "../parts/tests.js";
import { useEffect, useRef, useState } from "../vendor/libraries.js";

const percent = (share) => Math.round(100 * share);
const titleOf = ({ name }) => lessonTitle(name.replace(/^hint-/, ""));

function trend(change) {
  const points = percent(change);
  return points ? `${points < 0 ? "Down" : "Up"} ${Math.abs(points)} points over the term` : "No change over the term";
}

const Example = ({ topic: { example } }) => example
  ? html`${example.after ? html`<${Diff} before=${example.before} after=${example.after} titles=${["A student wrote", "Better"]} />` : html`<${Listing} code=${example.before} />`}
      ${example.note && html`<${Sample} label="What went wrong" text=${example.note} />`}`
  : html`<p class="quiet">There is no short example that can be shown without naming somebody.</p>`;

const Term = ({ topic: { term, change }, titles }) => change != null && html`<table class="histogram term">
  <caption>${trend(change)}</caption>
  <tbody>${term.map(({ assignment, students, of }) => html`<tr>
    <th scope="row">${titles.get(assignment) ?? assignment}</th>
    <td><span class="meter after"><span style=${{ width: `${(70 * students) / of}%` }}></span>${percent(students / of)}%</span></td>
  </tr>`)}</tbody>
</table>`;

const Topics = ({ title, topics, students, marks, titles, empty }) => html`<section class="card stack tight" aria-label=${title}>
  <h3>${title}</h3>
  ${topics.length ? html`<ol class="lessons">${topics.map((topic, at) => html`<li><details open=${at === 0}>
    <summary><strong>${titleOf(topic)}</strong> <span class="quiet">${topic.students} of ${students} students</span> <${MarkTotals} marks=${marks[topic.name]} /></summary>
    <div class="stack tight"><${Lesson} text=${topic.text} /><${Example} topic=${topic} /><${Term} topic=${topic} titles=${titles} /></div>
  </details></li>`)}</ol>` : html`<p class="empty">${empty}</p>`}
</section>`;

function Lecture({ topics, students, titles, close }) {
  const [at, setAt] = useState(0);
  const dialog = useRef();
  useEffect(() => dialog.current.showModal(), []);
  const turn = (by) => setAt(Math.max(0, Math.min(topics.length - 1, at + by)));
  const topic = topics[at];
  const pressed = ({ key }) => turn({ ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[key] ?? 0);
  return html`<dialog class="lecture" aria-label="Lecture" ref=${dialog} onClose=${close} onKeyDown=${pressed}><div class="stack">
    <div class="row">
      <span class="quiet">${at + 1} of ${topics.length}</span>
      <button type="button" class="end" aria-disabled=${at === 0} onClick=${() => turn(-1)}>Back</button>
      <button type="button" class="primary" autofocus aria-disabled=${at === topics.length - 1} onClick=${() => turn(1)}>Next</button>
      <button type="button" onClick=${() => dialog.current.close()}>Close</button>
    </div>
    <div aria-live="polite"><h2>${titleOf(topic)}</h2><p class="quiet">${topic.students} of ${students} students</p></div>
    <${Lesson} text=${topic.text} /><${Example} topic=${topic} /><${Term} topic=${topic} titles=${titles} />
  </div></dialog>`;
}

export function Teaching({ teaching: { students, lessons, mistakes }, marks, titles }) {
  const [lecturing, setLecturing] = useState(false);
  const shared = { students, marks, titles };
  const topics = [...lessons, ...mistakes];
  return html`<div class="row"><h2>What to teach next</h2>
      ${topics.length > 0 && html`<button type="button" class="end" onClick=${() => setLecturing(true)}>Show in a lecture</button>`}
    </div>
    <div class="columns topics">
      <${Topics} title="Commonest lessons" topics=${lessons} empty="No passing program could be simpler." ...${shared} />
      <${Topics} title="Commonest mistakes" topics=${mistakes} empty="No program fails its tests." ...${shared} />
    </div>
    ${lecturing && html`<${Lecture} topics=${topics} close=${() => setLecturing(false)} ...${shared} />`}`;
}
