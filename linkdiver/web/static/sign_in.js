// The sign-in page, which stands at the address that was asked for.
import { $, show } from "./client.js";
import { signIn } from "./login.js";

$("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await signIn($("input").value);
    location.reload();
  } catch (error) {
    show($("[role=alert]"), error.message);
    $("input").select();
  }
});
