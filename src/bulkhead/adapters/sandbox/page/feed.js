import { focusComposer } from "./composer.js";
import { byId, el, nodeCache, setChildren } from "./dom.js";
import { messageView, workingView } from "./message.js";
import { routeView } from "./route.js";
import { currentChannel, entriesHere, state, update } from "./state.js";

const NEAR_PX = 60;
const cached = nodeCache();
let shownPlace = "";
let shownIds = new Set();

export function drawFeed() {
  const entries = entriesHere();
  const scroller = byId("scroller");
  const wasAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_PX;

  const threads = groupByThread(entries);
  byId("welcome").hidden = entries.length > 0;
  setChildren(byId("feed"), [...threads.values()].map(threadView));

  const place = `${state.person}/${state.channel}`;
  const arrived = entries.findLast((entry) => !shownIds.has(entry.id));
  const lastThread = [...threads.keys()].at(-1);
  if (place === shownPlace && arrived?.thread && arrived.thread !== lastThread) {
    rowView(arrived).scrollIntoView({ block: "nearest" });
  } else if (place !== shownPlace || arrived || wasAtEnd) {
    scroller.scrollTop = scroller.scrollHeight;
  }
  shownPlace = place;
  shownIds = new Set(entries.map((entry) => entry.id));
}

/** In a DM, and for a refusal, the bot answers outside any thread, just below the message. */
function groupByThread(entries) {
  const threads = new Map();
  let latest = null;
  for (const entry of entries) {
    const answersLatest = !entry.author && !entry.command && latest?.at(-1).author;
    if (entry.thread) threads.get(entry.thread)?.push(entry);
    else if (answersLatest) latest.push(entry);
    else threads.set(entry.id, (latest = [entry]));
  }
  return threads;
}

/** Each message shares a row with the bot's answers to it, and has its route beside them. */
function threadView(entries) {
  const [opening] = entries;
  const exchanges = [];
  for (const entry of entries) {
    if (entry.author || entry === opening) exchanges.push([entry]);
    else exchanges.at(-1).push(entry);
  }
  const canReply = !currentChannel().dm && !opening.private;
  const node = cached(`thread/${opening.id}`, null, () => el("section.thread"));
  node.classList.toggle("replying", opening.id === state.thread);
  setChildren(node, [...exchanges.map(exchangeView), canReply && replyButton(opening.id)]);
  return node;
}

function exchangeView([first, ...answers]) {
  const said = cached(`said/${first.id}`, null, () => el("div.said"));
  const working = first.working && cached(`working/${first.id}`, null, workingView);
  setChildren(said, [rowView(first), ...answers.map(rowView), working]);

  const node = cached(`exchange/${first.id}`, null, () => el("div.exchange"));
  const route = first.route && cached(`route/${first.id}`, first.route, () => routeView(first));
  setChildren(node, [said, route]);
  return node;
}

function rowView(entry) {
  const { route, working, ...content } = entry;
  return cached(`message/${entry.id}`, content, () => messageView(entry));
}

function replyButton(thread) {
  const onclick = () => {
    update({ thread });
    focusComposer();
  };
  return cached(`reply/${thread}`, null, () =>
    el("button.quiet.reply", { onclick }, "Reply in thread"),
  );
}
