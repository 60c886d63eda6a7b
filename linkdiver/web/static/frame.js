// The buttons that any page may have: Sign out, Resume and Check again.
import { $, post, request, startOnce, tell } from "./client.js";

const complain = (error) => tell(error.message);

$("#sign-out")?.addEventListener("click", () => {
  const signedOut = () => location.assign("/");
  request("/session", { method: "DELETE" }).then(signedOut, (error) => (error.status === 401 ? signedOut() : complain(error)));
});

for (const button of document.querySelectorAll("[data-start]")) {
  button.addEventListener("click", () => {
    const view = location.pathname.match(/\/(explorer|graph|changes)$/)?.[0] ?? "";
    const query = view === "/changes" ? "" : location.search;
    startOnce(button, () => post(button.dataset.start), view + query).catch(complain);
  });
}
