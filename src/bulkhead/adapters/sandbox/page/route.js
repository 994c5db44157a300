import { el, prose } from "./dom.js";

const OUTCOMES = {
  routed: "Routed",
  refused: "Refused",
  deferred: "Deferred",
  ignored: "Ignored",
  undelivered: "Not delivered",
};
const STATES = { active: "bound", inherits: "no binding", paused: "paused", closed: "closed" };
const HUES = [185, 300, 65, 250, 145, 345];

/** Fold-outs stay open when their card is drawn again. */
const opened = new Set();
const compartments = [];

export function routeView({ id, route }) {
  const { outcome, reason, scope, chain, explanation_html: why, context_html: context } = route;
  const card = el(
    `aside.route.${outcome}`,
    { ariaLabel: "Route" },
    el(
      "header",
      {},
      el("strong.outcome", {}, OUTCOMES[outcome]),
      !scope && reason && el("span.reason", {}, reason.replaceAll("_", " ")),
    ),
    scope && scopeView(scope),
    outcome === "undelivered" && el("p", {}, "Bulkhead could not store it. Its log says why."),
    outcome !== "ignored" && chain.length > 0 && el("ol.chain", {}, ...chain.map(linkView)),
    !scope && why && prose(why),
    context && contextView(id, context),
  );
  if (scope) card.style.setProperty("--hue", hueOf(scope.compartment));
  return card;
}

function scopeView({ compartment, profile, version }) {
  return el(
    "dl",
    {},
    el("dt", {}, "Compartment"),
    el("dd", {}, el("span.compartment", {}, compartment)),
    el("dt", {}, "Profile"),
    el("dd", {}, el("span.profile", {}, profile), el("small", {}, `v${version}`)),
  );
}

function linkView({ name, state, chosen }) {
  const node = el(`li.${state}`, {}, el("span", {}, name), el("small", {}, STATES[state]));
  node.classList.toggle("chosen", chosen);
  return node;
}

function contextView(id, html) {
  const ontoggle = ({ target }) => (target.open ? opened.add(id) : opened.delete(id));
  const summary = el("summary", {}, "Context");
  return el("details", { open: opened.has(id), ontoggle }, summary, prose(html));
}

/** Handed out in turn, so that the first few compartments never share a colour. */
function hueOf(compartment) {
  if (!compartments.includes(compartment)) compartments.push(compartment);
  return HUES[compartments.indexOf(compartment) % HUES.length];
}
