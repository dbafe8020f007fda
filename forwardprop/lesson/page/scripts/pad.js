"use strict";
// The drawing pad: follow the pointer, and show what the network makes of it.

// A 3, which is on the pad until the reader draws.
const FIRST_DRAWING = [[
  [170, 150], [215, 115], [280, 105], [340, 125], [360, 170], [335, 220],
  [255, 265], [330, 280], [375, 325], [375, 385], [330, 435], [260, 455],
  [195, 445], [155, 415],
]];

function showInputs(canvas, x) {
  const context = canvas.getContext("2d"), side = canvas.width;
  x.forEach((ink, i) => {
    context.fillStyle = `hsl(0 0% ${100 * Math.min(Math.max(ink, 0), 1)}%)`;
    context.fillRect(Math.floor(i / side), i % side, 1, 1);
  });
}

function connectPad(figure) {
  const { thetas, resampling, labels } = JSON.parse(figure.querySelector("script").text);
  const paper = figure.querySelector(".paper"), L = thetas.length + 1;
  let strokes = FIRST_DRAWING;
  const earlier = []; // the drawing before each stroke, and before each Clear
  let pointer = null; // the one that is drawing; a second finger is ignored

  function show() {
    const context = paper.getContext("2d"), isEmpty = strokes.length === 0;
    context.clearRect(0, 0, paper.width, paper.height);
    context.strokeStyle = "#1b1f27";
    paint(context, strokes, 24);

    const x = isEmpty ? Array(400).fill(0) : shrunk(centred(fitted(strokes)), resampling);
    const { z, a } = forward(thetas, x);
    const winner = z[L].indexOf(Math.max(...z[L])) + 1;
    showInputs(figure.querySelector(".seen"), x);
    for (const tile of figure.querySelectorAll("[data-l]")) {
      const l = Number(tile.dataset.l), j = Number(tile.dataset.j);
      tile.style.setProperty("--a", isEmpty ? "0%" : `${100 * a[l][j - 1]}%`);
      tile.lastChild.textContent = isEmpty ? "–" : a[l][j - 1].toFixed(2);
      tile.classList.toggle("winner", !isEmpty && l === L && j === winner);
    }
    figure.querySelector("output").value =
      isEmpty ? say("pad.empty") : say("pad.answer", { digit: labels[winner - 1] });
    figure.querySelector("[data-undo]").disabled = earlier.length === 0;
  }

  function addPoint(event) {
    const scale = paper.width / paper.clientWidth;
    const onPaper = (offset) => Math.min(Math.max(scale * offset, 0), paper.width);
    strokes.at(-1).push([onPaper(event.offsetX), onPaper(event.offsetY)]);
    show();
  }

  paper.onpointerdown = (event) => {
    if (event.button !== 0 || pointer !== null) return;
    event.preventDefault(); // or the mouse would select the text around the pad
    pointer = event.pointerId;
    paper.setPointerCapture(pointer);
    if (strokes === FIRST_DRAWING) strokes = [];
    earlier.push(strokes);
    strokes = [...strokes, []];
    addPoint(event);
  };
  paper.onpointermove = (event) => {
    if (event.pointerId === pointer) addPoint(event);
  };
  paper.onpointerup = paper.onpointercancel = (event) => {
    if (event.pointerId === pointer) pointer = null;
  };
  figure.querySelector("[data-clear]").onclick = () => {
    if (strokes.length > 0) earlier.push(strokes);
    strokes = [];
    pointer = null;
    show();
  };
  figure.querySelector("[data-undo]").onclick = () => {
    strokes = earlier.pop();
    pointer = null;
    show();
  };
  show();
}

connectPad(document.getElementById("pad"));
