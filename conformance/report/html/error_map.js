// The picture of error against bound: steps down, cells across.

// Within the bound the scale is linear. Beyond it, it is logarithmic up to 1000 times.
function ratioColour(ratio) {
  const [from, to, share] =
    ratio <= 1 ? ["in-low", "in-high", ratio] : ["out-low", "out-high", Math.log10(ratio) / 3];
  return `color-mix(in oklab, var(--${to}) ${Math.min(100, 100 * share)}%, var(--${from}))`;
}

// The positions that one of `pixels` stands for, out of `size`.
function span(pixel, pixels, size) {
  const first = Math.ceil((pixel * size) / pixels);
  const last = Math.ceil(((pixel + 1) * size) / pixels) - 1;
  return first === last ? `${first}` : `${first}–${last}`;
}

function errorMap(map, index) {
  const modeName = report.modes[report.cases.modes[index]].name;
  const [down, across] = modeName.startsWith("add") ? ["row", "element"] : ["step", "cell"];
  const grid = el("div.map");
  const side = (pixels, room) => Math.max(4, Math.min(20, Math.floor(room / pixels)));
  grid.style.gridTemplateColumns = `repeat(${map.width}, minmax(0, ${side(map.width, 480)}px))`;
  grid.style.gridAutoRows = `${side(map.height, 200)}px`;
  map.ratios.forEach((ratio, i) => {
    const pixel = el(ratio > 1 ? "i.wrong" : "i");
    pixel.style.background = ratioColour(ratio);
    pixel.title =
      `${down} ${span(Math.floor(i / map.width), map.height, map.steps)}, ` +
      `${across} ${span(i % map.width, map.width, map.cells)}: ${ratio} × the bound`;
    grid.append(pixel);
  });
  const wrong = map.ratios.filter((ratio) => ratio > 1).length;
  grid.setAttribute("role", "img");
  grid.ariaLabel = `${wrong} of ${map.ratios.length} squares are beyond the bound`;
  const pooled = map.height < map.steps || map.width < map.cells;
  return el(
    "figure",
    el("div.axes", el("span"), el("span", `${across} ${span(0, 1, map.cells)} →`),
       el("span.down", `${down} ${span(0, 1, map.steps)} ↓`), grid),
    el("figcaption", "error ÷ bound:", el("span", "0", el("i.ramp.within"), "1"),
       el("span", "wrong", el("i.ramp.beyond"), "1000"),
       pooled && el("span", "a square shows the worst that it covers"),
       wrong === 0 && el("span", "each of these outputs is within its own bound")),
  );
}
