"use strict";

/** The CFA pane. Of a large function it draws the part around the place in focus. */
class Automata {
  static MOST_LOCATIONS = 90;

  constructor(choose) {
    this.choose = choose;
    this.graph = new Graph(byId("graph"));
    this.loopHeads = new Set(data.automata.loop_heads);
    this.taken = new Set();
    this.weights = new Map();
    this.nodes = [];
    const options = data.automata.functions.map((automaton, id) => element("option", { value: id }, automaton.name));
    options.sort((one, other) => one.text.localeCompare(other.text)).forEach((option) => byId("function").append(option));
    byId("function").onchange = (event) => {
      const { file, lines } = data.automata.functions[event.target.value];
      choose(file, lines[0]);
      this.open(Number(event.target.value), 0);
    };
  }

  markRun(steps) {
    this.taken = new Set(steps.map((step) => String(step.edge)));
    this.nodes = [];
  }

  setMeasure(measure) {
    this.heat = measure && new Heat(measure);
    this.weights = new Map(measure?.weights.map((weight, index) => [data.coverage.locations[index], weight]));
    this.colour();
  }

  /** `step` are the ends of the one edge to mark. Without them, those of the line are marked. */
  show(file, line, step) {
    const holds = (automaton) => automaton?.file === file && automaton.lines[0] <= line && line <= automaton.lines[1];
    const id = holds(this.automaton) ? this.id : data.automata.functions.findIndex(holds);
    if (id >= 0) this.open(id, line, step);
  }

  open(id, line, step) {
    const automaton = data.automata.functions[id];
    const stepped = automaton.edges.find(([from, to, at]) => at === line && from === step?.[0] && to === step[1]);
    const next = stepped ?? automaton.edges.reduce((best, edge) => (edge[2] >= line && !(best?.[2] <= edge[2]) ? edge : best), undefined);
    const focus = line <= automaton.lines[0] && next?.[2] !== line ? automaton.entry : (next?.[0] ?? automaton.exit);
    if (id !== this.id || !this.nodes.some((node) => node.id === focus && !node.isOpen)) this.draw(id, focus);
    const isMarked = (edge) => line > 0 && edge.line === line && (!stepped || (edge.from === step[0] && edge.to === step[1]));
    this.edges.forEach((edge) => edge.shape.classList.toggle("marked", isMarked(edge)));
    this.graph.reveal(this.edges.find((edge) => isMarked(edge) && edge.label) ?? this.nodes.find((node) => node.id === focus));
  }

  draw(id, focus) {
    const automaton = data.automata.functions[id];
    if (id !== this.id) this.neighbours = Automata.neighbours(automaton);
    this.id = byId("function").value = id;
    this.automaton = automaton;
    const shown = new Set([focus]);
    for (const location of shown) {
      for (const other of this.neighbours.get(location) ?? []) if (shown.size < Automata.MOST_LOCATIONS) shown.add(other);
    }
    this.edges = automaton.edges
      .filter(([from, to]) => shown.has(from) && shown.has(to))
      .map(([from, to, line, label, isViolation]) => ({
        from, to, line,
        label: data.automata.labels[label],
        classes: [isViolation && "bad", this.taken.has(`${from},${to}`) && "taken"].filter(Boolean).join(" "),
        title: line ? `line ${line}` : "",
        onclick: () => line && this.choose(automaton.file, line),
      }));
    const order = (location) => (location === automaton.entry ? -1 : location);
    this.nodes = [...shown].sort((one, other) => order(one) - order(other)).map((location) => this.node(location, shown));
    this.graph.draw(this.nodes, this.edges);
    this.colour();
  }

  node(id, shown) {
    const { entry, exit } = this.automaton;
    const isOpen = (this.neighbours.get(id) ?? []).some((other) => !shown.has(other));
    const onclick = () => {
      if (!isOpen) return this.edges.find((edge) => edge.from === id && edge.line)?.onclick();
      this.draw(this.id, id);
      const drawn = this.nodes.find((node) => node.id === id);
      this.graph.reveal(drawn);
      drawn.shape.focus({ preventScroll: true });
    };
    return { id, isOpen, onclick, label: `${{ [entry]: "entry", [exit]: "exit" }[id] ?? id}${isOpen ? " …" : ""}` };
  }

  static neighbours({ edges }) {
    const neighbours = new Map();
    for (const [from, to] of edges) {
      for (const [one, other] of [[from, to], [to, from]]) neighbours.get(one)?.push(other) ?? neighbours.set(one, [other]);
    }
    return neighbours;
  }

  colour() {
    for (const { id, isOpen, shape } of this.nodes) {
      const weight = this.weights.get(id);
      const classes = ["node", isOpen && "open", this.loopHeads.has(id) && "strong", weight !== undefined && this.heat.of(weight)];
      shape.setAttribute("class", classes.filter(Boolean).join(" "));
      shape.lastChild.textContent = this.heat?.measure.counts_visits ? `${weight ?? 0} visits` : weight ? "covered" : "not covered";
    }
    const notes = ["thick node: loop head", this.taken.size && "thick edge: a step of the run", this.nodes.some((node) => node.isOpen) && "…: click to go on"].filter(Boolean);
    byId("graph-legend").replaceChildren(...(this.heat?.legend() ?? []), ...notes.map((note) => element("span", {}, note)));
  }
}
