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

  // Both the words typed and the rows are compared in this spelling, so percent-escapes make no difference.
  function plain(text) {
    const decoded = text.replace(/(%[0-9a-f]{2})+/gi, (escapes) =>
      new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split("%"), (digits) => parseInt(digits, 16))),
    );
    return decoded.normalize().toLowerCase();
  }

  // The report shows the site's own addresses as paths.
  const ownHost = URL.canParse(filter?.dataset.home) ? new URL(filter.dataset.home).host : null;
  const addressOf = ({ host, origin, pathname, search }) => plain((host === ownHost ? "" : origin) + pathname + search);
  const addressesIn = (element) => [...element.querySelectorAll("a[target]")].map(addressOf);

  function searchable(lines) {
    const [name] = lines.split("\n"); // The next line has a page's file, if it has one.
    const address = URL.canParse(name) ? addressOf(new URL(name)) : plain(name);
    return { name, address, text: `${plain(lines)}\n${address}\n` };
  }

  // A problem's row names only its first few pages, and a long list is cut. The rest is unpacked on first use.
  let index;
  async function unpack() {
    const packed = document.querySelector("#filter-index")?.dataset.packed;
    const bytes = packed && new Blob([Uint8Array.from(atob(packed), (char) => char.charCodeAt(0))]);
    const [names, steps, rows] = bytes ? await new Response(bytes.stream().pipeThrough(new DecompressionStream("deflate"))).json() : [[], [], {}];
    const pages = names.map(searchable);
    const sets = steps.map((set) => {
      let place = 0;
      return set.map((step) => pages[(place += step)]);
    });
    const problemOf = ([url, status, links, set]) => ({ ...searchable(`${url}\n${status}`), status, links, pages: sets[set] });
    const unlisted = Object.fromEntries(Object.entries(rows).map(([list, problems]) => [list, problems.map(problemOf)]));
    const indexed = [...pages, ...Object.values(unlisted).flat()].map(({ address }) => address);
    return { sets, unlisted, addresses: new Set([...addressesIn(document), ...indexed]) };
  }

  // What to look for in a text. A full address that the report has stands for itself alone, which the line breaks see to.
  function needleOf(word, addresses) {
    const url = word.startsWith(`${ownHost}/`) ? `https://${word}` : word;
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return plain(word);
    const address = addressOf(new URL(url));
    return addresses.has(address) ? `\n${address}\n` : address.startsWith("/") ? address : plain(word);
  }

  // An `.item` is a row, or a group of rows. A row is also found by the `.key` of each group around it.
  const known = new WeakMap();
  function describe(item) {
    if (!known.has(item)) {
      const children = [...item.querySelectorAll(":scope > .item")];
      const own = children.length ? item.firstElementChild : item;
      const said = [...own.querySelectorAll(".offer")].reduce((text, offer) => text.replace(offer.textContent, ""), own.textContent);
      const text = [plain(said), ...addressesIn(own), ""].join("\n");
      known.set(item, { children, text, key: plain(item.querySelector(".key").textContent) });
    }
    return known.get(item);
  }

  const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

  function element(name, className, ...children) {
    const made = Object.assign(document.createElement(name), { className });
    made.append(...children);
    return made;
  }

  // The words that a problem's text lacks may all be in the address of one of its pages, which is then the match.
  function matchOf(text, pages, words) {
    const lacking = words.filter((word) => !text.includes(word));
    return !lacking.length || pages?.find(({ text }) => lacking.every((word) => text.includes(word)));
  }

  function matches(item, text, { words, sets }) {
    const match = matchOf(text, sets[item.dataset.pages], words);
    if (match?.name) item.firstElementChild.append(element("span", "also-on", `Also on ${match.name}`));
    return match;
  }

  const MOST_ADDED = 200;

  // Adds short rows for the matches among the problems that a list has cut, and returns how many match.
  function addUnlisted(holder, problems, words) {
    const found = problems.map((problem) => [problem, matchOf(problem.text, problem.pages, words)]).filter(([, match]) => match);
    for (const [{ name, status, links, pages }, match] of found.slice(0, MOST_ADDED)) {
      const badge = element("span", `badge ${holder.dataset.unlisted}`, status);
      const line = element("p", "line", element("span", "key url", name), badge, element("span", "aside", count(links, "link")));
      const place = element("p", "muted", "On ", element("span", "url", (match.name ? match : pages[0]).name), pages[1] ? " and elsewhere" : "");
      holder.append(element("div", "item problem unlisted", line, place));
    }
    if (found.length > MOST_ADDED) holder.append(element("p", "rest", `${count(found.length - MOST_ADDED, "more row")}. Type more to see them.`));
    return found.length;
  }

  // Hides what does not match. `found` counts the rows that do, and collects the groups around them.
  function sift(item, wanted, path, found) {
    const { children, text, key } = describe(item);
    const before = found.rows;
    for (const child of children) sift(child, wanted, path + key, found);
    if (found.rows > before) found.groups.push(item);
    const isRow = !children.length || "queries" in item.dataset;
    const inQuery = !wanted.query || item.dataset.queries?.split(" ").includes(wanted.query);
    if (isRow && inQuery && matches(item, `${path}${key} ${text}`, wanted)) found.rows += 1;
    item.hidden = found.rows === before;
  }

  const MOST_UNFOLDED = 500; // rows; laying out thousands would stall the typing
  let unfolded = [];

  async function update() {
    const { sets, unlisted, addresses } = await (index ??= unpack());
    for (const group of unfolded) group.open = false;
    for (const note of document.querySelectorAll(".also-on")) note.remove();
    unfolded = [];
    const words = filter.value.split(/\s+/).filter(Boolean).map((word) => needleOf(word, addresses));
    let rows = 0;
    for (const list of document.querySelectorAll(".list, .tree")) {
      const query = list.closest("#sitemap") ? limit?.value : "";
      const found = { rows: 0, groups: [] };
      for (const item of list.querySelectorAll(":scope > .item")) sift(item, { words, query, sets }, "", found);
      if ((words.length || query) && found.rows <= MOST_UNFOLDED) unfolded.push(...found.groups.filter(({ open }) => !open));
      list.querySelector(":scope > .nothing")?.toggleAttribute("hidden", found.rows > 0);
      rows += found.rows;
    }
    for (const holder of document.querySelectorAll("[data-unlisted]")) {
      holder.replaceChildren();
      if (words.length) rows += addUnlisted(holder, unlisted[holder.dataset.unlisted], words);
    }
    for (const group of unfolded) group.open = true;
    document.body.classList.toggle("filtering", words.length > 0);
    document.querySelector("#found").value = words.length ? count(rows, "row") : "";
  }

  // Sorts the rows of each folder by what is broken and then by warnings, or puts them back as they came.
  function sortTree({ target }) {
    const figure = (item, tag) => Number(item.querySelector(`:scope > ${tag}, :scope > summary > ${tag}`)?.textContent.replaceAll(",", "") ?? 0);
    for (const folder of document.querySelectorAll(".tree details")) {
      const rows = describe(folder).children.map((item) => ({ item, broken: figure(item, "b"), warnings: figure(item, "i") }));
      if (target.value) rows.sort((one, other) => other.broken - one.broken || other.warnings - one.warnings);
      folder.firstElementChild.after(...rows.map(({ item }) => item));
    }
  }

  let pause;
  filter?.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(update, 150);
  });
  limit?.addEventListener("change", update);
  document.querySelector("#tree-order")?.addEventListener("change", sortTree);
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
