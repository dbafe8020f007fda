// Start the page, and connect its parts.

store.on("saved", showSaved);
store.refresh();
findAll(".formula").forEach(typeset);
python.start();
await makeEditors(check);
showVersions();

store.on("change", (name) => (name.startsWith(VERSION) ? showVersions() : showChange(name)));
store.on("kept", ({ reason }) => reason === "other-tab" && notify(element("p", "", say("other-tab"))));
addEventListener("storage", ({ key, newValue }) => store.receive(key, newValue));
addEventListener("focus", store.refresh);
setInterval(store.refresh, 1000); // after a reload, WebKit sends no storage events
addEventListener("beforeunload", (event) => store.unsaved.size && event.preventDefault());

for (const card of findAll(".exercise")) {
  find(".check", card).onclick = () => check(card.id);
  find(".start-again", card).onclick = () => startAgain(card.id);
}
for (const each of findAll("[data-download]")) each.onclick = () => download(each.dataset.download);
find("#load").onchange = ({ target }) => loadFiles([...target.files]).finally(() => (target.value = ""));
find("#notice > button").onclick = () => notify();
find("#race")?.addEventListener("click", race);

// A file that is dropped on the page is loaded. The browser would open it instead.
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  loadFiles([...event.dataTransfer.files]);
});

for (const engine of settings.engines) check(fileName(engine));
