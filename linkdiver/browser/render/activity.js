// This runs before a page's own scripts, so that we can ask later whether they have finished.
(() => {
  if (window !== top) return;
  const LONGEST_TIMER = 3000; // Longer timers seldom draw the page, and waiting for them would slow every render.
  const timers = new Set();
  const whenIdle = requestIdleCallback.bind(window);
  let changed = 0, hasShadows = false;

  const observer = new MutationObserver((records) => {
    // Changes to style and class do not count, since animations make them for ever.
    if (records.some(({ attributeName }) => attributeName !== "style" && attributeName !== "class")) {
      changed = performance.now();
    }
  });
  const observe = (root) => (observer.observe(root, { subtree: true, childList: true, attributes: true }), root);
  observe(document);

  const wrap = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));
  wrap(Element.prototype, "attachShadow", (...call) => ((hasShadows = true), observe(Reflect.apply(...call))));
  const later = setTimeout.bind(window);
  for (const name of ["setTimeout", "setInterval"]) {
    wrap(window, name, (set, _, parameters) => {
      const id = set(...parameters), delay = Number(parameters[1]) || 0;
      if (delay <= LONGEST_TIMER) {
        timers.add(id);
        later(() => timers.delete(id), delay);
      }
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (clear, _, [id]) => (timers.delete(id), clear(id)));
  }

  const isBlank = () => !hasShadows && !document.body?.innerText.trim() && !document.querySelector("img,svg,canvas,iframe,frame");
  window[Symbol.for("linkdiver.isStill")] = async (milliseconds) => {
    await new Promise((resolve) => whenIdle(resolve, { timeout: 1000 }));
    return !timers.size && performance.now() - changed >= milliseconds && !isBlank();
  };
})();
