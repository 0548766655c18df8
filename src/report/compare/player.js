"use strict";

const code = (text) => element("code", {}, text);
const methodName = ({ algo, sound }) => (sound ? algo : `${algo} (unsound)`);

/** One pane, which shows one step of one method. */
class Player {
  static LABEL_WIDTH = 34;
  static LABEL_LINES = 4;

  constructor(algo, changed) {
    this.pane = byId("player").content.firstElementChild.cloneNode(true);
    byId("players").append(this.pane);
    this.changed = changed;
    this.graph = new Graph(this.part("graph"));
    const options = data.rows.flatMap((row, index) => (data.timelines[index] ? [element("option", { value: row.algo }, methodName(row))] : []));
    this.part("method").append(...options);
    this.part("method").onchange = (event) => this.choose(event.target.value);
    this.part("view").onchange = () => this.go(this.index);
    this.part("step").oninput = (event) => this.go(Number(event.target.value));
    this.load(options.some(({ value }) => value === algo) ? algo : options[0].value);
    this.index = 0;
  }

  part(name) {
    return this.pane.querySelector(`.${name}`);
  }

  get step() {
    return this.timeline.steps[this.index];
  }

  load(algo) {
    const index = data.rows.findIndex((row) => row.algo === algo);
    [this.row, this.timeline] = [data.rows[index], data.timelines[index]];
    this.part("method").value = algo;
    this.part("step").max = this.timeline.steps.length - 1;
    this.part("view").hidden = !this.timeline.unrolling;
    Object.assign(this.part("notice"), { hidden: !this.timeline.notice, textContent: this.timeline.notice });
  }

  /** Stays at the same number of refutations. */
  choose(algo) {
    const { refutations } = this.step;
    this.load(algo);
    this.go(this.timeline.steps.findLastIndex((step) => step.refutations <= refutations));
  }

  /** Orders the steps of both panes: by refutations, and then by the steps since the last one. */
  moment(index) {
    const { steps } = this.timeline;
    if (!steps[index]) return Infinity;
    const { refutations } = steps[index];
    return refutations + (index - steps.findIndex((step) => step.refutations === refutations)) / 1e4;
  }

  go(index) {
    this.index = index;
    const { action, regex, language, lost } = this.step;
    this.part("step").value = index;
    this.part("position").textContent = `${index} / ${this.timeline.steps.length - 1}`;
    Object.assign(this.part("action"), { textContent: action, title: action });
    const known = regex !== null ? code(regex) : language ? `an automaton of ${language.moves.length} states, too large to write out` : "too large to work out";
    const shrinking = lost && element("p", { className: "lost" }, element("strong", {}, "The language shrinks:"), " it no longer has ", code(lost));
    this.part("language").replaceChildren(shrinking ?? "", element("p", {}, element("span", { className: "muted" }, "Known to be infeasible: "), known));
    if (this.timeline.unrolling && this.part("view").value === "unwinding") this.drawUnrolling();
    else this.drawAutomaton();
    this.changed();
  }

  drawAutomaton() {
    const { automaton, focus } = this.step;
    const isUnwinding = this.row.algo.startsWith("impact");
    const covered = new Set(automaton.edges.filter(({ letter }) => isUnwinding && letter === null).map(({ from }) => from));
    for (const { from, letter, to } of automaton.edges) if (letter !== null && covered.has(from)) covered.add(to);
    const nodes = automaton.states.map(({ place, label, accepts }, id) => ({
      id,
      label: `${isUnwinding ? "v" : "q"}${id} ${this.timeline.alphabet.places[place]}\n${Player.fold(label)}`,
      title: label,
      classes: [accepts && "heat-3", covered.has(id) && "covered", focus.includes(id) && "focus"].filter(Boolean).join(" "),
    }));
    const wrong = this.row.wrong_covering;
    const edges = this.edges(automaton).map((edge) => {
      const isWrong = edge.letter === null && edge.from === wrong?.vertex && edge.to === wrong.by;
      return isWrong ? { ...edge, label: "wrong", classes: "dashed bad" } : edge;
    });
    const legend = isUnwinding ? ["labelled false, so accepting", "dashed: a covering", "pale: covered"] : ["accepting", "dashed: a back edge"];
    this.draw(nodes, edges, nodes[focus.at(-1) ?? 0], legend);
  }

  drawUnrolling() {
    const { tree, excluded_in } = this.timeline.unrolling;
    const inner = new Set(tree.edges.map(({ from }) => from));
    const nodes = tree.states.map(({ place }, id) => {
      const [step, name] = [excluded_in[id], this.timeline.alphabet.places[place]];
      if (step === null || step > this.index) return { id, label: name, classes: inner.has(id) ? "" : "heat-0" };
      return { id, label: `${step}`, title: `Excluded in step ${step}`, classes: step === this.index ? "heat-3 focus" : "heat-3" };
    });
    const chief = nodes[Math.max(excluded_in.indexOf(this.index), 0)];
    this.draw(nodes, this.edges(tree), chief, ["an error vertex, with the step that excludes it", "dashed: not excluded yet"], { rankdir: "LR", nodesep: 4, edgesep: 2 });
  }

  /** Parallel edges are drawn as one. */
  edges(automaton) {
    const { letters } = this.timeline.alphabet;
    const groups = Map.groupBy(automaton.edges, ({ from, letter, to }) => `${from} ${to} ${letter === null}`);
    return [...groups.values()].map((group) => {
      if (group[0].letter === null) return { ...group[0], classes: "dashed" };
      const join = (field) => group.map(({ letter }) => letters[letter][field]).join("\n");
      return { ...group[0], label: join("name"), title: join("text") };
    });
  }

  draw(nodes, edges, chief, [filled, ...others], layout) {
    this.graph.draw(nodes, edges, layout);
    if (chief) this.graph.reveal(chief);
    const swatch = element("span", {}, element("i", { className: "heat-3" }), filled);
    this.part("legend").replaceChildren(swatch, ...others.map((text) => element("span", {}, text)));
  }

  /** A conjunct on each line. The tooltip has the whole. */
  static fold(label) {
    const lines = label.split(" && ").map((line) => (line.length > Player.LABEL_WIDTH ? `${line.slice(0, Player.LABEL_WIDTH)}…` : line));
    return (lines.length > Player.LABEL_LINES ? [...lines.slice(0, Player.LABEL_LINES - 1), "…"] : lines).join("\n");
  }
}
