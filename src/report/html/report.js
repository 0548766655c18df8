"use strict";

const { result } = data;
const fileOf = (place) => data.files.findIndex((file) => file.name === place.file);
const plural = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
const CHECKERS = { mc: "mc's own solver", z3: "Z3", interpreter: "the interpreter", shapes: "the checker of shapes" };
const invariants = (result.proof?.invariants ?? []).filter(({ invariant }) => invariant !== "1");
const ranks = result.proof?.ranking_functions ?? [];
let source, automata, stepper;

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

/** `run` is the failing run to speak of, if there is one. */
function drawFinding(run) {
  byId("finding").replaceChildren();
  const say = (...parts) => byId("finding").append(element("p", {}, ...parts));
  const strong = (text) => element("strong", {}, text);
  const link = (place) => {
    const onclick = (event) => (event.preventDefault(), show(fileOf(place), place.line));
    const text = result.files.length === 1 && place.file === result.files[0] ? `line ${place.line}` : `${place.file}:${place.line}`;
    return place.line ? element("a", { href: "#", onclick }, text) : "the program's end";
  };
  const [violation, proof] = [run?.violation, result.proof];
  if (violation) {
    say(strong(`A run fails: ${violation.message}`), ", at ", link(violation), ".");
    if (violation.notes.length) say(...violation.notes.flatMap((note, index) => [index ? "; " : "", `${note.message} (`, link(note), ")"]));
    const inputs = violation.inputs.slice(0, 12).map(({ variable, source, value }) => `${variable ?? source} = ${value}`);
    if (inputs.length) say("Inputs: ", element("code", {}, inputs.join(", ")), violation.inputs.length > inputs.length ? ", …" : "");
    const unforced = run.unforced_inputs.length ? `, but cannot force ${run.unforced_inputs.join(", ")}` : "";
    say(...linked(`${run.harness}.c gives the program these inputs${unforced}.`, show));
    if (data.thoroughness && run === data.runs[data.chief]) {
      say(`Thoroughness of the witness: ${data.thoroughness}. Validators confirm more witnesses that have each kind of detail at least twice.`);
    }
  } else if (proof) {
    say(strong("No run violates the property."), ` The proof: ${proof.method}, checked with ${CHECKERS[proof.checked_with]}.`);
    for (const loop of invariants) say("Invariant at ", link(loop), ": ", folded(loop.invariant));
    for (const loop of ranks) say("Ranking function at ", link(loop), ": ", folded(loop.rank));
  } else {
    say(element("strong", {}, ...linked(`No verdict: ${result.reason}.`, show)));
    result.advice?.forEach((sentence) => say(...linked(sentence, show)));
    if (result.safe_up_to !== undefined) say(`No run fails that goes round no loop more than ${result.safe_up_to} times.`);
    const open = (result.open_checks ?? []).slice(0, 50).flatMap((check, index) => [index ? ", " : "", `${check.label} at `, link(check)]);
    if (open.length) say("All checks are proved but ", ...open, result.open_checks.length > 50 ? " and more." : ".");
  }
  for (const check of (result.checks ?? []).filter(({ verdict }) => verdict === "UNKNOWN")) {
    say(strong(check.verdict), ` ${check.label} at `, link(check), ": ", ...linked(check.reason, show));
  }
  for (const assertion of (result.assertions ?? []).filter(({ reachable }) => reachable === false)) {
    say("No run reaches the assertion at ", link(assertion), ".");
  }
  if (result.validation) say(strong(`The ${result.validation.kind} witness is ${result.validation.result}.`));
  if (result.assumptions.length) say(element("span", { className: "muted" }, `Assumed: ${result.assumptions.join("; ")}.`));
}

function openRun(run) {
  drawFinding(run);
  byId("failures").querySelectorAll("button").forEach((button, index) => (button.ariaPressed = data.runs[index] === run));
  automata.markRun(run.all ?? run.causes);
  stepper.open(run);
}

function drawFailures() {
  const button = (run) => {
    const { label, file, line } = run.violation;
    return element("button", { onclick: () => openRun(run) }, `${label} at ${result.files.length === 1 ? "line " : `${file}:`}${line}`);
  };
  byId("failures").append(element("h2", {}, `${data.runs.length} failures`), ...data.runs.map(button));
  byId("failures").hidden = data.runs.length < 2;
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
    if (!isTyping(event)) actions[event.key]?.();
  });
}

function drawProgram() {
  source = new Source(show);
  automata = new Automata(show);
  for (const loop of invariants) source.addRemark(fileOf(loop), loop.line, `invariant: ${loop.invariant}`, "");
  for (const loop of ranks) source.addRemark(fileOf(loop), loop.line, `falls: ${loop.rank}`, "");
  for (const { violation } of data.runs) source.addRemark(fileOf(violation), violation.line, violation.message, "bad");
  const { functions } = data.automata;
  const first = functions.find(({ name }) => name === "main") ?? functions[0];
  byId("run").hidden = !data.runs.length;
  if (invariants.length) show(fileOf(invariants[0]), invariants[0].line);
  else if (first) show(first.file, first.lines[0]);
  // Without a verdict, the first place named is the cause or the loop at which the search was stuck.
  if (result.verdict === "UNKNOWN") byId("finding").querySelector("a")?.click();
  if (data.runs.length) {
    stepper = new Stepper(show);
    drawFailures();
    openRun(data.runs[data.chief]);
  }
  drawShapes(show);
  drawMeasures();
  if (data.coverage.measures.length) drawChart();
  else byId("coverage").hidden = true;
  listenToKeys();
}

drawHeader();
drawFinding(data.runs[data.chief]);
if (data.automata) drawProgram();
else for (const part of document.querySelectorAll("#panes, #coverage, footer")) part.hidden = true;
