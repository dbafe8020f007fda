// Show whether the work is saved, and offer its earlier versions.

function notify(...lines) {
  find("#notice div").replaceChildren(...lines);
  find("#notice").hidden = !lines.length;
}

function showSaved(isSaved) {
  find("#not-saved").hidden = isSaved;
  find("#saved").hidden = !isSaved;
}

function restore({ texts }) {
  store.replace(texts, "restore");
  check(fileName(engineOf(Object.keys(texts)[0])));
  notify(element("p", "", say("versions.restored")));
}

const undoButton = (version) => button(say("undo"), () => restore(version));

function startAgain(exercise) {
  const version = store.replace({ [exercise]: settings.starters[exercise] }, "start-again");
  if (version) notify(element("p", "", say("started-again", { exercise }), " ", undoButton(version)));
  check(exercise, false);
}

function showVersions() {
  const items = store.versions().map((version) => {
    const names = Object.keys(version.texts).filter((name) => editors[name]);
    const time = new Date(version.time).toLocaleString(document.documentElement.lang);
    const title = say(`versions.${version.reason}`, { time, name: names[0] });
    const code = element("pre", "", names.map((name) => version.texts[name]).join("\n\n"));
    const back = button(say("versions.bring-back"), () => restore(version));
    return element("details", "", element("summary", "", title), code, back);
  });
  find("#versions div").replaceChildren(...items);
  find("#versions").hidden = !items.length;
}
