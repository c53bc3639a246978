// JupyterLite shows a notebook from the browser's storage if it has one, and else the site's. It
// stores every notebook that is opened, which would then hide each later edition.

const LITE = new URL("..", import.meta.url);

// `bvm_digest` names an edition: it is the digest of the cells as they were published.
const editionOf = (notebook) => notebook?.metadata?.bvm_digest;

// As `typed_digest` in bvmcourse/notebooks/digests.py, and so in the spelling of Python's json.
export async function typedDigest(cells) {
  const spell = (value) => {
    if (Array.isArray(value)) return `[${value.map(spell).join(", ")}]`;
    if (value && typeof value === "object")
      return `{${Object.entries(value).map((pair) => pair.map(spell).join(": ")).join(", ")}}`;
    const escape = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
    return JSON.stringify(value).replace(/[\u007f-\uffff]/g, escape);
  };
  const typed = cells
    .map(({ source, attachments }) => [[source].flat().join(""), Object.keys(attachments ?? {}).length ? attachments : null])
    .filter(([source]) => source);
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(spell(typed)));
  return [...new Uint8Array(hash, 0, 8)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

// The site's notebook at this path, if it has one and that is another edition than `notebook`.
export async function newerEdition(path, notebook) {
  if (!editionOf(notebook)) return null;
  const steps = path.split("/").map(encodeURIComponent);
  try {
    // The listing comes first, as the site lacks the copies that a student made.
    const listing = await fetch(new URL(["api/contents", ...steps.slice(0, -1), "all.json"].join("/"), LITE));
    if (!(await listing.json()).content.some((file) => file.path === path)) return null;
    const published = await (await fetch(new URL(`files/${steps.join("/")}`, LITE))).json();
    return editionOf(published) === editionOf(notebook) ? null : published;
  } catch {
    return null; // a folder of the student's own, or no connection
  }
}

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

// Forget the outdated copies in which nobody has typed. Call this before JupyterLab opens any.
export async function forgetUntouched() {
  const name = `JupyterLite Storage - ${LITE.pathname}`;
  if (!(await indexedDB.databases()).some((each) => each.name === name)) return;
  const database = await result(indexedDB.open(name));
  const store = (kind, mode) => database.transaction(kind, mode).objectStore(kind);
  const forget = async (path) => {
    const file = await result(store("files").get(path));
    if (!Array.isArray(file?.content?.cells)) return;
    if ((await typedDigest(file.content.cells)) !== editionOf(file.content)) return;
    if (!(await newerEdition(path, file.content))) return;
    // In one transaction, since another tab may have saved in the meantime.
    const files = store("files", "readwrite");
    if ((await result(files.get(path)))?.last_modified === file.last_modified) await result(files.delete(path));
  };
  try {
    // A site without https has no digests. There every copy counts as typed in.
    if (!database.objectStoreNames.contains("files") || !crypto.subtle) return;
    const paths = await result(store("files").getAllKeys());
    await Promise.allSettled(paths.filter((path) => path.endsWith(".ipynb")).map(forget));
  } finally {
    database.close();
  }
}

// The path of a copy of `published` beside `path`. It replaces nothing, and is made only once.
export async function placeBeside(contents, path, published, label) {
  const folder = await contents.get(path.slice(0, path.lastIndexOf("/")), { content: true });
  for (let number = 1; ; number++) {
    const copy = path.replace(/\.ipynb$/, ` (${label}${number > 1 ? ` ${number}` : ""}).ipynb`);
    if (!folder.content.some((file) => file.path === copy)) {
      await contents.save(copy, { type: "notebook", format: "json", content: published });
      return copy;
    }
    if (editionOf((await contents.get(copy, { content: true })).content) === editionOf(published)) return copy;
  }
}
