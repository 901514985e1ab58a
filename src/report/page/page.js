// Draws the page from the data that html.cpp writes. Text only ever enters it as text nodes.
"use strict";

// Each record adds to a list. An outcome belongs to the run before it, and names its case.
const data = {texts: [], types: [], scopes: [], cases: [], shaders: [], runs: []};
for (const [kind, value] of JSON.parse(document.getElementById("data").textContent)) {
  if (kind === "runs") value.outcomes = Array(data.cases.length).fill(null);
  if (kind === "outcome")
    data.runs.at(-1).outcomes[value[0]] = value[1];
  else
    data[kind].push(value);
}
const $ = (selector) => document.querySelector(selector);
const text = (index) => data.texts[index];
const number = (count) => count.toLocaleString("en");
const severalRuns = data.runs.length > 1;

function element(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = Object.assign(document.createElement(name), properties);
  made.classList.add(...classes);
  for (const child of children.flat(2))
    if (child) made.append(child);
  return made;
}

// A page at a time, since a full run has tens of thousands of rows.
function appendPaged(parent, items, pageSize, draw, first = 0) {
  const end = first + pageSize;
  parent.append(...items.slice(first, end).map(draw));
  if (end >= items.length) return parent;
  const more = element("button.more", {}, `Show more (${number(items.length - end)} left)`);
  more.onclick = () => {
    more.remove();
    appendPaged(parent, items, Math.max(pageSize, 100), draw, end);
  };
  parent.append(more);
  return parent;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// ---- The cases

const cases = data.cases.map(([name, parameters], index) => ({
  name,
  parameters: parameters.map(text),
  // For each run; null where it has no result. A plain pass is stored as 0.
  outcomes:
    data.runs.map((run) => (run.outcomes[index] === 0 ? {status: "pass"} : run.outcomes[index])),
}));

function parameter(test, key) {
  return test.parameters.find((pair) => pair.startsWith(key + "="))?.slice(key.length + 1) ?? "";
}

// Crashes and time-outs are failures.
function kindOf(outcome) {
  if (!outcome) return "none";
  if (outcome.status === "pass" || outcome.status === "skip") return outcome.status;
  return outcome.known ? "known" : "fail";
}

function countKinds(tests, run) {
  const counts = {pass: 0, fail: 0, known: 0, skip: 0, none: 0};
  for (const test of tests) ++counts[kindOf(test.outcomes[run])];
  return counts;
}

const kindWords = {
  pass: "passed",
  fail: "failed",
  known: "failed as the baseline expects",
  skip: "skipped"
};
const runNumber = (run) => severalRuns && element("span.run-number", {}, String(run + 1));

// ---- The filter. All of it but the subset is kept in the address, so a view can be linked to.

const someRunHas = (...kinds) => (test) => test.outcomes.some((one) => kinds.includes(kindOf(one)));
const statuses = {
  all: () => true,
  failed: someRunHas("fail", "known"),
  passed: someRunHas("pass"),
  skipped: someRunHas("skip"),
};
if (severalRuns) {
  statuses.different = ({outcomes}) => outcomes.some((one) => one?.status !== outcomes[0]?.status);
}
const view = {
  words: "",
  status: "all",
  subset: null,
  chosen: null
};

function searchText(test) {
  const known =
    test.outcomes.flatMap((one) => (one ? [one.status, text(one.reason), one.matches] : []));
  return (test.searchText ??= [test.name, test.parameters, known].flat(2).join(" ").toLowerCase());
}

function hasInOrder(whole, pieces) {
  let at = 0;
  return pieces.every((piece) => {
    at = whole.indexOf(piece, at);
    return at >= 0 && (at += piece.length) >= 0;
  });
}

function applyFilter() {
  const words =
    view.words.toLowerCase().split(/\s+/).filter(Boolean).map((word) => word.split("*"));
  const found = (view.subset?.tests ??
    cases).filter((test) => words.every((pieces) => hasInOrder(searchText(test), pieces)));
  for (const button of $("#statuses").children) {
    button.textContent = `${button.value} ${number(found.filter(statuses[button.value]).length)}`;
    button.ariaPressed = button.value === view.status;
  }
  $("#subset").replaceChildren(view.subset ?
      element("button", {title: "Remove this filter", onclick: () => update({subset: null})},
        `${view.subset.title} ×`) :
      "");

  const shown = found.filter(statuses[view.status]);
  $("#list").replaceChildren(shown.length ? "" : element("p.faint", {}, "No case matches."));
  $("#list").scrollTop = 0;
  appendPaged($("#list"), shown, 200, drawRow);
  choose(shown.includes(view.chosen) ? view.chosen : shown.find(statuses.failed) ?? shown[0]);
}

function update(change) {
  Object.assign(view, change);
  $("#filter input").value = view.words;
  applyFilter();
}

function showSubset(title, tests, status = "all") {
  update({subset: {title, tests}, words: "", status, chosen: null});
  $("#cases").scrollIntoView();
}

function choose(test) {
  view.chosen = test;
  for (const row of $("#list").children) row.ariaCurrent = test && row.test === test;
  $("#detail").replaceChildren(test ? drawDetail(test) : "");
  // The operations come last, below the declarations.
  for (const shader of document.querySelectorAll(".shader")) shader.scrollTop = shader.scrollHeight;
}

function writeAddress() {
  const fields =
    new URLSearchParams({filter: view.words, status: view.status, case: view.chosen?.name ?? ""});
  history.replaceState(null, "", "#" + fields);
}

function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const chosen = cases.find((test) => test.name === fields.get("case"));
  const usual = (chosen ? statuses.failed(chosen) : cases.some(statuses.failed)) ? "failed" : "all";
  const status = Object.hasOwn(statuses, fields.get("status")) ? fields.get("status") : usual;
  update({words: fields.get("filter") ?? "", status, subset: null, chosen});
}

