"use strict";

/** One measure, or the number of predicates, against time. */
function drawChart() {
  const container = byId("chart");
  const { measures, predicates } = data.coverage;
  const courses = [...measures, ...(predicates ? [{ title: "Predicates", series: predicates }] : [])];
  // A canvas cannot read the style sheet's colours itself.
  const colour = (name) => {
    container.style.borderColor = `var(${name})`;
    return getComputedStyle(container).borderTopColor;
  };
  const duration = (seconds) => (seconds < 1 ? `${+(seconds * 1000).toPrecision(3)} ms` : `${+seconds.toPrecision(3)} s`);
  let chart;
  const draw = () => {
    const { title, series, total } = courses[byId("series").value];
    const axis = { stroke: colour("--muted"), grid: { stroke: colour("--rule"), width: 1 }, ticks: { show: false } };
    const count = (_, value) => (value === null ? "–" : total === undefined ? `${value}` : `${value} of ${total}`);
    chart?.destroy();
    chart = new uPlot(
      {
        width: container.clientWidth,
        height: 300,
        scales: { x: { time: false }, y: { range: (_, least, most) => [0, Math.max(total ?? most, 1)] } },
        axes: [
          { ...axis, space: 80, values: (_, ticks) => ticks.map(duration) },
          { ...axis, incrs: [1, 2, 5].flatMap((digit) => [1, 10, 100, 1e3, 1e4, 1e5].map((power) => digit * power)).sort((a, b) => a - b) },
        ],
        series: [
          { label: "Time", value: (_, seconds) => (seconds === null ? "–" : duration(seconds)) },
          { label: title, value: count, stroke: colour("--accent"), fill: colour("--heat-1"), width: 2, paths: uPlot.paths.stepped({ align: 1 }) },
        ],
      },
      [series.map(([seconds]) => seconds), series.map(([, value]) => value)],
      container,
    );
    const showLast = () => chart.setLegend({ idx: series.length - 1 });
    chart.over.addEventListener("mouseleave", showLast);
    showLast();
  };
  byId("series").append(...courses.map(({ title }, value) => element("option", { value }, title)));
  // The course that changed last tells most about the search.
  const lastChange = ({ series }) => series.findLast(([, value], index) => index && value !== series[index - 1][1])?.[0] ?? 0;
  byId("series").value = courses.map(lastChange).lastIndexOf(Math.max(...courses.map(lastChange)));
  byId("series").onchange = draw;
  draw();
  addEventListener("resize", () => chart.setSize({ width: container.clientWidth, height: 300 }));
}
