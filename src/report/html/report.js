"use strict";

const { result } = data;
const fileOf = (place) => data.files.findIndex((file) => file.name === place.file);
const plural = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
const CHECKERS = { mc: "mc's own solver", z3: "Z3", interpreter: "the interpreter" };
const invariants = (result.proof?.invariants ?? []).filter(({ invariant }) => invariant !== "1");
let source, automata;

function show(file, line, extent, edge) {
  source.show(file, line, extent);
  automata.show(file, line, edge);
}

function drawHeader() {
  const { refinements, solver_queries, seconds } = result.statistics;
  const verdict = result.violation ? `FALSE(${result.violation.label})` : result.verdict;
  document.title = `${verdict} · ${result.files.join(", ")}`;
  byId("verdict").append(verdict);
  byId("verdict").classList.add(result.verdict);
  byId("title").append(result.files.join(", "));
  const effort = [plural(refinements, "refinement"), plural(solver_queries, "solver query", "solver queries"), `${seconds.toFixed(2)} s`];
  byId("facts").append([`property ${result.property}`, result.data_model, result.algo, ...effort].join(" · "));
}

/** Code of which a click shows more than the start. */
function folded(text, length = 240) {
  const code = element("code", {}, text.slice(0, length));
  if (text.length > length) code.append(" ", element("button", { onclick: () => code.replaceChildren(text) }, "… show all"));
  return code;
}

function drawFinding() {
  const say = (...parts) => byId("finding").append(element("p", {}, ...parts));
  const strong = (text) => element("strong", {}, text);
  const link = (place) => {
    const onclick = (event) => (event.preventDefault(), show(fileOf(place), place.line));
    const text = result.files.length === 1 && place.file === result.files[0] ? `line ${place.line}` : `${place.file}:${place.line}`;
    return place.line ? element("a", { href: "#", onclick }, text) : "the program's end";
  };
  const { violation, proof } = result;
  if (violation) {
    say(strong(`A run fails: ${violation.message}`), ", at ", link(violation), ".");
    if (violation.notes.length) say(...violation.notes.flatMap((note, index) => [index ? "; " : "", `${note.message} (`, link(note), ")"]));
    const inputs = violation.inputs.slice(0, 12).map(({ variable, source, value }) => `${variable ?? source} = ${value}`);
    if (inputs.length) say("Inputs: ", element("code", {}, inputs.join(", ")), violation.inputs.length > inputs.length ? ", …" : "");
    if (data.thoroughness) say(`Thoroughness of the witness: ${data.thoroughness}.`);
    if (result.unforced_inputs) say(`harness.c cannot force ${result.unforced_inputs.join(", ")}.`);
    if (data.tail !== null) say("The run is long: the steps are its inputs and its end.");
  } else if (proof) {
    say(strong("No run violates the property."), ` The proof: ${proof.method}, checked with ${CHECKERS[proof.checked_with]}.`);
    for (const loop of invariants) say("Invariant at ", link(loop), ": ", folded(loop.invariant));
  } else {
    say(strong(`No verdict: ${result.reason}.`));
    result.advice?.forEach((sentence) => say(sentence));
  }
  for (const check of (result.checks ?? []).filter(({ verdict }) => verdict !== "TRUE")) {
    say(strong(check.verdict), ` ${check.label} at `, link(check), `: ${check.violation?.message ?? check.reason}`);
  }
  for (const assertion of (result.assertions ?? []).filter(({ reachable }) => reachable === false)) {
    say("No run reaches the assertion at ", link(assertion), ".");
  }
  if (result.validation) say(strong(`The ${result.validation.kind} witness is ${result.validation.result}.`));
  if (result.assumptions.length) say(element("span", { className: "muted" }, `Assumed: ${result.assumptions.join("; ")}.`));
}

function drawMeasures() {
  const { measures, absent } = data.coverage;
  const selectorOf = ({ domain }) => byId(domain === "locations" ? "graph-measure" : "source-measure");
  for (const measure of measures) {
    const { key, title, meaning, covered, total } = measure;
    const percent = total ? Math.floor((100 * covered) / total) : 100;
    const onclick = () => {
      Object.assign(selectorOf(measure), { value: key }).onchange();
      byId("panes").scrollIntoView({ block: "nearest" });
    };
    selectorOf(measure).append(element("option", { value: key }, title));
    const meter = element("span", { className: "meter heat-0" }, element("span", { style: `width: ${percent}%` }));
    const parts = [element("strong", {}, title), meter, element("span", {}, `${covered}/${total} · ${percent}%`)];
    byId("measures").append(element("button", { className: "measure", onclick }, ...parts, element("span", { className: "muted" }, meaning)));
  }
  for (const [id, pane] of [["source-measure", source], ["graph-measure", automata]]) {
    byId(id).append(element("option", { value: "" }, "No measure"));
    byId(id).onchange = () => pane.setMeasure(measures.find(({ key }) => key === byId(id).value));
  }
  byId("graph-measure").value = "visited_locations";
  for (const id of ["source-measure", "graph-measure"]) byId(id).onchange();
  if (absent.length) {
    const hint = "The engines predicate, impact and trace-abstraction give every measure; choose one with --algo.";
    byId("measures").append(element("p", { className: "muted note" }, `Absent for this search: ${absent.join(", ").toLowerCase()}. ${hint}`));
  }
}

function listenToKeys() {
  const cycle = (select) => Object.assign(select, { selectedIndex: (select.selectedIndex + 1) % select.length }).onchange();
  const actions = {
    n: () => byId("next-step").click(),
    p: () => byId("previous-step").click(),
    a: () => byId("all-steps").click(),
    m: () => cycle(byId("source-measure")),
    l: () => cycle(byId("graph-measure")),
  };
  addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && event.target.tagName !== "SELECT") actions[event.key]?.();
  });
}

function drawProgram() {
  source = new Source(show);
  automata = new Automata(show);
  for (const loop of invariants) source.addRemark(fileOf(loop), loop.line, `invariant: ${loop.invariant}`, "");
  if (result.violation) source.addRemark(fileOf(result.violation), result.violation.line, result.violation.message, "bad");
  const { functions } = data.automata;
  const first = functions.find(({ name }) => name === "main") ?? functions[0];
  byId("run").hidden = !data.steps.length;
  if (invariants.length) show(fileOf(invariants[0]), invariants[0].line);
  else if (first) show(first.file, first.lines[0]);
  if (data.steps.length) new Stepper(show);
  drawMeasures();
  if (data.coverage.measures.length) drawChart();
  else byId("coverage").hidden = true;
  listenToKeys();
}

drawHeader();
drawFinding();
if (data.automata) drawProgram();
else for (const part of document.querySelectorAll("#panes, #coverage, footer")) part.hidden = true;
