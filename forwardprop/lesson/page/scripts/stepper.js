"use strict";
// Step through the loops. Each number in the step lights up wherever else it
// appears: in the diagram and in the matrix product.

function namesIn(element) {
  const slots = [...element.querySelectorAll("[data-name]")];
  return slots.map((slot) => slot.dataset.name);
}

// A matrix cannot wrap, and its width depends on the numbers and on the font.
function shrinkToFit(view) {
  for (const part of view.querySelectorAll(".loop, .product")) {
    for (let size = 100; size >= 50; size -= 4) {
      part.style.setProperty("--size", `${size}%`);
      if (part.scrollWidth <= view.clientWidth) break;
    }
  }
}

// Returns a function that shows the same step again, after the numbers change.
function connectStepper(stepper) {
  const all = (selector) => [...stepper.querySelectorAll(selector)];
  const steps = all("[data-step]");
  let current = 0;

  function show(index) {
    current = (index + steps.length) % steps.length;
    const step = steps[current], view = step.closest(".view");
    const { phase, unit } = view.dataset;
    const now = namesIn(step), lit = namesIn(view.querySelector(".loop"));
    stepper.dataset.phase = phase;
    for (const other of all(".view")) {
      other.classList.toggle("current", other === view);
    }
    steps.forEach((other, i) => {
      other.classList.toggle("now", i === current);
      other.classList.toggle("later", i > current);
    });
    for (const slot of all("[data-name]")) {
      slot.classList.toggle("now", now.includes(slot.dataset.name));
      slot.classList.toggle("lit", lit.includes(slot.dataset.name));
    }
    for (const button of all("button[data-phase], .node[data-unit]")) {
      const { dataset } = button;
      button.setAttribute("aria-pressed", dataset.phase === phase || dataset.unit === unit);
    }
    const result = step.querySelector(`[data-name="${step.dataset.result}"]`);
    stepper.querySelector("output").value = `${step.dataset.step} = ${result.textContent}`;
    shrinkToFit(view);
  }

  // Go to the first step of a phase, or of one unit in it.
  function start(phase, unit) {
    show(steps.findIndex((step) => {
      const view = step.closest(".view").dataset;
      return view.phase === phase && (!unit || view.unit === unit);
    }));
  }

  for (const button of all("[data-move]")) {
    button.onclick = () => show(current + Number(button.dataset.move));
  }
  for (const button of all("button[data-phase]")) {
    button.onclick = () => start(button.dataset.phase);
  }
  for (const node of all(".node[data-unit]")) {
    node.onclick = () => start(stepper.dataset.phase, node.dataset.unit);
  }
  stepper.onkeydown = (event) => {
    // With one of these, an arrow key belongs to the browser.
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const picks = [" ", "Enter"].includes(event.key) && event.target.matches(".node");
    if (move) show(current + move);
    if (picks) event.target.onclick();
    if (move || picks) event.preventDefault();
  };

  start(stepper.dataset.phase);
  addEventListener("resize", () => show(current));
  return () => show(current);
}
