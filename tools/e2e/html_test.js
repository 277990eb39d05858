// Appended to a report by html_test.sh. It sees only the document, as a reader does.

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

function expect(holds, what) {
  if (!holds) throw new Error(what);
}

function openAll() {
  for (const details of all("details")) {
    details.open = true;
    details.dispatchEvent(new Event("toggle"));
  }
}

const matches = () => parseInt(one(".matches").textContent.replaceAll(",", ""));
const isDark = () => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128;

function type(control, value) {
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

function hostileText() {
  openAll();
  expect(!one("img"), "a name became an element");
  for (const place of [".case", "#failures pre", "#matrix th + th", "#targets h3", ".replay code"]) {
    expect(one(place).textContent.includes('<\/script><img src=x onerror="'), `${place} lost its text`);
  }
  expect(isDark(), "the page ignores a preference for dark");
  one("header button").click();
  expect(!isDark(), "the switch does nothing");
}

function emptyRun() {
  expect(one("h1").textContent.includes("nothing was checked"), "no reason is given");
}

function wholeModel() {
  expect(all("#models .drift g:first-of-type circle").length === 50, "a point for each frame");
  expect(one("#models figcaption").textContent.includes("GRU layer 1"), "the curve has no name");
  expect(one("#models table").textContent.includes("gates' arguments"), "the limits");
  expect(all("#models .line").some((line) => /UNPACK.*own kernels/.test(line.textContent)), "who ran what");
}

function largeRun(results, failures) {
  expect(results >= 100000 && matches() === results, `${matches()} of ${results} results`);
  expect(all("*").length < 10000, "the document grows with the results");
  expect(!isDark(), "the page is dark by default");
  expect(all("#matrix tbody tr").length === 75 && all("#matrix th").length === 8, "the matrix");
  expect(all("#matrix tbody tr")[74].textContent.includes("not asked"), "the worker's refusals count as a port's");
  expect(all("#situations details").length === 74 && one("#bounds .used"), "situations and bounds");
  expect(one("#failures .map .wrong"), "no picture of the first failure");
  expect(/ check --target \S+ --case '.+'$/.test(one("#failures .replay code").textContent), "replay");

  type(one("[aria-label=status]"), "1");
  expect(matches() === failures, `${matches()} of ${failures} failures`);
  type(one("input"), "LSTM peephole");
  expect(matches() > 0 && all("#results code").every((code) => /^(bi)?lstm.*peephole/.test(code.textContent)), "search");
  const cell = one("#matrix .failing").parentNode;
  cell.click();
  const inCell = cell.title.split(", ").reduce((sum, part) => sum + parseInt(part.replace(",", "")), 0);
  expect(matches() === inCell, "a cell lists other results than its own");
  one("#results .paged > button").click();
  expect(all("#results details").length === 50, "paging");
  const listAll = one("#failures .body > button");
  listAll.click();
  expect(listAll.textContent.replace(/\D/g, "") === `${matches()}`, "a group lists other cases than its own");
}

function run(test) {
  document.body.offsetHeight; // lays the page out
  const loaded = performance.now();
  const output = document.createElement("output");
  try {
    test();
    expect(performance.getEntriesByType("resource").length === 0, "the page loads another file");
    output.textContent = `passed: laid out after ${loaded | 0} ms, used for ${(performance.now() - loaded) | 0} ms`;
  } catch (error) {
    output.textContent = `failed: ${error.message}`;
  }
  document.body.append(output);
}
