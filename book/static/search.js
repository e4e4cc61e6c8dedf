// Sphinx finds the pages. This shows the passage that matched, and opens the page there.

const PASSAGES = "p:not(.reading), dt, h1, h2, h3, h4, pre";

// The first passage with the whole phrase, or else with the most of its words.
function bestPassage(article, words) {
  let best = null;
  let most = 0;
  for (const passage of article.querySelectorAll(PASSAGES)) {
    const text = passage.textContent.toLowerCase().replace(/\s+/g, " ");
    const found = words.filter((word) => text.includes(word)).length;
    const score = (found + text.includes(words.join(" "))) / (passage.matches("pre") ? 2 : 1);
    if (score > most) [best, most] = [passage, score];
  }
  return best;
}

// Sphinx matches stems, so "fitted" finds a page that says only "fitting".
function wordsOn(article, query) {
  const text = article.textContent.toLowerCase();
  return splitQuery(query.toLowerCase())
    .filter((word) => !stopwords.includes(word))
    .map((word) => (text.includes(word) ? word : new Stemmer().stemWord(word).replace(/i$/, "")));
}

function snippet(html, query, anchor) {
  const article = new DOMParser().parseFromString(html, "text/html").querySelector("article");
  const target = article.querySelector(`[id="${anchor.slice(1)}"]`);
  const words = wordsOn(article, query);
  const passage = target
    ? (target.matches("dt") ? target.nextElementSibling : target).querySelector("p")
    : bestPassage(article, words);
  if (passage?.matches("pre")) {
    const matches = (line) => words.some((word) => line.toLowerCase().includes(word));
    passage.textContent = passage.textContent.split("\n").find(matches);
  }
  const shown = add("p", "context");
  for (const part of passage?.childNodes ?? []) {
    const formula = part.matches?.(".math") && add("span", "math");
    if (!part.matches?.(".headerlink")) shown.append(formula || part.textContent);
    // Filled in later, since Sphinx would highlight the words inside its TeX.
    if (formula) {
      typeset.then(() => {
        formula.textContent = part.textContent;
        MathJax.typeset([formula]);
      });
    }
  }
  if (target?.matches("dt")) shown.prepend(add("strong", "", `${target.textContent}. `));
  return shown;
}

addEventListener("DOMContentLoaded", () => {
  const address = new URL(location);
  const results = document.getElementById("search-results");
  if (results) {
    const query = address.searchParams.get("q");
    Search.makeSearchSummary = (html, _, anchor) => snippet(html, query, anchor);
    new MutationObserver(() => {
      for (const link of results.querySelectorAll("a[href]:not([href*='?'])")) {
        link.search = new URLSearchParams({ found: query });
      }
    }).observe(results, { childList: true, subtree: true });
  } else if (address.searchParams.has("found")) {
    const article = document.querySelector("article");
    const words = wordsOn(article, address.searchParams.get("found"));
    const passage = linkedTarget() ? null : bestPassage(article, words);
    typeset.then(() => {
      for (const word of words) _highlightText(article, word, "highlighted");
      requestAnimationFrame(() => setTimeout(() => reveal(passage, "center")));
    });
  }
});
