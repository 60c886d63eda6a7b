// This writes the page out as HTML, with open shadow roots in place, for the extractor that also reads static pages.
// Each element has one line break, inside a tag, so the line that a link is reported on names its element.
() => {
  const RAW = new Set(["style", "noscript"]);
  const UNREAD = new Set(["script", "iframe", "noembed", "noframes", "xmp"]);
  const NAME = /^(?!plaintext$)[a-z][^\s"'<>/=]*$/i;
  // Properties are read through the prototype, since a form's fields hide its properties of the same name.
  const get = (type, name, node) => Reflect.get(type.prototype, name, node);
  const escape = (text) => text.replace(/[&<"\r\n]/g, (character) => `&#${character.charCodeAt(0)};`);
  const oneLine = (text) => text.replace(/[\r\n\f]/g, " ");

  const doctype = get(Document, "compatMode", document) === "BackCompat" ? "" : "<!doctype html>";
  const elements = [], markup = [doctype], texts = [], written = new Set();

  function attributesOf(element, tag) {
    let attributes = "";
    for (const { name, value } of get(Element, "attributes", element)) {
      // A relative base keeps the meaning it had before the script changed the page's address.
      const meant = tag === "base" && name === "href" ? document.baseURI : value;
      if (NAME.test(name)) attributes += ` ${name}="${escape(meant)}"`;
    }
    return attributes;
  }

  // An element's own children come after those of its shadow root, unless a slot there has already placed them.
  function childrenOf(element) {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    const shadow = get(Element, "shadowRoot", element);
    return [...assigned, ...(shadow ? shadow.childNodes : []), ...get(Node, "childNodes", element)];
  }

  const stack = [document.documentElement];
  while (stack.length) {
    const node = stack.pop();
    if (typeof node === "string") markup.push(node);
    else if (written.has(node)) continue;
    else if (node instanceof Text) {
      markup.push(escape(node.data));
      const parent = node.parentElement ?? node.parentNode.host;
      if (node.data.trim() && Element.prototype.checkVisibility.call(parent)) texts.push(oneLine(node.data));
    } else if (node instanceof Element) {
      const name = get(Element, "localName", node), tag = NAME.test(name) ? name : "span";
      elements.push(node);
      markup.push(`<${tag}${attributesOf(node, tag)}`);
      if (RAW.has(tag) && node instanceof HTMLElement) markup.push(`>${oneLine(node.textContent)}</${tag}\n>`);
      else if (tag === "script" && /importmap|ld\+json/i.test(node.type))
        markup.push(`>${oneLine(node.textContent).replace(/<(?=\/script|script)/gi, "\\u003c")}</script\n>`);
      else {
        stack.push(`</${tag}>`);
        if (!UNREAD.has(tag)) for (const child of childrenOf(node).reverse()) stack.push(child);
        markup.push("\n>");
      }
    }
    written.add(node);
  }

  // The boxes of the panes that cut off what is inside a node. The root's overflow is the window's, and so is the
  // body's unless the root has its own.
  const panes = new Map(), root = document.documentElement;
  const parentOf = (node) => get(Element, "assignedSlot", node) ?? get(Node, "parentElement", node) ?? get(Node, "parentNode", node)?.host;
  const cuts = (node) => getComputedStyle(node).overflow !== "visible" && !/^(inline|contents)$/.test(getComputedStyle(node).display);
  function panesOf(node) {
    if (!node || node === root) return [];
    if (!panes.has(node)) {
      const isPane = cuts(node) && (node !== get(Document, "body", document) || cuts(root));
      panes.set(node, [...panesOf(parentOf(node)), ...(isPane ? [Element.prototype.getBoundingClientRect.call(node)] : [])]);
    }
    return panes.get(node);
  }

  function isClipped(element, box) {
    const x = box.x + box.width / 2, y = box.y + box.height / 2;
    const misses = ({ left, right, top, bottom }) => x < left || x > right || y < top || y > bottom;
    return !Element.prototype.checkVisibility.call(element) || panesOf(parentOf(element)).some(misses);
  }

  // Where the window lies in the page. A right-to-left page counts its scrolling from the right.
  function corner() {
    const { scrollWidth, clientWidth } = get(Document, "scrollingElement", document) ?? root;
    const isFromRight = getComputedStyle(get(Document, "body", document) ?? root).direction === "rtl";
    return [scrollX + (isFromRight ? scrollWidth - clientWidth : 0), scrollY];
  }

  // These elements have no box, and a visitor sees another in their place.
  function shownFor(element) {
    const parent = parentOf(element);
    if (element instanceof HTMLAreaElement) {
      const map = element.closest("map"), names = map ? [`#${map.name}`, `#${map.id}`] : [];
      return [...element.getRootNode().querySelectorAll("img[usemap]")].find(({ useMap }) => names.includes(useMap)) ?? element;
    }
    if (parent instanceof HTMLMediaElement) return parent;
    return (element instanceof HTMLSourceElement && parent instanceof HTMLPictureElement && parent.querySelector("img")) || element;
  }

  // Results are joined into strings, which reach Python many times faster than lists do.
  return {
    elements,
    corner,
    shownFor,
    read: () => [
      location.href,
      performance.getEntriesByType("navigation")[0]?.name ?? location.href,
      document.characterSet,
      markup.join("").toWellFormed(),
      texts.join("\n").toWellFormed(),
    ],
    measure(indexes, sourceLength) {
      const boxes = [], sources = [], [left, top] = corner();
      for (const index of indexes.match(/\d+/g) ?? []) {
        const element = elements[index], shown = shownFor(element), box = Element.prototype.getBoundingClientRect.call(shown);
        const { offsetWidth = box.width, offsetHeight = box.height } = element; // SVG has no offset sizes.
        const clipped = sourceLength > 0 && isClipped(shown, box); // Only a dive has a picture.
        boxes.push([+(offsetWidth > 0 && offsetHeight > 0), +clipped, box.x + left, box.y + top, box.width, box.height]);
        sources.push(sourceLength ? get(Element, "outerHTML", element).slice(0, sourceLength).replace(/\0/g, "") : "");
      }
      return [boxes.join("\n"), sources.join("\0").toWellFormed()];
    },
  };
}
