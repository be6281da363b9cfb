// For administrators: the course systems that may send people here, and where their courses lead.
import { call, get, path } from "../api.js";
import { useDraft } from "../drafts.js";
import { Choice, Field, html, Loaded, Problem, Table, useAction, useLoad } from "../parts/basics.js";
import { Sample } from "../parts/tests.js";
import { useEffect, useRef } from "../vendor/libraries.js";

const ADDRESSES = { "Launch and redirect address": "lti/launch", "Login address": "lti/login", "Public key set": "lti/keys" };
const BLANK = { name: "", issuer: "", client_id: "", deployments: "", auth_url: "", keys: "", sites: "", course: "" };

const listIn = (text) => text.split(/[\s,]+/).filter(Boolean);

const toForm = (name, platform) => ({
  ...platform, name, exists: true, course: platform.course ?? "", keys: platform.keys_url ?? platform.keys,
  deployments: platform.deployments.join(", "), sites: platform.sites.join(", "),
});

const fromForm = ({ issuer, client_id, deployments, auth_url, keys, sites, course }) => ({
  issuer, client_id, auth_url, deployments: listIn(deployments), sites: listIn(sites), course: course || null,
  [/^\s*https?:/.test(keys) ? "keys_url" : "keys"]: keys.trim(),
});

function Registration({ form, set, courses, save }) {
  const field = (key, label, more) => html`<${Field} label=${label} required value=${form[key]} spellcheck=${false}
    set=${(value) => set({ ...form, [key]: value })} ...${more} />`;
  const element = useRef();
  useEffect(() => element.current.elements[0].focus(), []);
  return html`<form class="card stack" aria-label="Registration" ref=${element} onSubmit=${save}>
    <h2>${form.exists ? `Change ${form.name}` : "Register a course system"}</h2>
    <div class="columns">
      ${field("name", "Name", { hint: "Your own name for it.", readonly: form.exists })}
      ${field("issuer", "Issuer", { hint: "Moodle calls it the platform ID." })}
      ${field("client_id", "Client ID")}
      ${field("deployments", "Deployment IDs", { hint: "Separate them with commas." })}
      ${field("auth_url", "Authentication address", { type: "url" })}
      ${field("sites", "Other sites", { required: false, hint: "Where people use it, if that is another site, as in hosted Canvas." })}
    </div>
    ${field("keys", "Its public keys", { as: "textarea", rows: 3, class: "mono", hint: "The address of its key set. If this server cannot reach that, paste the key set, or a key in PEM." })}
    <${Choice} label="Its courses lead to" value=${form.course} set=${(course) => set({ ...form, course })}
      hint="Choose a course only if the tool is installed in that course alone. Whoever teaches where it is installed will teach here."
      options=${[["", "What I connect each to"], ...courses]} />
    <div class="row"><button class="primary">Save</button><button type="button" onClick=${() => set(null)}>Cancel</button></div>
  </form>`;
}

export function Platforms({ me }) {
  const found = useLoad(() => get("v1/lti/platforms"), []);
  const [form, setForm] = useDraft(["platform"], null);
  const action = useAction();
  const change = (work) => action.run((event) => work(event).finally(found.reload));
  const url = (name) => path`v1/lti/platforms/${name}`;
  const courses = me.courses.map(({ name }) => [name, name]);

  const save = change(async () => {
    if (!form.exists && Object.hasOwn(found.value.platforms, form.name.trim().toLowerCase())) throw new Error(`There is a course system called ${form.name} already.`);
    await call("PUT", url(form.name), fromForm(form));
    setForm(null);
    return `Saved ${form.name}.`;
  });
  const remove = (name) => change(async () => {
    if (confirm(`Remove ${name}? Its links stop working. Its people's accounts and work stay.`)) await call("DELETE", url(name));
  });
  const platformRow = ([name, platform]) => [name, platform.issuer, platform.client_id, html`<div class="row">
    <button type="button" class="plain" aria-label="Change ${name}" onClick=${() => setForm(toForm(name, platform))}>Change</button>
    <button type="button" class="plain danger" aria-label="Remove ${name}" onClick=${remove(name)}>Remove</button>
  </div>`];
  const contextRow = ({ platform, id, title, course }) => {
    const connect = (chosen) => change(async () => {
      await call("PUT", `${url(platform)}/courses`, { context: id, course: chosen || null });
      return `Saved where ${title || id} leads.`;
    })();
    const otherwise = found.value.platforms[platform].course;
    return [title || id, platform, id, html`<div class="inline"><${Choice} label=${html`<span class="spoken">${title || id} leads to</span>`}
      value=${course ?? ""} set=${connect} options=${[["", otherwise ? `${otherwise}, as registered` : "Not connected"], ...courses]} /></div>`];
  };

  return html`<div class="row"><h1>Course systems</h1>
      <button type="button" class="end" onClick=${() => setForm(BLANK)}>Register one</button>
    </div>
    <${Problem} error=${action.error} />
    ${action.value && html`<p class="notice good" role="status">${action.value}</p>`}
    ${form && html`<${Registration} form=${form} set=${setForm} courses=${courses} save=${save} />`}
    <${Loaded} from=${found}>${({ platforms, contexts, public_key: publicKey }) => html`
      <section class="card"><${Table} label="Course systems" columns=${["Name", "Issuer", "Client ID", "Actions"]}
        rows=${Object.entries(platforms).map(platformRow)} empty="None is registered. With one, people come in by a link and need no key." /></section>
      <section class="card stack tight"><h2>Their courses</h2>
        <${Table} label="Their courses" columns=${["Course", "System", "ID", "Leads to"]} rows=${contexts.map(contextRow)}
          empty="A course is listed here once somebody has opened Unknot from it." />
      </section>
      <section class="card stack tight"><h2>What to enter in the course system</h2>
        ${Object.entries(ADDRESSES).map(([label, route]) => html`<${Sample} label=${label} text=${new URL(route, location).href} />`)}
        <details class="prose"><summary>The public key, for a system that cannot fetch it</summary><pre>${publicKey}</pre></details>
      </section>`}
    <//>`;
}
