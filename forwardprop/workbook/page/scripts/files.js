// Join the editors into my_scalar.py or my_vectorized.py, and cut such a file
// up again. The page grades exactly the text that it downloads.

const fileName = (engine) => `my_${engine}.py`; // also the name of its first editor
const engineOf = (name) => name.match(/scalar|vectorized/)[0];
const functionOf = (exercise) => exercise.split(".")[1];
const exercisesOf = (engine) => settings.exercises.filter((name) => engineOf(name) === engine);
const heading = (exercise) => `# ----- ${exercise} -----`;
const orderName = (engine) => `order:${engine}`;

// The same lines, with strings and comments made empty.
function onlyCode(text) {
  const notCode = /("""|''')[^]*?\1|(["'])(\\.|(?!\2).)*?\2|#.*/g;
  return text.replace(notCode, (found) => found.replace(/[^\n]+/g, " "));
}

// Without the bodies of functions, whose names are their own.
const topLevel = (text) => onlyCode(text).replace(/^(def\s+\w+).*(\n([ \t)].*)?$)*/gm, "$1");

// A stub that nobody has touched must not replace a function of the same name
// from another editor, as in `from scipy.special import expit as sigmoid`.
function isNeeded(exercise, writtenCode) {
  const name = functionOf(exercise);
  const defined = new RegExp(`\\b(def|class)\\s+${name}\\b|\\b${name}\\b(?!\\s*\\()`);
  return store.get(exercise) !== settings.starters[exercise] || !defined.test(writtenCode);
}

// The file's text, and for each editor its text and the number of its first line.
function joined(engine) {
  const place = (name) => store.get(orderName(engine)).split(" ").indexOf(name);
  const order = exercisesOf(engine).sort((a, b) => place(a) - place(b));
  const written = [fileName(engine), ...order].filter((name) => store.get(name) !== settings.starters[name]);
  const writtenCode = written.map((name) => topLevel(store.get(name))).join("\n");
  const pieces = {};
  let text = "";
  for (const name of [fileName(engine), ...order]) {
    const isExercise = order.includes(name);
    pieces[name] = { text: store.get(name) };
    if (isExercise && !isNeeded(name, writtenCode)) continue;
    if (isExercise) text += `\n\n${heading(name)}\n`;
    pieces[name].first = text.split("\n").length;
    text += `${store.get(name)}\n`;
  }
  return { text, pieces };
}

// Where an exercise starts: at our heading, or else at its last definition.
function startOf(exercise, lines, codeLines) {
  if (lines.includes(heading(exercise))) return lines.indexOf(heading(exercise));
  const definition = new RegExp(`^def\\s+${functionOf(exercise)}\\b`);
  let start = codeLines.findLastIndex((line) => definition.test(line));
  const belongs = (line) => /^[@#]/.test(line) && !settings.exercises.map(heading).includes(line);
  while (start > 0 && belongs(lines[start - 1])) start--;
  return start;
}

// The texts to store for a file. Every line goes to one editor. The file's own
// order is stored too, because Python runs a file from the top.
function cutUp(engine, text) {
  const lines = text.split("\n");
  const codeLines = onlyCode(text).split("\n");
  const starts = exercisesOf(engine).map((name) => [name, startOf(name, lines, codeLines)]);
  const found = starts.filter(([, start]) => start >= 0).sort((a, b) => a[1] - b[1]);
  const texts = {};
  [[fileName(engine), 0], ...found].forEach(([name, start], i) => {
    const own = lines.slice(start, found[i]?.[1]);
    if (own[0] === heading(name)) own.shift();
    texts[name] = own.join("\n").replace(i < found.length ? /\n\n?$/ : /\n$/, "");
  });
  const order = found.map(([name]) => name);
  starts.forEach(([name, start], i) => {
    if (start >= 0) return;
    texts[name] = settings.starters[name];
    order.splice(order.indexOf(starts[i - 1]?.[0]) + 1, 0, name);
  });
  return { ...texts, [orderName(engine)]: order.join(" ") };
}
