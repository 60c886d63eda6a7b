// Talks to the server, and the few things that every page needs.

export const $ = (selector, within = document) => within.querySelector(selector);
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// A site's text only ever becomes a text node.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function show(banner, message) {
  banner.textContent = message ?? "";
  banner.hidden = !message;
}

const NO_ANSWER = "The server does not answer. Is linkdiver still running?";

// An error has the server's `message` and `status`, and whatever else it told, such as a query's `position`.
export async function request(path, { headers, ...options } = {}) {
  const unanswered = (error) => {
    throw error.name === "AbortError" ? error : new Error(NO_ANSWER);
  };
  const reply = await fetch(path, { ...options, headers: { Accept: "application/json", ...headers } }).catch(unanswered);
  if (reply.ok) return reply.json().catch(unanswered);
  const { error, ...details } = await reply.json().catch(() => ({}));
  const message = error ?? (reply.status === 413 ? "That is too large to send." : `The server answered ${reply.status}.`);
  throw Object.assign(new Error(message), details, { status: reply.status });
}

// If the sign-in has lapsed, the user is asked for the token, and the page stays as it is.
export async function get(path, options) {
  for (;;) {
    try {
      return await request(path, options);
    } catch (error) {
      if (error.status !== 401) throw error;
      await (await import("./dialogs.js")).signInAgain();
    }
  }
}

// If a run is to be repeated and the server no longer has its login, the user is asked for that, and the answer
// has it as `login`.
export async function post(path, body = {}, headers = {}) {
  const send = (more) =>
    get(path, { method: "POST", body: JSON.stringify({ ...body, ...more }), headers: { "Content-Type": "application/json", ...headers } });
  try {
    return await send();
  } catch (error) {
    if (!error.needs_headers) throw error;
    return (await import("./dialogs.js")).withLogin(error.needs_headers, async (login) => ({ ...(await send(login)), login }));
  }
}

// Shows a message at the foot of the window, until the next call.
export function tell(message) {
  const banner = $("#told") ?? document.body.appendChild(make("p", { id: "told", className: "banner partial", role: "status" }));
  show(banner, message?.replace(/^./, (first) => first.toUpperCase()));
}

// A control that starts a run stays disabled until the next page has come, so that a second click starts nothing.
export async function startOnce(control, start, view) {
  control.disabled = true;
  try {
    const run = await start();
    addEventListener("pageshow", () => (control.disabled = false), { once: true });
    location.assign(`/runs/${run.id}${view}`);
  } catch (error) {
    control.disabled = false;
    throw error;
  }
}

const POLL_MILLISECONDS = 200, RETRY_MILLISECONDS = 1000, PATIENCE_MILLISECONDS = 30_000;
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

// Only a run that does not exist, or cannot be read, ends this. Anything else may pass, as a restart does.
async function poll(path) {
  for (let failures = 0; ; failures++) {
    try {
      const run = await get(path, { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
      if (failures) tell();
      return run;
    } catch (error) {
      const isFinal = [400, 404].includes(error.status);
      tell(failures && !isFinal ? `${error.message} Trying again…` : null);
      if (isFinal) throw error;
      await pause(failures ? RETRY_MILLISECONDS : POLL_MILLISECONDS);
    }
  }
}

// Calls `onUpdate` with the run, which holds only the answers that are new, until it is over.
export async function follow(id, onUpdate = () => {}) {
  for (let since = 0; ; ) {
    const run = await poll(`/api/runs/${id}?since=${since}`);
    since += run.answers.length;
    onUpdate(run);
    if (!["queued", "running"].includes(run.stage)) return run;
    await pause(POLL_MILLISECONDS);
  }
}
