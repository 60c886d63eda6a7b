// Shows a run's progress. When it is over, the same address has the view that was asked for.
import { $, follow, make, post, show } from "./client.js";

const MOST_ROWS = 1000;
const { run: id, doing, over } = $("main").dataset;
const dead = $("#dead"), cancel = $("#cancel");
const complain = (error) => show($("[role=alert]"), error.message);

function row({ url, status_code, reason }) {
  const badge = make("span", { className: "badge broken" }, `${status_code || ""} ${reason}`.trim());
  return make("div", { className: "line" }, make("span", { className: "key url" }, url), badge);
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

if (over === undefined) {
  cancel.addEventListener("click", () => {
    cancel.disabled = true;
    post(`/api/runs/${id}/cancel`).catch(complain);
  });
  follow(id, update).then(() => location.reload(), complain);
}
