// The sign-in page, which stands at the address that was asked for.
import { $, make, show } from "./client.js";
import { signIn } from "./login.js";

$("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await signIn($("input").value);
    // If the address is that of a download, the browser saves the file and stays on this page.
    $("form").replaceChildren(make("h1", {}, "Signed in"), make("a", { href: "/" }, "All sites"));
    location.reload();
  } catch (error) {
    show($("[role=alert]"), error.message);
    $("input").select();
  }
});
