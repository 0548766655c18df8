"use strict";

/** Sorts a measure's weights into the classes `heat-0`, for not covered, to `heat-4`. */
class Heat {
  constructor(measure) {
    const most = measure.weights.reduce((most, weight) => Math.max(most, weight), 1);
    this.measure = measure;
    this.limits = [...new Set([1, 2, 3, 4].map((level) => Math.round(most ** (level / 4))))];
  }

  of(weight) {
    if (!weight) return "heat-0";
    return `heat-${this.measure.counts_visits ? this.limits.findIndex((limit) => weight <= limit) + 1 : 3}`;
  }

  legend() {
    const entry = (weight, text) => element("span", {}, element("i", { className: this.of(weight) }), text);
    const { covered, total } = this.measure;
    if (!this.measure.counts_visits) return [entry(0, `not covered (${total - covered})`), entry(1, `covered (${covered})`)];
    const ranges = this.limits.map((limit, index) => {
      const least = (this.limits[index - 1] ?? 0) + 1;
      return entry(limit, least === limit ? `${limit}` : `${least}–${limit}`);
    });
    return [entry(0, `never visited (${total - covered})`), ...ranges, element("span", {}, "visits")];
  }
}

/** The parts of a sentence, with a link for each `FILE:LINE` and for the further lines that follow one. */
function linked(sentence, show) {
  const names = data.files.flatMap(({ name, text }) => (text === null ? [] : [name])).sort((one, other) => other.length - one.length);
  const files = names.map((name) => name.replace(/[^\w]/g, "\\$&")).join("|") || "$^";
  const parts = [];
  let [end, file] = [0, undefined];
  for (const match of sentence.matchAll(new RegExp(`(?:(${files}):|(?<=\\d, ))(\\d+)(?:[-:]\\d+)?`, "g"))) {
    if (!match[1] && match.index !== end + 2) continue;
    const [own, line] = [match[1] ? data.files.findIndex(({ name }) => name === match[1]) : file, Number(match[2])];
    const onclick = (event) => (event.preventDefault(), show(own, line));
    parts.push(sentence.slice(end, match.index), element("a", { href: "#", className: "place", onclick }, match[0]));
    [end, file] = [match.index + match[0].length, own];
  }
  return [...parts, sentence.slice(end)];
}

/** Fills the listing of a page that has no other use for the source, and gives a function that shows a line. */
function drawListing() {
  const source = new Source((file, line) => source.show(file, line));
  const first = data.files.findIndex(({ text }) => text !== null);
  byId("listing").hidden = first < 0;
  source.show(first, 1);
  return (file, line, isInView) => {
    source.show(file, line);
    if (!isInView) byId("listing").scrollIntoView({ block: "nearest" });
  };
}

/** The source pane. Lines are numbered from 1. */
class Source {
  /** Longer lines are cut, and only their start is highlighted. */
  static LONGEST_LINE = 2000;

