// What the theme leaves undone: landing on a target, and reading on a narrow screen.

const typeset = new Promise((resolve) => addEventListener("load", resolve)).then(
  () => window.MathJax?.startup?.promise,
);

function reveal(element, block = "start") {
  for (let one = element; one; one = one.parentElement) {
    if (one.tagName === "DETAILS") one.open = true;
  }
  element?.scrollIntoView({ behavior: "instant", block });
}

function linkedTarget() {
  return document.getElementById(decodeURIComponent(location.hash.slice(1)));
}

function add(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// A box that is too narrow scrolls, and its class says so to the style sheet.
function signOverflow(box) {
  const update = () => {
    const hidden = box.scrollWidth - box.clientWidth;
    box.classList.toggle("scrolls", hidden > 2);
    box.classList.toggle("more-to-right", hidden - box.scrollLeft > 2);
    if (hidden > 2) box.tabIndex = 0;
  };
  new ResizeObserver(update).observe(box);
  box.addEventListener("scroll", update);
  if (!box.matches("span, .highlight:not(.printed *) > pre")) {
    box.after(add("div", "scroll-hint", "Scroll sideways for the rest →"));
  }
}

// A figure's lettering is legible only at its full width.
function offerFullSize(picture) {
  const box = add("div", "picture");
  const button = add("button", "enlarge", "Enlarge");
  picture.replaceWith(box);
  box.append(picture);
  box.after(button);
  const toggle = () => {
    const figure = box.closest("figure");
    const enlarged = figure.classList.toggle("enlarged");
    for (const one of figure.querySelectorAll(".enlarge")) {
      one.textContent = enlarged ? "Scroll sideways, or tap to fit" : "Enlarge";
    }
  };
  button.addEventListener("click", toggle);
  box.addEventListener("click", () => button.offsetParent && toggle());
}

addEventListener("hashchange", () => reveal(linkedTarget()));

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  link?.closest("dialog")?.close(); // On a phone, both lists of contents are dialogs.
  // A link to the present address changes nothing, but its fold may have been shut.
  if (link?.href === location.href) reveal(linkedTarget());
});

addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("article figure img").forEach(offerFullSize);
  // A slider's frames scroll as one, so that an enlarged detail stays in view.
  for (const slider of document.querySelectorAll(".book-slider")) {
    let left = 0;
    const boxes = slider.querySelectorAll(".picture");
    slider.addEventListener("scroll", (event) => (left = event.target.scrollLeft), true);
    slider.addEventListener("input", () => boxes.forEach((box) => (box.scrollLeft = left)));
  }
});

typeset.then(() => {
  document
    .querySelectorAll("article :is(.math, .pst-scrollable-table-container, pre)")
    .forEach(signOverflow);
  // Typesetting and the hints move everything below them.
  requestAnimationFrame(() => setTimeout(() => reveal(linkedTarget())));
});
