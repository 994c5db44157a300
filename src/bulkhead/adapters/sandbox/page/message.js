import { focusComposer } from "./composer.js";
import { el, prose } from "./dom.js";
import { act } from "./server.js";
import { nameOf, state } from "./state.js";
import { thumbsView } from "./thumbs.js";

const BOT_MENTION = /((?<![\w</])@bulkhead(?![\w-]|\.\w))/i;
const CLOCK = new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit" });

export function messageView(entry) {
  const node = entry.author ? personMessage(entry) : botMessage(entry);
  node.classList.toggle("in-thread", Boolean(entry.thread));
  return node;
}

export function workingView() {
  return el("p.working", {}, "Bulkhead is working");
}

function personMessage(entry) {
  const name = nameOf(entry.author);
  const parts = entry.text
    .split(BOT_MENTION)
    .map((part, index) => (index % 2 ? el("span.mention", {}, part) : part));
  return el(
    "article.message.person",
    {},
    el(`span.avatar.${entry.author}`, { ariaHidden: "true" }, name[0]),
    el("div", {}, heading(name, entry), el("p.typed", {}, ...parts), fileView(entry)),
  );
}

function botMessage(entry) {
  const header = heading(entry.name || "Bulkhead", entry);
  if (entry.private) {
    const dismiss = () => act("dismiss", { entry: entry.id }).then(focusComposer);
    header.append(
      el("span.only-you", {}, "Only you can see this"),
      el("button.quiet.dismiss", { onclick: dismiss, ariaLabel: "Hide this reply" }, "×"),
    );
  } else if (entry.buttons.length === 0) {
    header.append(thumbsView(entry));
  }
  return el(
    entry.private ? "article.message.private" : "article.message.bot",
    {},
    el("img.avatar", { src: "/sandbox/page/icon.svg", alt: "" }),
    el(
      "div",
      {},
      header,
      entry.command && el("p.command", {}, entry.command),
      entry.form ? formView(entry) : prose(entry.html),
      fileView(entry),
      entry.buttons.length > 0 && buttonsView(entry),
    ),
  );
}

function fileView({ id, file }) {
  if (!file) return null;
  const href = `/sandbox/files/${id}?person=${state.person}`;
  const shown = file.is_image ? el("img", { src: href, alt: file.name }) : file.name;
  return el("a.file", { href, download: file.name }, shown);
}

function heading(name, entry) {
  const time = el("time", { dateTime: entry.at }, CLOCK.format(new Date(entry.at)));
  return el("header", {}, el("strong", {}, name), time);
}

function buttonsView(entry) {
  const buttons = entry.buttons.map(({ label, primary }, button) => {
    const onclick = () => act("press", { entry: entry.id, button });
    return el(primary ? "button.button.primary" : "button.button", { onclick }, label);
  });
  return el("div.buttons", {}, ...buttons);
}

function fieldView({ name, value, required, multiline, choices, max_length: maxLength }) {
  if (!choices.length) {
    return el("textarea", { name, value, maxLength, required, rows: multiline ? 4 : 1 });
  }
  const options = [{ value: "", label: "–" }, ...choices].map((choice) =>
    el("option", { value: choice.value, selected: choice.value === value }, choice.label),
  );
  return el("select", { name, required }, ...options);
}

function formView({ id, form: { title, fields } }) {
  const inputs = fields.map((field) => el("label", {}, field.label, fieldView(field)));
  const onsubmit = async (event) => {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target));
    if (await act("submit", { entry: id, values })) focusComposer();
  };
  return el(
    "form",
    { onsubmit, ariaLabel: title },
    el("h3", {}, title),
    ...inputs,
    el("button.button.primary", {}, "Submit"),
  );
}
