// The HTTP API. URLs are relative, so the page works under any path of a reverse proxy.
import { useEffect, useState } from "./vendor/libraries.js";

const RETRY_SECONDS = 2;

export class Refusal extends Error {
  /** Status 0: the server did not answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A template tag: path`v1/courses/${name}` encodes what is put in. */
export const path = (parts, ...values) =>
  String.raw(parts, ...values.map((value) => encodeURIComponent(value ?? "")));

let user;

/** From now on the server refuses this tab's calls if its cookie is not this user's. */
export const actAs = (name) => (user = name);

/** `body` is a file, sent as it is, or a value for JSON. */
export async function call(method, url, body, more = {}) {
  const aboutSession = /^v1\/(me|session)$/.test(url);
  const headers = { ...(user && !aboutSession && { "X-Unknot-User": encodeURIComponent(user) }), ...more };
  const raw = body === undefined || body instanceof Blob;
  const response = await fetch(url, {
    method,
    headers: raw ? headers : { "Content-Type": "application/json", ...headers },
    body: raw ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Refusal(0, "The server does not answer. Nothing that you typed is lost.");
  });
  const value = await response.json().catch(() => null);
  if (response.ok) return value;
  if (response.status === 401 && !aboutSession) dispatchEvent(new Event("signed-out"));
  const said = typeof value?.detail === "string" ? value.detail : `The server answered ${response.status}`;
  const wait = response.headers.get("Retry-After");
  throw new Refusal(response.status, sentence(said) + (wait ? ` Try again in ${wait} s.` : ""));
}

export const get = (url) => call("GET", url);
export const sentence = (text) => text.replace(/^[a-z']+ /, (word) => word[0].toUpperCase() + word.slice(1)).replace(/(?<![.?!\n])$/, ".");
export const hasEnded = (job) => !["queued", "running"].includes(job.state);
export const cancel = (job) => call("POST", path`v1/jobs/${job.id}/cancel`);

const pause = () => new Promise((resume) => setTimeout(resume, RETRY_SECONDS * 1000));
const willPass = (error) => [0, 429, 502, 503, 504].includes(error.status);

/** A lost answer is asked for again under the same key, so it makes no second job. */
export async function submit(request) {
  const headers = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const send = () => call("POST", "v1/jobs", request, headers);
  return send().catch((error) => (error.status === 0 ? pause().then(send) : Promise.reject(error)));
}

/** Follows a job to its end, through dropped connections and restarts of the server. */
export function useJob(id) {
  const [known, setKnown] = useState({});
  useEffect(() => {
    let events, wanted = true;
    const tell = (news) => wanted && setKnown((old) => ({ ...(old.id === id && old), id, ...news }));

    async function follow() {
      try {
        const job = await get(path`v1/jobs/${id}`);
        tell({ job, request: job.request, offline: false });
        if (!wanted || hasEnded(job)) return;
        events = new EventSource(path`v1/jobs/${id}/events`);
        events.addEventListener("job", ({ data }) => {
          const latest = JSON.parse(data);
          tell({ job: latest });
          if (hasEnded(latest)) events.close();
        });
        events.onerror = again;
      } catch (error) {
        tell(willPass(error) ? { offline: true } : { error });
        if (willPass(error)) again();
      }
    }

    function again() {
      events?.close();
      pause().then(() => wanted && follow());
    }

    if (id) follow();
    return () => {
      wanted = false;
      events?.close();
    };
  }, [id]);
  return id && known.id === id ? known : {};
}
