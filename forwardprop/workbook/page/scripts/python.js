// Talk to the worker, and replace it if the learner's code never gives it back.
//
// The grader stops most runaways by counting, and the worker's alarm stops slow
// ones. That leaves one long call to compiled code. So the worker names each task
// before it runs the learner's code. If a task ends the worker, the next worker is
// asked the same question, and is told which task was lost.

const SECONDS = { check: 4, printed_outside: 4, race: 30 }; // for one task
const SPARE_SECONDS = 3; // for the alarm to work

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
        clearInterval(timer);
        if (!("task" in data)) return resolve({ ...data, task });
        task = data.task;
        // Seconds are counted one by one, so time asleep counts as one at most.
        let secondsLeft = request.seconds + SPARE_SECONDS;
        timer = setInterval(() => {
          if (--secondsLeft > 0) return;
          clearInterval(timer);
          resolve({ task, isLate: true });
        }, 1000);
      };
      python.worker.postMessage(request);
    });
  },

  // `lost` gains the reason for each task that was too slow, or ended a worker.
  async retry(method, args, lost) {
    for (;;) {
      await python.ready;
      const answer = await python.exchange({ method, args, lost, seconds: SECONDS[method] });
      const { reply, error, task, isLate, isAlive } = answer;
      Object.assign(lost, answer.lost);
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
