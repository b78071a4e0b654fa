// The map of words, and the panel on a word's neighbors.

const LONGEST_LABEL = 24;
const LABEL_HEIGHT = 16;

class WordMap extends Explorer {
  largestZoom = 12;

  constructor(section, { words, searched }) {
    super(section);
    this.words = words;
    this.searched = searched;
    this.names = words.map((word) => [word.text]);
    this.indexOf = new Map(words.map((word, index) => [word.text, index]));
    this.ruler = html("canvas").getContext("2d");
    this.ruler.font = `600 12px ${getComputedStyle(section).fontFamily}`;

    this.choose(0);
    addEventListener("resize", () => this.draw());
  }

  smallestZoom() {
    return 1;
  }

  /** Each word's place in pixels. The right margin has room for a label. */
  points(width, height) {
    const scale = (axis, start, end) => {
      const values = this.words.map((word) => word.position[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      return (word) => start + (end - start) * (high > low ? (word.position[axis] - low) / (high - low) : 0.5);
    };
    const [x, y] = [scale(0, 24, width - 70), scale(1, height - 24, 24)];
    return this.words.map((word) => ({ x: x(word), y: y(word) }));
  }

  draw() {
    // The size of the frame without scroll bars, which the drawing itself may cause.
    const width = Math.floor(this.viewport.getBoundingClientRect().width * this.zoom);
    const height = Math.floor(this.viewport.getBoundingClientRect().height * this.zoom);
    const points = this.points(width, height);
    const neighbors = this.words[this.chosen].neighbors.map(([text]) => this.indexOf.get(text));
    const near = neighbors.filter((index) => index !== undefined);

    const roles = new Map([
      ...this.matches.map((index) => [index, "match"]),
      ...near.map((index) => [index, "near"]),
      [this.chosen, "chosen"],
    ]);
    const origin = points[this.chosen];
    const lines = near.map((index) => svg("line", { x1: origin.x, y1: origin.y, x2: points[index].x, y2: points[index].y }));
    this.dots = points.map(({ x, y }, index) => {
      const role = roles.get(index) ?? (this.words[index].is_label ? "label" : "");
      const dot = { class: role, cx: x, cy: y, r: roles.has(index) ? 4 : 2.5, "data-word": index };
      return svg("circle", dot, svg("title", {}, this.words[index].text));
    });
    const byPriority = new Set([this.chosen, ...near, ...this.matches, ...this.words.keys()]);

    this.drawing.setAttribute("width", width);
    this.drawing.setAttribute("height", height);
    replaceContent(this.drawing, lines, this.dots, this.labels(byPriority, points, roles, width));
  }

  /** A label goes to the right or the left of its dot, and is left out if both places are taken. */
  labels(indices, points, roles, mapWidth) {
    const taken = [];
    const isFree = (box) =>
      box.left >= 0 &&
      box.right <= mapWidth &&
      taken.every((other) => Math.abs(other.y - box.y) >= LABEL_HEIGHT || other.right + 8 <= box.left || box.right + 8 <= other.left);

    const labels = [];
    for (const index of indices) {
      const characters = [...this.words[index].text];
      const text = characters.slice(0, LONGEST_LABEL).join("") + (characters.length > LONGEST_LABEL ? "…" : "");
      const { width } = this.ruler.measureText(text);
      const { x, y } = points[index];
      const box = [x + 7, x - 7 - width].map((left) => ({ left, right: left + width, y })).find(isFree);
      if (!box) continue;
      taken.push(box);
      labels.push(svg("text", { class: roles.get(index) ?? "", x: box.left, y: y + 4, "data-word": index }, text));
    }
    return labels;
  }

  mark() {
    this.draw();
  }

  elementOf(index) {
    return this.dots[index];
  }

  indexAt(element) {
    return Number(element.dataset.word ?? -1);
  }

  /** Through the words by their frequency. */
  next(key) {
    const step = key === "ArrowDown" || key === "ArrowRight" ? 1 : -1;
    return clamp(this.chosen + step, 0, this.words.length - 1);
  }

  describe(index) {
    const { text, count, is_label, neighbors } = this.words[index];
    const row = ([neighbor, cosine]) => {
      const position = this.indexOf.get(neighbor);
      const name = position === undefined ? html("span", { class: "name" }, neighbor) : link("word", position, neighbor);
      const bar = svg("rect", { width: `${100 * clamp(cosine ?? 0, 0, 1)}%`, height: "100%", rx: 2 });
      const cells = [svg("svg", { class: "bar moved", "aria-hidden": true }, bar), cosine?.toFixed(3) ?? "NaN"];
      return html("tr", {}, html("th", { scope: "row" }, name), cells.map((cell) => html("td", {}, cell)));
    };
    const notes = [is_label && "the label of a document", count !== null && `count: ${grouped(count)}`];
    return [
      html("h3", {}, html("span", { class: "name" }, text)),
      html("p", { class: "muted" }, notes.filter(Boolean).join(", ")),
      html("table", { class: "bars neighbors" }, neighbors.map(row)),
      html("p", { class: "caption" }, `The nearest by cosine, among the first ${grouped(this.searched)} words. Those on the map are links.`),
    ];
  }
}

