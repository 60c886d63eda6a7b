// The explorer's controls.
import { $, post, tell } from "./client.js";
import { complete } from "./completion.js";
import { fetchLinks } from "./fetching.js";
import { readElement, showState, toggle } from "./highlight.js";
import { expandAll, list, load, rows, shown } from "./listing.js";
import { listSaved, offerSaving, removeSaved } from "./saving.js";
import { addressOf, nameRunInAddress, page, searchFor } from "./view.js";

const NOTICE_MILLISECONDS = 8000;
const input = $("#query"), sort = $("#sort"), group = $("#group"), fetchButton = $("#fetch");
let noticeTimer;

function notify(error) {
  tell(error.message);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(tell, NOTICE_MILLISECONDS);
}

function readAddress() {
  const view = new URLSearchParams(location.search);
  [input.value, sort.value] = [view.get("q") ?? "", view.get("sort") ?? ""];
  offerSaving();
  return load();
}

function go(search) {
  if (search !== location.search) history.pushState(null, "", addressOf(search));
  return readAddress();
}

const apply = (q) => go(searchFor({ q, sort: sort.value }));

// Only a query that has just been answered without a doubt is offered.
async function openSaving(button) {
  if (button.ariaExpanded === "true") return offerSaving();
  if (await apply(input.value)) offerSaving(shown.query);
  else input.focus();
}

const goTo = async (starting, search = "") => location.assign(addressOf(search, (await starting).id));
const ACTIONS = {
  "#expand": () => expandAll(true),
  "#collapse": () => expandAll(false),
  "#fetch, #unfetched button": fetchLinks,
  "#refresh": (_, button) => waitFor(button, goTo(post(`/api/runs/${page.run}/refresh`), location.search)),
  "#keep": (_, button) => openSaving(button),
  ".remove": (_, button) => removeSaved(button),
  "button.chip": (_, { value }) => apply(shown.toggled?.[value] ?? value),
  ".dive": (row, button) => waitFor(button, goTo(post("/api/dives", { url: row.dataset.url }))),
  ".read": (row, button) => waitFor(button, readElement(row)),
  ".highlight": (row, button) => waitFor(button, toggle(row)).finally(() => rows().forEach(showState)),
};

// A busy button takes no second click. A disabled one would lose the keyboard's focus.
async function waitFor(button, work) {
  button.ariaBusy = true;
  await work.finally(() => (button.ariaBusy = false));
}

document.addEventListener("click", async ({ target }) => {
  const selector = target.ariaBusy !== "true" && Object.keys(ACTIONS).find((each) => target.matches(each));
  try {
    await ACTIONS[selector]?.(target.closest("[data-url]"), target);
  } catch (error) {
    notify(error);
  }
});

// A link to another query about the same rows leaves the page in place, and with it a fetch that is under way.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a.ask");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  if ((new URLSearchParams(link.search).get("rows") ?? "links") !== page.rows) return;
  event.preventDefault();
  go(link.search);
  scrollTo(0, 0);
  $("#count").focus({ preventScroll: true }); // The link itself may be about to go.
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
  apply(input.value);
});
input.addEventListener("input", () => offerSaving());
sort.addEventListener("change", () => apply(input.value));
group.addEventListener("change", () => apply(shown.grouped?.[group.value] ?? `{ ${group.value} }`));
addEventListener("popstate", () => {
  nameRunInAddress();
  readAddress();
});
remembered($("#sources"), (on) => list.classList.toggle("with-sources", on));
remembered($("#auto-fetch"), (on) => on && fetchButton.click());
readAddress();
listSaved().catch(notify);
