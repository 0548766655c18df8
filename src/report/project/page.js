"use strict";

const VERDICTS = ["FALSE", "CONDITIONAL", "UNKNOWN", "TRUE"];
const shown = new Set(VERDICTS);

function drawFunction({ name, file, line, verdict, summary, assumptions, details }) {
  const parts = [element("span", { className: `badge ${verdict}` }, verdict), element("code", {}, name), element("span", { className: "muted" }, summary || `${file}:${line}`)];
  const run = details && element("a", { href: `${details.split("/").map(encodeURIComponent).join("/")}/report.html` }, "Step through the failing run");
  const assumed = assumptions.length ? ["Assumed:", element("ul", {}, ...assumptions.map((sentence) => element("li", {}, sentence)))] : [];
  return element("details", {}, element("summary", {}, ...parts), element("p", {}, `Defined at ${file}:${line}. `, run), ...assumed);
}

function drawFunctions() {
  const wanted = byId("search").value.toLowerCase();
  const isListed = ({ name, file, verdict }) => shown.has(verdict) && `${name} ${file}`.toLowerCase().includes(wanted);
  byId("functions").replaceChildren();
  for (const entry of data.functions.filter(isListed)) byId("functions").append(drawFunction(entry));
}

document.title = `${data.verdict} · ${data.functions.length} functions`;
byId("verdict").append(data.verdict);
byId("verdict").classList.add(data.verdict);
byId("facts").append(`${data.functions.length} functions · ${data.files.length} files · property ${data.property} · ${data.statistics.seconds.toFixed(1)} s`);
for (const verdict of VERDICTS) {
  const onclick = ({ target }) => {
    target.ariaPressed = !shown.delete(verdict) && Boolean(shown.add(verdict));
    drawFunctions();
  };
  const count = data.functions.filter((entry) => entry.verdict === verdict).length;
  byId("filters").append(element("button", { onclick, ariaPressed: true }, `${count} ${verdict}`));
}
for (const { file, reason } of data.unread_files) byId("unread").append(element("p", {}, element("strong", {}, `${file} was not read: `), reason));
byId("unread").hidden = !data.unread_files.length;
byId("search").oninput = drawFunctions;
drawFunctions();
