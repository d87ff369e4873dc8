
// Names and paths come from the measured project, so they only ever enter the page as text nodes.
const STATES = ["typed", "any", "hidden", "bare"];
const LABELS = { typed: "Typed", any: "Only Any", hidden: "Hidden by a decorator", bare: "Bare" };
const PAGE_SIZE = 100;
const COLUMNS = {
  name: "Name",
  percent: "Annotated",
  slots: "Slots",
  bare: "Bare",
  any: "Any",
  hidden: "Hidden",
  use: "Calls",
};

const byId = (id) => document.getElementById(id);
const figure = (number) => number.toLocaleString("en-US");
const percentText = (node) => (node.slots ? `${(Math.floor(node.percent * 10 + 1e-9) / 10).toFixed(1)}%` : "–");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// ---- The data: a tree of packages and modules, each with the counts of all that is in it.

function newNode(name, parent, more) {
  const counts = { typed: 0, any: 0, hidden: 0, bare: 0, slots: 0, percent: 0, calls: 0, isPublic: 0 };
  const node = { name, key: name, label: name.split(".").at(-1), parent, children: [], ...counts, ...more };
  parent?.children.push(node);
  return node;
}

function count(node, state, number) {
  node[state] += number;
  node.slots += number;
  node.percent = node.slots && (100 * (node.slots - node.bare)) / node.slots;
}

function readFunction([name, line, isPublic, isAsync, calls, parameters, returns, decorators], module) {
  const states = [returns, ...parameters].map(([state]) => state).filter(Boolean);
  const text = [`${module.name}.${name}`, module.path, ...decorators].join(" ").toLowerCase();
  const bare = states.filter((state) => state === "bare").length;
  return { name, line, isPublic, isAsync, calls, bare, parameters, returns, decorators, module, states, text };
}

function countUse(node, functions) {
  for (const each of functions.filter((each) => each.bare)) {
    node.calls += each.calls;
    node.isPublic ||= each.isPublic;
  }
}

// The order of `Use` in counting.py.
const byUse = (a, b) => a.isPublic - b.isPublic || a.calls - b.calls || a.bare - b.bare;
const order = (a, b) => (a > b) - (a < b);

function readTree(modules) {
  const title = byId("trail").dataset.title;
  const root = newNode(title, null, { key: "", label: title });
  const nodes = new Map();
  for (const { name, path, packages, counts, functions } of modules) {
    let parent = root;
    for (const each of packages) {
      if (!nodes.has(each)) nodes.set(each, newNode(each, parent));
      parent = nodes.get(each);
    }
    const module = newNode(name, parent, { key: `./${path}`, path, label: path.split("/").at(-1) });
    module.functions = functions.map((row) => readFunction(row, module));
    nodes.set(module.key, module);
    for (let node = module; node; node = node.parent) {
      STATES.forEach((state, at) => count(node, state, counts[at]));
      countUse(node, module.functions);
    }
  }
  for (const node of [root, ...nodes.values()]) node.children.sort((a, b) => b.slots - a.slots);
  let top = root;
  while (top.children.length === 1 && !top.children[0].path) top = top.children[0];
  if (top !== root) Object.assign(top, { parent: null, label: top.name });
  return { top, nodes };
}

const data = JSON.parse(byId("data").textContent);
const tree = readTree(data.modules);
const view = { node: tree.top, rows: "modules", kind: "bare", sort: "use", descending: true };

const below = (node) => node.children.flatMap((child) => [child, ...below(child)]);
const modulesIn = (node) => [node, ...below(node)].filter((each) => each.path);
const words = () => byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
const matches = (text, wanted) => wanted.every((word) => text.includes(word));
const linkTo = (node) => `#${new URLSearchParams({ in: node.key })}`;
const describe = (node) =>
  `${node.path ?? node.name}\n${percentText(node)} of ${figure(node.slots)} slots annotated, ${figure(node.bare)} bare`;

function decoratorsIn(node) {
  const found = new Map();
  for (const each of modulesIn(node).flatMap((module) => module.functions)) {
    for (const name of each.decorators) {
      if (!found.has(name)) found.set(name, newNode(name, null, { isDecorator: true }));
      for (const state of each.states) count(found.get(name), state, 1);
      countUse(found.get(name), [each]);
    }
  }
  return [...found.values()];
}

// ---- The header

function segments(node) {
  return STATES.filter((state) => node[state]).map((state) =>
    element("i", { className: state, style: `flex-grow: ${node[state]}` }),
  );
}

