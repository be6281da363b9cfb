// Staff go through an assignment's advice, a lesson at a time, and approve, edit or withhold it.
import { get, path } from "../api.js";
import { Badge, Check, Choice, count, html, Loaded, Problem, useLoad, lessonTitle } from "../parts/basics.js";
import { Patch } from "../parts/diff.js";
import { Lesson } from "../parts/markdown.js";
import { MARK_TONES, MarkTotals } from "../parts/marks.js";
import { Listing } from "../parts/syntax.js";
import { WordingForm } from "../parts/wording.js";
import { go, link } from "../route.js";
import { useLayoutEffect, useRef, useState } from "../vendor/libraries.js";
import { Prepare } from "./prepare.js";
import { keyOf, useReview } from "./review-decisions.js";

const PAGE = 10;
const GROUP = "group";
const SOURCES = { model: "From the model", peers: "From a classmate" };
const KEYS = [["J", "next"], ["K", "previous"], ["A", "approve"], ["E", "edit"], ["W", "withhold"], ["U", "undo"], ["N", "next lesson"], ["P", "previous lesson"]];

const isOpen = ({ decision }) => !decision;
const isWithheld = ({ decision }) => decision?.state === "withheld";

function State({ decision }) {
  const [tone, text] = !decision ? ["", "Not reviewed"] : decision.state === "withheld" ? ["bad", "Withheld"] : ["good", decision.text ? "Edited" : "Approved"];
  return html`<${Badge} tone=${tone}>${text}<//>`;
}

