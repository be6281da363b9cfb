// An assignment's suggestions with their decisions. A decision shows at once, and is saved in its turn.
import { call, get } from "../api.js";
import { useLoad } from "../parts/basics.js";
import { useEffect, useRef, useState } from "../vendor/libraries.js";

export const keyOf = ({ owner, id }) => `${owner}/${id}`;

export function useReview(url) {
  const loaded = useLoad(() => get(url), [url]);
  const [made, setMade] = useState({}); // since the load that is on show began
  const [{ saving, error }, setState] = useState({ saving: 0 });
  const line = useRef(Promise.resolve());
  useEffect(() => void (saving || setMade({})), [loaded.value]);
  useEffect(() => {
    const warn = (event) => saving && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [saving]);

  /** With a `lesson`, the decision also holds for its later suggestions. */
  function decide(suggestions, state, text = "", lesson) {
    if (!suggestions.length && !lesson) return;
    const body = { suggestions: suggestions.map(({ owner, id }) => ({ owner, id })), state, text, lesson };
    setMade((old) => ({ ...old, ...Object.fromEntries(suggestions.map((each) => [keyOf(each), state && { state, text }])) }));
    setState((old) => ({ saving: old.saving + 1 }));
    line.current = line.current.then(() => call("PUT", url, body)).then(() => null, (refusal) => refusal).then((refusal) => {
      setState((old) => ({ saving: old.saving - 1, error: refusal ?? old.error }));
      if (refusal) setMade({});
      if (refusal || lesson || !state) loaded.reload(); // only the server knows what holds now
    });
  }

  const decided = (each) => (keyOf(each) in made ? { ...each, decision: made[keyOf(each)] } : each);
  const groups = loaded.value?.groups.map((group) => ({ ...group, suggestions: group.suggestions.map(decided) }));
  return { loaded, groups, decide, saving, error };
}