function drawHeader() {
  const { node } = view;
  const trail = [];
  for (let step = node; step; step = step.parent) {
    trail.unshift(element(step === node ? "b" : "a", { href: linkTo(step) }, step.label));
  }
  byId("trail").replaceChildren(...trail);
  byId("percent").textContent = percentText(node);
  byId("share").textContent = node.slots
    ? `${figure(node.slots - node.bare)} of ${figure(node.slots)} slots annotated`
    : "There are no parameters or returns to annotate";
  byId("total-bar").replaceChildren(...segments(node));
  const total = (state) =>
    element("div", { className: state }, element("dt", {}, LABELS[state]), element("dd", {}, figure(node[state])));
  byId("totals").replaceChildren(...STATES.map(total));
}

// ---- The picture

// From orange through sand to teal, which those who confuse red and green can tell apart too.
function shade(percent) {
  const end = percent < 50 ? "--none" : "--all";
  return `color-mix(in oklab, var(${end}) ${Math.abs(percent - 50) * 2}%, var(--half))`;
}

function tiles(node, width, height, depth) {
  const items = node.path ? [node] : node.children;
  const boxes = layOut(items, (item) => item.slots, width, height);
  return boxes.filter((box) => box.width >= 2 && box.height >= 2).map((box) => tile(box, depth));
}

function tile({ item, left, top, width, height }, depth) {
  let label = item.label;
  while (item.children.length === 1 && !item.children[0].path) {
    item = item.children[0];
    label += `.${item.label}`;
  }
  const made = element("div", { style: `left:${left}px;top:${top}px;width:${width}px;height:${height}px` });
  const link = element("a", { href: linkTo(item), title: describe(item), ariaLabel: describe(item) });
  link.tabIndex = depth ? -1 : 0;
  const isGroup = !item.path && Math.min(width, height) > (depth ? 140 : 80);
  const hasRoomForPercent = isGroup ? width > 120 : width > 52 && height > 40;
  if (width > 36 && height > 22) link.append(element("b", {}, label));
  if (hasRoomForPercent) link.append(element("span", {}, percentText(item)));
  made.append(link);
  if (isGroup) {
    made.className = "group";
    made.append(element("div", { className: "inside" }, ...tiles(item, width - 4, height - 26, depth + 1)));
  } else {
    made.className = item === view.node ? "tile chosen" : "tile";
    link.style.background = shade(item.percent);
  }
  return made;
}

function drawMap() {
  const map = byId("map");
  // A module is shown among its neighbours.
  const shown = view.node.path ? view.node.parent : view.node;
  byId("picture").hidden = !shown.slots;
  map.replaceChildren(...tiles(shown, map.clientWidth, map.clientHeight, 0));
}

// ---- The two lists. Only a page of each is in the document, which keeps a large library quick.

function drawPaged(list, foot, items, draw, noun) {
  list.replaceChildren();
  list.closest(".scroll").scrollTop = 0;
  const more = () => {
    const start = list.childElementCount;
    list.append(...items.slice(start, start + PAGE_SIZE).map(draw));
    const shown = list.childElementCount;
    const all = `${figure(items.length)} ${noun}${items.length === 1 ? "" : "s"}`;
    if (shown === items.length) foot.replaceChildren(shown ? all : `No ${noun}s here`);
    else foot.replaceChildren(`${figure(shown)} of ${all}`, element("button", { onclick: more }, "Show more"));
  };
  more();
}

function headerCell([key, label]) {
  const onclick = () => {
    view.descending = view.sort === key ? !view.descending : key !== "name" && key !== "percent";
    view.sort = key;
    drawTable();
    byId(`sort-${key}`).focus();
  };
  const ariaSort = view.sort !== key ? null : view.descending ? "descending" : "ascending";
  return element("th", { scope: "col", ariaSort }, element("button", { id: `sort-${key}`, onclick }, label));
}

function showUses(decorator) {
  byId("filter").value = decorator.name;
  view.kind = decorator.hidden ? "hidden" : "bare";
  drawLists();
}

const wrapped = (name) => name.split(/(?<=\.)/).flatMap((part) => [part, element("wbr", {})]);

