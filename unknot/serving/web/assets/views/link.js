// An instructor chooses what a new link in their course system leads to.
import { call, get, path } from "../api.js";
import { html, Loaded, Problem, useAction, useLoad } from "../parts/basics.js";

function post(url, fields) {
  const form = Object.assign(document.createElement("form"), { method: "post", action: url, hidden: true });
  form.append(...Object.entries(fields).map(([name, value]) => Object.assign(document.createElement("input"), { name, value })));
  document.body.appendChild(form).submit();
}

export function Link({ course }) {
  const listed = useLoad(() => get(path`v1/courses/${course}/assignments`), []);
  const action = useAction();
  const choice = (assignment, label) => html`<button type="button" onClick=${action.run(async () => {
    const { url, jwt } = await call("POST", "v1/lti/link", { assignment });
    post(url, { JWT: jwt });
  })}>${label}</button>`;
  return html`<section class="card stack tight">
    <h1>Which assignment does the link open?</h1>
    <${Problem} error=${action.error} />
    <${Loaded} from=${listed}>${(found) => found.filter((each) => !each.problem).map((each) => choice(each.name, each.title || each.name))}<//>
    ${choice(null, "Let students choose")}
  </section>`;
}
