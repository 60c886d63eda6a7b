// This runs before a page's own scripts, so that we can ask later whether they have finished.
(() => {
  Navigator.prototype.sendBeacon = () => true; // On the wire, a beacon looks like any other POST.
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

  // A request whose reply no script waits for cannot be needed to draw the page.
  const unawaited = new Set(), awaited = new Set(), then = Promise.prototype.then;
  const watch = (promise, url) => Object.defineProperties(promise, {
    constructor: { value: undefined, writable: true }, // Otherwise `await` would not call `then`.
    then: {
      writable: true,
      value(onReply, onError) {
        const next = then.call(promise, onReply, onError);
        return onReply ? (awaited.add(url), next) : watch(next, url);
      },
    },
  });
  wrap(window, "fetch", (fetch, _, parameters) => {
    const promise = fetch(...parameters), [resource, options] = parameters;
    if (/^(get|head)$/i.test(options?.method ?? resource?.method ?? "get")) return promise;
    try {
      const url = new URL(resource.url ?? resource, document.baseURI).href;
      unawaited.add(url);
      return watch(promise, url);
    } catch {
      return promise;
    }
  });
  window[Symbol.for("linkdiver.unawaited")] = () => [...unawaited].filter((url) => !awaited.has(url));

  const isBlank = () => !hasShadows && !document.body?.innerText.trim() && !document.querySelector("img,svg,canvas,iframe,frame");
  window[Symbol.for("linkdiver.isStill")] = async (milliseconds) => {
    await new Promise((resolve) => whenIdle(resolve, { timeout: 1000 }));
    return !timers.size && performance.now() - changed >= milliseconds && !isBlank();
  };
})();