function tableRow(node) {
  const name = node.isDecorator
    ? element("button", { onclick: () => showUses(node), title: node.name }, ...wrapped(`@${node.name}`))
    : element("a", { href: linkTo(node), title: node.path ?? node.name }, ...wrapped(node.name));
  const share = [element("span", { className: "bar" }, ...segments(node)), percentText(node)];
  const cell = (key) => element("td", { className: node[key] ? "" : "zero" }, figure(node[key]));
  const cells = ["slots", "bare", "any", "hidden", "calls"].map(cell);
  return element("tr", {}, element("td", {}, name), element("td", {}, ...share), ...cells);
}

function drawTable() {
  const all = {
    packages: () => below(view.node).filter((node) => !node.path),
    modules: () => modulesIn(view.node),
    decorators: () => decoratorsIn(view.node),
  }[view.rows]();
  const wanted = words();
  const isWanted = (node) =>
    matches(`${node.name} ${node.path ?? ""}`.toLowerCase(), wanted) ||
    modulesIn(node).some((module) => module.functions.some((each) => matches(each.text, wanted)));
  const compare = view.sort === "use" ? byUse : (a, b) => order(a[view.sort], b[view.sort]);
  const sign = view.descending ? -1 : 1;
  const rows = all.filter(isWanted).sort((a, b) => sign * compare(a, b) || order(a.name, b.name));
  const table = byId("table");
  table.tHead.replaceChildren(element("tr", {}, ...Object.entries(COLUMNS).map(headerCell)));
  drawPaged(table.tBodies[0], byId("table-foot"), rows, tableRow, view.rows.slice(0, -1));
}

function parameterText([state, name, annotation, fallback]) {
  const slot = element(state === "bare" ? "mark" : "span", { className: state }, name);
  if (annotation) slot.append(`: ${annotation}`);
  return [slot, element("span", { className: "faint" }, fallback ? (annotation ? " = " : "=") + fallback : "")];
}

function signature(each) {
  const [state, returned] = each.returns;
  const code = element(
    "code",
    {},
    ...each.decorators.map((name) => element("span", { className: "decorator" }, `@${name}`)),
    element("span", { className: "faint" }, each.isAsync ? "async def " : "def "),
    element("b", {}, each.name),
    "(",
    ...each.parameters.flatMap((parameter, at) => [at ? ", " : "", ...parameterText(parameter)]),
    ") ",
    element(state === "bare" ? "mark" : "span", { className: state }, `->\u00a0${returned || "?"}`),
  );
  const calls = each.calls ? `${figure(each.calls)} call${each.calls === 1 ? "" : "s"}` : "";
  const use = element("span", { className: "use" }, [each.isPublic ? "" : "private", calls].filter(Boolean).join(", "));
  return element("li", {}, use, element("span", { className: "place" }, `${each.module.path}:${each.line}`), code);
}

function drawSignatures() {
  const wanted = words();
  const everyone = !byId("public").checked;
  const functions = modulesIn(view.node)
    .flatMap((module) => module.functions)
    .filter((each) => each.states.includes(view.kind) && (everyone || each.isPublic) && matches(each.text, wanted))
    .sort((a, b) => byUse(b, a) || order(`${a.module.name}.${a.name}`, `${b.module.name}.${b.name}`));
  drawPaged(byId("signatures"), byId("signatures-foot"), functions, signature, "signature");
}

const SWITCHES = { views: "rows", kinds: "kind" };

function drawLists() {
  for (const [id, key] of Object.entries(SWITCHES)) {
    for (const button of byId(id).children) button.ariaPressed = String(button.dataset.value === view[key]);
  }
  drawTable();
  drawSignatures();
}

// ---- The chosen package is in the address, so that links and the Back button work.

function draw() {
  view.node = tree.nodes.get(new URLSearchParams(location.hash.slice(1)).get("in")) ?? tree.top;
  if (view.rows === "packages" && view.node.children.every((child) => child.path)) view.rows = "modules";
  drawHeader();
  drawMap();
  drawLists();
}

for (const [id, key] of Object.entries(SWITCHES)) {
  for (const button of byId(id).children) {
    button.onclick = () => {
      view[key] = button.dataset.value;
      if (key === "rows") Object.assign(view, { sort: view.rows === "decorators" ? "hidden" : "use", descending: true });
      drawLists();
    };
  }
}
byId("filter").oninput = drawLists;
byId("public").onchange = drawSignatures;
byId("failures").hidden = !data.failures.length;
byId("failures").append(...data.failures.map((failure) => element("p", {}, failure)));
addEventListener("hashchange", draw);
addEventListener("resize", drawMap);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("filter")) return;
  event.preventDefault();
  byId("filter").focus();
});
draw();
