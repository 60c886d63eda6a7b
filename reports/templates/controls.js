// The controls of a report. Without this script everything can still be read and unfolded.
"use strict";
{
  const root = document.documentElement;
  const filter = document.querySelector("#filter");
  const limit = document.querySelector("#limit");

  // Storage is denied in some mail viewers; the choice then lasts until the page closes.
  const remember = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  root.dataset.theme = remember((storage) => storage.getItem("linkdiver-theme")) ?? "";

  const actions = {
    expand: (button) => fold(button, true),
    collapse: (button) => fold(button, false),
    theme() {
      const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      root.dataset.theme = dark ? "light" : "dark";
      remember((storage) => storage.setItem("linkdiver-theme", root.dataset.theme));
    },
  };

  function fold(button, open) {
    for (const details of button.closest("section").querySelectorAll("details")) details.open = open;
  }

  // An `.item` is a row, or a group of rows. A row is also found by the `.key` of each group around it.
  const known = new WeakMap();
  function describe(item) {
    if (!known.has(item)) {
      const children = [...item.querySelectorAll(":scope > .item")];
      const text = (children.length ? item.firstElementChild : item).textContent.toLowerCase();
      known.set(item, { children, text, key: item.querySelector(".key").textContent.toLowerCase() });
    }
    return known.get(item);
  }

  // Hides what does not match. `found` counts the rows that do, and collects the groups around them.
  function sift(item, words, query, path, found) {
    const { children, text, key } = describe(item);
    const before = found.rows;
    for (const child of children) sift(child, words, query, path + key, found);
    if (found.rows > before) found.groups.push(item);
    const isRow = !children.length || "queries" in item.dataset;
    const inQuery = !query || item.dataset.queries?.split(" ").includes(query);
    if (isRow && inQuery && words.every((word) => `${path}${key} ${text}`.includes(word))) found.rows += 1;
    item.hidden = found.rows === before;
  }

  const MOST_UNFOLDED = 500; // rows; laying out thousands would stall the typing
  let unfolded = [];

  function update() {
    for (const group of unfolded) group.open = false;
    unfolded = [];
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    let rows = 0;
    for (const list of document.querySelectorAll(".list, .tree")) {
      const query = list.closest("#sitemap") ? limit?.value : "";
      const found = { rows: 0, groups: [] };
      for (const item of list.querySelectorAll(":scope > .item")) sift(item, words, query, "", found);
      if ((words.length || query) && found.rows <= MOST_UNFOLDED) unfolded.push(...found.groups.filter(({ open }) => !open));
      list.querySelector(":scope > .nothing")?.toggleAttribute("hidden", found.rows > 0);
      rows += found.rows;
    }
    for (const group of unfolded) group.open = true;
    document.body.classList.toggle("filtering", words.length > 0);
    document.querySelector("#found").value = words.length ? `${rows.toLocaleString("en")} ${rows === 1 ? "row" : "rows"}` : "";
  }

  let pause;
  filter?.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(update, 150);
  });
  limit?.addEventListener("change", update);
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-action]");
    if (button) actions[button.dataset.action]?.(button);
  });
  document.addEventListener("keydown", (event) => {
    if (filter && event.key === "/" && !event.target.matches("input, textarea") && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      filter.focus();
    }
  });
  for (const control of document.querySelectorAll("[data-scripted]")) control.hidden = false;
}
