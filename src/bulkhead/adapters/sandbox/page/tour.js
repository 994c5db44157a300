import { byId, el, nodeCache, setChildren } from "./dom.js";
import { act, connect } from "./server.js";
import { entriesHere, state, update } from "./state.js";

const cached = nodeCache();

export function drawTour() {
  const { tour } = state.directory;
  setChildren(byId("tour"), tour.map(stepButton));

  const next = state.step + 1;
  const taken = tour[state.step];
  const welcome = !taken && nextButton("welcome", "Try it", 0);
  setChildren(byId("welcome-step"), [welcome]);

  // A lesson goes once the person does something else. The way on stays.
  byId("lesson").hidden = !taken || !(state.lesson || tour[next]);
  if (taken) {
    const words = state.lesson ? taken.lesson : `Step ${next} of ${tour.length}: ${taken.label}`;
    const text = cached("lesson", words, () => el("p", {}, words));
    setChildren(byId("lesson"), [text, tour[next] && nextButton("next", "Next", next)]);
  }
}

function stepButton(step, index) {
  const node = cached(index, step, () =>
    el("button", { onclick: () => take(index) }, el("span.number", {}, `${index + 1}`), step.label),
  );
  node.ariaCurrent = index === state.step ? "step" : null;
  return node;
}

/** It stays the same node from step to step, so Enter walks the whole tour. */
function nextButton(key, prefix, index) {
  const node = cached(key, null, () => el("button.button.primary"));
  node.textContent = `${prefix}: ${state.directory.tour[index].label}`;
  node.onclick = () => take(index);
  return node;
}

async function take(index) {
  const step = state.directory.tour[index];
  if (step.person !== state.person) await connect(step.person);
  update({ channel: step.channel, thread: null, step: index, lesson: true });
  if (step.reset) await act("reset", { step: index });
  const thread = step.in_thread ? await latestThread(index) : null;
  const { channel, text, with_spreadsheet } = step;
  await act("send", { channel, thread, text, with_spreadsheet });
}

/** The thread of the step before, which is taken first if it was skipped. */
async function latestThread(index) {
  const { channel, text } = state.directory.tour[index - 1];
  const find = () => entriesHere().findLast((entry) => !entry.thread && entry.text === text);
  if (!find() && (await act("send", { channel, text }))) await connect();
  return find()?.id ?? null;
}
