"use strict";
// Every number is already in the page. This only chooses what to show.
document.documentElement.classList.add("scripted");
const all = (root, selector) => [...root.querySelectorAll(selector)];

// The 3-3-1 network: a step is one term k of one unit's sum.
const network = document.getElementById("network");
const steps = all(network, "[data-total]").map((row) => row.dataset);
let step = 0;

function showStep(index) {
  step = (index + steps.length) % steps.length;
  const { unit, k, total } = steps[step];
  const [l, j] = unit.split("-");
  for (const part of all(network, "[data-unit], [data-layer]")) {
    const lit = part.dataset.unit === unit || part.dataset.layer === l;
    part.classList.toggle("lit", lit);
    part.classList.toggle("now", lit && part.dataset.k === k);
    part.classList.toggle("later", lit && Number(part.dataset.k) > Number(k));
    if (part.matches(".node")) part.setAttribute("aria-pressed", lit);
  }
  network.querySelector("output").value =
    `layer ${l}, j = ${j}, k = ${k}: total = ${total}`;
}

for (const button of all(network, "[data-step]")) {
  button.onclick = () => showStep(step + Number(button.dataset.step));
}
for (const node of all(network, ".node[data-unit]")) {
  node.onclick = () =>
    showStep(steps.findLastIndex((s) => s.unit === node.dataset.unit));
}
network.onkeydown = (event) => {
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (move) showStep(step + move);
  else if ([" ", "Enter"].includes(event.key) && event.target.matches(".node")) {
    event.target.onclick();
  } else return;
  event.preventDefault();
};
showStep(0);

// The examples: each group of buttons shows one panel from a group.
function connect(buttons, panels) {
  for (const button of buttons) {
    button.onclick = () =>
      buttons.forEach((other, i) => {
        other.setAttribute("aria-pressed", other === button);
        panels[i].hidden = other !== button;
      });
  }
}

const examples = all(document, ".example");
connect(all(document, "[data-example]"), examples);
for (const example of examples) {
  connect(all(example, "[data-pick]"), all(example, "[data-sum]"));
}
