"use strict";
// Join the stepper, the editor and the plot of each 3-3-1 figure.

function connectSmallNetwork(figure) {
  const form = figure.querySelector("form");
  const descend = form.querySelector("[data-descend]"); // only in Part 2
  const first = {};
  for (const [name, text] of new FormData(form)) first[name] = Number(text);
  let path = []; // the numbers before each step of descent, and after the last

  const showStep = connectStepper(figure.querySelector(".stepper"));
  const editor = new Editor(form, show);

  // The steps so far lead to the numbers in use, unless the reader changed one.
  function pathSoFar() {
    const { given } = editor, end = path.at(-1) ?? {};
    const leadsHere = Object.keys(given).every((name) => name === "alpha" || given[name] === end[name]);
    return leadsHere ? path : [{ ...given }];
  }

  function show() {
    const numbers = namedNumbers(editor.given);
    for (const slot of figure.querySelectorAll("[data-name]")) {
      slot.textContent = formatted(numbers[slot.dataset.name]);
    }
    showStep();
    if (descend) {
      descend.disabled = editor.problems.size > 0;
      plotCosts(figure, pathSoFar().map((given) => namedNumbers(given).cost), descend.disabled);
    }
  }

  form.querySelector("[data-reset]").onclick = () => {
    path = [];
    editor.put(first);
  };
  descend?.addEventListener("click", () => {
    const weights = descentStep(editor.given);
    path = [...pathSoFar(), { ...editor.given, ...weights }];
    editor.put(weights);
  });
  editor.put(first);
}

document.querySelectorAll(".small-network .live").forEach(connectSmallNetwork);
