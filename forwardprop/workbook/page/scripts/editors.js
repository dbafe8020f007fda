// The code editors: their keys, their line numbers and their marked lines.

const editors = {};

async function makeEditors(check) {
  const files = await unpack("editor");
  const made = {};
  const load = (name) => import(moduleAddress(files, `package/dist/${name}.js`, made));
  const names = ["index", "extensions/commands/index", "languages/python", "prism/languages/python"];
  const [{ createEditor }, commands] = await Promise.all(names.map(load));

  for (const holder of findAll("[data-editor]")) {
    const name = holder.dataset.editor;
    const checkThis = () => check(name); // its promise tells the editor that the key is taken
    const keys = { ...commands.defaultKeymap, "Mod+Enter": checkThis, "Ctrl+Enter": checkThis };
    const options = { language: "python", value: store.get(name), tabSize: 4, wordWrap: true };
    holder.replaceChildren();
    const editor = createEditor(holder, options, commands.editorCommands(keys, []), commands.editHistory());
    editor.textarea.setAttribute("aria-label", name);
    editor.textarea.setAttribute("aria-describedby", "keys");
    editor.textarea.setAttribute("autocorrect", "off");
    editor.on("update", (text) => store.set(name, text));
    freeTab(editor, commands.setIgnoreTab);
    editors[name] = editor;
  }
  store.on("change", (name) => {
    if (editors[name] && editors[name].value !== store.get(name)) {
      editors[name].setOptions({ value: store.get(name) });
    }
    numberLines();
  });
  numberLines();
}

// Tab indents only once you are at work in an editor, and Esc ends that. So
// Tab can always move on through the page, and changes no code on the way.
function freeTab({ textarea, keyCommandMap }, setTabMovesOn) {
  delete keyCommandMap.Escape;
  textarea.addEventListener("focus", () => setTabMovesOn(true));
  textarea.addEventListener("click", () => setTabMovesOn(false));
  textarea.addEventListener("input", () => setTabMovesOn(false));
  textarea.addEventListener("keydown", ({ key }) => {
    if (key !== "Tab" && key !== "Shift") setTabMovesOn(key === "Escape");
  });
}

// Lines have the numbers that they have in the file, as the findings do.
function numberLines() {
  for (const engine of settings.engines) {
    for (const [name, { first = 1 }] of Object.entries(joined(engine).pieces)) {
      editors[name].container.style.counterReset = `line ${first - 1}`;
    }
  }
}

// `numbers` count from the editor's own first line, which is 1.
function markLines(name, numbers) {
  [...editors[name].lines].forEach((line, number) => {
    line.classList.toggle("marked", number > 0 && numbers.includes(number));
  });
}
