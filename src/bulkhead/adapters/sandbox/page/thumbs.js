import { el } from "./dom.js";
import { act } from "./server.js";

/** They stand for a platform's reactions. */
export function thumbsView(entry) {
  const thumbs = ["good", "poor"].map((kind) => {
    const onclick = async ({ currentTarget }) => {
      if (!(await act("rate", { entry: entry.id, good: kind === "good" }))) return;
      for (const thumb of thumbs) thumb.ariaPressed = thumb === currentTarget;
    };
    return el(`button.quiet.${kind}`, { onclick, ariaLabel: `Rate as ${kind}` });
  });
  return el("span.thumbs", {}, ...thumbs);
}
