// Keep the learner's texts in the browser, and agree on them with other tabs.
//
// Each text is stored by itself, with the text that it replaced. That shows
// when two tabs changed the same one at once. Whatever is pushed aside, by a
// tab or by `replace`, becomes an earlier version.

const PREFIX = `forwardprop:${settings.id}:`;
const VERSION = "version:";

const store = {
  texts: new Map(),
  lastSeen: new Map(), // what the browser held, when this tab last knew
  typedHere: new Set(),
  unsaved: new Map(), // name -> the text before, while the browser refuses
  events: new EventTarget(),

  get: (name) => store.texts.get(name) ?? settings.starters[name],
  on: (type, act) => store.events.addEventListener(type, (event) => act(event.detail)),
  tell: (type, detail) => store.events.dispatchEvent(new CustomEvent(type, { detail })),

  set(name, text) {
    if (text === store.get(name)) return;
    if (!store.unsaved.has(name)) store.unsaved.set(name, store.get(name));
    store.texts.set(name, text);
    store.typedHere.add(name);
    store.save();
    store.tell("change", name);
  },

  save() {
    const pushedAside = {};
    for (const [name, before] of store.unsaved) {
      try {
        const held = localStorage.getItem(PREFIX + name);
        const entry = JSON.stringify({ text: store.get(name), before });
        localStorage.setItem(PREFIX + name, entry);
        if (held && held !== store.lastSeen.get(name)) pushedAside[name] = JSON.parse(held).text;
        store.lastSeen.set(name, entry);
        store.unsaved.delete(name);
      } catch {
        // It stays unsaved, and is tried again with the next change.
      }
    }
    store.tell("saved", store.unsaved.size === 0);
    if (Object.keys(pushedAside).length) store.keep(pushedAside, "other-tab");
  },

  // Take a text that another tab stored, or this one on an earlier day.
  receive(key, entry) {
    const name = key?.startsWith(PREFIX) && key.slice(PREFIX.length);
    if (!name || !entry || entry === store.lastSeen.get(name)) return;
    const { text, before } = JSON.parse(entry);
    const own = store.get(name);
    const clashes = store.typedHere.delete(name) && own !== before && own !== text;
    store.lastSeen.set(name, entry);
    store.unsaved.delete(name);
    store.texts.set(name, text);
    if (clashes) store.keep({ [name]: own }, "other-tab");
    store.tell("change", name);
  },

  // Catch up, and store again whatever has been cleared from the browser.
  refresh() {
    try {
      for (const key of Object.keys(localStorage)) store.receive(key, localStorage.getItem(key));
      for (const name of store.texts.keys()) {
        if (!localStorage.getItem(PREFIX + name)) store.unsaved.set(name, undefined);
      }
      localStorage.setItem(`${PREFIX}trial`, ""); // to find a refusal before any work is done
      store.save();
    } catch {
      store.tell("saved", false);
    }
  },

  // Change several texts at once. Returns the version that undoes it, if any.
  replace(texts, reason) {
    const names = Object.keys(texts);
    const differs = names.some((name) => store.get(name) !== texts[name]);
    const isWork = names.some((name) => store.get(name) !== settings.starters[name]);
    const old = Object.fromEntries(names.map((name) => [name, store.get(name)]));
    const version = differs && isWork ? store.keep(old, reason) : null;
    for (const name of names) store.set(name, texts[name]);
    return version;
  },

  keep(texts, reason) {
    const version = { name: `${VERSION}${Date.now()}:${Math.random()}`, time: Date.now(), texts, reason };
    store.set(version.name, JSON.stringify(version));
    store.tell("kept", version);
    return version;
  },

  // The newest comes first.
  versions() {
    const names = [...store.texts.keys()].filter((name) => name.startsWith(VERSION));
    return names.sort().reverse().map((name) => JSON.parse(store.get(name)));
  },
};