function Suggestion({ item, current, choose, actions, form }) {
  const { owner, line, decision, mark } = item;
  const action = (name, label) => html`<button type="button" tabindex=${current ? 0 : -1} onClick=${actions[name]}>${label}</button>`;
  return html`<article class="card stack tight suggestion" tabindex=${current ? 0 : -1} aria-current=${current}
      aria-label="${owner}, line ${line}" onfocusin=${choose}>
    <div class="row">
      <h3>${owner}</h3><span class="quiet small">${item.imported ? "Imported" : "Sent to the server"}, line ${line}</span>
      ${SOURCES[item.source] && html`<${Badge} tone="named">${SOURCES[item.source]}<//>`}
      ${mark && html`<${Badge} tone=${MARK_TONES[mark]}>Marked ${mark}<//>`}
      <span class="end"><${State} decision=${decision} /></span>
    </div>
    ${form || html`<${Lesson} text=${decision?.text || item.text} />`}
    ${item.diff ? html`<${Patch} diff=${item.diff} />` : html`<${Listing} code=${item.code} marked=${[line]} />`}
    ${!form && html`<div class="row">
      ${action("a", "Approve")}${action("e", "Edit")}${action("w", "Withhold")}${decision && action("u", "Undo")}
    </div>`}
  </article>`;
}

function Groups({ course, groups, decide }) {
  const [place, setPlace] = useState(() => ({ lesson: (groups.find((each) => each.suggestions.some(isOpen)) ?? groups[0]).lesson }));
  const [editing, setEditing] = useState(null); // a suggestion's key, or GROUP
  const [later, setLater] = useState(false);
  const list = useRef();
  const group = groups.find(({ lesson }) => lesson === place.lesson) ?? groups[0];
  const { lesson, suggestions, standing } = group;
  const at = Math.min(place.at ?? Math.max(0, suggestions.findIndex(isOpen)), suggestions.length - 1);
  const start = Math.max(0, Math.floor(at / PAGE) * PAGE);

  const move = (to) => (setEditing(null), setPlace({ lesson, at, ...to, focus: {} }));
  const turnTo = (next) => next && (setLater(false), move({ lesson: next.lesson, at: undefined }));
  useLayoutEffect(() => (list.current.querySelector("[aria-current=true]") ?? list.current).focus({ preventScroll: !place.focus }), [place.focus]);

  /** To the next suggestion that has no decision, in this lesson or in another. */
  function goOn(decided) {
    const isNext = (each) => isOpen(each) && !decided.includes(each);
    const ahead = suggestions.findIndex((each, index) => index > at && isNext(each));
    const index = ahead >= 0 ? ahead : suggestions.findIndex(isNext);
    const next = groups.find((each) => each !== group && each.suggestions.some(isOpen));
    index < 0 && next ? turnTo(next) : move({ at: index < 0 ? at : index });
  }
  function settle(items, state, text, standingFor) {
    decide(items, state, text, standingFor);
    state && items.some(isOpen) ? goOn(items) : move({});
  }
  const forOne = (item) => ({
    a: () => settle([item], "approved", item.decision?.text),
    e: () => setEditing(keyOf(item)),
    w: () => settle([item], "withheld"),
    u: () => settle([item], null),
  });
  const whole = later ? lesson : undefined;
  const forAll = {
    a: () => settle(suggestions.filter(isOpen), "approved", "", whole),
    e: () => setEditing(GROUP),
    w: () => settle(suggestions, "withheld", "", whole),
    u: () => settle(suggestions, null, "", standing ? lesson : undefined),
  };
  const moves = {
    j: () => move({ at: Math.min(at + 1, suggestions.length - 1) }),
    k: () => move({ at: Math.max(at - 1, 0) }),
    n: () => turnTo(groups[groups.indexOf(group) + 1]),
    p: () => turnTo(groups[groups.indexOf(group) - 1]),
  };
  function pressed(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
    const key = event.key.toLowerCase();
    const act = event.shiftKey ? forAll[key] : moves[key] ?? (!event.repeat && at >= 0 && forOne(suggestions[at])[key]);
    if (!act) return;
    event.preventDefault();
    act();
  }
  const form = (items, text, label, standingFor) => html`<${WordingForm} label=${label} text=${text} yes="Save and approve"
    save=${(typed) => settle(items, "approved", typed, standingFor)} cancel=${() => move({})} />`;
  const summary = (each) => `${each.suggestions.filter(isOpen).length} of ${each.suggestions.length} to review`;

  return html`<div class="review" onKeyDown=${pressed}>
    <div class="card groups" role="group" aria-label="Lessons">${groups.map((each) => html`
      <button type="button" aria-pressed=${each === group} onClick=${() => turnTo(each)}>
        <strong>${lessonTitle(each.lesson)}</strong><small>${summary(each)}</small>
      </button>`)}
    </div>
    <div class="card group-choice"><${Choice} label="Lesson" value=${lesson} set=${(name) => turnTo(groups.find((each) => each.lesson === name))}
      options=${groups.map((each) => [each.lesson, `${lessonTitle(each.lesson)}: ${summary(each)}`])} /></div>
    <div class="stack tight" tabindex="-1" ref=${list}>
      <section class="card stack tight" aria-label="The whole lesson">
        <div class="row"><h2>${lessonTitle(lesson)}</h2><${MarkTotals} marks=${group.marks} />
          <a class="end small" href=${link("lessons", { course, lesson })}>Reword or switch off for the course</a>
        </div>
        ${editing === GROUP
          ? form(suggestions.filter((each) => !isWithheld(each)), standing?.text || group.text, "What all these students read", whole)
          : html`<${Lesson} text=${group.text} />
            <div class="row">
              <button type="button" class="primary" onClick=${forAll.a}>Approve the rest</button>
              <button type="button" onClick=${forAll.e}>Edit all</button>
              <button type="button" onClick=${forAll.w}>Withhold all</button>
              <button type="button" onClick=${forAll.u}>Undo all</button>
            </div>`}
        <${Check} label="Decide the same for later suggestions with this lesson" checked=${later} set=${setLater} />
        ${standing && html`<p class="small">Later suggestions: <${State} decision=${standing} /></p>`}
        <small class="keys">${KEYS.map(([key, text]) => html`<span><kbd>${key}</kbd> ${text}</span> `)}<span><kbd>Shift</kbd> decides the whole lesson</span></small>
      </section>
      ${suggestions.slice(start, start + PAGE).map((item, index) => html`<${Suggestion} key=${keyOf(item) + item.imported} item=${item}
        current=${start + index === at} actions=${forOne(item)} choose=${() => setPlace((old) => ({ ...old, lesson, at: start + index }))}
        form=${editing === keyOf(item) && start + index === at && form([item], item.decision?.text || item.text, "What this student reads")} />`)}
      ${suggestions.length > PAGE && html`<div class="row">
        <button type="button" disabled=${!start} onClick=${() => move({ at: start - PAGE })}>Earlier</button>
        <span>${start + 1} to ${Math.min(start + PAGE, suggestions.length)} of ${suggestions.length}</span>
        <button type="button" disabled=${start + PAGE >= suggestions.length} onClick=${() => move({ at: start + PAGE })}>More</button>
      </div>`}
    </div>
  </div>`;
}

function Assignment({ me, course, name }) {
  const { loaded, groups, decide, saving, error } = useReview(path`v1/courses/${course}/assignments/${name}/review`);
  const all = groups?.flatMap((group) => group.suggestions);
  return html`<${Loaded} from=${loaded}>${({ required, unprepared }) => html`
    <div class="row">
      <p>${required ? "Students see only what you approve." : "Students see every suggestion that you do not withhold."}${" "}
        <a href=${link("assignments", { course, edit: name })}>Change that</a></p>
      <p class="end quiet" role="status">${all.filter(isOpen).length} of ${count(all.length, "suggestion")} to review. ${saving ? "Saving…" : "Saved."}</p>
    </div>
    <${Prepare} me=${me} course=${course} assignment=${name} unprepared=${unprepared} done=${loaded.reload} />
    <${Problem} error=${error && { message: `A decision was not saved. ${error.message}` }} />
    ${groups.length ? html`<${Groups} course=${course} groups=${groups} decide=${decide} />` : html`<p class="card empty">There is no advice to review.</p>`}`}
  <//>`;
}

export function Review({ me, course, route }) {
  const listed = useLoad(() => get(path`v1/courses/${course}/assignments`), []);
  const usable = listed.value?.filter((each) => !each.problem) ?? [];
  const name = route.assignment ?? (usable.find((each) => each.review) ?? usable[0])?.name;
  return html`<div class="row inline"><h1>Review the advice</h1>
      <div class="end"><${Choice} label="Assignment" options=${usable.map((each) => [each.name, each.title || each.name])} value=${name}
        set=${(assignment) => go("review", { course, assignment })} /></div>
    </div>
    <${Loaded} from=${listed}>
      ${() => (name ? html`<${Assignment} key=${name} me=${me} course=${course} name=${name} />` : html`<p class="card empty">There is no assignment yet.</p>`)}
    <//>`;
}
