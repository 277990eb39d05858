// The tables by mode, the targets, and the page that holds everything.

// By target, mode and status.
const counts = report.targets.map((target) => {
  const byMode = report.modes.map(() => report.statuses.map(() => 0));
  target.statuses.forEach((status, index) => ++byMode[report.cases.modes[index]][status]);
  return byMode;
});
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const usedModes = [...report.modes.keys()].filter((mode) => sum(counts[0][mode]) > 0);

function bar(parts) {
  const part = ([tone, size]) => {
    const node = el(`i.${tone}`);
    node.style.flexGrow = size;
    return size > 0 && node;
  };
  return el("span.bar", parts.map(part));
}

function matrixCell(target, mode) {
  const byStatus = counts[target][mode];
  const tones = Object.keys(TONES).map((tone) => [
    tone,
    sum(byStatus.filter((_, status) => toneOf[status] === tone)),
  ]);
  const { good, bad, absent } = Object.fromEntries(tones);
  const all = sum(byStatus);
  const notAsked = mode === report.modes.length - 1 && all > 0 && all === report.targets[target].notAsked;
  const text =
    bad > 0 ? el("b.failing", `${count(bad)} fail`)
    : absent === all ? el("span.hint", "unsupported")
    : notAsked ? el("span.hint", "not asked")
    : el("span", count(good), el("span.hint", `/${count(all)}`));
  return withProperties(el("button.cell", bar(notAsked ? [["absent", all]] : tones), text), {
    title: byStatus.flatMap((n, status) => (n ? `${count(n)} ${report.statuses[status]}` : [])).join(", "),
    onclick: () => showResults({ target, mode }),
  });
}

function modeTable(modes, makeCell) {
  const head = tableRow("th", ["mode", ...report.targets.map((target) => target.name)]);
  const rows = modes.map((mode) =>
    tableRow("td", [report.modes[mode].name, ...report.targets.map((_, target) => makeCell(target, mode))]),
  );
  return el("div.scroll", el("table", el("thead", head), el("tbody", rows)));
}

function matrixSection() {
  const key = Object.entries(TONES).map(([tone, statuses]) =>
    withProperties(el("span", el(`i.${tone}`), statuses[0]), { title: statuses.join(", ") }),
  );
  return section("matrix", "Targets by mode", "", el("p.hint.key", key), modeTable(usedModes, matrixCell));
}

function boundsSection() {
  const modes = usedModes.filter((mode) => report.targets.some((target) => target.accuracy[mode]));
  const cell = (target, mode) => {
    const accuracy = report.targets[target].accuracy[mode];
    if (!accuracy) return el("span.hint", "not measured");
    const percent = 100 * accuracy.share;
    return el("span.cell", bar([["used", percent], ["absent", 100 - percent]]), accuracy.text);
  };
  return (
    modes.length > 0 &&
    section("bounds", "Margin and precision",
            "In the median passing case: the bound over the largest error, and the typical error.",
            modeTable(modes, cell))
  );
}

function situationsSection() {
  const modes = report.modes.filter((mode) => mode.reached.length + mode.missed.length > 0);
  const line = ({ name, reached, missed }) =>
    disclosure(
      [el("span.name", name), el("span.hint", `${reached.length} of ${reached.length + missed.length}`),
       missed.length > 0 && el("span.tag.waived", `${missed.length} missed`)],
      () => el("div.chips", missed.map((word) => el("span.tag.waived", `missed: ${word}`)),
               reached.map((word) => el("span.tag.good", word))),
    );
  return (
    modes.length > 0 &&
    section("situations", "Situations reached",
            "The decisions in the arithmetic that the selected cases came across.",
            el("div.columns", modes.map(line)))
  );
}

function targetsSection() {
  const card = ({ headline, facts }) =>
    el("div", el("h3", headline),
       el("dl", facts.flatMap(([label, text]) => [el("dt", label), el("dd", text)])));
  return section("targets", "Targets", "", el("div.cards", report.targets.map(card)));
}

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

function header() {
  const tone = ["good", "bad", "waived"][report.exitCode];
  return el(
    `header.${tone}`,
    el(
      "div",
      el("h1", report.outcome),
      report.answer.map((line) => el("p", line)),
      report.caveats.map((line) => el("p.warning", line)),
      el("p.hint", `Lockstep ${report.version} · ${report.run}`),
    ),
    button("Light / dark", switchTheme),
  );
}

document.title = `Lockstep: ${report.outcome}`;
document.body.append(
  el("main", header(), baselineSection(), modelsSection(),
     el("div.pair", usedModes.length > 0 && matrixSection(), failuresSection()),
     el("div.pair", boundsSection(), situationsSection()),
     targetsSection(), resultsSection()),
);
