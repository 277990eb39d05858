// Failures by cause, and what got worse than in the baseline.

function replayLine(command) {
  const code = el("code", command);
  const copy = button("Copy", () => {
    // Selected too, since a page that is served without TLS has no clipboard.
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(command).then(() => (copy.textContent = "Copied"));
  });
  return el("div.replay", code, copy);
}

function replayOf(target, index) {
  const { names, replayEnds } = report.cases;
  return target.replayStart + (replayEnds[index] ?? ` --case '${names[index]}'`);
}

function resultDetails(target, index) {
  const map = target.maps[index];
  const text = report.texts[target.texts[index]];
  return [
    text && el("pre", text),
    map && errorMap(map, index),
    replayLine(replayOf(target, index)),
  ];
}

function groupCard(group, number) {
  const target = report.targets[group.target];
  const { names } = report.cases;
  const { name, text, replay } = group.shrunk ?? {
    name: names[group.example],
    text: report.texts[target.texts[group.example]],
    replay: replayOf(target, group.example),
  };
  const body = () => [
    el("code.case", name),
    el("pre", text),
    group.cause && el("pre", group.cause),
    group.warning && el("p.warning", group.warning),
    replayLine(replay),
    group.map && names[group.pictured] !== name &&
      el("p.hint", "A larger case: ", el("code", names[group.pictured])),
    group.map && errorMap(group.map, group.pictured),
    button(`List its cases (${count(group.cases.length)})`, () => showResults({ group })),
  ];
  return disclosure([el("span.tag.bad", target.name), el("b", group.headline)], body, number === 0);
}

function failuresSection() {
  const { groups } = report;
  return (
    groups.length > 0 &&
    section("failures", `Failures by cause (${groups.length})`,
            "Each is headed by what its cases share and the passing ones lack.",
            paged(groups.length, (i) => groupCard(groups[i], i), 8))
  );
}

function baselineSection() {
  if (!report.baseline) return null;
  const { line, worse } = report.baseline;
  const item = ({ target, name, change }) =>
    el("div.line", el("span.tag.bad", change), el("span.target", report.targets[target].name),
       el("code", name));
  return section("baseline", "Baseline", line, paged(worse.length, (i) => item(worse[i]), 10));
}
