"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

/** Strings among the children become text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child != null));
  return made;
}

/** Whether the key belongs to a field, or to the browser. */
const isTyping = (event) => event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, input:not([type=checkbox])");

/** A scrolling list that holds only the rows in view. `choose` hears of clicks and arrow keys. */
class Rows {
  static HEIGHT = 20;

  constructor(container, draw, choose) {
    Object.assign(this, { container, draw, count: 0, current: -1 });
    this.spacer = element("div");
    this.window = element("div", { className: "window" });
    container.append(this.window, this.spacer);
    container.addEventListener("scroll", () => this.refresh());
    new ResizeObserver(() => this.refresh()).observe(container);
    container.addEventListener("click", (event) => {
      const row = event.target.closest(".row");
      if (row && getSelection().isCollapsed) choose(Number(row.dataset.index));
    });
    container.addEventListener("keydown", (event) => {
      const distance = { ArrowDown: 1, ArrowUp: -1, Home: -Infinity, End: Infinity }[event.key];
      if (!distance || !this.count) return;
      event.preventDefault();
      choose(Math.min(Math.max(this.current + distance, 0), this.count - 1));
    });
  }

  resize(count) {
    this.count = count;
    this.spacer.style.height = `${count * Rows.HEIGHT}px`;
  }

  select(index) {
    const { scrollTop, clientHeight } = this.container;
    const top = index * Rows.HEIGHT;
    this.current = index;
    if (top < scrollTop || top + 2 * Rows.HEIGHT > scrollTop + clientHeight) this.container.scrollTop = top - clientHeight / 2;
    this.refresh();
  }

  refresh() {
    const { scrollTop, clientHeight } = this.container;
    const first = Math.max(0, Math.min(Math.floor(scrollTop / Rows.HEIGHT), this.count) - 20);
    const length = Math.min(this.count - first, Math.ceil(clientHeight / Rows.HEIGHT) + 40);
    const rows = Array.from({ length }, (_, offset) => {
      const row = this.draw(first + offset);
      row.dataset.index = first + offset;
      row.classList.add("row");
      row.classList.toggle("current", first + offset === this.current);
      return row;
    });
    this.window.style.top = `${first * Rows.HEIGHT}px`;
    this.window.replaceChildren(...rows);
  }
}
