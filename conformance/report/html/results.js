// Every result, behind filters. Only a page of them is ever in the document.

function choice(label, names) {
  const options = names.map((name, i) => new Option(name, i));
  return withProperties(el("select", new Option(`any ${label}`, ""), options), { ariaLabel: label });
}

const filters = {
  words: withProperties(el("input"), {
    type: "search",
    placeholder: "words of a case, such as: peephole time_major",
    ariaLabel: "words of a case",
  }),
  target: choice("target", report.targets.map((target) => target.name)),
  mode: choice("mode", report.modes.map((mode) => mode.name)),
  status: choice("status", report.statuses),
};
const resultList = el("div");

// Pairs of a target and a case's index, those that need attention first.
function matchingResults(group) {
  const words = filters.words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const [wantedTarget, wantedMode, wantedStatus] = [filters.target, filters.mode, filters.status].map(
    (select) => (select.value === "" ? null : Number(select.value)),
  );
  const byTone = { bad: [], waived: [], unsure: [], good: [], absent: [] };
  for (const index of group?.cases ?? report.cases.names.keys()) {
    if (wantedMode !== null && report.cases.modes[index] !== wantedMode) continue;
    const name = words.length > 0 ? report.cases.names[index].toLowerCase() : "";
    if (!words.every((word) => name.includes(word))) continue;
    report.targets.forEach((target, number) => {
      const status = target.statuses[index];
      if ((wantedTarget ?? number) === number && (wantedStatus ?? status) === status) {
        byTone[toneOf[status]].push([target, index]);
      }
    });
  }
  return [].concat(...Object.values(byTone));
}

function resultLine([target, index]) {
  const status = target.statuses[index];
  return disclosure(
    [el(`span.tag.${toneOf[status]}`, report.statuses[status]), el("span.target", target.name),
     el("code", report.cases.names[index])],
    () => resultDetails(target, index),
  );
}

function listResults(group) {
  const results = matchingResults(group);
  resultList.replaceChildren(
    el("p.hint.matches", `${count(results.length)} results`, group && ` of “${group.headline}”`),
    paged(results.length, (i) => resultLine(results[i]), 25),
  );
}

function showResults({ group, target = group.target, mode = "" }) {
  filters.words.value = filters.status.value = "";
  filters.target.value = target;
  filters.mode.value = mode;
  listResults(group);
  document.getElementById("results").scrollIntoView();
}

function resultsSection() {
  const controls = el("div.filters", Object.values(filters));
  controls.oninput = () => listResults();
  listResults();
  return section("results", "All results", "", controls, resultList);
}
