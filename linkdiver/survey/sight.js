// Tells for each embedded document of an inventory whether a visitor can come to see it, and if not, what hides it.
//
// `outer` is the answer for the frame that this document is in. `patience` is how many milliseconds may be spent on
// waiting for the page's scripts.
async ({ elements }, { outer, least, patience }) => {
  const FAINTEST = 0.05; // an opacity that still shows
  const SCRIPT_MILLISECONDS = 500; // how long a script gets to show a frame, or to send it elsewhere
  // A box with any of these holds the fixed and absolute boxes inside it.
  const HOLDING = ["transform", "translate", "rotate", "scale", "perspective", "filter", "backdropFilter"];
  const deadline = performance.now() + patience;
  const root = document.documentElement, scroller = document.scrollingElement ?? root;
  const view = document.scrollingElement ? [scroller.clientWidth, scroller.clientHeight] : [innerWidth, innerHeight];
  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  const canScroll = (overflow) => overflow === "auto" || overflow === "scroll";

  // The element and the boxes that it is painted in. A modal dialog or a popover is painted apart from the page.
  function lineage(element) {
    const nodes = [];
    for (let node = element; node; node = node.assignedSlot || node.parentElement || node.getRootNode().host) {
      const style = getComputedStyle(node);
      if (style.display !== "contents") nodes.push({ node, style });
      if (node.matches(":modal, :popover-open")) break;
    }
    return nodes;
  }

  function opacityOf({ style }) {
    const paints = style.maskImage.match(/\b(rgba?|color|\w*lab|\w*lch|url)\([^)]*/g); // a mask's colours and images
    const isMaskedOut = paints?.every((paint) => /^rgba.*, 0$/.test(paint));
    let opacity = isMaskedOut ? 0 : Number(style.opacity);
    for (const [, factor] of style.filter.matchAll(/opacity\((.*?)\)/g)) opacity *= factor;
    return opacity;
  }

  // An area is [left, top, right, bottom] against the window.
  const areaOf = ({ left, top, right, bottom }) => [left, top, right, bottom];
  const within = (area, limits) => area.map((edge, side) => (side < 2 ? Math.max : Math.min)(edge, limits[side]));

  // Places an area that is given in a box's own pixels, from its top left corner.
  function placed(node, area) {
    const box = node.getBoundingClientRect();
    const scales = [box.width / node.offsetWidth || 1, box.height / node.offsetHeight || 1];
    return area.map((edge, side) => (side % 2 ? box.top : box.left) + edge * scales[side % 2]);
  }

  // The rectangle around a clip path, or null if its shape is not known.
  function aroundClipPath(node, clipPath) {
    const [, shape, text] = clipPath.match(/^(\w+)\((.*)\)/) ?? [];
    const size = [node.offsetWidth, node.offsetHeight];
    const pixels = (length, whole) =>
      new DOMMatrix(`translateX(${length.replace(/([-.\de]+)%/g, (_, share) => `${(share * whole) / 100}px`)})`).e;
    const lengths = (part) => part.match(/calc\(.*?\)|-?[.\d]\S*?(px|%)/g) ?? [];
    const along = (part) => lengths(part).map((length, index) => pixels(length, size[index % 2]));
    if (shape === "inset") {
      const [top, right = top, bottom = top, left = right] = lengths(text.split("round")[0]);
      const [x, y, fromRight, fromBottom] = along(`${left} ${top} ${right} ${bottom}`);
      return [x, y, size[0] - fromRight, size[1] - fromBottom];
    }
    if (shape === "polygon") {
      const [xs, ys] = [0, 1].map((axis) => along(text).filter((_, index) => index % 2 === axis));
      return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
    }
    if (shape !== "circle" && shape !== "ellipse") return null;
    const [radii, centre = "50% 50%"] = text.split(/\bat /), [x, y] = along(centre);
    const [across, down = across] = shape === "circle" ? lengths(radii).map((radius) => pixels(radius, Math.hypot(...size) / Math.SQRT2)) : along(radii);
    return across === undefined ? null : [x - across, y - down, x + across, y + down];
  }

  // What `clip` and `clip-path` leave of a box.
  function clipsOf({ node, style }) {
    const clips = [];
    if (style.clip.startsWith("rect") && /absolute|fixed/.test(style.position)) {
      const whole = [0, node.offsetWidth, node.offsetHeight, 0];
      const [top, right, bottom, left] = style.clip.match(/auto|-?[.\d]\S*?px/g).map((edge, side) => (edge === "auto" ? whole[side] : parseFloat(edge)));
      clips.push([left, top, right, bottom]);
    }
    try {
      if (node instanceof HTMLElement) clips.push(aroundClipPath(node, style.clipPath));
    } catch {
      // DOMMatrix does not take a length such as min(…), and a shape that is not known hides nothing.
    }
    return clips.filter(Boolean).map((clip) => placed(node, clip));
  }

  // Widens an area to all the places that scrolling a box can take it to.
  function scrolled(area, node, [across, down]) {
    const { scrollLeft: left, scrollTop: top } = node;
    // Right-to-left and reversed boxes scroll to negative offsets, and only trying it tells which these are.
    node.scrollTo({ left: -1e9, top: -1e9, behavior: "instant" });
    const back = [left - Math.min(0, node.scrollLeft), top - Math.min(0, node.scrollTop)];
    node.scrollTo({ left, top, behavior: "instant" });
    const moves = [back[0] - (node.scrollWidth - node.clientWidth), back[1] - (node.scrollHeight - node.clientHeight), ...back];
    return area.map((edge, side) => edge + ((side % 2 ? down : across) ? moves[side] : 0));
  }

  // The window takes its overflow from the root, or else from the body.
  const windowsBox = getComputedStyle(root).overflow === "visible" ? (document.body ?? root) : root;

  function windowScrolls() {
    const { overflowX, overflowY } = getComputedStyle(windowsBox);
    // A page that is held still behind a dialog, such as one about cookies, scrolls again when that is answered.
    const isHeld = [...document.querySelectorAll("dialog, [role$=dialog]")].some((dialog) => dialog.checkVisibility({ visibilityProperty: true }));
    return [overflowX, isHeld ? "auto" : overflowY].map((overflow) => !/hidden|clip/.test(overflow) && outer?.scrolls !== false);
  }

  // A box that is placed far to the side makes the page that wide, but nobody scrolls there unless the page's flow does.
  function isParked([left, , right]) {
    if (right > 0 && left < view[0]) return false;
    return ![...document.body.querySelectorAll("*")].some((other) => {
      const box = other.getBoundingClientRect();
      return box.right > left - view[0] / 2 && box.left < right + view[0] / 2 && (box.right > view[0] || box.left < 0)
        && !lineage(other).some(({ style }) => /absolute|fixed/.test(style.position));
    });
  }

  // Follows the element's area outwards through each box that cuts or scrolls it, and last through the window.
  function judgeArea(nodes) {
    const whole = areaOf(nodes[0].node.getBoundingClientRect());
    const needed = [0, 1].map((axis) => Math.min(least, whole[axis + 2] - whole[axis]) - 0.01);
    const isEnough = (area) => [0, 1].every((axis) => area[axis + 2] - area[axis] >= needed[axis]);
    let area = whole, uncut = null, position = "static", isPlaced = false;
    const passes = (limits, node, scrolls = []) => {
      if (scrolls.includes(true)) uncut ??= area;
      const moved = scrolls.includes(true) && (node !== scroller || !isEnough(within(area, limits)));
      area = within(moved ? scrolled(area, node, scrolls) : area, limits);
      return isEnough(area);
    };
    for (const { node, style } of nodes) {
      const holdsFixed = HOLDING.some((name) => (style[name] ?? "none") !== "none") || /layout|paint|strict|content/.test(style.contain) || /transform/.test(style.willChange);
      const holds = holdsFixed || (position !== "fixed" && (position !== "absolute" || style.position !== "static"));
      const cutsAll = /paint|strict|content/.test(style.contain);
      const isPane = node instanceof HTMLElement && node !== root && node !== windowsBox && !/^(inline|table-row)/.test(style.display.replace("inline-", ""));
      if (holds && isPane && node !== nodes[0].node && (cutsAll || style.overflow !== "visible")) {
        const overflows = [style.overflowX, style.overflowY];
        const inside = placed(node, [node.clientLeft, node.clientTop, node.clientLeft + node.clientWidth, node.clientTop + node.clientHeight]);
        const limits = inside.map((edge, side) => (cutsAll || overflows[side % 2] !== "visible" ? edge : area[side]));
        if (!passes(limits, node, overflows.map(canScroll))) return { sight: "clipped" };
      }
      for (const clip of clipsOf({ node, style })) {
        // A clip that scrolls past a fixed box uncovers it in turn.
        if (!(holds || position !== "fixed" ? passes(clip) : isEnough(clip))) return { sight: "clipped" };
      }
      if (holds) position = style.position;
      isPlaced ||= position === "absolute";
    }
    if (isPlaced && isParked(area)) return { sight: "off-page" };
    if (!passes([0, 0, ...view], scroller, position === "fixed" ? [] : windowScrolls())) return { sight: "off-page" };
    if (outer && !passes(outer.shown.map((share, side) => share * (side % 2 ? innerHeight : innerWidth)))) return { sight: "clipped" };
    const shown = (uncut ?? area).map((edge, side) => (edge - whole[side % 2]) / (whole[(side % 2) + 2] - whole[side % 2]) || 0);
    return { sight: "seen", shown, scrolls: !/^(no|off|noscroll)$/i.test(nodes[0].node.getAttribute("scrolling")) };
  }

  function judge(element) {
    if (outer && outer.sight !== "seen") return outer;
    const nodes = lineage(element);
    if (!element.checkVisibility()) return { sight: nodes.some(({ style }) => style.display === "none") || !element.isConnected ? "display" : "collapsed" };
    if (nodes[0].style.visibility !== "visible") return { sight: "visibility" };
    const opacity = nodes.reduce((product, each) => product * opacityOf(each), outer?.opacity ?? 1);
    return opacity < FAINTEST ? { sight: "transparent" } : { ...judgeArea(nodes), opacity };
  }

  // Many pages fade a part in, or lay it out, only when it is scrolled to.
  async function judgeFromNearby(element) {
    const nodes = lineage(element), starts = [];
    const panes = nodes.filter(({ node, style }) => node !== windowsBox && canScroll(style.overflowY)).map(({ node }) => node);
    for (const pane of windowScrolls()[1] ? [...panes, scroller] : panes) {
      const { top, bottom } = element.getBoundingClientRect(), from = pane.scrollTop;
      const middle = (pane === scroller ? 0 : pane.getBoundingClientRect().top) + pane.clientHeight / 2;
      pane.scrollBy({ top: (top + bottom) / 2 - middle, behavior: "instant" });
      if (pane.scrollTop !== from) starts.push([pane, from]);
    }
    const until = starts.length ? Math.min(deadline, performance.now() + SCRIPT_MILLISECONDS) : 0;
    let answer;
    do {
      if (until) await pause(50);
      for (const animation of nodes.flatMap(({ node }) => node.getAnimations())) {
        if (animation.playState === "running" && Number.isFinite(animation.effect.getComputedTiming().endTime)) animation.finish();
      }
      answer = judge(element);
    } while (answer.sight !== "seen" && performance.now() < until);
    for (const [pane, top] of starts) pane.scrollTo({ top, behavior: "instant" });
    return answer;
  }

  // A frame of the page's own origin may yet go to another: once it is loaded, or by a script or a refresh in it.
  const isUnloaded = ({ loading, contentDocument, src }) => loading === "lazy" && contentDocument?.URL === "about:blank" && src.startsWith(`${location.origin}/`);
  const mayLeave = (element) => isUnloaded(element) || element.contentDocument?.querySelector("script, [onload], meta[http-equiv=refresh i]");

  const answers = elements.map(judge);
  for (const [index, element] of elements.entries()) {
    const mayAppear = answers[index] !== outer && !/seen|display|collapsed/.test(answers[index].sight);
    const isContent = Math.min(element.offsetWidth, element.offsetHeight) >= least;
    if (mayAppear && isContent && performance.now() < deadline) answers[index] = await judgeFromNearby(element);
  }
  const leaving = elements.filter((element, index) => !outer && answers[index].sight === "seen" && mayLeave(element));
  for (const element of leaving.filter(isUnloaded)) {
    element.loading = "eager";
    answers[elements.indexOf(element)].wasUnloaded = true;
  }
  if (leaving.length) await pause(Math.min(SCRIPT_MILLISECONDS, deadline - performance.now()));
  return answers;
}
