"use strict";
// The sentences of page-scripts.toml, in the language of the page.

const SENTENCES = JSON.parse(document.getElementById("sentences").text);

function say(key, values = {}) {
  return SENTENCES[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}