function startFilter() {
  $("#statuses")
    .append(...Object.keys(statuses).map(
      (status) => element("button", {value: status, onclick: () => update({status})})));
  $("#filter input").oninput = (event) => update({words: event.target.value});
  $("#list").onkeydown = (event) => {
    const next = {
      ArrowDown: event.target.nextElementSibling,
      ArrowUp: event.target.previousElementSibling
    }[event.key];
    if (!next?.test) return;
    event.preventDefault();
    next.focus();
    next.click();
  };
  for (const kind of ["click", "change"]) $("#cases").addEventListener(kind, writeAddress);
  addEventListener("hashchange", readAddress);
  readAddress();
}

// ---- One case

function drawStatus(outcome) {
  const kind = kindOf(outcome);
  return element(`b.as-${kind}`, {}, kind === "known" ? kind : outcome?.status ?? "–");
}

function drawRow(test) {
  return element("button.row.mono", {test, onclick: () => choose(test)},
    test.outcomes.map(drawStatus),
    element("span", {}, test.name.split(/(?<=\.)/).map((part) => [part, element("wbr")])));
}

function drawHeatMap({rows, columns, map}) {
  const digits = text(map);
  // A long vector is folded, as one line of it would be too thin to see.
  const count = rows * columns;
  const folded = Math.min(rows, columns) === 1 && count > 64;
  const across = folded ? 2 ** Math.ceil(Math.log2(count) / 2) : columns;
  const down = Math.ceil(count / across);
  const tallest = across === 1 ? 384 : 192;
  const size = Math.max(1, Math.min(20, Math.floor(384 / across), Math.floor(tallest / down)));
  const side = size > 3 ? size - 1 : size;
  const canvas = element("canvas",
    {width: across * size, height: down * size, role: "img", ariaLabel: "The wrong elements"});
  const context = canvas.getContext("2d");
  const style = getComputedStyle(document.body);
  const isWrong = (at) => (parseInt(digits[at >> 2], 16) & (8 >> (at & 3))) !== 0;
  for (const wrong of [false, true]) {
    context.fillStyle = style.getPropertyValue(wrong ? "--fail" : "--pass");
    for (let at = 0; at < count; ++at) {
      if (isWrong(at) === wrong)
        context.fillRect((at % across) * size, Math.floor(at / across) * size, side, side);
    }
  }
  canvas.onmousemove = ({offsetX, offsetY}) => {
    const shown = (size * canvas.clientWidth) / canvas.width;
    const at = Math.floor(offsetY / shown) * across + Math.floor(offsetX / shown);
    canvas.title =
      `row ${Math.floor(at / columns)}, column ${at % columns}: ${isWrong(at) ? "wrong" : "right"}`;
  };
  const caption =
    `${rows} × ${columns}${folded ? `, ${across} to a line` : ""}; wrong elements are red`;
  return [canvas, element("p.faint", {}, caption)];
}

