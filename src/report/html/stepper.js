"use strict";

/** The pane that steps through the failing run. */
class Stepper {
  constructor(show) {
    this.show = show;
    this.rows = new Rows(byId("steps"), (row) => this.drawStep(this.listed[row]), (row) => this.go(row));
    byId("run").hidden = false;
    byId("previous-step").onclick = () => this.go(this.rows.current - 1);
    byId("next-step").onclick = () => this.go(this.rows.current + 1);
    byId("all-steps").onchange = () => this.list(this.listed[this.rows.current]);
    this.list(data.steps.length - 1);
  }

  /** Lists the steps, and stays at `wanted` or the next one. */
  list(wanted) {
    const isListed = (step, index) => step.is_relevant || byId("all-steps").checked || index === data.steps.length - 1;
    this.listed = data.steps.flatMap((step, index) => (isListed(step, index) ? [index] : []));
    this.rows.resize(this.listed.length);
    this.go(this.listed.findIndex((index) => index >= wanted));
  }

  go(row) {
    if (row < 0 || row >= this.listed.length) return;
    const { at, edge } = data.steps[this.listed[row]];
    this.rows.select(row);
    byId("step-count").textContent = `${row + 1} / ${this.listed.length}`;
    byId("values").replaceChildren(...this.values(this.listed[row]));
    this.show(at[0], at[1], at, edge);
  }

  drawStep(index) {
    const { at, depth, text, is_relevant } = data.steps[index];
    const indent = element("span", { className: "muted" }, "│".repeat(Math.min(Math.max(depth - 1, 0), 12)));
    return element("div", { className: is_relevant ? "" : "muted" }, element("span", { className: "gutter" }, `${at[1]}`), indent, text);
  }

  /** What the steps up to this one wrote in the current call and to globals, the latest first. */
  values(last) {
    const [globals, frames] = [new Map(), []];
    const depthAfter = (step) => step.depth + Number(step.is_call);
    for (let index = last >= data.tail ? (data.tail ?? 0) : 0; index <= last; index++) {
      const step = data.steps[index];
      frames.length = Math.min(frames.length, step.depth + 1);
      const frame = (frames[depthAfter(step)] ??= new Map());
      for (const [name, value, isGlobal] of step.writes) (isGlobal ? globals : frame).set(name, { value, index });
    }
    const written = [...new Map([...globals, ...frames[depthAfter(data.steps[last])]])];
    written.sort(([, one], [, other]) => other.index - one.index);
    return written.slice(0, 500).map(([name, { value, index }]) => element("div", { className: index === last ? "fresh" : "" }, `${name} = ${value}`));
  }
}
