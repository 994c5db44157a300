import { byId, el, nodeCache, setChildren } from "./dom.js";
import { act, connect } from "./server.js";
import { state, update } from "./state.js";

const cached = nodeCache();

export function drawSidebar() {
  setChildren(byId("people"), state.directory.people.map(personChoice));
  setChildren(byId("channels"), state.directory.channels.map(channelButton));
  byId("console").onclick = askForConsole;
}

/** As on a real platform, an admin asks for a link, and gets it in a private reply. */
async function askForConsole() {
  if (state.person !== "admin") await connect("admin");
  update({ lesson: false });
  await act("send", { channel: state.channel, text: "/bulkhead console" });
}

function personChoice({ id, name }) {
  const choose = () => {
    connect(id);
    update({ lesson: false, error: "" });
  };
  const node = cached(`person/${id}`, name, () =>
    el("label", {}, el("input", { type: "radio", name: "person", onchange: choose }), name),
  );
  node.control.checked = id === state.person;
  return node;
}

function channelButton(channel) {
  const open = () => update({ channel: channel.id, lesson: false, error: "" });
  const node = cached(`channel/${channel.id}`, channel, () =>
    el(
      "button",
      { onclick: open },
      el("span.sign", { ariaHidden: "true" }, channel.dm ? "@" : "#"),
      channel.dm ? "Direct messages" : channel.id,
      channel.private && !channel.dm && el("small", {}, "private"),
    ),
  );
  node.ariaCurrent = channel.id === state.channel ? "page" : null;
  return node;
}