function drawMismatch(mismatch) {
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  return element("div.mismatch", {},
    element("p", {}, element("b", {}, mismatch.buffer),
      `: ${number(mismatch.wrong)} of ${number(mismatch.total)} differ`),
    mismatch.rows && drawHeatMap(mismatch),
    element("table.mono", {}, row("th", ["at", "expected", "actual"]),
      mismatch.first.map((one) => row("td", one.map(text)))),
    mismatch.figures && element("p.faint", {}, text(mismatch.figures)),
    mismatch.inputs && [
      element("p.faint", {}, "Inputs of the first:"),
      mismatch.inputs.map(([place, values]) =>
        element("p.mono.input", {}, element("span.faint", {}, `${text(place)}: `), text(values)))
    ],
    element("p", {}, element("span.faint", {}, "Rule: "), text(mismatch.rule)));
}

function drawShader(lines) {
  const operations =
    /\b(Multiply\w*|\w*Accumulate|OuterProduct|Splat|Cast|Convert|GetCoordinate|Load|Store)\b(?=[(<])/;
  const drawPiece = (piece, at) => (at % 2 ? element("mark", {}, piece) : piece);
  const drawLine = (line) => element("div", {}, `${text(line)}\n`.split(operations).map(drawPiece));
  return element("pre.shader", {}, lines.map(drawLine));
}

function drawCommand(command) {
  const line = element("pre", {}, command);
  const copy = () => {
    getSelection().selectAllChildren(line);
    navigator.clipboard?.writeText(command);
  };
  return element("div.command", {}, line, element("button.copy", {onclick: copy}, "Copy"));
}

function drawOutcome(test, outcome, run) {
  const fact = (title, value) =>
    value && element("p", {}, element("span.faint", {}, `${title}: `), value);
  const {reason, note, matches, waves, emulated, output, mismatches, shader} = outcome ?? {};
  return element("div.outcome", {},
    element("p", {}, runNumber(run), drawStatus(outcome), " ",
      outcome ? text(reason) : "not in this run"),
    fact("Baseline", text(note)), fact("Same output as the fault", matches?.join(" or ")),
    fact("Wave sizes", text(waves)), fact("Emulated", text(emulated)),
    text(output) &&
      [
        element("p.faint", {}, "The driver's last output:"), element("pre.output", {}, text(output))
      ],
    shader &&
      element("div.evidence", {},
        mismatches.length > 0 && element("div.mismatches", {}, mismatches.map(drawMismatch)),
        drawShader(data.shaders[shader - 1])),
    outcome && drawCommand(`tilecheck run ${test.name} ${data.runs[run].arguments}`));
}

function drawDetail(test) {
  const purpose = test.outcomes.map((one) => text(one?.purpose)).find(Boolean);
  return element("div", {}, element("h3", {}, test.name), purpose && element("p", {}, purpose),
    element("p.tags", {}, test.parameters.map((pair) => element("span", {}, pair))),
    test.outcomes.map((outcome, run) => drawOutcome(test, outcome, run)));
}

// ---- The overview

function drawRun(run, index) {
  const counts = countKinds(cases, index);
  const kinds = Object.keys(kindWords).filter((kind) => counts[kind] > 0);
  const segment = (kind) => {
    const made = element(`i.${kind}`);
    made.style.flexGrow = counts[kind];
    return made;
  };
  return element("div.card", {},
    element("p", {}, runNumber(index), element("b", {}, run.device), run.description),
    element("div.bar", {}, kinds.map(segment)),
    element("p.counts", {},
      kinds.map(
        (kind) => element(`span.as-${kind}`, {}, `${number(counts[kind])} ${kindWords[kind]}`))),
    run.warnings.map((warning) => element("p.warning", {}, warning)),
    element("details.faint", {}, element("summary", {}, run.scope),
      run.details.map((line) => element("p.mono", {}, line))));
}

function drawGroup({title, subtitle, explanation, cases: members}, kind) {
  const onclick = () => showSubset(title, members.map((index) => cases[index]));
  return element("button.card", {onclick}, element(`b.as-${kind}`, {}, number(members.length)),
    element("div", {}, element("h3", {}, title), explanation.map((line) => element("p", {}, line)),
      subtitle && element("p.faint", {}, subtitle)));
}

function drawSkip({title, cases: members}) {
  const onclick = () => showSubset("one reason to skip", members.map((index) => cases[index]));
  return element("button.reason", {onclick}, element("b", {}, number(members.length)), title);
}

function drawAdvertised({advertised, not_executed: left}) {
  const line = `${number(advertised - left.length)} of ${number(advertised)} were executed.`;
  if (left.length === 0) return element("p", {}, line);
  return element("details", {}, element("summary", {}, `${line} These were not:`),
    appendPaged(element("div"), left, 50, (index) => element("p.mono", {}, text(index))));
}

// Draws a part for each run that has something to say, and hides the section if none has.
function fillSection(id, hasSome, draw) {
  const heading = (run, index) => severalRuns && element("p", {}, runNumber(index), run.name);
  const parts = data.runs.map(
    (run, index) => hasSome(run) && element("div", {}, heading(run, index), draw(run)));
  $(`#${id} > div`).append(...parts.filter(Boolean));
  $(`#${id}`).hidden = !parts.some(Boolean);
}

function drawCell(tests, title, run) {
  const counts = countKinds(tests, run);
  const failed = counts.fail + counts.known;
  const kind = ["fail", "known", "pass", "skip"].find((one) => counts[one] > 0);
  const words = Object.keys(kindWords)
                  .filter((one) => counts[one] > 0)
                  .map((one) => `${counts[one]} ${kindWords[one]}`);
  const label = `${title}${severalRuns ? ` on ${data.runs[run].name}` : ""}: ${words.join(", ")}`;
  return element(`button.cell.${kind}${counts.skip > 0 ? ".partly" : ""}`, {
    title: label,
    ariaLabel: label,
    disabled: !kind,
    onclick: () => showSubset(title, tests, failed > 0 ? "failed" : "all")
  },
    failed > 0 && (severalRuns || failed > 99 ? "×" : String(failed)));
}

// The known values in their own order, then the others, then none.
function ordered(values, known) {
  const rank = (value) => (value === "" ? known.length + 1 :
      known.includes(value)             ? known.indexOf(value) :
                                          known.length);
  return [...values].sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));
}

