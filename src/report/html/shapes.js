"use strict";

/** The pane that draws what the heap may look like at each loop. `choose` hears of the loop's file and line. */
function drawShapes(choose) {
  byId("shapes").hidden = !data.shapes.length;
  if (!data.shapes.length) return;
  const [loops, cases, graph] = [byId("shape-loop"), byId("shape-case"), new Graph(byId("shape"))];
  loops.append(...data.shapes.map(([[file, line]]) => element("option", {}, `${data.files[file].name}:${line}`)));
  cases.onchange = () => {
    const { nodes, edges } = data.shapes[loops.selectedIndex][1][cases.selectedIndex];
    graph.draw(
      nodes.map(({ lines, is_summary }, id) => ({ id, label: lines.join("\n"), classes: is_summary ? "strong" : "" })),
      edges.map(({ from, to, label, is_optional }) => ({ from, to, label, classes: is_optional ? "dashed" : "" })),
      { rankdir: "LR", ranksep: 40 },
    );
  };
  const list = () => {
    const [head, shapes] = data.shapes[loops.selectedIndex];
    cases.replaceChildren(...shapes.map((_, index) => element("option", {}, `Shape ${index + 1} of ${shapes.length}`)));
    cases.onchange();
    return head;
  };
  loops.onchange = () => choose(...list().slice(0, 2));
  list();
}
