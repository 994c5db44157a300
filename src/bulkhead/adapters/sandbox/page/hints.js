import { ask } from "./server.js";
import { state } from "./state.js";

const ROOT = "/bulkhead ";

/** Suggestions for what is before the caret. Each has the `text` that would replace all of it. */
export async function hintsFor(before) {
  const word = before.match(/[@#][\w-]*$/)?.[0];
  if (word && !/\w/.test(before.at(-word.length - 1) ?? "")) return nameHints(before, word);
  if (before && ROOT.startsWith(before.toLowerCase())) return verbHints("");
  if (!before.toLowerCase().startsWith(ROOT)) return [];

  const line = before.slice(ROOT.length).trimStart().toLowerCase();
  const command = state.directory.commands.findLast(({ verb }) => line.startsWith(`${verb} `));
  if (!command) return verbHints(line);
  return optionHints(before, command, line.slice(command.verb.length).trimStart());
}

function nameHints(before, word) {
  const { people, channels } = state.directory;
  return [
    { label: "@bulkhead", help: "The assistant" },
    ...people.map(({ name }) => ({ label: `@${name}`, help: "" })),
    ...channels.filter(({ dm }) => !dm).map(({ id }) => ({ label: `#${id}`, help: "" })),
  ]
    .filter(({ label }) => startsWith(label, word))
    .map((hint) => ({ ...hint, text: `${before.slice(0, -word.length)}${hint.label} ` }));
}

function verbHints(typed) {
  return state.directory.commands
    .filter(({ verb }) => verb.startsWith(typed))
    .map(({ verb, help }) => ({ label: verb, help, text: `${ROOT}${verb} ` }));
}

/** The first option is written bare, and the others as `name=value`. */
async function optionHints(before, { verb, options }, rest) {
  const word = before.match(/\S*$/)[0];
  const head = before.slice(0, before.length - word.length);
  const [name, typed] = word.split("=");
  if (typed !== undefined) {
    const option = options.find((candidate) => candidate.name === name);
    return option ? valueHints(`${head}${name}=`, verb, option, typed) : [];
  }
  if (options[0]?.takes_rest) return [];
  const isFirst = options.length > 0 && !/\s/.test(rest);
  const names = options
    .slice(1)
    .filter((option) => startsWith(option.name, word) && !rest.includes(`${option.name}=`))
    .map(({ name, help }) => ({ label: `${name}=`, help, text: `${head}${name}=` }));
  return [...(isFirst ? await valueHints(head, verb, options[0], word) : []), ...names];
}

async function valueHints(head, verb, option, typed) {
  let values = option.choices.filter((choice) => startsWith(choice, typed));
  if (option.completes) {
    const { channel, thread } = state;
    const request = { channel, thread, verb, option: option.name, typed };
    values = await ask("complete", request).catch(() => []);
  }
  return values.map((value) => ({
    label: value,
    help: option.help,
    text: `${head}${/\s/.test(value) ? JSON.stringify(value) : value} `,
  }));
}

function startsWith(whole, part) {
  return whole.toLowerCase().startsWith(part.toLowerCase());
}
