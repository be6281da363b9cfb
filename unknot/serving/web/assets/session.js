// Who is signed in. All tabs share one cookie, so each must notice when it becomes somebody else's.
import { actAs, call, get, Refusal } from "./api.js";
import { claimDrafts, forgetDrafts, hasUnsaved } from "./drafts.js";
import { isLaunched, keepLaunch, launched } from "./launched.js";
import { useLoad } from "./parts/basics.js";
import { useEffect } from "./vendor/libraries.js";
import { t } from "./words.js";

// A launch has its own token, which no other tab can change.
const otherTabs = isLaunched() ? null : new BroadcastChannel(new URL(".", location).pathname);

function startAfresh() {
  forgetDrafts();
  isLaunched() ? location.reload() : location.replace(".");
}

export async function signIn(key) {
  await call("POST", "v1/session", { key });
  otherTabs.postMessage("signed-in");
}

export async function signOut() {
  if (hasUnsaved() && !confirm(t("This tab holds work or keys that you have not saved. Sign out and lose them?"))) return;
  await call("DELETE", isLaunched() ? "v1/lti/session" : "v1/session");
  otherTabs?.postMessage("signed-out");
  startAfresh();
}

async function loadMe() {
  const arrival = launched();
  if (isLaunched() && !arrival) throw new Refusal(401, "There is no launch."); // a cookie is not for frames
  const me = await get("v1/me");
  if (claimDrafts(me)) arrival ? keepLaunch(arrival) : location.replace("#");
  actAs(me.user);
  return me;
}

/** As `useLoad` gives it. */
export function useMe() {
  const me = useLoad(loadMe, []);
  useEffect(() => {
    // A tab that slept has missed the other tabs' messages. A server that is away changes nothing.
    const check = () => get("v1/me").then(
      ({ user }) => user !== me.value?.user && me.reload(),
      ({ status }) => status === 401 && me.value && me.reload(),
    );
    const listening = new AbortController();
    const on = (target, event, listener) => target?.addEventListener(event, listener, { signal: listening.signal });
    on(otherTabs, "message", ({ data }) => (data === "signed-out" ? startAfresh() : check()));
    on(window, "signed-out", me.reload);
    on(window, "focus", check);
    on(document, "visibilitychange", () => document.hidden || check());
    return () => listening.abort();
  }, [me.value?.user]);
  return me;
}
