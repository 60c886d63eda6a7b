// Asks for a secret that a request turned out to need, without leaving the page.
import { $, make, show } from "./client.js";
import { headersOf, signIn } from "./login.js";

const field = (label, tag, properties) =>
  make("label", {}, label, make(tag, { autocomplete: "off", autocapitalize: "off", spellcheck: false, ...properties }));

// Stays open until `submit` has succeeded, and gives its result. The first button is the main one.
function ask(title, text, fields, buttons, submit) {
  const alert = make("p", { className: "banner broken", role: "alert", hidden: true });
  const close = make("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const choices = buttons.map((name, index) => make("button", { className: index ? "" : "primary", value: index }, name));
  const form = make("form", { className: "order", method: "post" }, make("h2", {}, title), make("p", { className: "muted" }, text));
  form.append(make("fieldset", {}, ...fields), alert, make("div", { className: "actions" }, ...choices, close));
  const dialog = make("dialog", { className: "card", ariaLabel: title }, form);
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve, reject) => {
    dialog.addEventListener("close", () => reject(new Error("Nothing was started.")));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      event.submitter.disabled = true;
      submit(Object.fromEntries(new FormData(form)), Number(event.submitter.value)).then(resolve, (error) => {
        event.submitter.disabled = false;
        show(alert, error.message);
        $("input", form).select();
      });
    });
  }).finally(() => dialog.remove());
}

let signingIn;

// All the requests that were refused wait for one dialog. Closing it leads to the sign-in page.
export function signInAgain() {
  signingIn ??= ask(
    "Sign in again",
    "You have been signed out. Enter this server's token to go on where you were.",
    [field("Token", "input", { name: "token", type: "password", autocomplete: "current-password", required: true })],
    ["Sign in"],
    ({ token }) => signIn(token),
  ).then(() => (signingIn = undefined), () => new Promise(() => location.reload()));
  return signingIn;
}

export function withLogin(headers, send) {
  const fields = [
    field("User", "input", { name: "user" }),
    field("Password", "input", { name: "password", type: "password", autocomplete: "new-password" }),
    field("Cookie or headers", "textarea", { name: "header", rows: 1, placeholder: "session=…" }),
  ];
  const text = `This run was given a login (${headers.join(", ")}). Logins are never stored, so enter it again.`;
  return ask("Login for the site", text, fields, ["Continue", "Go on without a login"], async ({ user, password, header }, choice) => {
    if (choice) return send({ without_login: true });
    if (!(user || password || header.trim())) throw new Error("Enter a user and password, a cookie or a header.");
    return send({ user, password, header: headersOf(header) });
  });
}
