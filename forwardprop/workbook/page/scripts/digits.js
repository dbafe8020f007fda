// Show the learner's own predict on real digits, and the race of the two files.

let racers = [];

function offerRace(engines) {
  if (!find("#race") || String(engines) === String(racers)) return;
  racers = engines;
  find("#race").disabled = !engines.length;
  find("#race-state").textContent = say(engines.length ? "race.open" : "race.locked");
}

async function race() {
  const show = (...parts) => find("#laps").replaceChildren(...parts);
  show(element("p", "", say("race.running")));
  const laps = await Promise.all(racers.map(runLap));
  const fault = laps.find((lap) => lap.fault)?.fault;
  if (fault) return show(element("pre", "message", fault));
  const slowest = Math.max(...laps.map((lap) => lap.seconds));
  const ratio = laps.length > 1 && rounded(laps[0].seconds / laps[1].seconds);
  show(
    ...laps.map((lap) => lapBar(lap, slowest)),
    element("p", "", element("strong", "", ratio ? say("race.ratio", { ratio }) : "")),
    element("div", "pictures", ...laps[0].shown.map(picture)),
    element("p", "aside", say("race.pictures")),
  );
}

async function runLap(engine) {
  const lap = python.ask("race", [engine, joined(engine).text, passed()]);
  return { file: fileName(engine), ...(await lap.catch((error) => ({ fault: say("broken", { error }) }))) };
}

const rounded = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });

function lapBar({ file, accuracy, seconds }, slowest) {
  const text = say("race.lap", { accuracy: `${rounded(100 * accuracy)}%`, milliseconds: rounded(1000 * seconds) });
  const bar = element("div", "");
  bar.style.width = `${(100 * seconds) / slowest}%`;
  return element("div", "lap", element("code", "", file), element("span", "", text), bar);
}

// The course stores an image column by column, and label 10 is the digit 0.
function picture([pixels, label, prediction]) {
  const canvas = Object.assign(element("canvas", ""), { width: 20, height: 20 });
  const pen = canvas.getContext("2d");
  pixels.forEach((grey, i) => {
    pen.fillStyle = `rgb(255 255 255 / ${grey.toFixed(2)})`;
    pen.fillRect(Math.floor(i / 20), i % 20, 1, 1);
  });
  const [digit, right] = [prediction % 10, label % 10];
  const caption = element("figcaption", "", digit === right ? digit : say("race.wrong", { digit, right }));
  return element("figure", digit === right ? "" : "wrong", canvas, caption);
}
