/** Streamlit drops an event if the next one stops its run before the callback. */

export const RUNNING = "[data-test-script-state]:not([data-test-script-state=notRunning])";
const LOOK_MILLISECONDS = 400;
const MOST_REPEATS = 3;

/**
 * Send an event, and again whenever the page has come to rest without it.
 * @param {() => void} send
 * @param {() => boolean} isSettled whether it was taken, or no longer matters
 */
export async function insist(send, isSettled) {
  send();
  for (let rests = 0, repeats = 0; repeats < MOST_REPEATS;) {
    await new Promise((resolve) => setTimeout(resolve, LOOK_MILLISECONDS));
    if (isSettled()) return;
    rests = document.querySelector(RUNNING) ? 0 : rests + 1;
    if (rests < 2) continue;
    [rests, repeats] = [0, repeats + 1];
    send();
  }
}
