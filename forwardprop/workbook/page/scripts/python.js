// Talk to the worker, and replace it if the learner's code never gives it back.
//
// The grader stops most runaways by itself. For the others, the worker names
// each task before it runs the learner's code. If a task ends the worker, the
// next worker is asked the same question, and is told which task was lost.

const PATIENCE = 6000; // ms for one task. Python is about 3 times slower here.

const python = {
  files: null,
  worker: null,
  queue: Promise.resolve(),

  start() {
    python.files = unpack("python");
    python.launch();
  },

  launch() {
    python.worker?.terminate();
    const show = (state) => (find("#python").textContent = say(`python.${state}`));
    show(python.worker ? "restarting" : "starting");
    python.ready = python.files.then(async (files) => {
      const code = encodeURIComponent(find("#worker").textContent);
      python.worker = new Worker(`data:text/javascript,${code}`, { type: "module" });
      const { error } = await python.exchange({ files, language: document.documentElement.lang });
      if (error) throw error;
    });
    python.ready.then(() => show("ready"), () => show("broken"));
  },

  // Gives the reply, or else the error and the task that was running.
  exchange(request) {
    return new Promise((resolve) => {
      let task, timer;
      python.worker.onerror = ({ message }) => resolve({ error: message ?? "Worker", task });
      python.worker.onmessage = ({ data }) => {
        clearTimeout(timer);
        if (!("task" in data)) return resolve({ ...data, task });
        task = data.task;
        timer = setTimeout(() => resolve({ task, isLate: true }), PATIENCE);
      };
      python.worker.postMessage(request);
    });
  },

  // `lost` gains the reason for each task that ended a worker.
  async retry(method, args, lost) {
    for (;;) {
      await python.ready;
      const { reply, error, task, isLate, isAlive } = await python.exchange({ method, args, lost });
      if (!error && !isLate) return reply;
      if (isAlive) throw error; // a fault of the kit's own
      python.launch();
      if (!task || lost[task]) throw error;
      lost[task] = isLate ? "time" : "crash";
    }
  },

  ask(method, args, lost = {}) {
    const reply = python.queue.then(() => python.retry(method, args, lost));
    python.queue = reply.catch(() => {});
    return reply;
  },
};
