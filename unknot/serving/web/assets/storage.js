// The tab's storage. A browser may deny it to a frame, and then nothing outlasts a reload.

function open() {
  try {
    return window.sessionStorage;
  } catch {
    return null;
  }
}

export const storage = open();
