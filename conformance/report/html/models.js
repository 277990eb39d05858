// A whole model: how far each layer drifts from the reference, its limits, and who ran what.

const CURVES = ["#2f7ed8", "#e07b1a", "#2a9d6f", "#c4458f", "#8a6ad6", "#a08c1c"];
const shortNumber = (value) => Number(value.toPrecision(2)).toString();

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([key, value]) => node.setAttribute(key, value));
  node.append(...children.flat());
  return node;
}

// The scale is logarithmic, with a line of its own at the bottom for no difference.
function driftPlot(layers) {
  const [left, right, top, floor, bottom] = [56, 590, 10, 175, 195];
  const differences = layers.flatMap((layer) => layer.differences).filter((value) => value > 0);
  const low = Math.floor(Math.log10(differences.reduce((a, b) => Math.min(a, b))));
  const high = Math.max(low + 1, Math.ceil(Math.log10(differences.reduce((a, b) => Math.max(a, b)))));
  const last = layers.reduce((most, layer) => Math.max(most, layer.steps - 1), 1);
  const x = (step) => left + ((right - left) * step) / last;
  const y = (value) => (value > 0 ? floor - ((floor - top) * (Math.log10(value) - low)) / (high - low) : bottom);
  const rule = (value, label) => [
    svg("line", { x1: left, x2: right, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, label),
  ];
  const powers = [...Array(high - low + 1).keys()].filter((i) => i % Math.ceil((high - low) / 8) === 0);
  const colour = (index) => CURVES[index % CURVES.length];
  const curve = ({ layer, steps, differences }, index) => {
    const points = differences.map((value, i) => [Math.floor((i * steps) / differences.length), value]);
    const dot = ([step, value]) =>
      svg("circle", { cx: x(step), cy: y(value), r: points.length > 64 ? 1.5 : 3 },
          svg("title", {}, `${layer}, step ${step}: ${shortNumber(value)}`));
    return svg("g", { fill: colour(index), stroke: colour(index) },
               svg("polyline", { fill: "none", points: points.map(([step, value]) => `${x(step)},${y(value)}`).join(" ") }),
               points.map(dot));
  };
  const swatch = (index) => {
    const node = el("i");
    node.style.background = colour(index);
    return node;
  };
  return el(
    "figure",
    svg("svg", { class: "drift", viewBox: "0 0 600 218", role: "img", "aria-label": "the difference by step" },
        rule(0, "0"), powers.flatMap((i) => rule(10 ** (low + i), shortNumber(10 ** (low + i)))),
        svg("text", { x: left, y: 213 }, "step 0"),
        svg("text", { x: right, y: 213, "text-anchor": "end" }, `step ${last}`),
        layers.map(curve)),
    el("figcaption.key", "The largest difference from LiteRT's reference in the output of",
       layers.map(({ layer }, index) => el("span", swatch(index), layer))),
  );
}

function limitsTable(limits) {
  const row = ({ layer, values, count: some, total }) =>
    tableRow("td", [layer, values,
                    el("span.cell", bar([["waived", some], ["absent", total - some]]), `${shortNumber((100 * some) / total)} %`)]);
  return el("div.scroll", el("table", el("thead", tableRow("th", ["layer", "values", "at their limits"])), el("tbody", limits.map(row))));
}

function operatorLine({ place, op, output, finding, ran_by: ranBy }) {
  const tones = { right: "good", moved: "good", waived: "waived", "not-judged": "unsure", unknown: "absent" };
  return el("div.line", el(`span.tag.${tones[finding] ?? "bad"}`, finding), el("b", `${place} ${op}`),
            ranBy && el("span", `run by ${ranBy}`), el("code.hint", output));
}

function modelsSection() {
  const card = ({ title, drift, limits, operators }, number) =>
    disclosure(el("b", title), () => [
      drift.some((layer) => layer.differences.some((value) => value > 0)) && driftPlot(drift),
      limits.length > 0 && limitsTable(limits),
      operators.length > 0 && paged(operators.length, (i) => operatorLine(operators[i]), 12),
    ], number === 0);
  const models = report.models.toSorted((a, b) => !a.drift.length - !b.drift.length);
  return models.length > 0 && section("models", "Whole models", "", paged(models.length, (i) => card(models[i], i), 8));
}
