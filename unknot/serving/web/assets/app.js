// The frame of the page: signing in, the course, and the view that the address names.
import { isLaunched, launched } from "./launched.js";
import { Choice, Field, html, Loaded, Problem, useAction } from "./parts/basics.js";
import { go, link, useRoute } from "./route.js";
import { signIn, signOut, useMe } from "./session.js";
import { render, useEffect, useRef, useState } from "./vendor/libraries.js";
import { Assignments } from "./views/assignments.js";
import { Explain } from "./views/explain.js";
import { History } from "./views/history.js";
import { Link } from "./views/link.js";
import { Overview } from "./views/overview.js";
import { People } from "./views/people.js";
import { Platforms } from "./views/platforms.js";
import { Runs } from "./views/runs.js";
import { Simplify } from "./views/simplify.js";

const VIEWS = [
  { name: "simplify", title: "Simplify", View: Simplify },
  { name: "history", title: "My work", View: History },
  { name: "explain", title: "Compare", View: Explain },
  { name: "class", title: "Class", View: Overview, staff: true },
  { name: "assignments", title: "Assignments", View: Assignments, staff: true },
  { name: "runs", title: "Runs", View: Runs, staff: true },
  { name: "people", title: "People", View: People, staff: true },
  { name: "platforms", title: "Course systems", View: Platforms, when: (me) => me.administrator },
  { name: "link", title: "Add the link", View: Link, when: () => launched()?.choosing },
];

const Brand = () => html`<span class="brand"><img src="assets/icon.svg" alt="" width="28" height="28" />Unknot</span>`;

function SignIn({ done }) {
  const [key, setKey] = useState("");
  const action = useAction();
  const submit = action.run(() => signIn(key.trim()).then(done));
  return html`<main class="centred"><form class="card stack" onSubmit=${submit}>
    <h1><${Brand} /></h1>
    <p>See a simpler version of your own Python program, one step at a time.</p>
    <${Field} label="Your key" type="password" required autofocus autocomplete="current-password"
      hint="Your instructor gave you one. It starts with unknot_." value=${key} set=${setKey} />
    <${Problem} error=${action.error} />
    <button class="primary">Sign in</button>
  </form></main>`;
}

const LaunchAgain = () => html`<main class="centred"><div class="card stack">
  <h1><${Brand} /></h1><p>Open the link in your course again.</p>
</div></main>`;

function Frame({ me, reloadMe }) {
  const route = useRoute();
  const main = useRef();
  const action = useAction();
  const course = me.courses.find(({ name }) => name === route.course) ?? me.courses[0];
  const staff = Boolean(course) && course.role !== "student";
  const views = VIEWS.filter((view) => (staff || !view.staff) && (!view.when || view.when(me)));
  const view = views.find(({ name }) => name === route.view) ?? views[0];
  useEffect(() => {
    document.title = `${view.title} · Unknot`;
  }, [view]);

  return html`<button class="skip" onClick=${() => main.current.focus()}>Skip to the content</button>
    <header><div class="bar">
      <${Brand} />
      <nav aria-label="Views">${views.map((each) => html`
        <a href=${link(each.name, { course: course?.name })} aria-current=${each === view ? "page" : undefined}>${each.title}</a>`)}
      </nav>
      <div class="row inline account">
        ${me.courses.length > 1 && html`<${Choice} label="Course" value=${course.name}
          options=${me.courses.map(({ name }) => [name, name])} set=${(name) => go(view.name, { course: name })} />`}
        ${me.via !== "open" && html`<span class="quiet who">${me.user}</span>`}
        ${["session", "lti"].includes(me.via) && html`<button type="button" class="plain" onClick=${action.run(signOut)}>Sign out</button>`}
      </div>
    </div></header>
    <main class="stack" tabindex="-1" ref=${main}>
      <${Problem} error=${action.error} />
      <${view.View} key=${course?.name} me=${me} reloadMe=${reloadMe} course=${course?.name} staff=${staff} route=${route} />
    </main>`;
}

function App() {
  const me = useMe();
  if (me.error?.status === 401) return isLaunched() ? html`<${LaunchAgain} />` : html`<${SignIn} done=${me.reload} />`;
  if (!me.value) return html`<main class="centred"><div class="stack"><${Loaded} from=${me} /></div></main>`;
  return html`<${Frame} key=${me.value.user} me=${me.value} reloadMe=${me.reload} />`;
}

render(html`<${App} />`, document.getElementById("app"));
