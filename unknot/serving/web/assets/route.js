// Where the user is, as #view?course=...&assignment=..., so that reload, Back and links all work.
import { useEffect, useState } from "./vendor/libraries.js";

export function link(view, values = {}) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  return `#${view}${String(query) && `?${query}`}`;
}

export function go(view, values) {
  location.hash = link(view, values);
}

function current() {
  const [view, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), view };
}

export function useRoute() {
  const [route, setRoute] = useState(current);
  useEffect(() => addEventListener("hashchange", () => setRoute(current())), []);
  return route;
}
