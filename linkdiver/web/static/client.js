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

// An error has the server's `message` and `status`, and for a query its `position`.
export async function get(path, { headers, ...options } = {}) {
  const reply = await fetch(path, { ...options, headers: { Accept: "application/json", ...headers } }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Is linkdiver still running?");
  });
  const answer = await reply.json().catch(() => ({}));
  if (reply.ok) return answer;
  const error = new Error(answer.error ?? `The server answered ${reply.status}.`);
  throw Object.assign(error, { status: reply.status, position: answer.position });
}

export const post = (path, body = {}, headers = {}) =>
  get(path, { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json", ...headers } });

const POLL_MILLISECONDS = 200;

// Calls `onUpdate` with the run, which holds only the answers that are new, until it is over.
export async function follow(id, onUpdate = () => {}) {
  for (let since = 0; ; ) {
    const run = await get(`/api/runs/${id}?since=${since}`);
    since += run.answers.length;
    onUpdate(run);
    if (!["queued", "running"].includes(run.stage)) return run;
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
  }
}
