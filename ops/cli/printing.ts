import type { Config } from "../../config/load.js";
import { onebotUrl, reachedAt } from "../../config/values.js";
import { stampOf } from "../../src/local-time.js";

/** A terminal obeys control characters, and a chat can put them in a model's mouth. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\ufffd");
}

export function stamp(at: number, { persona }: Config): string {
  return stampOf(at, persona.timezone);
}

/** It holds no login code, so it may go in the log. */
export function modelFix({ console }: Config): string {
  return `Choose one in the console, at http://${reachedAt(console.listen)}/#/setup, or fill in model.apiKey in config.yaml.`;
}

/** What to paste into NapCat. It shows tokens, so it is for the operator's screen and never for the log. */
export function napCatSteps({ connectors }: Config): string[] {
  return connectors
    .filter((each) => each.type === "onebot")
    .flatMap(({ id, listen, token }) => {
      if (!listen) return [];
      return [
        `[${id}] 在 NapCat 的“网络配置”里新建 WebSocket 客户端 / In NapCat's network settings, add a WebSocket client:`,
        `  URL    ${onebotUrl(listen)}`,
        `  Token  ${token}`,
        "  并打开“上报自身消息” / and turn on reportSelfMessage",
      ];
    });
}
