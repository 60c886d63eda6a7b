// The explorer's list: the answer to the query in the address, a page at a time.
import { $, get, make } from "./client.js";
import { showState } from "./highlight.js";
import { page, searchFor } from "./view.js";

export const list = $("#rows");
export const rows = () => list.querySelectorAll(".link");
export let shown = {}; // This is the answer that the list shows.
const input = $("#query"), mistake = $("#mistake");
let asking = new AbortController(), expanded = false;

const nearby = new IntersectionObserver(
  (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && target.click()),
  { rootMargin: "600px" },
);

function showMistake({ error, position }, tone) {
  mistake.className = `banner ${tone}`;
  mistake.hidden = !error;
  input.ariaInvalid = Boolean(error && position);
  if (!position) return mistake.replaceChildren(error ?? "");
  const letters = [...(new URLSearchParams(location.search).get("q") ?? "")]; // the server counts code points
  const [, word, after] = letters.slice(position - 1).join("").match(/^(\S*)(.*)$/s);
  const excerpt = make("code", {}, letters.slice(0, position - 1).join(""), make("mark", {}, word), after);
  mistake.replaceChildren(excerpt, `Position ${position}: ${error}`);
}

function showHints(hints) {
  const offer = (q) => make("a", { className: "ask", href: searchFor({ q }) }, make("code", {}, q));
  $("#hints").replaceChildren(...hints.map(({ sentence, query }) => make("p", { className: "banner plain" }, sentence, " ", query ? offer(query) : "")));
}

function showControls({ header, hints, unfetched, pressed, grouping }) {
  $("#count").textContent = header;
  $("#unfetched").hidden = !unfetched;
  showHints(hints);
  for (const chip of document.querySelectorAll("button.chip")) chip.ariaPressed = pressed.includes(chip.value);
  const menu = $("#group");
  menu.value = [...menu.options].some(({ value }) => value === grouping) ? grouping : "other";
}

// The server has escaped the site's text, and the Content-Security-Policy would stop it in any case.
async function part(search, more = "") {
  const answer = await get(`/runs/${page.run}/rows${search || "?"}&${more}`, { signal: asking.signal });
  const { content } = make("template", { innerHTML: answer.html });
  content.querySelectorAll(".link").forEach(showState);
  if (expanded) for (const details of content.querySelectorAll("details")) details.open = true;
  return { ...answer, content };
}

// What loads by itself, once it is near the screen, is the start of each open group and the end of the whole list.
// If the end of a group did too, the groups below a large one could never be reached.
function watch() {
  nearby.disconnect();
  for (const button of list.querySelectorAll(":scope > .rest > .more, [open] > summary + .rest > .more")) nearby.observe(button);
}

function report(error) {
  if (error.status === 404) location.reload(); // The run has been deleted, and its address now offers the latest.
  else if (error.name !== "AbortError") showMistake({ error: error.message, position: error.position }, "broken");
}

// Tells whether the query was answered, and had no doubtful part.
export async function load() {
  asking.abort();
  const { signal } = (asking = new AbortController());
  const view = new URLSearchParams(location.search);
  list.ariaBusy = true;
  try {
    const answer = await part(location.search);
    shown = { ...answer, search: searchFor({ q: answer.query, sort: view.get("sort") }) };
    if (input.value === view.get("q") && input.value !== answer.query) input.value = answer.query; // It was an address.
    list.replaceChildren(answer.content);
    showControls(answer);
    showMistake(answer.doubts[0] ?? {}, "partial");
    watch();
    return !answer.doubts.length;
  } catch (error) {
    if (!signal.aborted) showHints([]);
    report(error);
    return false;
  } finally {
    if (!signal.aborted) list.ariaBusy = false;
  }
}

async function loadMore(button) {
  button.disabled = true;
  try {
    button.parentElement.replaceWith((await part(shown.search, button.dataset.query)).content);
    watch();
  } catch (error) {
    button.disabled = false;
    report(error);
  }
}

export function expandAll(open) {
  expanded = open;
  for (const details of list.querySelectorAll("details")) details.open = open;
}

list.addEventListener("click", ({ target }) => target.matches(".more") && loadMore(target));
list.addEventListener("toggle", ({ target }) => {
  const first = target.open && $(":scope > summary + .rest > .more", target);
  if (first) nearby.observe(first);
}, true);
