// What all scripts use. They are joined into one module, so each sees those before it.
//
// Whatever comes from a file goes into the page as a text node, never as markup.

const digest = JSON.parse(document.getElementById("digest").textContent);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  for (const child of children.flat()) {
    if (child !== null && child !== undefined && child !== false) element.append(child);
  }
  return element;
}

/** A new element. Each child is a node, a text, a list of those, or nothing. */
function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function replaceContent(element, ...children) {
  element.replaceChildren();
  filled(element, {}, children);
}

function link(target, index, text) {
  return html("a", { class: "name", href: `#${target}-${index}` }, text);
}

const FOUR_DIGITS = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 4,
  roundingMode: "halfEven",
  useGrouping: false,
});

/** Four significant digits, as in the tables. */
function brief(value) {
  const magnitude = Math.abs(value);
  if (magnitude === 0) return "0";
  if (magnitude >= 1e-4 && magnitude < 1e6) return FOUR_DIGITS.format(value);
  return value.toExponential(3).replace("+", "");
}

function grouped(count) {
  return Math.round(count).toLocaleString("en");
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

