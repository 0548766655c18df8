"use strict";

/** The variables in scope at a step, as a tree. What the user has opened stays open from step to step. */
class Values {
  constructor(container) {
    this.container = container;
    this.opened = new Set();
  }

  /** `all` holds `[name, text, parts]`, and the other two are positions in it. What differs from `earlier` is marked. */
  show(all, scope, earlier) {
    this.all = all;
    const [name, , parts] = all[scope] ?? [];
    byId("values-title").textContent = name ? `Values in ${name}` : "Values";
    const rows = parts?.map((part) => this.draw(part, all[earlier]?.[0] === name ? earlier : undefined, name));
    const absence = element("span", { className: "muted" }, parts ? "No variable is in scope." : "None are kept for this row.");
    this.container.replaceChildren(...(rows?.length ? rows : [absence]));
  }

  draw(position, earlierWhole, parent) {
    const [name, text, parts] = this.all[position];
    const earlier = this.all[earlierWhole]?.[2].find((part) => this.all[part][0] === name);
    const path = `${parent}/${name}`;
    const className = [earlierWhole !== undefined && earlier !== position && "fresh", /\((freed|its lifetime has ended)\)$/.test(text) && "dead"];
    const line = element(parts.length ? "summary" : "div", { className: className.filter(Boolean).join(" ") }, text ? `${name} = ${text}` : name);
    if (!parts.length) return line;
    const whole = element("details", { open: this.opened.has(path) }, line);
    const fill = () => whole.open && whole.children.length === 1 && whole.append(...parts.map((part) => this.draw(part, earlier, path)));
    whole.ontoggle = () => {
      this.opened[whole.open ? "add" : "delete"](path);
      fill();
    };
    fill();
    return whole;
  }
}
