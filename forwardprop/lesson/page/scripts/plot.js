"use strict";
// Plot the cost after each step of descent, and say what the last step did.

function plotCosts(figure, costs, isWaiting) {
  const plot = figure.querySelector(".plot");
  const top = Math.max(...costs, 0.001), end = Math.max(costs.length - 1, 10);
  const points = costs.map((cost, step) =>
    `${66 + (318 * step) / end} ${122 - (94 * cost) / top}`);
  plot.querySelector("polyline").setAttribute("points", points.join(" "));
  plot.querySelector(".dots").setAttribute("d", points.map((p) => `M${p}h0`).join(""));
  plot.querySelector("[data-top]").textContent = formatted(top);
  plot.querySelector("[data-end]").textContent = end;
  figure.querySelector(".progress").textContent = isWaiting ? say("descent.waiting") : lastStep(costs);
}

function lastStep(costs) {
  const [before, after] = costs.slice(-2).map(formatted), step = costs.length - 1;
  if (step === 0) return say("descent.start", { cost: before });
  if (before === after) return say("descent.too-small", { step, after });
  return say(costs[step] > costs[step - 1] ? "descent.rose" : "descent.fell", { step, before, after });
}
