// Marks an element of a live page. An animation outranks the page's own styles, and leaves its markup as it was.
(snapshot, [number, on]) => {
  const element = snapshot.elements[number], marks = (snapshot.marks ??= new Map());
  if (!element?.isConnected) return false;
  marks.get(number)?.cancel();
  if (on) {
    const shown = snapshot.shownFor(element), look = { backgroundColor: "#fdff47", border: "4px solid #653db4" };
    marks.set(number, shown.animate([look, look], { fill: "forwards" }));
    shown.scrollIntoView({ block: "center", inline: "center" });
  }
  return true;
}
