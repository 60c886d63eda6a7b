// Completes the word at the caret of the query box: a field's name, one of its values, or a part of a grouping.
import { make } from "./client.js";

// The word being typed, and the [text, meaning] of all that could stand there.
function choicesAt(typed, { filters, inGrouping, values }) {
  const token = typed.match(/\S*$/)[0].replace(/^\{?(not:)*/, "");
  const [, modifier, value] = token.match(/^(\w+):(?:.*,)?(.*)$/) ?? [];
  if (modifier) return [value, Object.hasOwn(values, modifier) ? values[modifier].map((word) => [word, ""]) : []];
  return [token, /(^|\s)\{[^}]*$/.test(typed) ? inGrouping : filters];
}

export function complete(input, list) {
  const vocabulary = JSON.parse(input.dataset.vocabulary);
  let word = "", chosen = -1;

  function fill(choices) {
    list.replaceChildren(...choices.map(([text, meaning], index) =>
      make("li", { role: "option", id: `choice-${index}` }, make("code", {}, text), make("span", { className: "aside" }, meaning))));
    list.hidden = !choices.length;
    input.ariaExpanded = !list.hidden;
    choose(-1);
  }

  function offer(always) {
    const typed = input.value.slice(0, input.selectionStart);
    let choices;
    [word, choices] = choicesAt(typed, vocabulary);
    fill(always || /\S$/.test(typed) ? choices.filter(([text]) => text.startsWith(word) && text !== word) : []);
  }

  function choose(index) {
    chosen = index;
    [...list.children].forEach((item, at) => (item.ariaSelected = at === index));
    list.children[index]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }

  function accept(item) {
    input.setRangeText(item.firstChild.textContent, input.selectionStart - word.length, input.selectionStart, "end");
    offer(false);
  }

  input.addEventListener("input", () => offer(false));
  for (const event of ["blur", "click"]) input.addEventListener(event, () => fill([]));
  input.form.addEventListener("submit", () => fill([]));
  list.addEventListener("mousedown", (event) => {
    event.preventDefault(); // the box keeps the focus
    const item = event.target.closest("li");
    if (item) accept(item);
  });
  input.addEventListener("keydown", (event) => {
    const count = list.children.length;
    if (event.key === "ArrowDown") count ? choose((chosen + 1) % count) : offer(true);
    else if (event.key === "ArrowUp" && count) choose((chosen < 1 ? count : chosen) - 1);
    else if (event.key === "Tab" && count && !event.shiftKey) accept(list.children[Math.max(chosen, 0)]);
    else if (event.key === "Enter" && chosen >= 0) accept(list.children[chosen]);
    else return ["Escape", "ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key) && fill([]);
    event.preventDefault();
  });
}
