export const state = {
  person: sessionStorage.getItem("person") ?? "member",
  channel: sessionStorage.getItem("channel"),
  /** The thread that the composer writes in. */
  thread: null,
  /** People, channels, commands and the tour. Null until the server has spoken. */
  directory: null,
  entries: new Map(),
  offline: false,
  error: "",
  /** The tour's latest step, and whether its lesson is still on show. */
  step: Number(sessionStorage.getItem("step") ?? -1),
  lesson: sessionStorage.getItem("lesson") === "true",
};

const listeners = [];

export function onChange(listener) {
  listeners.push(listener);
}

export function update(changes = {}) {
  Object.assign(state, changes);
  if (state.directory && !currentChannel()) {
    const inDm = state.channel?.startsWith("dm-") ?? false;
    state.channel = state.directory.channels.find((channel) => channel.dm === inDm).id;
  }
  if (state.entries.get(state.thread)?.channel !== state.channel) state.thread = null;
  sessionStorage.setItem("person", state.person);
  sessionStorage.setItem("step", state.step);
  sessionStorage.setItem("lesson", state.lesson);
  if (state.channel) sessionStorage.setItem("channel", state.channel);
  for (const listener of listeners) listener();
}

export function currentChannel() {
  return state.directory.channels.find((channel) => channel.id === state.channel);
}

export function entriesHere() {
  return [...state.entries.values()].filter((entry) => entry.channel === state.channel);
}

export function nameOf(person) {
  return state.directory.people.find(({ id }) => id === person).name;
}
