import type { ConnectorPorts } from "../../../adapters/connector-kit.js";
import type { ConnectorOf } from "../../../config/connectors.js";
import { loadConfig } from "../../../config/load.js";
import { both } from "../../../config/wording.js";
import { systemClock, t, UserError } from "../../../src/base/index.js";
import { homeFolder, SILENT } from "../../home/home.js";
import { print } from "../../home/language.js";
import { loadBilibili } from "../../parts/connectors.js";

/** By its id, or as `bilibili` if there is only one. */
function find(name: string): [ConnectorOf<"bilibili">, ConnectorPorts] {
  const folder = homeFolder();
  const all = loadConfig(folder).connectors.filter((each) => each.type === "bilibili");
  const found = all.find(({ id }) => id === name) ?? (name === "bilibili" && all.length === 1 ? all[0] : undefined);
  if (found) return [found, { clock: systemClock, log: SILENT, folder }];
  throw new UserError(
    all.length > 0
      ? t(
          `请用 id 指定一个 B 站连接：${all.map(({ id }) => id).join(", ")}。`,
          `Name a Bilibili connector by its id: ${all.map(({ id }) => id).join(", ")}.`,
        )
      : t(
          "还没有设置 B 站连接。请在 config.yaml 的 connectors 里加上 { type: bilibili, id: bilibili }。",
          "No Bilibili connector is set. Add { type: bilibili, id: bilibili } to connectors in config.yaml.",
        ),
  );
}

export async function login(name: string): Promise<void> {
  const account = await (await loadBilibili()).login(...find(name), (step) =>
    print(
      step.kind === "code"
        ? both`${step.drawing}\n${t("用哔哩哔哩 App 扫码", "Scan this with the Bilibili app")}`
        : t("已扫码，请在手机上确认", "Scanned; confirm on your phone"),
    ),
  );
  print(
    t(
      `已登录为 ${account.name}（bilibili:${account.uid}）。运行中的桥接程序不用重启。`,
      `Logged in as ${account.name} (bilibili:${account.uid}). A running bridge needs no restart.`,
    ),
  );
}

export async function resume(name: string): Promise<void> {
  await (await loadBilibili()).resume(...find(name));
  print(
    t(
      "稍后会恢复发送。如果 B 站仍然拒绝，会再次暂停。",
      "Sending resumes shortly. If Bilibili still refuses, it pauses again.",
    ),
  );
}
