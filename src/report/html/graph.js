"use strict";

/**
 * A directed graph in a `.graph` element, laid out by dagre, with pan and zoom by mouse and by keys.
 *
 * A node is `{id, label, classes, title, onclick}` and an edge is `{from, to, label, classes, title, onclick}`. Labels
 * may have several lines. The style sheet knows `heat-0` to `heat-4`, `strong` and `open` for nodes, and `bad`,
 * `dashed`, `taken` and `marked` for edges.
 */
class Graph {
  static LETTER = 6.7;
  static LINE = 14;

  constructor(container) {
    const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, orient: "auto", markerUnits: "userSpaceOnUse" };
    const marker = Graph.shape("marker", { ...arrow, markerWidth: 8, markerHeight: 8 }, Graph.shape("path", { d: "M0 0L8 4L0 8z" }));
    this.container = container;
    this.canvas = Graph.shape("g");
    const svg = Graph.shape("svg", {}, marker, this.canvas);
    const actions = { "+": () => this.zoom(1.25), "-": () => this.zoom(0.8), 0: () => ((this.isZoomed = false), this.fit()) };
    const buttons = [["+", "+", "Zoom in"], ["-", "−", "Zoom out"], ["0", "fit", "Show everything"]].map(([key, text, title]) =>
      element("button", { title, onclick: actions[key] }, text),
    );
    container.append(svg, element("div", { className: "zoom" }, ...buttons));
    container.tabIndex = 0;
    this.view = Panzoom(this.canvas, { canvas: true, minScale: 0.02, maxScale: 4, handleStartEvent() {} });
    // The wheel alone scrolls the page, until the graph has the focus.
    svg.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !container.contains(document.activeElement)) return;
      event.preventDefault();
      const { left, top } = container.getBoundingClientRect();
      this.zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
    });
    // A browser scrolls to what gets the focus, which would move the graph behind Panzoom's back.
    container.addEventListener("focusin", ({ target }) => {
      container.scrollTo(0, 0);
      if (target.item && target.matches(":focus-visible")) this.reveal(target.item);
    });
    container.addEventListener("keydown", (event) => {
      if (event.target.item && ["Enter", " "].includes(event.key)) return event.preventDefault(), event.target.item.onclick();
      const [x, y] = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key] ?? [];
      const step = 60 / this.view.getScale();
      if (event.ctrlKey || event.metaKey || (x === undefined && !actions[event.key])) return;
      event.preventDefault();
      if (x === undefined) actions[event.key]();
      else this.view.pan(x * step, y * step, { relative: true });
    });
  }

  static shape(tag, attributes = {}, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  /** Gives each node and edge its `x`, `y` and SVG `shape`. */
  draw(nodes, edges, layout = {}) {
    const graph = new dagre.graphlib.Graph({ multigraph: true });
    graph.setGraph({ nodesep: 22, ranksep: 18, edgesep: 14, marginx: 12, marginy: 12, ...layout });
    nodes.forEach((node) => graph.setNode(node.id, Object.assign(node, Graph.measure(node, 8))));
    edges.forEach((edge, name) => graph.setEdge(edge.from, edge.to, Object.assign(edge, Graph.measure(edge, 0), { labelpos: "c" }), name));
    dagre.layout(graph);
    this.size = graph.graph();
    this.paint(nodes, edges, (edge) => (edge.from === edge.to ? Graph.loop(graph.node(edge.from), edge) : edge.points));
  }

  /**
   * Draws a forest with each node's children in the order of its `slots`, where `null` keeps a place empty. The other
   * edges curve around. dagre would order the children as it likes.
   */
  drawForest(nodes, edges) {
    const [gap, byName, placed] = [16, new Map(nodes.map((node) => [node.id, node])), new Set()];
    nodes.forEach((node) => Object.assign(node, Graph.measure(node, 8)));
    const [column, row] = [Math.max(...nodes.map(({ width }) => width)) + gap, Math.max(...nodes.map(({ height }) => height)) + 44];
    let [next, deepest] = [0, 0];
    const place = (node, depth) => {
      if (!node || placed.has(node)) return (next += 0.6) - 0.3;
      placed.add(node);
      const slots = node.slots.some((slot) => byName.has(slot)) ? node.slots.map((slot) => place(byName.get(slot), depth + 1)) : [++next - 0.5];
      const middle = (slots[0] + slots.at(-1)) / 2;
      deepest = Math.max(deepest, depth);
      Object.assign(node, { x: middle * column + 40, y: (depth + 0.5) * row });
      return middle;
    };
    const children = new Set(nodes.flatMap(({ slots }) => slots));
    for (const node of [...nodes.filter(({ id }) => !children.has(id)), ...nodes]) if (!placed.has(node)) place(node, 0);
    for (const edge of edges) {
      const [from, to] = [byName.get(edge.from), byName.get(edge.to)];
      const isBranch = from.slots.includes(to.id) && to.y > from.y;
      const [start, end] = isBranch
        ? [{ x: from.x, y: from.y + from.height / 2 }, { x: to.x, y: to.y - to.height / 2 }]
        : [from, to].map(({ x, y, width }, index) => ({ x: x + width / 2, y: y + (index ? 5 : -5) }));
      Object.assign(edge, { x: isBranch ? (start.x + end.x) / 2 : Math.max(start.x, end.x) + 36, y: (start.y + end.y) / 2 });
      edge.points = [start, { x: edge.x, y: edge.y }, end];
    }
    this.size = { width: next * column + 110, height: (deepest + 1) * row };
    this.paint(nodes, edges, (edge) => edge.points);
  }

  paint(nodes, edges, route) {
    const outline = ({ x, y, width, height }) => Graph.shape("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 10 });
    const curve = (edge) => Graph.shape("path", { d: Graph.smooth(route(edge)), "marker-end": "url(#arrow)" });
    const shapes = [...edges.map((edge) => Graph.group(edge, "edge", curve(edge))), ...nodes.map((node) => Graph.group(node, "node", outline(node)))];
    this.canvas.replaceChildren(...shapes);
  }

  static measure({ label = "" }, padding) {
    const lines = label.split("\n");
    return { width: Math.max(...lines.map((line) => line.length)) * Graph.LETTER + padding * 1.6, height: lines.length * Graph.LINE + padding };
  }

  static group(item, kind, outline) {
    const lines = item.label ? item.label.split("\n") : [];
    const texts = lines.map((line, index) => Graph.shape("text", { x: item.x, y: item.y + (index - (lines.length - 1) / 2) * Graph.LINE }, line));
    item.shape = Graph.shape("g", { class: `${kind} ${item.classes ?? ""}` }, outline, ...texts, Graph.shape("title", {}, item.title ?? ""));
    item.shape.onclick = item.onclick ?? null;
    if (item.onclick && (kind === "edge" ? item.label : item.isOpen)) Object.assign(item.shape, { item, tabIndex: 0, role: "button" });
    return item.shape;
  }

  /** dagre leaves room for the label of a self-loop, but the points that it gives miss the node. */
  static loop(node, label) {
    const side = node.x + node.width / 2;
    const turn = Math.max(side + 14, label.x - label.width / 2 - 3);
    return [[side, -4], [turn, -12], [turn, 12], [side, 4]].map(([x, down]) => ({ x, y: node.y + down }));
  }

  static smooth([first, ...rest]) {
    const last = rest.at(-1);
    const bends = rest.slice(0, -1).map(({ x, y }, index) => `Q${x} ${y} ${(x + rest[index + 1].x) / 2} ${(y + rest[index + 1].y) / 2}`);
    return `M${first.x} ${first.y}${bends.join("")}L${last.x} ${last.y}`;
  }

  /** Puts a point of the graph at a point of the container, by default its middle. */
  place(x, y, scale, left = this.container.clientWidth / 2, top = this.container.clientHeight / 2) {
    this.view.zoom(scale);
    const [startX, startY] = [left / this.view.getScale() - x, top / this.view.getScale() - y];
    // Panzoom goes to its start once more, just after it is made.
    this.view.setOptions({ startX, startY });
    this.view.pan(startX, startY);
  }

  zoom(factor, left = this.container.clientWidth / 2, top = this.container.clientHeight / 2) {
    const [scale, pan] = [this.view.getScale(), this.view.getPan()];
    this.isZoomed = true;
    this.place(left / scale - pan.x, top / scale - pan.y, scale * factor, left, top);
  }

  fittingScale() {
    return Math.min(1.2, this.container.clientWidth / this.size.width, this.container.clientHeight / this.size.height);
  }

  fit() {
    if (this.size) this.place(this.size.width / 2, this.size.height / 2, this.fittingScale());
  }

  /** Shows the whole graph if it stays readable, and otherwise as much as possible around a node or an edge. The user's zoom stays. */
  reveal({ x, y }) {
    if (!this.isZoomed && this.fittingScale() > 0.75) return this.fit();
    const scale = this.isZoomed ? this.view.getScale() : 0.95;
    const within = (at, whole, view) => (whole < view ? whole / 2 : Math.min(Math.max(at, view / 2), whole - view / 2));
    const { clientWidth, clientHeight } = this.container;
    this.place(within(x, this.size.width, clientWidth / scale), within(y, this.size.height, clientHeight / scale), scale);
  }
}
