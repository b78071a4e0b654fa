// Histograms, heat maps, pictures and line plots.

const TOP_LEVEL = 254;
const NOT_FINITE = 255;
const BLUE = [52, 120, 226];
const ORANGE = [226, 116, 28];
const MAGENTA = [255, 0, 170, 255];

function levelsOf(base64) {
  return Array.from(atob(base64), (character) => character.charCodeAt(0));
}

/** `colorAt` gives the red, green, blue and alpha of each pixel, row by row. */
function painted(width, height, label, colorAt) {
  const canvas = html("canvas", { width, height, role: "img", "aria-label": label });
  const image = new ImageData(width, height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    image.data.set(colorAt(pixel), 4 * pixel);
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function axis(...parts) {
  return html("div", { class: "axis" }, parts.map((part) => (typeof part === "string" ? html("span", {}, part) : part)));
}

/** Merges bins in pairs, until there are no more than `most`. */
function coarsened({ first, width, counts }, most) {
  if (counts.length <= most) return { first, width, counts };
  const start = Math.floor(first / 2);
  const merged = [];
  for (const [bin, count] of counts.entries()) {
    const position = Math.floor((first + bin) / 2) - start;
    merged[position] = (merged[position] ?? 0) + count;
  }
  return coarsened({ first: start, width: 2 * width, counts: merged }, most);
}

function histogram({ histogram: finest, finite, range: [min, max] }) {
  // Many bins for few values show only noise.
  const { first, width, counts } = coarsened(finest, Math.max(2.5 * Math.sqrt(finite), 16));
  const HEIGHT = 64;
  // One value alone gets a narrow bar in the middle.
  const FEWEST_BINS = 15;
  const tallest = Math.max(...counts);
  const bins = min === max ? FEWEST_BINS : counts.length;
  const bar = (count, bin) => {
    // A single outlier still shows.
    const height = Math.max((HEIGHT * count) / tallest, 0.8);
    const x = bin + (bins - counts.length) / 2 + 0.06;
    const span = min === max ? brief(min) : `${brief((first + bin) * width)} to ${brief((first + bin + 1) * width)}`;
    return svg("rect", { x, y: HEIGHT - height, width: 0.88, height }, svg("title", {}, `${span}: ${grouped(count)}`));
  };
  const frame = { viewBox: `0 0 ${bins} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": "Histogram" };
  return html(
    "figure",
    { class: "histogram" },
    svg("svg", frame, counts.map((count, bin) => count > 0 && bar(count, bin))),
    min === max ? axis("", `all ${brief(min)}`, "") : axis(brief(min), brief(max)),
  );
}

/** Zero is transparent, so that the same pixels serve on light and on dark. */
function heatColor(level, [low, high]) {
  if (level === NOT_FINITE) return MAGENTA;
  const share = level / TOP_LEVEL;
  const hasBothSigns = low < 0 && high > 0;
  const signed = hasBothSigns ? 2 * share - 1 : low < 0 ? share - 1 : share;
  return [...(signed < 0 ? BLUE : ORANGE), 255 * Math.abs(signed)];
}

function heatMap({ matrix, block, columns, range, levels: base64 }) {
  const levels = levelsOf(base64);
  const rows = levels.length / columns;
  const cells = painted(columns, rows, "Heat map", (cell) => heatColor(levels[cell], range));
  cells.style.setProperty("--rows", rows);
  const scale = painted(TOP_LEVEL + 1, 1, "Scale", (level) => heatColor(level, range));

  const sides = (pair) => (matrix[0] === 1 ? grouped(pair[1]) : pair.map(grouped).join(" × "));
  const notes = [`${sides(matrix)} values`];
  if (block[0] * block[1] > 1) notes.push(`each cell is the mean of ${sides(block)}`);
  if (levels.includes(NOT_FINITE)) notes.push("magenta is NaN or infinity");
  return html(
    "figure",
    { class: "heat-map" },
    cells,
    range[0] < range[1] && axis(brief(range[0]), scale, brief(range[1])),
    html("figcaption", { class: "caption" }, notes.join("; ")),
  );
}

function picture({ width, height, channels, levels: base64 }, label) {
  const levels = levelsOf(base64);
  return painted(width, height, label, (pixel) => {
    const color = [0, 1, 2].map((channel) => levels[pixel * channels + (channel % channels)]);
    return color.includes(NOT_FINITE) ? MAGENTA : [...color, 255];
  });
}

/** A value that is not finite has become null, and leaves a gap. */
function linePlot(lines, [low, high], steps, label) {
  const trace = (line) => {
    const point = (value, step) => {
      if (value === null) return "";
      const position = `${step} ${(100 * (high - value)) / (high - low || 1)}`;
      return step === 0 || line[step - 1] === null ? `M${position}h0` : `L${position}`;
    };
    return line.map(point).join("");
  };
  const frame = { class: "plot", viewBox: `0 0 ${Math.max(steps - 1, 1)} 100`, preserveAspectRatio: "none" };
  const paths = lines.map((line, series) => svg("path", { class: `series-${series}`, d: trace(line) }));
  return svg("svg", { ...frame, role: "img", "aria-label": label }, paths);
}

