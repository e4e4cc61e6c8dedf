// What the theme leaves undone.

function unfoldAround(element) {
  for (let one = element; one; one = one.parentElement) {
    if (one.tagName === "DETAILS") one.open = true;
  }
}

function goToTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  unfoldAround(target);
  target?.scrollIntoView({ behavior: "instant" });
}

addEventListener("hashchange", goToTarget);
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise; // Typesetting moves everything below it.
  goToTarget();
});
