// The diagram of a network, which the page holds already, and the panel on a layer.

/** A long name in camel case may break before each capital. */
function breakable(name) {
  return name.split(/(?=[A-Z])/).flatMap((part) => [part, html("wbr")]);
}

function definitions(pairs, className = "") {
  const entries = pairs.flatMap(([name, value]) => [html("dt", {}, breakable(name)), html("dd", {}, value)]);
  return html("dl", { class: `settings ${className}` }, entries);
}

/** A bar for each node that has some of a measure, in their order. A list of the largest says enough of a few. */
function addProfile(card, nodes, measure) {
  const having = [...nodes.keys()].filter((index) => nodes[index][measure] > 0);
  if (having.length < 10) return;
  const largest = having.reduce((most, index) => Math.max(most, nodes[index][measure]), 0);
  const bar = (index, position) => {
    const { title, family, [measure]: amount } = nodes[index];
    const height = Math.max((100 * amount) / largest, 2);
    const rect = svg("rect", { class: family, x: position + 0.1, y: 100 - height, width: 0.8, height });
    return svg("a", { href: `#node-${index}`, tabindex: -1 }, svg("title", {}, `${title}: ${grouped(amount)}`), rect);
  };
  const frame = { viewBox: `0 0 ${having.length} 100`, preserveAspectRatio: "none", "aria-hidden": true };
  const figure = html("figure", { class: "profile" }, svg("svg", frame, having.map(bar)), axis("first", "last"));
  card?.querySelector("h3").after(figure);
}

class Network extends Explorer {
  largestZoom = 2.5;

  constructor(section, { nodes }) {
    super(section);
    this.nodes = nodes;
    this.names = nodes.map((node) => [node.name, node.title, node.type_name]);
    this.boxes = [...section.querySelectorAll(".node")];
    this.edges = [...section.querySelectorAll(".edges path")];
    this.size = this.drawing.viewBox.baseVal;

    addProfile(document.getElementById("parameters"), nodes, "parameters");
    addProfile(document.getElementById("multiply-adds"), nodes, "operations");

    this.zoom = clamp(this.viewport.clientWidth / this.size.width, 0.7, 1);
    this.draw();
    this.choose(Math.max(nodes.findIndex((node) => node.tensors.length > 0), 0));
    const box = this.boxes[this.chosen].getBoundingClientRect();
    const frame = this.viewport.getBoundingClientRect();
    this.viewport.scrollBy((box.left + box.right - frame.left - frame.right) / 2, 0);
  }

  smallestZoom() {
    return Math.min(this.viewport.clientWidth / this.size.width, this.viewport.clientHeight / this.size.height, 1);
  }

  draw() {
    this.drawing.setAttribute("width", Math.max(Math.floor(this.size.width * this.zoom), 1));
    this.drawing.setAttribute("height", Math.max(Math.floor(this.size.height * this.zoom), 1));
    const matches = new Set(this.matches);
    for (const [index, box] of this.boxes.entries()) {
      box.classList.toggle("match", matches.has(index));
    }
  }

  mark() {
    for (const [index, box] of this.boxes.entries()) {
      box.classList.toggle("chosen", index === this.chosen);
    }
    for (const edge of this.edges) {
      edge.classList.toggle("chosen", edge.dataset.ends.split(" ").includes(`${this.chosen}`));
    }
    this.viewport.setAttribute("aria-activedescendant", this.boxes[this.chosen].id);
  }

  elementOf(index) {
    return this.boxes[index];
  }

  indexAt(element) {
    return this.boxes.indexOf(element.closest(".node"));
  }

  consumersOf(index) {
    return [...this.nodes.keys()].filter((consumer) => this.nodes[consumer].inputs.includes(index));
  }

  /** Up and down follow an edge. Left and right stay in the row. */
  next(key) {
    const corner = (index) => this.boxes[index].transform.baseVal[0].matrix;
    const offset = (index) => ({ x: corner(index).e - corner(this.chosen).e, y: corner(index).f - corner(this.chosen).f });
    const beside = (sign) => [...this.nodes.keys()].filter((index) => offset(index).y === 0 && sign * offset(index).x > 0);
    const candidates = {
      ArrowUp: () => [...this.nodes[this.chosen].inputs],
      ArrowDown: () => this.consumersOf(this.chosen),
      ArrowLeft: () => beside(-1),
      ArrowRight: () => beside(1),
    }[key]();
    const distance = (index) => Math.hypot(offset(index).x, offset(index).y);
    return candidates.sort((a, b) => distance(a) - distance(b))[0];
  }

  describe(index) {
    const node = this.nodes[index];
    const links = (indices) => [...new Set(indices)].map((other) => link("node", other, this.nodes[other].title));
    const summary = [
      ["from", links(node.inputs)],
      ["to", links(this.consumersOf(index))],
      ["result", node.shape],
      ["parameters", node.parameters > 0 && grouped(node.parameters)],
      ["multiply-adds", node.operations > 0 && grouped(node.operations)],
    ];
    const block = (title, ...content) => html("div", { class: "block" }, html("h3", {}, title), ...content);
    const filters = node.filters?.pictures.map((filter, number) => picture(filter, `Filter ${number}`));

    return [
      html("h3", {}, html("span", { class: "name" }, node.title)),
      html("p", { class: "muted" }, [node.type_name, node.activation].filter(Boolean).join(" · ")),
      ...findingsAt("node", index),
      definitions(summary.filter(([, value]) => value?.length > 0), "summary"),
      filters && block("Filters", html("div", { class: "filters" }, filters), html("p", { class: "caption" }, node.filters.caption)),
      ...this.largestFirst(node.tensors).map(tensorCard),
      node.settings.length > 0 && block("Settings", definitions(node.settings)),
    ];
  }

  largestFirst(tensors) {
    const size = (index) => digest.tensors[index].shape.reduce((product, side) => product * side, 1);
    return [...new Set(tensors)].sort((a, b) => size(b) - size(a));
  }
}

