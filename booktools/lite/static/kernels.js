// JupyterLite says nothing when Python fails to start, and Pyodide goes on without a package that
// did not come. So each new kernel is asked whether it has all that the notebooks need.

const SLOW = 150_000; // milliseconds

// JPY_SESSION_NAME tells the check before handing in which file to read, as Jupyter's server does.
// This kernel counts even a silent request, which would put the numbers of outputs one ahead.
const question = (path, packages) => `
import importlib.metadata, os, IPython
IPython.get_ipython().execution_count -= 1
os.environ["JPY_SESSION_NAME"] = "/drive/" + ${JSON.stringify(path)}
for name in ${JSON.stringify(packages)}:
    importlib.metadata.version(name)
import bvmlib
print(os.path.isdir("/drive"))
`;

// Call `report(state, seesFiles)` as the Python of a notebook starts and restarts.
export function watchKernel(session, about, report) {
  let waiting = new AbortController(); // aborted once the answer has come, or no longer matters
  let restarting = false;

  async function ask() {
    waiting.abort();
    const { signal } = (waiting = new AbortController());
    const tell = (state, seesFiles = true) => signal.aborted || report(state, seesFiles);
    const kernel = session.session?.kernel;
    if (!kernel) return tell("");
    tell("starting");

    const slow = setTimeout(() => tell("slow"), SLOW);
    const reachable = fetch(about.pyodide, { method: "HEAD", cache: "no-store" }).then(({ ok }) => ok, () => false);
    const fail = async () => {
      clearTimeout(slow);
      tell((await reachable) ? "failed" : "unreachable");
    };
    // Python may yet come from the browser's cache, and then takes this back.
    reachable.then((yes) => yes || fail());
    // A kernel that cannot start never answers. It rejects each request with a bare message.
    window.addEventListener("unhandledrejection", ({ reason }) => typeof reason === "string" && fail(), { signal });

    // In a namespace of its own, so that the student's stays empty.
    const code = `exec(${JSON.stringify(question(session.path, about.packages))}, {})`;
    const request = kernel.requestExecute({ code, silent: true, store_history: false });
    let printed = "";
    request.onIOPub = ({ content }) => (printed += content.text ?? "");
    const reply = await request.done.catch(() => null);
    if (!reply || signal.aborted) return; // The kernel was restarted or shut down.
    if (reply.metadata.cause === "interrupt") return ask();
    if (reply.content.status === "ok") tell("ready", printed.includes("True"));
    else {
      console.error(reply.content.evalue);
      await fail();
    }
    if (!signal.aborted) waiting.abort();
  }

  // JupyterLab also announces the first kernel as a change from none to none.
  session.kernelChanged.connect((_, { oldValue, newValue }) => (oldValue || newValue) && ask());
  session.propertyChanged.connect((_, name) => name === "path" && ask()); // It was renamed.
  session.statusChanged.connect((_, status) => (restarting ||= status === "restarting"));
  session.connectionStatusChanged.connect((_, status) => {
    if (status !== "connected" || !restarting) return;
    restarting = false;
    ask();
  });
  if (session.session?.kernel) ask();
}
