import { drawComposer } from "./composer.js";
import { byId } from "./dom.js";
import { drawFeed } from "./feed.js";
import { connect, disconnect } from "./server.js";
import { drawSidebar } from "./sidebar.js";
import { currentChannel, onChange, state } from "./state.js";
import { drawTour } from "./tour.js";

onChange(() => {
  byId("offline").hidden = !state.offline;
  byId("error").hidden = !state.error;
  byId("error").textContent = state.error;
  if (!state.directory) return;

  const channel = currentChannel();
  byId("title").textContent = channel.dm ? "Direct messages" : `#${channel.id}`;
  byId("topic").textContent = channel.topic;
  drawSidebar();
  drawTour();
  drawComposer();
  drawFeed();
});

// A browser allows six connections to a host, so a hidden tab gives its own back.
document.addEventListener("visibilitychange", () => (document.hidden ? disconnect() : connect()));

connect();
