// Python's own thread. It starts Python, and then calls functions in inside.py.

const MEMORY = 700_000_000; // bytes: the grader's limit, and room for Python itself
const LONGEST_GAP = 500; // milliseconds; a longer one may be a computer that slept

// Python then raises MemoryError, before the browser would close the whole tab.
const grow = WebAssembly.Memory.prototype.grow;
WebAssembly.Memory.prototype.grow = function (pages) {
  if (this.buffer.byteLength + pages * 65536 > MEMORY) throw new RangeError();
  return grow.call(this, pages);
};

let inside, question, running;
let timeLeft = Infinity, lastLook = 0; // milliseconds

function announce(task) {
  running = task;
  [timeLeft, lastLook] = [1000 * question.seconds, performance.now()];
  postMessage({ task });
}

// As it runs, Python keeps reading entry 0 of this. A 2 there is the signal SIGINT.
const alarm = {
  get 0() {
    const now = performance.now();
    timeLeft -= Math.min(now - lastLook, LONGEST_GAP);
    lastLook = now;
    if (timeLeft > 0) return 0;
    timeLeft = Infinity;
    question.lost[running] = "time"; // it is too slow to try again
    return 2;
  },
  set 0(_) {},
};

async function start({ files, language }) {
  const part = (name) => files[`package/${name}`];
  const text = (name) => new TextDecoder().decode(part(name));
  const load = (name) => import(`data:text/javascript,${encodeURIComponent(text(name))}`);
  self.fetch = async (address) => {
    const headers = { "Content-Type": "application/wasm" };
    return new Response(part(String(address).split("/").pop()), { headers });
  };
  const pyodide = await (await load("pyodide.mjs")).loadPyodide({
    indexURL: "file:///",
    lockFileContents: text("pyodide-lock.json"),
    createPyodideModule: (await load("pyodide.asm.mjs")).default,
    env: { FORWARDPROP_LANG: language, PYTHONHASHSEED: "0", PYTHONPATH: "/kit", HOME: "/kit" },
  });
  for (const [name, content] of Object.entries(files)) {
    if (name.startsWith("package/")) continue;
    const path = name.startsWith("numpy") ? `${pyodide._api.sitePackages}/${name}` : `/kit/${name}`;
    pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    pyodide.FS.writeFile(path, content);
  }
  pyodide.setInterruptBuffer(alarm);
  pyodide.registerJsModule("page", { announce, lost: (task) => question.lost[task] });
  return pyodide.pyimport("forwardprop.workbook.inside");
}

onmessage = async ({ data }) => {
  try {
    [question, timeLeft] = [data, Infinity];
    if (data.files) inside = await start(data);
    const reply = data.method && JSON.parse(inside[data.method](...data.args));
    postMessage({ reply, lost: data.lost });
  } catch (error) {
    postMessage({ error: String(error), isAlive: error.name === "PythonError" });
  }
};
