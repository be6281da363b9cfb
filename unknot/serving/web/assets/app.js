// The frame of the page: signing in, the course, and the view that the address names.
import { call } from "./api.js";
import { isLaunched, launched } from "./launched.js";
import { Choice, Field, html, Loaded, Problem, useAction, useLoad } from "./parts/basics.js";
import { go, link, useRoute } from "./route.js";
import { signIn, signOut, useMe } from "./session.js";
import { render, useEffect, useRef, useState } from "./vendor/libraries.js";
import { Assignments } from "./views/assignments.js";
import { Explain } from "./views/explain.js";
import { History } from "./views/history.js";
import { Lessons } from "./views/lessons.js";
import { Link } from "./views/link.js";
import { Overview } from "./views/overview.js";
import { People } from "./views/people.js";
import { Platforms } from "./views/platforms.js";
import { Review } from "./views/review.js";
import { Runs } from "./views/runs.js";
import { Simplify } from "./views/simplify.js";
import { isMachineTranslation, speak, t } from "./words.js";

const allViews = () => [
  { name: "simplify", title: t("Simplify"), View: Simplify },
  { name: "history", title: t("My work"), View: History },
  { name: "explain", title: t("Compare"), View: Explain, follows: true },
  { name: "class", title: "Class", View: Overview, staff: true },
  { name: "review", title: "Review", View: Review, staff: true, follows: true },
  { name: "lessons", title: "Lessons", View: Lessons, staff: true },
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
    <p>${t("See a simpler version of your own Python program, one step at a time.")}</p>
    <${Field} label=${t("Your key")} type="password" required autofocus autocomplete="current-password"
      hint=${t("Your instructor gave you one. It starts with unknot_.")} value=${key} set=${setKey} />
    <${Problem} error=${action.error} />
    <button class="primary">${t("Sign in")}</button>
  </form></main>`;
}

const LaunchAgain = () => html`<main class="centred"><div class="card stack">
  <h1><${Brand} /></h1><p>${t("Open the link in your course again.")}</p>
</div></main>`;

function Frame({ me, reloadMe, course, route }) {
  const main = useRef();
  const action = useAction();
  const staff = Boolean(course) && course.role !== "student";
  const views = allViews().filter((view) => (staff || !view.staff) && (!view.when || view.when(me)));
  const view = views.find(({ name }) => name === route.view) ?? views[0];
  useEffect(() => {
    document.title = `${view.title} · Unknot`;
  }, [view.title]);

  return html`<button class="skip" onClick=${() => main.current.focus()}>${t("Skip to the content")}</button>
    <header><div class="bar">
      <${Brand} />
      <nav aria-label=${t("Views")}>${views.map((each) => html`
        <a href=${link(each.name, { course: course?.name, assignment: each.follows && route.assignment !== "/" && route.assignment })} aria-current=${each === view ? "page" : undefined}>${each.title}</a>`)}
      </nav>
      <div class="row inline account">
        ${me.courses.length > 1 && html`<${Choice} label=${t("Course")} value=${course.name}
          options=${me.courses.map(({ name }) => [name, name])} set=${(name) => go(view.name, { course: name })} />`}
        ${me.via !== "open" && html`<span class="quiet who">${me.user}</span>`}
        ${["session", "lti"].includes(me.via) && html`<button type="button" class="plain" onClick=${action.run(signOut)}>${t("Sign out")}</button>`}
      </div>
    </div></header>
    <main class="stack" lang=${view.staff || view.when ? "en" : undefined} tabindex="-1" ref=${main}>
      <${Problem} error=${action.error} />
      <${view.View} key=${course?.name} me=${me} reloadMe=${reloadMe} course=${course?.name} staff=${staff} route=${route} />
    </main>
    ${isMachineTranslation() && html`<footer class="bar quiet small">${t("A machine translated this page and its lessons. Some messages are in English.")}</footer>`}`;
}

function App() {
  const [me, route] = [useMe(), useRoute()];
  const course = me.value?.courses.find(({ name }) => name === route.course) ?? me.value?.courses[0];
  const wanted = [course?.language, launched()?.language, ...navigator.languages].filter((tag) => /^[\w-]+$/.test(tag ?? "")).join(",");
  // Without its catalogue the page is still of use, in English.
  const words = useLoad(() => call("GET", "v1/messages", undefined, { "Accept-Language": wanted }).then(speak, () => null), [wanted]);
  if (!("value" in words)) return null;
  if (me.error?.status === 401) return isLaunched() ? html`<${LaunchAgain} />` : html`<${SignIn} done=${me.reload} />`;
  if (!me.value) return html`<main class="centred"><div class="stack"><${Loaded} from=${me} /></div></main>`;
  return html`<${Frame} key=${me.value.user} me=${me.value} reloadMe=${me.reload} course=${course} route=${route} />`;
}

render(html`<${App} />`, document.getElementById("app"));
