// The session of somebody who came by a link in their course system. It needs no cookie.
import { storage } from "./storage.js";

const KEY = "launch";
let arrival;

export const isLaunched = () => /\/lti$/.test(location.pathname);

/** What the server answered to the launch, or null. */
export const launched = () => (arrival ??= isLaunched() ? JSON.parse(storage?.getItem(KEY) ?? null) : null);

export function keepLaunch(given) {
  arrival = given;
  storage?.setItem(KEY, JSON.stringify(given));
}
