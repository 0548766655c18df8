"use strict";

/** The pane that steps through a failing run. */
class Stepper {
  constructor(show) {
    this.show = show;
    this.values = new Values(byId("values"));
    this.rows = new Rows(byId("steps"), (row) => this.drawStep(this.listed[row]), (row) => this.go(row));
    byId("previous-step").onclick = () => this.go(this.rows.current - 1);
    byId("next-step").onclick = () => this.go(this.rows.current + 1);
    byId("all-steps").onchange = () => this.list(this.listed[this.rows.current].position);
  }

  open(run) {
    this.run = run;
    this.lanes = [...new Set(run.causes.map(({ thread }) => thread))];
    byId("all-steps").disabled = !run.all;
    this.list(Infinity);
  }

  /** Lists the steps, and stays at the position or the next one. */
  list(wanted) {
    this.listed = (byId("all-steps").checked && this.run.all) || this.run.causes;
    this.rows.resize(this.listed.length);
    const row = this.listed.findIndex(({ position }) => position >= wanted);
    this.go(row < 0 ? this.listed.length - 1 : row);
  }

  go(row) {
    if (row < 0 || row >= this.listed.length) return;
    const { at, edge, values } = this.listed[row];
    this.rows.select(row);
    byId("step-count").textContent = `${row + 1} / ${this.listed.length}`;
    this.values.show(this.run.values, values, this.listed[row - 1]?.values);
    this.show(at[0], at[1], at, edge);
  }

  drawStep({ at, depth, thread, text, kind }) {
    const indent = element("span", { className: "muted" }, "│".repeat(Math.min(depth, 12)));
    const gutter = element("span", { className: "gutter" }, `${at[1]}`);
    return element("div", { className: kind, title: text }, gutter, ...this.drawLanes(thread), indent, text);
  }

  /** A lane for each of the first few threads, with the number of the step's own in its lane. */
  drawLanes(thread) {
    if (thread === undefined) return [];
    const lanes = this.lanes.slice(0, 6);
    const own = lanes.includes(thread) ? lanes.indexOf(thread) : lanes.length - 1;
    return lanes.map((_, lane) => element("span", lane === own ? { className: "lane own", title: `thread ${thread}` } : { className: "lane" }, lane === own ? `${thread}` : "\u00a0"));
  }
}
