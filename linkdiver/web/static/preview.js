// The screenshot beside the explorer's list, and the marks on it.
import { $, make } from "./client.js";

const pane = $("#preview"), image = $("img", pane), view = $(".view", pane);
const markers = new Map();
let shown;

$("button", pane).addEventListener("click", () => (pane.hidden = true));

export const isMarked = (key) => markers.has(key);

export function unmark(key) {
  markers.get(key)?.remove();
  markers.delete(key);
}

export async function showPage(run, url) {
  if (run !== shown) {
    [...markers.keys()].forEach(unmark);
    shown = run;
    image.src = `/runs/${run}/screenshot.png`;
    if (url) $(".key", pane).textContent = url;
  }
  await image.decode().catch(() => {
    throw new Error("There is no screenshot of this page. It takes a browser to make one.");
  });
  pane.hidden = false;
}

// The box is in the page's pixels, and the screenshot is scaled to fit.
export function mark(key, [x, y, width, height]) {
  const { naturalWidth: across, naturalHeight: down } = image;
  const marker = make("div", { className: "marker" });
  const share = (length, whole) => `${(100 * length) / whole}%`;
  Object.assign(marker.style, { left: share(x, across), top: share(y, down), width: share(width, across), height: share(height, down) });
  unmark(key);
  markers.set(key, marker);
  image.after(marker);
  view.scrollTo({ top: marker.offsetTop + (marker.offsetHeight - view.clientHeight) / 2, behavior: "smooth" });
}
