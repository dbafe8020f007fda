"use strict";
// Read the numbers that the reader types, and say what is wrong with a box.

const LARGEST = 100;
const ARROW_STEP = 0.1;

// Gives { value } for a usable number, and { problem } for anything else.
function readBox(box) {
  const text = box.value.normalize("NFKC").trim().replace(/[,。]/, ".").replace("−", "-");
  if (text === "") return { problem: "box.empty" };
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) {
    return { problem: "box.not-a-number" };
  }
  const value = Number(text);
  if (value > LARGEST) return { problem: "box.too-large" };
  if (value < lowest(box)) return { problem: "box.too-small" };
  return { value };
}

function lowest(box) {
  return box.name === "alpha" ? 0 : -LARGEST;
}

// Calls changed() after each edit. `given` holds the numbers that are in use.
class Editor {
  constructor(form, changed) {
    Object.assign(this, { form, changed, given: {}, problems: new Map() });
    this.boxes = [...form.querySelectorAll("[name]")];
    // On the way to 150, a box holds 1 and then 15, and the figure shows them.
    // So a refused entry goes back to the number from before it was typed.
    this.settled = {};
    form.oninput = ({ target: box }) => this.read(box);
    form.onchange = ({ target: box }) => this.settle(box);
    form.onkeydown = (event) => this.pressed(event);
  }

  read(box) {
    const { value, problem } = readBox(box);
    this.given[box.name] = value ?? this.settled[box.name];
    if (problem) this.problems.set(box, problem);
    else this.problems.delete(box);
    this.show();
  }

  settle(box) {
    this.settled[box.name] = this.given[box.name];
  }

  pressed(event) {
    const box = event.target, direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction || !box.matches("input")) return;
    event.preventDefault();
    // Descent can take a weight past a limit. Then it may only move back.
    const now = this.given[box.name];
    const low = Math.min(lowest(box), now), high = Math.max(LARGEST, now);
    const moved = Number((now + direction * ARROW_STEP).toFixed(4));
    this.put({ [box.name]: Math.min(Math.max(moved, low), high) });
  }

  // Put numbers into their boxes. The other boxes keep what was typed.
  put(numbers) {
    for (const box of this.boxes.filter((box) => box.name in numbers)) {
      this.given[box.name] = numbers[box.name];
      this.settle(box);
      this.problems.delete(box);
      box.value = formatted(numbers[box.name]);
    }
    this.show();
  }

  show() {
    for (const box of this.boxes) box.setAttribute("aria-invalid", this.problems.has(box));
    const sentences = [...this.problems].flatMap(([box, problem]) => [
      say(problem, { box: box.getAttribute("aria-label") }),
      say("box.advice", {
        low: formatted(lowest(box)),
        high: LARGEST,
        value: formatted(this.given[box.name]),
      }),
    ]);
    this.form.querySelector(".problem").textContent = sentences.join(" ");
    this.changed();
  }
}
