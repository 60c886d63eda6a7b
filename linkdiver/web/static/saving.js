// The site's saved queries: their list, and the form that adds one.
import { $, get, make, post, show } from "./client.js";
import { addressOf, page, searchFor } from "./view.js";

const form = $("#saving"), opener = $("#keep"), saved = $("#saved"), refusal = $("[role=alert]", form);
const path = () => `/api/runs/${page.run}/queries`;
let offered;

function chipFor({ title, query, rows, removable }) {
  const href = searchFor({ q: query, rows }) || addressOf("");
  const chip = make("span", { className: "chip" }, make("a", { className: "ask", href, title: query }, title));
  if (!removable) return chip;
  const button = make("button", { className: "remove", ariaLabel: `Remove ${title}`, title: "Remove" }, "×");
  Object.assign(button.dataset, { title, rows });
  chip.append(button);
  return chip;
}

function list({ queries }) {
  saved.replaceChildren(make("span", { className: "aside" }, "Saved"), ...queries.map(chipFor));
  saved.hidden = !queries.length;
}

export const listSaved = async () => list(await get(path()));

export async function removeSaved(button) {
  list(await post(`${path()}/remove`, { ...button.dataset }));
  $("#query").focus();
}

// Without a query, the form closes.
export function offerSaving(query) {
  offered = query;
  form.hidden = query === undefined;
  opener.ariaExpanded = !form.hidden;
  show(refusal);
  if (!form.hidden) $("#title").focus();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    list(await post(path(), { title: $("#title").value, query: offered, rows: page.rows }));
    form.reset();
    offerSaving();
    opener.focus();
  } catch (error) {
    show(refusal, error.message);
  }
});
form.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  offerSaving();
  opener.focus();
});
