"use strict";

const { result } = data;
const show = drawListing();
const plural = (count, noun) => `${count} ${noun}${String(count) === "1" ? "" : "s"}`;
const say = (...parts) => byId("finding").append(element("p", {}, ...parts));
const strong = (text) => element("strong", {}, text);
const at = ({ file, line }) => (line ? ` (${file}:${line})` : "");

function drawHeader() {
  const { instances, runs, seconds } = result.statistics;
  const verdict = result.violation ? `FALSE(${result.violation.label})` : result.verdict;
  document.title = `${verdict} · ${result.files.join(", ")}`;
  byId("verdict").append(verdict);
  byId("verdict").classList.add(result.verdict);
  byId("title").append(result.files.join(", "));
  const facts = [instances && plural(instances, "valid instance"), plural(runs, "run"), `${seconds.toFixed(2)} s`];
  byId("facts").append(facts.filter(Boolean).join(" · "));
}

function drawFinding() {
  const { violation, reason } = result;
  if (violation) {
    say(strong(`An operation fails: ${violation.message}`), ...linked(`${at(violation)}.`, show));
    show(data.files.findIndex(({ name }) => name === violation.file), violation.line, true);
    for (const note of violation.notes) say(...linked(`Note: ${note.message}${at(note)}.`, show));
  } else {
    say(strong(reason ? `No verdict: ${reason}.` : "Each operation passes on every valid instance within the bounds."));
  }
  for (const warning of result.warnings) say(`Warning: ${warning}.`);
  if (result.bounds.length) say(`Bounds: ${result.bounds.join("; ")}.`);
  if (result.assumptions.length) say(element("span", { className: "muted" }, `Assumed: ${result.assumptions.join("; ")}.`));
  for (const { name, runs, share_done } of result.operations) {
    const cells = [element("code", {}, name), String(runs), `${Math.floor(100 * share_done)}%`];
    byId("operations").append(element("tr", {}, ...cells.map((cell) => element("td", {}, cell))));
  }
}

/** A pointer to a node of the instance is an arrow, and any other field a line in its node. */
function drawInstance(id, title, instance, earlier) {
  const isChanged = (node, index) => earlier.find(({ name }) => name === node.name)?.fields[index]?.value !== node.fields[index].value;
  const edges = [];
  const nodes = instance.map((node) => {
    const lines = [];
    node.fields.forEach(({ name, role, value, target }, index) => {
      const changed = isChanged(node, index);
      if (instance.some((other) => other.name === target)) {
        const classes = `${role === "link" ? "dashed" : ""} ${changed ? "marked" : ""}`;
        edges.push({ from: node.name, to: target, label: name, title: value, classes });
      } else if (value !== "NULL" || (changed && earlier.some((old) => old.name === node.name))) {
        lines.push({ text: `${name} = ${value}`, changed });
      }
    });
    const slots = node.fields.filter(({ role }) => role === "owner").map(({ target }) => target ?? null);
    const classes = earlier.some(({ name }) => name === node.name) ? "" : "heat-2";
    return { id: node.name, label: [node.name, ...lines.map(({ text }) => text)].join("\n"), title: node.type, classes, lines, slots };
  });
  byId(`${id}-title`).append(title);
  const graph = new Graph(byId(id));
  graph.drawForest(nodes, edges);
  for (const { shape, lines } of nodes) {
    lines.forEach(({ changed }, index) => shape.querySelectorAll("text")[index + 1].classList.toggle("changed", changed));
  }
  graph.fit();
}

drawHeader();
drawFinding();
if (result.counterexample) {
  const { call, returned, before, after } = result.counterexample;
  byId("instances").hidden = false;
  drawInstance("before", `Before ${call}`, before, before);
  drawInstance("after", returned ? `After ${call}` : `When ${call} fails`, after, before);
}
