// Each form starts a run, and goes on to one of its views.
import { $, post, show } from "./client.js";

for (const form of document.forms) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const options = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
    try {
      const run = await post(form.dataset.post, options);
      location.assign(`/runs/${run.id}${form.dataset.view}`);
    } catch (error) {
      show($("[role=alert]", form), error.message);
    }
  });
}
