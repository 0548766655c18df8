"use strict";

const PAUSE_MILLISECONDS = 1100;
const MOST_LETTERS = 300;
const players = [];
let timer = null;

const tableRow = (cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell ?? "–")));

function drawHeader() {
  const [word] = data.verdict.match(/^\w+/);
  document.title = `Comparison · ${data.names.join(", ")}`;
  byId("verdict").append(word === "UNKNOWN" ? word : data.verdict);
  byId("verdict").classList.add(word);
  byId("title").append(data.names.join(", "));
  byId("facts").append(data.facts.join(" · "));
  if (data.assumptions.length) byId("assumptions").append(`Assumed: ${data.assumptions.join("; ")}.`);
}

function drawRows() {
  for (const row of data.rows) {
    const verdict = row.reason ? `${row.verdict} (${row.reason})` : row.verdict;
    const counts = [row.refinements, row.states, row.coverings_made, row.coverings_undone, row.implication_checks, row.solver_queries];
    byId("rows").querySelector("tbody").append(tableRow([methodName(row), verdict, ...counts, row.seconds.toFixed(3)]));
  }
}

function drawLetters({ letters, places }) {
  const rows = letters.slice(0, MOST_LETTERS).map(({ name, from, to, text }) => tableRow([code(name), places[from], places[to], code(text)]));
  byId("letters").querySelector("tbody").append(...rows);
  if (letters.length > rows.length) byId("letters").append(element("p", { className: "muted" }, `And ${letters.length - rows.length} more.`));
}

function drawWrongCovering({ algo, wrong_covering: { vertex, by, trace, label, covering_label, unproved } }) {
  const onclick = () => {
    players[0].load(algo);
    players[0].go(players[0].timeline.steps.length - 1);
  };
  const parts = [` v${vertex}, after `, code(trace), ", has the label ", code(label), `. It is covered by v${by}, whose label is `, code(covering_label)];
  const headline = element("strong", {}, `The proof of ${algo} fails its check.`);
  byId("wrong").hidden = false;
  byId("wrong").append(headline, ...parts, ". Nothing shows that ", code(unproved), ` holds at v${vertex}. `, element("button", { onclick }, "Show"));
}

/** A shortest trace of one deterministic automaton that the other does not accept, by a walk over their product. */
function shortestOutside(own, other) {
  const pairs = new Map([["0 0", [0, 0, []]]]);
  for (const [state, theirs, trace] of pairs.values()) {
    if (state === own.accepting && theirs !== other.accepting) return trace;
    for (const [letter, next] of Object.entries(own.moves[state])) {
      const also = other.moves[theirs]?.[letter];
      if (!pairs.has(`${next} ${also}`)) pairs.set(`${next} ${also}`, [next, also, [...trace, letter]]);
    }
  }
}

function relation() {
  const [left, right] = players.map(({ step }) => step.language);
  const [alphabet, other] = players.map(({ timeline }) => timeline.alphabet);
  if (!left || !right) return [["A language is too large to compare."]];
  if (JSON.stringify(alphabet) !== JSON.stringify(other)) return [["The two searches ended on different graphs, so their traces cannot be compared."]];
  const only = [shortestOutside(left, right), shortestOutside(right, left)];
  const includes = `The ${only[0] ? "left" : "right"} language includes the ${only[0] ? "right" : "left"} one.`;
  const headline = only.every(Boolean) ? "Neither language includes the other." : only.some(Boolean) ? includes : "The two languages are equal.";
  const spell = (trace) => code(trace.map((letter) => alphabet.letters[letter].name).join(" "));
  const traces = only.flatMap((trace, side) => (trace ? [`Only ${players[side].row.algo} knows `, spell(trace), ". "] : []));
  return [[element("strong", {}, headline)], traces];
}

function drawRelation() {
  byId("relation").replaceChildren(...relation().map((parts) => element("p", {}, ...parts)));
}

/** Moves the pane whose next step is due first, or both. Says whether there was a step. */
function forward() {
  const due = Math.min(...players.map((player) => player.moment(player.index + 1)));
  if (due === Infinity) return false;
  players.filter((player) => player.moment(player.index + 1) === due).forEach((player) => player.go(player.index + 1));
  return true;
}

function back() {
  const latest = Math.max(...players.map((player) => player.moment(player.index)));
  players.filter((player) => latest > 0 && player.moment(player.index) === latest).forEach((player) => player.go(player.index - 1));
}

function playOrPause() {
  if (timer === null && !forward()) byId("first").click();
  timer = timer === null ? setInterval(() => forward() || playOrPause(), PAUSE_MILLISECONDS) : (clearInterval(timer) ?? null);
  byId("play").textContent = timer === null ? "Play" : "Pause";
}

function drawStage() {
  players.push(new Player("impact", drawRelation), new Player("trace-abstraction", drawRelation));
  byId("first").onclick = () => players.forEach((player) => player.go(0));
  byId("last").onclick = () => players.forEach((player) => player.go(player.timeline.steps.length - 1));
  byId("previous").onclick = back;
  byId("next").onclick = forward;
  byId("play").onclick = playOrPause;
  addEventListener("keydown", (event) => {
    const button = byId({ n: "next", p: "previous", s: "play", Home: "first", End: "last" }[event.key]);
    if (!button || isTyping(event)) return;
    event.preventDefault();
    button.click();
  });
  drawLetters(players[0].timeline.alphabet);
  data.rows.filter((row) => row.wrong_covering).forEach(drawWrongCovering);
  byId("first").click();
}

drawHeader();
drawRows();
drawListing();
if (data.timelines.some(Boolean)) drawStage();
else for (const part of document.querySelectorAll("#stage, #letters, footer")) part.hidden = true;
