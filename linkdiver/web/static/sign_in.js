// Trades the token for a cookie.
import { $, post, show } from "./client.js";

$("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const token = $("input").value.trim().replace(/[^!-~]/g, "?"); // fetch would refuse such a header
  try {
    await post("/session", {}, { Authorization: `Bearer ${token}` });
    location.reload();
  } catch (error) {
    show($("[role=alert]"), error.status === 401 ? "That is not this server's token." : error.message);
    $("input").select();
  }
});
