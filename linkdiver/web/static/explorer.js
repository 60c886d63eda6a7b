// The explorer's controls.
import { $, follow, make, post, show } from "./client.js";
import { complete } from "./completion.js";
import { findInPage, showState, toggle } from "./highlight.js";
import { expandAll, list, load, rows } from "./listing.js";

const NOTICE_MILLISECONDS = 8000, MOST_REDIRECTS = 20;
const page = $("main").dataset, input = $("#query"), sort = $("#sort"), fetchButton = $("#fetch");
let noticeTimer;

function notify(error) {
  show($("#notice"), error.message);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => show($("#notice")), NOTICE_MILLISECONDS);
}

function readAddress() {
  const view = new URLSearchParams(location.search);
  [input.value, sort.value] = [view.get("q") ?? "", view.get("sort") ?? ""];
  showLines();
  return load();
}

function apply() {
  const view = new URLSearchParams([["q", input.value], ["sort", sort.value]].filter(([, value]) => value));
  if (`${view}` !== location.search.slice(1)) history.pushState(null, "", view.size ? `?${view}` : location.pathname);
  readAddress();
}

// A JSON string is a TOML string too, but for DEL.
function showLines() {
  const quoted = (text) => JSON.stringify(text.toWellFormed()).replaceAll("\x7f", "\\u007f");
  $("#lines").textContent = `[queries]\n${quoted($("#title").value)} = ${quoted(input.value.trim())}`;
}

async function fetchLinks() {
  fetchButton.disabled = true;
  const known = new Map();
  const run = await follow((await post(`/api/runs/${page.run}/fetch`)).id, ({ answers }) => {
    for (const answer of answers) known.set(answer.url, answer);
    for (const row of rows()) fillStatus(row, known);
  });
  if (!run.result) throw new Error(run.error ?? "Fetching was cancelled.");
  // The judged links are a new run, which the query can now ask about statuses.
  page.run = run.id;
  history.replaceState(null, "", `/runs/${run.id}/explorer${location.search}`);
  $("#save").href = `/api/runs/${run.id}/links.csv`;
  const nameOf = ({ dataset }) => `${dataset.element} ${dataset.url}`;
  const open = new Set([...rows()].filter((row) => row.open).map(nameOf));
  await load();
  for (const row of rows()) row.open = open.has(nameOf(row));
  if (run.result.gaps.length) throw new Error(run.result.gaps.join(" "));
}

function fillStatus(row, known) {
  let answer = known.get(row.dataset.url.split("#")[0]);
  for (let hops = 0; answer?.leads_on && hops < MOST_REDIRECTS; hops++) answer = known.get(answer.leads_on.split("#")[0]);
  const status = $(".status", row), code = answer?.status_code ?? null;
  if (code === null || status.firstChild) return;
  status.append(make("span", { className: `badge code ${code >= 200 && code < 300 ? "ok" : "broken"}` }, code));
}

const goTo = (run, view = "") => location.assign(`/runs/${run.id}/explorer${view}`);
const ACTIONS = {
  "#expand": () => expandAll(true),
  "#collapse": () => expandAll(false),
  "#fetch": fetchLinks,
  "#refresh": async () => goTo(await post(`/api/runs/${page.run}/refresh`), location.search),
  "#keep": (_, button) => (button.ariaExpanded = !$("#saving").toggleAttribute("hidden")),
  ".dive": async (row) => goTo(await post("/api/dives", { url: row.dataset.url })),
  ".read": (row, button) => waitFor(button, findInPage(row)),
  ".highlight": (row, button) => waitFor(button, toggle(row)).finally(() => rows().forEach(showState)),
};

async function waitFor(button, work) {
  button.disabled = true;
  await work.finally(() => (button.disabled = false));
}

document.addEventListener("click", async ({ target }) => {
  const selector = Object.keys(ACTIONS).find((each) => target.matches(each));
  try {
    await ACTIONS[selector]?.(target.closest(".link"), target);
  } catch (error) {
    notify(error);
  }
});

function remembered(checkbox, act) {
  const key = `linkdiver-${checkbox.id}`;
  checkbox.checked = localStorage.getItem(key) === "true";
  checkbox.addEventListener("change", () => {
    localStorage.setItem(key, checkbox.checked);
    act(checkbox.checked);
  });
  act(checkbox.checked);
}

complete(input, $("#completions"));
$("#ask").addEventListener("submit", (event) => {
  event.preventDefault();
  if (/(^|\s)approx:/.test(input.value)) sort.value = ""; // an order from the menu would overrule it
  apply();
});
sort.addEventListener("change", apply);
for (const field of [input, $("#title")]) field.addEventListener("input", showLines);
addEventListener("popstate", readAddress);
remembered($("#sources"), (on) => list.classList.toggle("with-sources", on));
remembered($("#auto-fetch"), (on) => on && fetchButton.click());
readAddress();
