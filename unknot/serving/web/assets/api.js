// The HTTP API. URLs are relative, so the page works under any path of a reverse proxy.
import { launched } from "./launched.js";
import { useEffect, useState } from "./vendor/libraries.js";
import { language, t } from "./words.js";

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

const everyCall = () => ({ "Accept-Language": language(), ...(launched() && { Authorization: `Bearer ${launched().token}` }) });

/** For what is not JSON. A link or an `EventSource` could not send a launch's token. */
export async function open(url, signal) {
  const response = await fetch(url, { headers: everyCall(), signal });
  if (!response.ok) throw new Refusal(response.status, `The server answered ${response.status}.`);
  return response;
}

/** The data of each server-sent event. */
async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let read, rest = ""; !(read = await reader.read()).done; ) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    yield* lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice("data:".length)));
  }
}

/** `body` is a file, sent as it is, or a value for JSON. */
export async function call(method, url, body, more = {}) {
  const aboutSession = /^v1\/(me|session)$/.test(url);
  const headers = { ...everyCall(), ...(user && !aboutSession && { "X-Unknot-User": encodeURIComponent(user) }), ...more };
  const raw = body === undefined || body instanceof Blob;
  const response = await fetch(url, {
    method,
    headers: raw ? headers : { "Content-Type": "application/json", ...headers },
    body: raw ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Refusal(0, t("The server does not answer. Nothing that you typed is lost."));
  });
  const value = await response.json().catch(() => null);
  if (response.ok) return value;
  if (response.status === 401 && !aboutSession) dispatchEvent(new Event("signed-out"));
  const said = typeof value?.detail === "string" ? value.detail : `The server answered ${response.status}`;
  const wait = response.headers.get("Retry-After");
  throw new Refusal(response.status, sentence(said) + (wait ? ` ${t("Try again in {n} s.", { n: wait })}` : ""));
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

/** Follows a job to its end, through dropped connections and restarts. `reveal` asks for what practice holds back. */
export function useJob(id, reveal = false) {
  const [known, setKnown] = useState({});
  useEffect(() => {
    const query = reveal ? "?reveal=true" : "";
    const following = new AbortController();
    const { signal } = following;
    const tell = (news) => signal.aborted || setKnown((old) => ({ ...(old.id === id && old), id, ...news }));

    /** Whether there is no more to wait for. */
    async function listen() {
      let job = await get(path`v1/jobs/${id}` + query);
      tell({ job, request: job.request, offline: false });
      if (hasEnded(job)) return true;
      try {
        for await (job of eventsOf(await open(path`v1/jobs/${id}/events` + query, signal))) tell({ job });
      } catch {
        return false; // the next look at the job says what is wrong
      }
      return hasEnded(job);
    }

    async function follow() {
      const over = await listen().catch((error) => (tell(willPass(error) ? { offline: true } : { error }), !willPass(error)));
      if (!over) pause().then(() => signal.aborted || follow());
    }

    if (id) follow();
    return () => following.abort();
  }, [id, reveal]);
  return id && known.id === id ? known : {};
}
