// The charts of a data set's features and labels.

function distribution(name, tally) {
  const notes = tally.range ? [`mean ${brief(tally.mean)}`, `std ${brief(tally.std)}`] : [];
  const notFinite = tally.nans + tally.infinities;
  return html(
    "div",
    {},
    name !== null && html("h4", { title: name }, name),
    html("p", { class: "caption" }, notes.join(", "), notFinite > 0 && html("span", { class: "odd" }, ` ${grouped(notFinite)} not finite`)),
    tally.range && histogram(tally),
  );
}

function sampleCaption(part, example, ...more) {
  const name = part.captions[example];
  return html("figcaption", {}, [`#${example}`, /^\d+$/.test(name) ? `class ${name}` : name, ...more].filter(Boolean).join(" · "));
}

function drawPictures(holder, part) {
  const { pictures } = part.samples;
  holder.append(...pictures.map((sample, example) => html("figure", {}, picture(sample, `Example ${example}`), sampleCaption(part, example))));

  const channels = { 1: "", 3: "The channels are blue, green and red, as DL4J loads them. " }[part.column_count];
  holder.after(html("p", { class: "caption" }, channels ?? "The first channel is shown. ", "Each picture has its own scale, and a large one is thinned out."));
}

/** All plots share their axes, so that they can be compared. */
function drawSequences(holder, part) {
  const { sequences } = part.samples;
  const values = sequences.flat(2).filter((value) => value !== null);
  const range = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 0];
  const steps = Math.max(...sequences.map((lines) => lines[0].length));
  const figure = (lines, example) =>
    html("figure", {}, linePlot(lines, range, steps, `Example ${example}`), sampleCaption(part, example, `${lines[0].length} steps shown`));
  holder.append(...sequences.map(figure));

  const names = sequences[0].map((_, series) => html("span", { class: `series-${series}` }, part.columns[series].name));
  const rest = part.column_count > names.length ? ` These are the first of ${grouped(part.column_count)} columns.` : "";
  holder.after(html("p", { class: "caption legend" }, names, `Each plot runs from ${brief(range[0])} to ${brief(range[1])}.${rest}`));
}

function drawPart(part, index) {
  const section = document.getElementById(`part-${index}`);
  if (part.samples?.pictures) drawPictures(section.querySelector(".samples"), part);
  if (part.samples?.sequences) drawSequences(section.querySelector(".samples"), part);
  section.querySelector(".lengths")?.append(distribution(null, part.lengths));
  section.querySelector(".columns")?.append(...part.columns.map(({ name, tally }) => distribution(name, tally)));
}

