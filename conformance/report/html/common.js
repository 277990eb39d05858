const report = JSON.parse(document.getElementById("data").textContent);

// Strings among the children become text nodes, so nothing from the report is ever markup.
function el(tagAndClasses, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

const withProperties = Object.assign;
const count = (number) => number.toLocaleString("en-US");
const button = (label, onclick) => withProperties(el("button", label), { onclick });

// How a status is coloured and counted, in the order of a bar's parts.
const TONES = {
  bad: ["fail", "crash", "timeout", "invalid"],
  waived: ["waived", "accepted"],
  good: ["pass", "refused"],
  unsure: ["inconclusive"],
  absent: ["unsupported"],
};
const toneOf = report.statuses.map((status) =>
  Object.keys(TONES).find((tone) => TONES[tone].includes(status)),
);

function section(id, title, hint, ...content) {
  const node = el("section", el("h2", title), hint && el("p.hint", hint), ...content);
  return withProperties(node, { id });
}

const tableRow = (tag, cells) => el("tr", cells.map((cell) => el(tag, cell)));

// The body is built when it is first opened.
function disclosure(summary, makeBody, open = false) {
  const node = el("details", el("summary", summary));
  const fill = () => node.open && node.children.length === 1 && node.append(el("div.body", makeBody()));
  node.addEventListener("toggle", fill);
  node.open = open;
  fill();
  return node;
}

// Shows a long list a page at a time.
function paged(length, makeItem, pageSize) {
  const list = el("div.list");
  const more = button("", showMore);
  function showMore() {
    const end = Math.min(length, list.children.length + pageSize);
    for (let i = list.children.length; i < end; ++i) list.append(makeItem(i));
    more.textContent = `Show more (${count(length - end)} left)`;
    more.hidden = end === length;
  }
  showMore();
  return el("div.paged", list, more);
}
