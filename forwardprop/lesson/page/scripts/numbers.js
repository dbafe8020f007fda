"use strict";
// The 3-3-1 network's numbers, under the names that stepper.py gives them.

// `given` holds the inputs, the weights and the target t.
function namedNumbers(given) {
  const row = (l, j) => [0, 1, 2, 3].map((k) => given[`theta-${l}-${j}-${k}`]);
  const thetas = [[row(1, 1), row(1, 2), row(1, 3)], [row(2, 1)]];
  const { z, a } = forward(thetas, [1, 2, 3].map((k) => given[`a-1-${k}`]));
  const numbers = { ...given, cost: loss(z[3][0], given.t) };

  // (14)
  const delta = { 3: [a[3][0] - given.t], 2: [] };
  for (const k of [1, 2, 3]) {
    const slope = sigmoidSlope(a[2][k - 1]);
    const collected = thetas[1][0][k] * delta[3][0];
    numbers[`slope-2-${k}`] = slope;
    numbers[`collected-2-${k}`] = collected;
    delta[2].push(slope * collected);
  }

  for (const [l, j] of [[1, 1], [1, 2], [1, 3], [2, 1]]) {
    let total = 0;
    [1, ...a[l]].forEach((input, k) => {
      const term = thetas[l - 1][j - 1][k] * input;
      total += term;
      numbers[`a-${l}-${k}`] = input;
      numbers[`term-${l}-${j}-${k}`] = term;
      numbers[`total-${l}-${j}-${k}`] = total;
      numbers[`grad-${l}-${j}-${k}`] = delta[l + 1][j - 1] * input; // (15)
    });
    numbers[`z-${l + 1}-${j}`] = z[l + 1][j - 1];
    numbers[`a-${l + 1}-${j}`] = a[l + 1][j - 1];
    numbers[`delta-${l + 1}-${j}`] = delta[l + 1][j - 1];
  }
  return numbers;
}

// (16): the new weights
function descentStep(given) {
  const numbers = namedNumbers(given), moved = {};
  for (const name in given) {
    if (name.startsWith("theta")) {
      moved[name] = given[name] - given.alpha * numbers[name.replace("theta", "grad")];
    }
  }
  return moved;
}

// Four decimal places, or five digits for a number of 10 or more.
function formatted(value) {
  const text = Math.abs(value) < 10 ? value.toFixed(4) : value.toPrecision(5);
  return String(Number(text)).replace("-", "−");
}
