// The survey's default script: a document's links, and its embedded documents in document order. Those whose
// element names no URL have an empty one, since a script may have sent them somewhere.
//
// Given a `frame` element, it tells instead where that frame's content lies. That answer is the `outer` of the call
// inside the frame, so that nested documents too are measured against the top viewport.
({ frame, outer }) => {
  const SOURCES = { iframe: "src", embed: "src", object: "data" };
  const matrix = (text) => new DOMMatrix(text || "none");
  const round = (value) => Number(value.toPrecision(6));

  // Plain loops, since pages replace array methods and old libraries replace them wrongly.
  function walk(root, take) {
    const elements = root.querySelectorAll("*");
    for (let index = 0; index < elements.length; index++) {
      take(elements[index]);
      if (elements[index].shadowRoot) walk(elements[index].shadowRoot, take);
    }
  }

  function absolute(reference) {
    try {
      return reference?.trim() ? new URL(reference, document.baseURI).href : null;
    } catch {
      return null;
    }
  }

  // `translate`, `rotate` and `scale` apply before `transform`, whose computed value leaves them out.
  function ownTransform(element, style) {
    const { translate = "none", rotate = "none", scale = "none", transform } = style;
    const functions = [];
    if (translate !== "none") {
      const sides = [element.offsetWidth || 0, element.offsetHeight || 0];
      const lengths = translate.match(/calc\(.*?\)|\S+/g);
      const pixels = (axis) => (lengths[axis] || "0px").replace(/([-.\d]+)%/g, (_, n) => `${(n * sides[axis]) / 100}px`);
      functions.push(`translate3d(${pixels(0)},${pixels(1)},${pixels(2)})`);
    }
    if (rotate !== "none") {
      const words = rotate.split(" ");
      functions.push(words.length > 2 ? `rotate3d(${words})` : `rotate${words[1] ? words[0] : ""}(${words.pop()})`);
    }
    if (scale !== "none") {
      const [x, y = x, z = 1] = scale.split(" ");
      functions.push(`scale3d(${x},${y},${z})`);
    }
    try {
      return matrix(functions.join(" ")).multiply(matrix(transform));
    } catch {
      return matrix(transform); // a length such as min(…), which DOMMatrix does not take
    }
  }

  function styling(element) {
    const found = { ...outer?.effects };
    let transform = matrix();
    const hasBox = element.getClientRects().length > 0;
    for (let node = element; node; node = node.assignedSlot || node.parentElement || node.getRootNode().host) {
      const style = getComputedStyle(node);
      if (style.filter !== "none") found.filter = true;
      if ((style.maskImage || style.webkitMaskImage) !== "none") found.mask = true;
      if (style.clipPath !== "none") found.clipPath = true;
      // Transforms do not apply to an inline ancestor, nor to what has no box.
      const isInline = style.display === "inline" && node !== element && node instanceof HTMLElement;
      if (hasBox && !isInline && style.display !== "contents") transform = ownTransform(node, style).multiply(transform);
    }
    return { effects: found, transform };
  }

  function transformText(own) {
    const total = matrix(outer?.transform).multiply(own);
    const cells = [];
    for (const value of total.toFloat64Array()) cells.push(Math.abs(value) < 1e-9 ? 0 : round(value));
    const [a, b, c1, c2, c, d, c3, c4, c5, c6, c7, c8, e, f, c9, c10] = cells;
    if (c1 || c2 || c3 || c4 || c5 || c6 || c8 || c9 || c7 !== 1 || c10 !== 1) return `matrix3d(${cells})`;
    const flat = `matrix(${[a, b, c, d, e, f]})`;
    return flat === "matrix(1,0,0,1,0,0)" ? null : flat;
  }

  function bounds(element) {
    const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
    if (!outer || !element.getClientRects().length) return { x: left, y: top, w: width, h: height };
    const corners = [[left, top], [right, top], [left, bottom], [right, bottom]];
    const points = corners.map(([x, y]) => matrix(outer.place).transformPoint({ x, y }));
    const [xs, ys] = ["x", "y"].map((axis) => points.map((point) => point[axis]));
    const [x, y] = [Math.min(...xs), Math.min(...ys)];
    return { x: round(x), y: round(y), w: round(Math.max(...xs) - x), h: round(Math.max(...ys) - y) };
  }

  if (frame) {
    const { effects, transform } = styling(frame);
    const box = frame.getBoundingClientRect();
    const style = getComputedStyle(frame);
    // Whatever the transform's origin, the centre of the element is the centre of its bounding box.
    const place = matrix(outer?.place)
      .translate(box.left + box.width / 2, box.top + box.height / 2)
      .multiply(new DOMMatrix([transform.a, transform.b, transform.c, transform.d, 0, 0]))
      .translate(frame.clientLeft - frame.offsetWidth / 2, frame.clientTop - frame.offsetHeight / 2)
      .translate(parseFloat(style.paddingLeft) || 0, parseFloat(style.paddingTop) || 0);
    return {
      effects,
      transform: transformText(transform),
      place: frame.getClientRects().length ? String(place) : "scale(0)",
      isLazy: frame.loading === "lazy",
    };
  }

  const links = [];
  const subdocs = [];
  const elements = []; // one for each of the subdocs
  walk(document, (element) => {
    const name = element.localName;
    if (name === "a" || name === "area") {
      // An <a> resolves its own query in the document's encoding, which `new URL` would not.
      const url = typeof element.href === "string" ? element.href : absolute(element.getAttribute("href"));
      if (url) links.push(url);
    }
    if (typeof SOURCES[name] === "string" || name === "frame") {
      const url = (name !== "frame" && absolute(element.getAttribute(SOURCES[name]))) || "";
      const { effects, transform } = styling(element);
      const isDisplayNone = getComputedStyle(element).display === "none";
      subdocs.push({ url, isDisplayNone, bounds: bounds(element), transform: transformText(transform), ...effects });
      elements.push(element);
    }
  });
  // One string, since Playwright hands over a list item by item.
  return { links: links.join("\n"), subdocs, elements };
}
