// Starts JupyterLab, and keeps the bar of notices in step with the notebook in view.

import { forgetUntouched, newerEdition, placeBeside } from "./editions.js";
import { watchKernel } from "./kernels.js";

const LITE = new URL("..", import.meta.url);
const NARROW = 760; // pixels; below this the list of files leaves no room for a notebook

// A browser may serve a file from its cache for days after the site was published anew.
async function revalidate(wheels) {
  const plain = window.fetch;
  window.fetch = (resource, options) => {
    const own = new URL(resource.url ?? resource, location).href.startsWith(LITE);
    return plain(resource, own ? { cache: "no-cache", ...options } : options);
  };
  // The kernel's worker has a fetch of its own, but shares the cache.
  await Promise.all(wheels.map(async (path) => (await fetch(new URL(path, LITE))).blob()));
}

function showInAddress(path) {
  const address = new URL(location);
  address.searchParams.set("path", path);
  history.replaceState(history.state, "", address);
}

function download({ context }) {
  // What is on the screen, also if the browser's storage is full.
  const text = JSON.stringify(context.model.toJSON(), null, 1);
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: context.path.split("/").pop() }).click();
}

function follow(app, about, notices) {
  const known = new WeakMap(); // for each notebook, what the bar says about it
  const current = () => (app.shell.currentWidget?.context?.model?.cells ? app.shell.currentWidget : null);

  function refresh() {
    const panel = current();
    if (panel && !known.has(panel.context)) watch(panel.context);
    const { python = "", seesFiles = true, newer, unsaved } = known.get(panel?.context) ?? {};
    notices.state(python);
    notices.toggle("no-files", !seesFiles);
    notices.toggle("newer", newer);
    notices.toggle("unsaved", unsaved);
    notices.toggle("download", panel?.context.isReady); // Until then it would be empty.
    if (panel) showInAddress(panel.context.path); // so that a reload comes back to it
  }

  async function watch(context) {
    known.set(context, { python: "starting" });
    const note = (facts) => {
      Object.assign(known.get(context), facts);
      refresh();
    };
    const compare = async () => note({ newer: await newerEdition(context.path, context.model.toJSON()) });
    watchKernel(context.sessionContext, about, (python, seesFiles) => note({ python, seesFiles }));
    context.saveState.connect((_, state) => state === "started" || note({ unsaved: state === "failed" }));
    context.pathChanged.connect(compare);
    // A tablet may close a hidden tab without asking.
    document.addEventListener("visibilitychange", () => {
      if (document.hidden && !context.isDisposed && context.model.dirty) context.save();
    });
    await context.ready;
    await compare();
  }

  notices.control("download").onclick = () => download(current());
  notices.control("newer").onclick = async () => {
    const { context } = current();
    const { contents } = app.serviceManager;
    const path = await placeBeside(contents, context.path, known.get(context).newer, notices.newEdition);
    const options = window.innerWidth < NARROW ? {} : { mode: "split-right" };
    await app.commands.execute("docmanager:open", { path, options });
  };
  app.shell.currentChanged.connect(refresh);
  if (app.shell.currentWidget) refresh();
}

// JupyterLite brings out the list of files once the notebook is open.
async function makeRoom({ commands, shell, restored }) {
  commands.commandExecuted.connect(async (_, { id, result }) => {
    if (id !== "docmanager:show-in-file-browser") return;
    await result;
    shell.collapseLeft();
  });
  await restored;
  shell.collapseLeft();
  if (shell.isSideTabBarVisible("right")) shell.toggleSideTabBarVisibility("right");
}

// JupyterLite says neither when it has come, nor when one of its scripts has not.
async function loadJupyterLab() {
  let missing;
  window.addEventListener("error", ({ target }) => target.src?.startsWith(LITE) && (missing = target.src), true);
  await import("../config-utils.js");
  while (!window.jupyterapp) {
    if (missing) throw new Error(`${missing} did not load`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return window.jupyterapp;
}

export async function start(about, notices, path) {
  await revalidate(about.wheels);
  try {
    await forgetUntouched();
  } catch (error) {
    console.error(error);
    notices.state("");
    return notices.toggle("no-storage", true);
  }
  notices.toggle("kept", true);
  navigator.storage?.persist?.(); // or the browser may clear it when the disk fills up
  showInAddress(path);
  const app = await loadJupyterLab();
  follow(app, about, notices);
  if (window.innerWidth < NARROW) makeRoom(app);
}
