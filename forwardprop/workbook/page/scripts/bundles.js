// Unpack the files that command.py put into the page.

async function unpack(bundle) {
  const holder = find(`#${bundle}-files`);
  const text = atob(holder.textContent);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const files = {};
  let start = 0;
  for (const [name, size] of JSON.parse(holder.dataset.sizes)) {
    files[name] = bytes.subarray(start, (start += size));
  }
  holder.remove();
  return files;
}

// Modules import each other by path, and a page on disk has no paths. So each
// module gets an address of its own, which replaces its path in the others.
function moduleAddress(files, name, made = {}) {
  const linked = (_, path) => {
    const other = new URL(path, `file:///${name}`).pathname.slice(1);
    return `from "${moduleAddress(files, other, made)}"`;
  };
  if (!made[name]) {
    const code = new TextDecoder().decode(files[name]).replace(/from "(\.[^"]+)"/g, linked);
    made[name] = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  }
  return made[name];
}
