// Download the answer files, and load them again.

const LARGEST_FILE = 200_000; // bytes. An answer has about 5,000.

function download(engine) {
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([joined(engine).text], { type: "text/x-python" }));
  link.download = fileName(engine);
  link.click();
  check(fileName(engine)); // so that the score is that of this file
}

// A browser renames a second download to something like "my_scalar (1).py".
async function loadFile(file) {
  const values = { file: file.name, names: settings.engines.map(fileName).join(", ") };
  const name = file.name.toLowerCase().replace("vectorised", "vectorized");
  const [engine, other] = settings.engines.filter((each) => name.includes(each));
  if (!engine || other || !/\.(py|txt)$/.test(name)) return [say("load.name", values)];
  if (file.size > LARGEST_FILE) return [say("load.large", values)];
  const text = (await file.text()).replace(/\r\n?/g, "\n");
  if (/[\0\ufffd]/.test(text)) return [say("load.encoding", values)];
  if (!text.trim()) return [say("load.empty", values)];
  const version = store.replace(cutUp(engine, text), "load");
  check(fileName(engine));
  return version ? [say("load.replaced", values), " ", undoButton(version)] : [say("load.done", values)];
}

async function loadFiles(files) {
  const lines = [];
  for (const file of files) lines.push(element("p", "", ...(await loadFile(file))));
  notify(...lines);
}
