// Shows a run's progress. When it is over, the same address has the view that was asked for.
import { $, follow, make, post, show } from "./client.js";

const MOST_ROWS = 1000;
const { run: id, doing, over } = $("main").dataset;
const dead = $("#dead"), cancel = $("#cancel");

function row({ readable, status_code, reason }) {
  const badge = make("span", { className: "badge broken" }, `${status_code || ""} ${reason}`.trim());
  return make("div", { className: "line" }, make("span", { className: "key url" }, readable), badge);
}

function update({ stage, progress, answers }) {
  if (stage === "running") $("h1").textContent = cancel.disabled ? "Stopping" : doing;
  if (!dead || !progress) return;
  for (const figure of document.querySelectorAll("[data-figure]")) {
    figure.textContent = progress[figure.dataset.figure].toLocaleString("en");
  }
  $("progress").value = progress.checked / (progress.checked + progress.to_go || 1);
  if (answers.length) $(".empty", dead)?.remove();
  dead.append(...answers.slice(0, MOST_ROWS - dead.children.length).map(row));
}

cancel?.addEventListener("click", async () => {
  cancel.disabled = true;
  try {
    await post(`/api/runs/${id}/cancel`);
    if (over !== undefined) location.reload();
  } catch (error) {
    cancel.disabled = false;
    show($("[role=alert]"), error.message);
  }
});
// If the run is gone, the page that takes this one's place says so.
if (over === undefined) follow(id, update).catch(() => {}).then(() => location.reload());
