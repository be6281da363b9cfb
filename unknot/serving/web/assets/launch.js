// The way in from a course system. The login leaves a proof in this browser, and the launch needs it.
import { call, sentence } from "./api.js";
import { keepLaunch } from "./launched.js";
import { html } from "./parts/basics.js";
import { link } from "./route.js";
import { storage } from "./storage.js";
import { render } from "./vendor/libraries.js";

const PROOF_SECONDS = 600;
const root = document.getElementById("app");
const show = (content) => render(html`<main class="centred"><div class="card stack"><h1>Unknot</h1>${content}</div></main>`, root);

// A browser that denies a frame its storage and its cookies may still allow a partitioned cookie.
function setCookie(state, proof, seconds) {
  document.cookie = `${state}=${proof}; Max-Age=${seconds}; Path=${new URL(".", location).pathname}; SameSite=None; Secure; Partitioned`;
}

const readProof = (state) =>
  storage ? storage.getItem(state) : document.cookie.split("; ").find((each) => each.startsWith(`${state}=`))?.split("=")[1];

function logIn({ url, state, proof }, parameters) {
  storage ? storage.setItem(state, proof) : setCookie(state, proof, PROOF_SECONDS);
  if (readProof(state) === proof) return location.replace(url);
  show(html`<p>Your browser lets Unknot keep nothing inside this page.</p>
    <a class="button primary" target="_blank" href="login?${new URLSearchParams(parameters)}">Open Unknot in a new tab</a>`);
}

/** The page takes over in this same document, which may be the only place that the token can be kept. */
async function enter(launch) {
  const proof = /^state-[\w-]+$/.test(launch.state) && readProof(launch.state);
  if (!proof) throw new Error("This launch has been used, or began in another browser.");
  storage ? storage.removeItem(launch.state) : setCookie(launch.state, "", 0);
  const arrival = await call("POST", "../v1/lti/session", { ...launch, proof });
  keepLaunch(arrival);
  const { course, assignment, choosing } = arrival;
  history.replaceState(null, "", `../lti${link(choosing ? "link" : "simplify", { course, assignment })}`);
  await import("./app.js");
}

try {
  const step = JSON.parse(root.dataset.step);
  delete root.dataset.step;
  if (step.problem) throw new Error(sentence(step.problem));
  await (step.login ? logIn(step.login, step.parameters) : enter(step.launch));
} catch (error) {
  show(html`<p class="notice bad" role="alert">${error.message}</p><p>Open the link in your course again.</p>`);
}
