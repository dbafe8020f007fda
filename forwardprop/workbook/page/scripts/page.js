// What every script uses: the page's settings, its sentences and its elements.

const find = (selector, within = document) => within.querySelector(selector);
const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];
const settings = JSON.parse(find("#settings").textContent);

// A sentence from workbook-page.toml in the catalogue, with each {name} filled in.
function say(key, values = {}) {
  return settings.sentences[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

// A string among the children stays text. It is never read as HTML.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function button(text, action) {
  return Object.assign(element("button", "", text), { onclick: action });
}
