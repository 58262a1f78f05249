import type { ConnectorOf } from "../../config/connectors.js";
import { loadConfig } from "../../config/load.js";
import { systemClock } from "../../src/clock.js";
import { UserError } from "../../src/user-error.js";
import { type ConnectorPorts, loadBilibili } from "../connectors.js";
import { homeFolder, SILENT } from "../home.js";

/** By its id, or as `bilibili` if there is only one. */
function find(name: string): [ConnectorOf<"bilibili">, ConnectorPorts] {
  const folder = homeFolder();
  const all = loadConfig(folder).connectors.filter((each) => each.type === "bilibili");
  const found = all.find(({ id }) => id === name) ?? (name === "bilibili" && all.length === 1 ? all[0] : undefined);
  if (found) return [found, { clock: systemClock, log: SILENT, folder }];
  throw new UserError(
    all.length > 0
      ? `Name a Bilibili connector by its id: ${all.map(({ id }) => id).join(", ")}.`
      : "No Bilibili connector is set. Add { type: bilibili, id: bilibili } to connectors in config.yaml.",
  );
}

export async function login(name: string): Promise<void> {
  const account = await (await loadBilibili()).login(...find(name), (step) =>
    console.log(
      step.kind === "code"
        ? `${step.drawing}\n用哔哩哔哩 App 扫码 / Scan this with the Bilibili app`
        : "已扫码，请在手机上确认 / Scanned; confirm on your phone",
    ),
  );
  console.log(`Logged in as ${account.name} (bilibili:${account.uid}). A running bridge needs no restart.`);
}

export async function resume(name: string): Promise<void> {
  await (await loadBilibili()).resume(...find(name));
  console.log("Sending resumes shortly. If Bilibili still refuses, it pauses again.");
}
