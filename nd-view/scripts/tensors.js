// The card of a tensor.

/** Beyond these, a card is drawn only when a link leads to it. */
const FIRST_CARDS = 24;

/** What the top of the page says of one node or tensor, to be said again in place. */
function findingsAt(target, index) {
  return digest.findings.flatMap(({ level, message, links }) =>
    links
      .filter((place) => level !== "note" && place.target === target && place.index === index)
      .map(({ detail }) => html("p", { class: `finding ${level}` }, message, detail && ` (${detail})`)),
  );
}

function statistics(tally) {
  const measure = (value) => (tally.range ? brief(value) : "-");
  const entries = [
    ["min", measure(tally.range?.[0])],
    ["max", measure(tally.range?.[1])],
    ["mean", measure(tally.mean)],
    ["std", measure(tally.std)],
    ["values", grouped(tally.finite + tally.nans + tally.infinities)],
    ["zeros", grouped(tally.zeros)],
    ["NaN", grouped(tally.nans), tally.nans > 0],
    ["inf", grouped(tally.infinities), tally.infinities > 0],
  ];
  const entry = ([name, text, isOdd]) => html("div", {}, html("dt", {}, name), html("dd", isOdd ? { class: "odd" } : {}, text));
  return html("dl", { class: "statistics" }, entries.map(entry));
}

function tensorCard(index) {
  const { name, dtype, shape, tally, heat_map } = digest.tensors[index];
  const varies = Boolean(tally?.range) && (tally.range[0] < tally.range[1] || tally.nans + tally.infinities > 0);
  const title = html("h3", {}, html("span", { class: "name" }, name), html("span", { class: "muted" }, `${dtype} [${shape.join(", ")}]`));
  return html(
    "article",
    { class: "tensor", id: `tensor-${index}`, tabindex: -1 },
    title,
    findingsAt("tensor", index),
    tally ? statistics(tally) : html("p", { class: "muted" }, "Its values are missing."),
    varies && html("div", { class: "figures" }, histogram(tally), heat_map && heatMap(heat_map)),
  );
}

/** For a tensor that no layer holds. */
function addLooseCard(index) {
  const card = tensorCard(index);
  card.classList.add("card");
  document.querySelector("#tensors .cards").append(card);
  return card;
}

function addFirstCards() {
  const held = new Set(digest.graph?.nodes.flatMap((node) => node.tensors));
  const loose = [...digest.tensors.keys()].filter((index) => !held.has(index) && digest.tensors[index].heat_map);
  for (const index of loose.slice(0, FIRST_CARDS)) addLooseCard(index);
}

