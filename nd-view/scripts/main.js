// Starts the page, and follows the links within it.

function startExplorer() {
  const [network, words] = ["network", "words"].map((id) => document.getElementById(id));
  if (network) return new Network(network, digest.graph);
  return words && new WordMap(words, digest.words);
}

function addNavigation() {
  const sections = [...document.querySelectorAll("main > section")];
  const entry = (section) => html("a", { href: `#${section.id}` }, section.dataset.title ?? section.querySelector("h2").textContent);
  if (sections.length > 3) replaceContent(document.querySelector("nav"), sections.map(entry));
}

function moveTo(element, block = "nearest") {
  if (!element.hasAttribute("tabindex")) element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block });
}

function showInExplorer(index) {
  explorer.section.querySelector(".explorer").scrollIntoView({ block: "nearest" });
  explorer.reveal(index);
  explorer.viewport.focus({ preventScroll: true });
}

/** A tensor is in the panel of its layer, in a section of a data set, or on a card of its own. */
function showTensor(index) {
  const holder = digest.graph?.nodes.findIndex((node) => node.tensors.includes(index)) ?? -1;
  if (holder >= 0) showInExplorer(holder);
  const part = document.querySelector(`[data-holds="${index}"]`);
  if (part) moveTo(part, "start");
  else moveTo(document.getElementById(`tensor-${index}`) ?? addLooseCard(index));
}

function follow(id) {
  const [, target, number] = /^(node|word|tensor)-(\d+)$/.exec(id) ?? [];
  const index = Number(number);
  if (target === "tensor" && index < digest.tensors.length) showTensor(index);
  else if (target && index < explorer?.names.length) showInExplorer(index);
  else if (id && document.getElementById(id)) moveTo(document.getElementById(id), "start");
}

const explorer = startExplorer();
addNavigation();
addFirstCards();
for (const [index, part] of digest.data.entries()) drawPart(part, index);

// In a notebook's frame the browser would follow a link to the notebook's own address.
document.addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (!address) return;
  event.preventDefault();
  follow(address.slice(1));
});
follow(location.hash.slice(1));
