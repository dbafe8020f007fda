// Ask the grader about the exercises, and show what it says.

const results = {}; // by exercise: the grader's answer, and the file that it saw
let waiting = [];
let isChecking = false;

// One function can depend on any other, so the rest of its file follows it.
async function check(name, asked = true) {
  const engine = engineOf(name);
  const file = { ...joined(engine), lost: {} };
  const earlier = waiting.filter((job) => job.asked).map((job) => job.exercise);
  const jobs = exercisesOf(engine).map((exercise) => {
    return { exercise, file, asked: (asked && exercise === name) || earlier.includes(exercise) };
  });
  waiting = [...waiting.filter((job) => engineOf(job.exercise) !== engine), ...jobs];
  waiting.sort((a, b) => b.asked - a.asked);
  if (asked && settings.exercises.includes(name)) showChecking(name);
  if (isChecking) return;
  document.body.dataset.checking = isChecking = true;
  try {
    while (waiting.length) await run(waiting.shift());
  } finally {
    document.body.dataset.checking = isChecking = false;
  }
}

const passed = () => settings.exercises.filter((name) => results[name]?.status === "passed");

async function run({ exercise, file, asked }) {
  let result;
  try {
    result = await python.ask("check", [exercise, file.text, passed()], file.lost);
    if (asked) result.outside = await python.ask("printed_outside", [engineOf(exercise), file.text], file.lost);
  } catch (error) {
    result = { status: "unchecked", findings: [], notes: [], message: say("broken", { error }) };
  }
  results[exercise] = { ...result, file };
  const isAskedAgain = waiting.some((job) => job.exercise === exercise && job.asked);
  if (!isAskedAgain) showResult(exercise, asked);
  showMarks(engineOf(exercise));
  if (result.score) {
    find("#score").textContent = result.score;
    offerRace(result.raceable);
  }
}

function showStatus(exercise, status) {
  const card = document.getElementById(exercise);
  const link = find(`nav a[href="#${exercise}"]`);
  card.dataset.status = link.dataset.status = status;
  find(".status", card).textContent = find("span", link).textContent = say(`status.${status}`);
  find("progress").value = findAll('.exercise:not(.optional)[data-status="passed"]').length;
}

// The old result goes, but its space stays, so that the page does not jump.
function showChecking(exercise) {
  const holder = find(".result", document.getElementById(exercise));
  holder.style.minHeight = `${holder.offsetHeight}px`;
  holder.replaceChildren(element("p", "verdict", say("status.checking")));
  showStatus(exercise, "checking");
}

const isAsChecked = (name, file) => file.pieces[name].text === store.get(name);

const prints = (title, text) => [element("p", "", say(title)), element("pre", "printed", text.slice(0, 5000))];

function showResult(exercise, asked) {
  const { status, findings, message, notes, printed = "", outside, file } = results[exercise];
  const parts = [];
  const mistakes = new Set(findings.map((finding) => finding.mistake ?? finding.step).filter(Boolean));
  const isUntouched = file.pieces[exercise].text === settings.starters[exercise];
  if (asked || status !== "not-started" || !isUntouched) {
    const ids = [...mistakes].flatMap((id) => [" ", element("code", "mistake", id)]);
    parts.push(element("p", "verdict", say(`verdict.${status}`), ...ids));
    if (message) parts.push(element("pre", "message", message));
    const isInMessage = printed.split("\n").every((line) => message.includes(line)) && status !== "passed";
    if (printed && !isInMessage) parts.push(...prints("printed", printed));
    if (outside) parts.push(...prints("printed-outside", outside));
    parts.push(...notes.map((note) => element("p", "note", note)));
  }
  const holder = find(".result", document.getElementById(exercise));
  holder.ariaLive = asked ? "polite" : "off";
  holder.replaceChildren(...parts);
  holder.style.minHeight = "";
  showStatus(exercise, isAsChecked(exercise, file) ? status : "changed");
}

// A finding's lines can be in any editor of the file.
function showMarks(engine) {
  const checked = exercisesOf(engine).map((exercise) => results[exercise]).filter(Boolean);
  for (const name of [fileName(engine), ...exercisesOf(engine)]) {
    const current = checked.filter(({ file }) => isAsChecked(name, file));
    markLines(name, current.flatMap(({ findings, file }) => {
      const lines = findings.flatMap((finding) => finding.lines);
      return lines.map((line) => line - file.pieces[name].first + 1);
    }));
  }
}

function showChange(name) {
  const result = results[name];
  if (result) showStatus(name, isAsChecked(name, result.file) ? result.status : "changed");
  if (editors[name]) showMarks(engineOf(name));
}
