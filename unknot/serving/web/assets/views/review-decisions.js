// An assignment's suggestions with their decisions. A decision shows at once, and is saved in its turn.
import { call, get } from "../api.js";
import { useLoad } from "../parts/basics.js";
import { useEffect, useRef, useState } from "../vendor/libraries.js";

export const keyOf = ({ owner, id }) => `${owner}/${id}`;

export function useReview(url) {
  const turns = useRef({ made: 0, saved: 0 });
  const load = (saved) => get(url).then((review) => ({ ...review, saved }));
  const loaded = useLoad(() => load(turns.current.saved), [url]);
  const [made, setMade] = useState({}); // each holds until a load that began after it was saved
  const [{ saving, error }, setState] = useState({ saving: 0 });
  const line = useRef(Promise.resolve());
  useEffect(() => {
    const warn = (event) => saving && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [saving]);

  /** With a `lesson`, the decision also holds for its later suggestions. */
  function decide(suggestions, state, text = "", lesson) {
    if (!suggestions.length && !lesson) return;
    const body = { suggestions: suggestions.map(({ owner, id }) => ({ owner, id })), state, text, lesson };
    const turn = ++turns.current.made, decision = state && { state, text };
    setMade((old) => ({ ...old, ...Object.fromEntries(suggestions.map((each) => [keyOf(each), { turn, decision }])) }));
    setState((old) => ({ saving: old.saving + 1 }));
    line.current = line.current.then(() => call("PUT", url, body)).then(() => null, (refusal) => refusal).then((refusal) => {
      turns.current.saved = turn;
      setState((old) => ({ saving: old.saving - 1, error: refusal ?? old.error }));
      if (refusal) setMade({});
      if (refusal || lesson || !state) loaded.reload(); // only the server knows what holds now
    });
  }

  const decided = (each) => (made[keyOf(each)]?.turn > loaded.value.saved ? { ...each, decision: made[keyOf(each)].decision } : each);
  const groups = loaded.value?.groups.map((group) => ({ ...group, suggestions: group.suggestions.map(decided) }));
  return { loaded, groups, decide, saving, error };
}
