// Each form starts a run, and goes on to one of its views.
import { $, get, post, show, startOnce } from "./client.js";
import { headersOf, linesOf } from "./login.js";

const LARGEST_LIST = 10e6; // The server has the same limit, but would first have to be sent the file.
const LOOKS_LIKE_REGEXP = /[\\^$[|]|\.\*/;

// A part of an address as people write it, as a regexp for the address as it is requested.
function regexpOf(line) {
  if (/^'.+'$/.test(line)) return line.slice(1, -1);
  if (LOOKS_LIKE_REGEXP.test(line)) return line;
  return line.toWellFormed().replace(/[^!-~]+/g, encodeURI).replace(/[.+?(){}]/g, "\\$&").replaceAll("*", ".*");
}

// The plainest line that stands for a regexp.
function lineOf(regexp) {
  const plain = regexp.replace(/\\([.+?(){}])|\.\*/g, (_, literal) => literal ?? "*");
  const decoded = plain.replace(/(%[0-9A-F]{2})+/g, (escapes) => new URLSearchParams(`=${escapes}`).get(""));
  return [decoded, plain, regexp].find((line) => line === line.trim() && regexpOf(line) === regexp) ?? `'${regexp}'`;
}

const patterns = {
  read: (text) => linesOf(text).map(regexpOf),
  write: (regexps) => regexps.map(lineOf).join("\n"),
};
// How the text of these fields becomes an option's value, and the reverse.
const SPELLINGS = {
  exclude: patterns,
  include: patterns,
  strip_param: { read: linesOf, write: (names) => names.join("\n") },
  header: { read: headersOf },
};

function inBase64(file) {
  if (file.size > LARGEST_LIST) throw new Error(`A list may have at most ${LARGEST_LIST / 1e6} MB. Split it.`);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1]);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

// These are the options of an earlier run for which its form has no field.
const carried = new Map();

async function optionsOf(form) {
  const options = { ...carried.get(form) };
  for (const [name, value] of new FormData(form)) {
    if (value.name) Object.assign(options, { name: value.name, file: await inBase64(value) });
    else if (value.length) options[name] = SPELLINGS[name]?.read(value) ?? value;
  }
  if (options.url && form.dataset.starts?.split(" ")[0] === options.url) options.url = form.dataset.starts.split(" ");
  return options;
}

// A message about one option begins with its name, for which the form has a label.
function complain(form, { message }) {
  const [, name, rest] = message.match(/^(\w+): (.*)/s) ?? [];
  const field = name && form.elements.namedItem(name);
  const label = field?.labels?.[0]?.firstChild.textContent.trim() || field?.ariaLabel;
  show($("[role=alert]", form), label ? `${label}: ${rest}` : message);
  if (field?.closest("details")) $("details", form).open = true;
  field?.focus();
}

for (const form of document.querySelectorAll("form[data-post]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    show($("[role=alert]", form));
    const start = async () => post(form.dataset.post, await optionsOf(form));
    startOnce($("button", form), start, form.dataset.view).catch((error) => complain(form, error));
  });
}

// A list is either pasted or uploaded, so the later of the two replaces the other.
const { text, file } = $("#list").elements;
text.addEventListener("input", () => (file.value = ""));
file.addEventListener("change", () => (text.value = ""));

// "Change settings" leads here, and the run's form is filled in.
async function fillLike(id) {
  const [run, { options: { url = [], ...options }, headers, list }] = await Promise.all(
    ["", "/options"].map((path) => get(`/api/runs/${encodeURIComponent(id)}${path}`)),
  );
  const form = $(list ? "#list" : `#${run.kind}`), others = {};
  for (const [name, value] of Object.entries({ ...options, ...(list ? {} : { url: url[0] }) })) {
    const field = form.elements.namedItem(name), text = SPELLINGS[name]?.write(value) ?? `${value}`;
    if (!field) others[name] = value;
    else if (field.type === "checkbox") field.checked = value;
    else if (field.options && ![...field.options].some((option) => option.value === text)) field.add(new Option(text, text, false, true));
    else field.value = text;
  }
  carried.set(form, others);
  if (url.length > 1) form.dataset.starts = url.join(" ");
  const notes = [
    list && `Choose or paste ${list} again.`,
    url.length > 1 && `It also starts at ${url.slice(1).join(", ")}.`,
    headers.length && `That run had a login (${headers.join(", ")}). Enter it again, or this one will have none.`,
  ];
  show($("[role=status]", form), notes.filter(Boolean).join(" "));
  $("details", form).open = true;
  $("input:not([type=hidden]), textarea", form).focus();
}

const like = new URLSearchParams(location.search).get("like");
if (like) fillLike(like).catch((error) => complain($("#check"), error));