// Cases without a scope share one column.
const columnOf = (test) => (parameter(test, "scope") ? parameter(test, "type") : "");

function drawGrid() {
  const byScope = groupBy(cases, (test) => parameter(test, "scope"));
  const scopes = ordered(byScope.keys(), data.scopes).map((scope) => ({
    scope,
    types: ordered(new Set(byScope.get(scope).map(columnOf)), data.types),
  }));
  const acrossScopes = (draw) => scopes.map((one) => [element("td.gap"), draw(one)].flat());
  const drawOperation = ([operation, tests]) => {
    const cells = groupBy(tests, (test) => `${parameter(test, "scope")} ${columnOf(test)}`);
    const drawCells = (key) => cells.has(key) &&
      element("div", {},
        data.runs.map((_, run) => drawCell(cells.get(key), `${operation} ${key}`.trim(), run)));
    return element("tr", {}, element("th", {scope: "row"}, operation),
      acrossScopes(
        ({scope, types}) => types.map((type) => element("td", {}, drawCells(`${scope} ${type}`)))));
  };
  const table =
    element("table", {}, element("tr", {}, element("td.gap"), acrossScopes(({scope,
      types}) => element("th", {scope: "colgroup", colSpan: types.length}, scope))),
      element("tr", {}, element("td.gap"),
        acrossScopes(({types}) => types.map((type) => element("th", {scope: "col"},
                                              element("span", {}, type || "other"))))),
      [...groupBy(cases, (test) => parameter(test, "operation"))].map(drawOperation));
  table.style.setProperty("--cell-width", severalRuns ? "10px" : "21px");
  $("#grid .scroll").append(table);
  if (severalRuns) $(".legend").append(" · each cell has the runs side by side");
}

document.title = `tilecheck: ${data.runs.map((run) => run.name).join(", ")}`;
$("#runs").append(...data.runs.map(drawRun));
fillSection("changes", (run) => run.changes.length > 0,
  (run) => element("div.cards", {}, run.changes.map((group) => drawGroup(group, group.kind))));
fillSection("diagnoses", (run) => run.diagnoses.length > 0,
  (run) =>
    appendPaged(element("div.cards"), run.diagnoses, 8, (group) => drawGroup(group, "fail")));
fillSection("baseline", (run) => run.known.length + run.surprises.length > 0,
  (run) => element("div.cards", {}, run.surprises.map((group) => drawGroup(group, "fail")),
    run.known.map(
      (group) => drawGroup({...group, title: "Known failures", subtitle: group.title}, "known"))));
fillSection("skips", (run) => run.skips.length > 0,
  (run) => appendPaged(element("div"), run.skips, 12, drawSkip));
fillSection("advertised", (run) => run.advertised > 0, drawAdvertised);
drawGrid();
startFilter();
