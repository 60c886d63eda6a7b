// Trades the token for a cookie.
import { $, post, show } from "./client.js";

$("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await post("/session", {}, { Authorization: `Bearer ${$("input").value.trim()}` });
    location.reload();
  } catch {
    show($("[role=alert]"), "That is not this server's token.");
  }
});
