import { byId, el } from "./dom.js";
import { hintsFor } from "./hints.js";
import { act } from "./server.js";
import { currentChannel, nameOf, state, update } from "./state.js";

const MENTION = "@bulkhead ";
const text = byId("text");
const list = byId("hints");
let hints = [];
/** The hint chosen with the arrow keys. Until there is one, Enter sends. */
let chosen = -1;
let latestLookUp = 0;
/** What was typed and not sent, by person and channel, so that it never follows one elsewhere. */
const drafts = new Map();
let shownDraft = null;

export function drawComposer() {
  switchDraft(`${state.person}/${state.channel}`);
  const opening = state.entries.get(state.thread);
  byId("replying").hidden = !opening;
  byId("replying-to").textContent = `In the thread: ${opening?.text ?? "Bulkhead’s post"}`;
  const { dm, id } = currentChannel();
  text.placeholder = `Message ${dm ? "Bulkhead" : `#${id}`} as ${nameOf(state.person)}`;
}

function switchDraft(key) {
  if (key === shownDraft) return;
  if (shownDraft) {
    drafts.set(shownDraft, text.value);
    text.value = drafts.get(key) ?? "";
    showHints([]);
  }
  shownDraft = key;
}

export function focusComposer() {
  text.focus();
}

async function send() {
  const [typed, draft] = [text.value, shownDraft];
  if (!typed.trim()) return;
  write("");
  update({ lesson: false });
  const sent = await act("send", { channel: state.channel, thread: state.thread, text: typed });
  if (sent) return;
  if (draft !== shownDraft) drafts.set(draft, typed);
  else if (!text.value) write(typed);
}

function write(before, after = "") {
  text.value = before + after;
  text.setSelectionRange(before.length, before.length);
  text.focus();
  suggest();
}

async function suggest() {
  showHints([]);
  if (!state.directory) return;
  const lookUp = latestLookUp;
  const found = await hintsFor(text.value.slice(0, text.selectionStart));
  if (lookUp === latestLookUp) showHints(found);
}

function showHints(found) {
  latestLookUp += 1;
  hints = found;
  list.hidden = hints.length === 0;
  list.replaceChildren(...hints.map(hintView));
  choose(-1);
}

function hintView(hint, index) {
  const properties = { id: `hint-${index}`, role: "option", onclick: () => accept(hint) };
  return el("div", properties, el("code", {}, hint.label), el("span", {}, hint.help));
}

function choose(index) {
  chosen = index;
  [...list.children].forEach((node, at) => (node.ariaSelected = at === index));
  list.children[index]?.scrollIntoView({ block: "nearest" });
  text.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
}

function accept(hint) {
  write(hint.text, text.value.slice(text.selectionStart));
}

/** What a key does just now, if it is ours. */
function actionFor(key) {
  if (hints.length === 0) return { Enter: send, Escape: () => update({ thread: null }) }[key];
  return {
    ArrowDown: () => choose((chosen + 1) % hints.length),
    ArrowUp: () => choose((chosen < 1 ? hints.length : chosen) - 1),
    Tab: () => accept(hints[Math.max(chosen, 0)]),
    Enter: () => (chosen < 0 ? send() : accept(hints[chosen])),
    Escape: () => showHints([]),
  }[key];
}

text.onkeydown = (event) => {
  const action = !event.shiftKey && !event.isComposing && actionFor(event.key);
  if (!action) return;
  event.preventDefault();
  action();
};
text.oninput = suggest;
text.onblur = () => showHints([]);
// A click on a hint must not blur the text first.
list.onmousedown = (event) => event.preventDefault();

byId("composer").onsubmit = (event) => {
  event.preventDefault();
  send();
};
byId("mention").onclick = () => write(MENTION + text.value.replace(MENTION, ""));
byId("slash").onclick = () => write(`/bulkhead ${text.value.replace(/^[/@]bulkhead ?/, "")}`);
byId("leave-thread").onclick = () => {
  update({ thread: null });
  focusComposer();
};
