import { state, update } from "./state.js";

const RETRY_MS = 1000;
let source = null;
let retry = null;

/** Follows what one person can see. Resolves once the page shows it, or cannot. */
export function connect(person = state.person) {
  disconnect();
  state.person = person;
  source = new EventSource(`/sandbox/events?${new URLSearchParams({ person })}`);
  return new Promise((resolve) => {
    source.onmessage = ({ data }) => {
      receive(JSON.parse(data));
      resolve();
    };
    source.onerror = () => {
      disconnect();
      retry = setTimeout(connect, RETRY_MS);
      update({ offline: true });
      resolve();
    };
  });
}

export function disconnect() {
  clearTimeout(retry);
  source?.close();
}

function receive({ directory, changed = [], removed = [] }) {
  if (directory) {
    Object.assign(state, { directory, entries: new Map() });
    document.body.dataset.person = state.person;
  }
  for (const entry of changed) state.entries.set(entry.id, entry);
  for (const id of removed) state.entries.delete(id);
  update({ offline: false });
}

/** Asks as the current person. Throws an error whose message is fit to show. */
export async function ask(name, body) {
  const response = await fetch(`/sandbox/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ person: state.person, ...body }),
  }).catch(() => {
    throw new Error("Bulkhead did not answer. Is it still running?");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? `That failed with status ${response.status}.`);
  return answer.result;
}

/** As `ask`, but it shows any error, and says whether all went well. */
export async function act(name, body) {
  update({ error: "" });
  try {
    await ask(name, body);
    return true;
  } catch (error) {
    update({ error: error.message });
    return false;
  }
}
