import { reachedAt } from "../../../config/values.js";
import { both } from "../../../config/wording.js";
import { type Text, t } from "../../../src/base/index.js";
import { type Home, inHome } from "../../home/home.js";
import { print } from "../../home/language.js";
import { Passes } from "../../home/passes.js";

/** The link logs in once, within half an hour. It never holds the token. */
export async function loginSteps(home: Home): Promise<Text[]> {
  const code = (await Passes.of(home)).issue("code", Date.now());
  return [
    t("在浏览器里打开控制台，链接只能用一次：", "Open the console in a browser; the link works once:"),
    both`  http://${reachedAt(home.config.console.listen)}/login#${code}`,
  ];
}

export function printLink(): Promise<void> {
  return inHome(async (home) => print(...(await loginSteps(home))));
}
