// If the checks stop altogether, nothing writes this page again, so it works out for itself which sites are stale.
for (const site of document.querySelectorAll("[data-stale-after]")) {
  const badge = site.querySelector(".stale");
  if (badge.hidden && new Date(site.dataset.staleAfter) < new Date()) {
    badge.hidden = document.querySelector("#outdated").hidden = false;
    document.querySelector(".headline").classList.replace("ok", "partial");
  }
}