  constructor(choose) {
    this.remarks = new Map();
    this.weights = new Map();
    this.variables = new Map();
    this.rows = new Rows(byId("source"), (index) => this.drawLine(index + 1), (index) => choose(this.file, index + 1));
    const own = data.files.flatMap((file, id) => (file.text === null ? [] : [element("option", { value: id }, file.name)]));
    byId("file").append(...own);
    byId("file").hidden = own.length < 2;
    byId("file").onchange = (event) => choose(Number(event.target.value), 1);
    byId("search").onkeydown = ({ key, shiftKey, target }) => {
      if (key !== "Enter" || !target.value) return;
      const line = this.find(target.value, shiftKey ? -1 : 1);
      target.setCustomValidity(line ? "" : "No line has this text.");
      if (line) choose(this.file, line);
      else target.reportValidity();
    };
    byId("search").oninput = ({ target }) => target.setCustomValidity("");
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || isTyping(event)) return;
      event.preventDefault();
      byId("search").select();
    });
  }

  /** The line with this number, or else the next one in the direction that has the text. The search wraps around. */
  find(wanted, direction) {
    const { length } = this.lines;
    if (/^:?\d+$/.test(wanted)) return Math.min(Math.max(Number(wanted.replace(":", "")), 1), length);
    for (let distance = 1; distance <= length; distance++) {
      const index = (Math.max(this.rows.current, 0) + direction * distance + length) % length;
      if (this.lines[index].toLowerCase().includes(wanted.toLowerCase())) return index + 1;
    }
  }

  addRemark(file, line, text, className) {
    const key = `${file}:${line}`;
    this.remarks.set(key, [...(this.remarks.get(key) ?? []), { text, className }]);
  }

  setMeasure(measure) {
    this.heat = measure && new Heat(measure);
    this.weights.clear();
    this.variables.clear();
    measure?.weights.forEach((weight, index) => {
      if (measure.domain === "lines") return this.weights.set(data.coverage.lines[index].join(":"), weight);
      const [[file, line, first, , last]] = data.coverage.variables[index];
      const key = `${file}:${line}`;
      if (!this.variables.has(key)) this.variables.set(key, []);
      this.variables.get(key).push({ first, last, className: `variable ${this.heat.of(weight)}` });
    });
    byId("source-legend").replaceChildren(...(this.heat?.legend() ?? []));
    this.rows.refresh();
  }

  /** `extent` is the text to mark within the lines, if any. */
  show(file, line, extent) {
    if (data.files[file]?.text == null) return;
    if (file !== this.file) this.open(file);
    this.extent = extent;
    this.rows.select(line - 1);
  }

  open(file) {
    const text = data.files[file].text.replace(/^\ufeff/, "");
    this.file = byId("file").value = file;
    this.lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
    // Lines are highlighted one at a time, so each must know whether a comment is open at its start.
    this.commented = new Set();
    let [line, counted] = [1, 0];
    for (const match of text.matchAll(/\/\*[^]*?\*\/|\/\/.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g)) {
      if (!match[0].includes("\n")) continue;
      line += text.slice(counted, match.index).split("\n").length - 1;
      for (let rest = match[0].split("\n").length - 1; rest > 0; rest--) this.commented.add(++line);
      counted = match.index + match[0].length;
    }
    this.rows.resize(this.lines.length);
  }

  drawLine(line) {
    const key = `${this.file}:${line}`;
    const weight = this.weights.get(key);
    const marks = [...(this.variables.get(key) ?? [])];
    const [, firstLine, first, lastLine, last] = this.extent ?? [];
    if (firstLine <= line && line <= lastLine) {
      marks.push({ first: line === firstLine ? first : 1, last: line === lastLine ? last : Infinity, className: "step" });
    }
    const remarks = (this.remarks.get(key) ?? []).map(({ text, className }) => element("span", { className: `remark ${className}` }, text.length > 200 ? `${text.slice(0, 200)} …` : text));
    return element(
      "div",
      { className: weight === undefined ? "" : this.heat.of(weight) },
      element("span", { className: "gutter" }, `${line}`),
      this.weights.size ? element("span", { className: "gutter count" }, weight === undefined ? "" : `${Source.compact.format(weight)}×`) : null,
      ...this.highlight(line, marks),
      ...remarks,
    );
  }

  static compact = new Intl.NumberFormat("en", { notation: "compact" });

  highlight(line, marks) {
    const whole = this.lines[line - 1];
    const opening = this.commented.has(line) ? "/* " : "";
    const flatten = (token) => (typeof token === "string" ? token : [token.content].flat().map(flatten).join(""));
    const tokens = Prism.tokenize(opening + whole.slice(0, Source.LONGEST_LINE), Prism.languages.c);
    let column = 1;
    const spans = tokens.map((token, index) => {
      const text = flatten(token).slice(index ? 0 : opening.length);
      const first = column + text.length - text.trimStart().length;
      column += [...text].length;
      const within = marks.filter((mark) => mark.first < column && Math.min(first, column - 1) <= mark.last);
      return element("span", { className: [`token-${token.type}`, ...within.map((mark) => mark.className)].join(" ") }, text);
    });
    return whole.length > Source.LONGEST_LINE ? [...spans, " …"] : spans;
  }
}
