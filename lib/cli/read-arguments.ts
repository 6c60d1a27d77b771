/** What follows `--` belongs to another program, as in `deferlab import -- server --help`. */
export function splitAtCommand(args: string[]): { cliArgs: string[]; command: string[] } {
  const separatorIndex = args.includes("--") ? args.indexOf("--") : args.length;
  return { cliArgs: args.slice(0, separatorIndex), command: args.slice(separatorIndex + 1) };
}

export function parseChoice<Choice extends string>(option: string, input: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === input);
  if (!choice) throw new Error(`--${option} is one of ${choices.join(", ")}, not "${input}".`);
  return choice;
}

export function parseTimeout(text: string): number {
  const seconds = Number(text);
  if (!(seconds >= 0.001 && seconds <= 86_400)) throw new Error("--timeout takes a number of seconds, up to a day.");
  return seconds;
}
