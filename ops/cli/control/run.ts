import { type Text, t, UserError } from "../../../src/base/index.js";
import type { Change } from "../../../src/store/index.js";
import { engineOf, inHome } from "../../home/home.js";
import { print } from "../../home/language.js";

/** The controls' texts name a chat command in brackets, as in (/force 3). This names the one to type here. */
function forTerminal({ zh, en }: Text): Text {
  const reword = (text: string): string =>
    text.replace(/(?<=[(（])\/((?:send|force) [^)）]*)/g, '"drafts $1"').replace(/(?<=[(（])\/(wake)\b/g, '"$1"');
  return t(reword(zh), reword(en));
}

/** Runs a control, and prints its answer. A running bridge reads the store before each turn and send, so it holds at once. */
export function runControl(control: Change<Text>, options?: { evenIfInvalid: boolean }): Promise<void> {
  return inHome(async (home) => {
    try {
      print(forTerminal(await engineOf(home).run(control)));
    } catch (error) {
      throw error instanceof UserError ? new UserError(forTerminal(error.text)) : error;
    }
  }, options);
}
