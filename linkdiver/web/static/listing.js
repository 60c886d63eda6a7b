// The explorer's list: the answer to the query in the address, a page at a time.
import { $, get, make } from "./client.js";
import { showState } from "./highlight.js";

export const list = $("#rows");
export const rows = () => list.querySelectorAll(".link");
const input = $("#query"), mistake = $("#mistake");
let asking = new AbortController(), expanded = false, shownView = "";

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

// The server has escaped the site's text, and the Content-Security-Policy would stop it in any case.
async function part(view, query) {
  const answer = await get(`/runs/${$("main").dataset.run}/rows?${view}&${query}`, { signal: asking.signal });
  const { content } = make("template", { innerHTML: answer.html });
  for (const row of content.querySelectorAll(".link")) {
    row.open = expanded;
    showState(row);
  }
  return { ...answer, content };
}

// Only the end of the whole list loads by itself, or the groups below a large one could never be reached.
function watchEnd() {
  nearby.disconnect();
  const end = $(":scope > .rest > .more", list);
  if (end) nearby.observe(end);
}

function report(error) {
  if (error.name !== "AbortError") showMistake({ error: error.message, position: error.position }, "broken");
}

export async function load() {
  asking.abort();
  const { signal } = (asking = new AbortController());
  const view = location.search.slice(1);
  list.ariaBusy = true;
  try {
    const { header, doubts, content } = await part(view, "");
    shownView = view;
    $("#count").textContent = header;
    list.replaceChildren(content);
    showMistake(doubts[0] ?? {}, "partial");
    watchEnd();
  } catch (error) {
    report(error);
  }
  if (!signal.aborted) list.ariaBusy = false;
}

async function loadMore(button) {
  button.disabled = true;
  try {
    button.parentElement.replaceWith((await part(shownView, button.dataset.query)).content);
    watchEnd();
  } catch (error) {
    button.disabled = false;
    report(error);
  }
}

export function expandAll(open) {
  expanded = open;
  for (const row of rows()) row.open = open;
}

list.addEventListener("click", ({ target }) => target.matches(".more") && loadMore(target));
list.addEventListener("toggle", ({ target }) => target.open && $(":scope > summary + .rest > .more", target)?.click(), true);
