import type { Config } from "../../../config/schema.js";
import { onebotUrl, reachedAt } from "../../../config/values.js";
import { sentences, stampOf, type Text, t, verbatim } from "../../../src/base/index.js";

export function stamp(at: number, { persona }: Config): string {
  return stampOf(at, persona.timezone);
}

/** It holds no login code, so it may go in the log. */
export function modelFix({ console }: Config): Text {
  const page = `http://${reachedAt(console.listen)}/#/setup`;
  return t(
    `请到控制台 ${page} 选一个，或在 config.yaml 里填写 model.apiKey。`,
    `Choose one in the console, at ${page}, or fill in model.apiKey in config.yaml.`,
  );
}

export function noModel(config: Config): Text {
  return sentences(t("还没有设置模型。", "No model is set."), modelFix(config));
}

/** What to paste into NapCat. It shows tokens, so it is for the operator's screen and never for the log. */
export function napCatSteps({ connectors }: Config): Text[] {
  return connectors
    .filter((each) => each.type === "onebot")
    .flatMap(({ id, listen, token }) => {
      if (!listen) return [];
      return [
        t(
          `[${id}] 在 NapCat 的“网络配置”里新建 WebSocket 客户端：`,
          `[${id}] In NapCat's network settings, add a WebSocket client:`,
        ),
        verbatim(`  URL    ${onebotUrl(listen)}`),
        verbatim(`  Token  ${token}`),
        t("  并打开“上报自身消息”", "  and turn on reportSelfMessage"),
      ];
    });
}

export function noEmbeddings(provider: string): Text {
  return t(
    `${provider} 不提供向量模型，所以没有启用按语义回忆。请给 model.embeddings 单独设置 provider 和 apiKey，或删掉它。`,
    `Embeddings are off, as ${provider} offers none. Give model.embeddings its own provider and apiKey, or remove it.`,
  );
}
