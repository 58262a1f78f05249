import type { Config } from "../../config/load.js";
import { isAnyRunning } from "../../src/connector/connectors.js";
import { conversationsWithPending } from "../../src/inbox/messages.js";
import { connectorNamed, readStatus, type Status, summaryOf } from "../../src/status.js";
import type { Obstacle } from "../../src/work/rows.js";
import { type Home, inHome, isRunning } from "../home.js";
import { stamp } from "./printing.js";

export interface BridgeStatus extends Status {
  running: boolean;
  /** Conversations with pending messages on a connector that the bridge does not run. */
  stranded: string[];
}

/** The store's status, with a line for each configured connector and no other. */
export async function bridgeStatus({ folder, config, settings, store }: Home): Promise<BridgeStatus> {
  const running = isRunning(folder) || (config.databaseUrl !== undefined && (await isAnyRunning(store, store.now())));
  const stored = await readStatus(store, store.now(), settings);
  const ids =
    config.connectors.length > 0 || !running
      ? config.connectors
      : stored.connectors.filter(({ state }) => state !== "stopped");
  const connectors = ids.map(({ id }) => summaryOf(connectorNamed(id, stored.connectors), running));
  const isServed = (id: string): boolean => ids.some((each) => id.startsWith(`${each.id}:`));
  const stranded = (await conversationsWithPending(store)).filter((id) => !isServed(id));
  return { running, ...stored, connectors, stranded };
}

export function status({ json }: { json?: boolean }): Promise<void> {
  return inHome(
    async (home) => {
      const found = await bridgeStatus(home);
      console.log(json ? JSON.stringify(found, null, 2) : describe(found, home.config).join("\n"));
    },
    { evenIfInvalid: true },
  );
}

const WAITING_FOR: Record<Obstacle, string> = {
  offline: "the account to come online",
  silenced: "a mute to end",
  model: "a model",
  cap: "a cap to lift",
  retry: "a busy provider",
  sleep: "the persona to wake",
  attention: "its attention",
  quiet: "leave to write first",
  plan: "the time that it chose",
  host: "a host's decision",
  error: "another try after an error, which is in the log",
};

function lifeOf({ sleep, muted, attention }: Status, config: Config): string {
  const until = sleep.wakeAt === null ? sleep.wakeCondition : stamp(sleep.wakeAt, config);
  const narrowed = attention && `heeding only some until ${stamp(attention.until, config)}`;
  return [sleep.asleep ? `asleep until ${until}` : "awake", muted && "muted", narrowed].filter(Boolean).join(", ");
}

function describe(status: BridgeStatus, config: Config): string[] {
  const { running, messages, outbox, turns, usage, waiting, connectors, alerts, gaps } = status;
  const { tokensPerDay, costPerDay } = config.budget;
  const of = (cap: number | null): string => (cap === null ? "" : ` of ${cap}`);
  const cost = usage.today.cost > 0 || costPerDay !== null ? `, costing ${usage.today.cost}${of(costPerDay)}` : "";
  const rows: [string, string][] = [
    ["Bridge", running ? "running" : "stopped"],
    ...connectors.map(({ id, state, account, problem, fix, badInputs }): [string, string] => {
      const details = [
        account && `(${account})`,
        problem && `- ${problem}`,
        fix,
        badInputs > 0 && `[${badInputs} bad frames]`,
      ];
      return [id, [state, ...details].filter(Boolean).join(" ")];
    }),
    ["Persona", lifeOf(status, config)],
    ["Messages", `${messages.accepted} accepted, ${messages.pending} pending`],
    [
      "Outbox",
      Object.entries(outbox)
        .map(([state, count]) => `${count} ${state}`)
        .join(", "),
    ],
    ["Calls", `${usage.calls} in all, ${usage.unobserved} without usage`],
    ["Today", `${usage.today.tokens}${of(tokensPerDay)} tokens${cost}`],
  ];
  for (const [obstacle, count] of Object.entries(waiting))
    rows.push(["Waiting", `${count} conversations, for ${WAITING_FOR[obstacle as Obstacle]}`]);
  for (const id of status.stranded)
    rows.push([
      "Waiting",
      `${id}, for ${id.startsWith("terminal:") ? 'the next "chat"' : "its connector to be set again"}`,
    ]);
  if (status.consolidation.paused > 0)
    rows.push(["Memory", `${status.consolidation.paused} runs are paused; "consolidate" goes on with them`]);
  if (turns.failed > 0) rows.push(["Failed", `${turns.failed} turns; see "turns list"`]);
  if (outbox.unknown > 0) rows.push(["In doubt", `${outbox.unknown} bubbles; see "outbox list"`]);
  for (const { problem, fix } of alerts) rows.push(["Alert", `${problem} ${fix}`]);
  for (const { conversation, from, to } of gaps)
    rows.push(["Gap", `${conversation}, ${stamp(from, config)} to ${stamp(to, config)}`]);
  return rows.map(([label, text]) => `${label.padEnd(9)} ${text}`);
}
