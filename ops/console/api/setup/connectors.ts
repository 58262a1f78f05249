import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { type ConnectorConfig, listenOf } from "../../../../config/connectors.js";
import type { Value } from "../../../../config/draft.js";
import type { Edit } from "../../../../config/edit.js";
import { freshToken } from "../../../../config/example.js";
import type { Config } from "../../../../config/schema.js";
import { onebotUrl } from "../../../../config/values.js";
import { type Fault, isText, lastFault, t, UserError, worded } from "../../../../src/base/index.js";
import { listConnectors, offlineCause } from "../../../../src/chat/index.js";
import { activeAlerts } from "../../../../src/store/index.js";
import { needRestart, RESTART_FAILED } from "../../../parts/live-config.js";
import type { Context } from "../../context.js";
import { action, nothing, read } from "../../route.js";
import { save } from "./saving.js";

const id = z.string().max(32);

/** Changes the connector that has this id, or adds it, with `whenNew` as well. */
function connectorEdits(
  { connectors }: Config,
  identity: Pick<ConnectorConfig, "type" | "id">,
  fields: Record<string, Value>,
  whenNew: Record<string, Value> = {},
): Edit[] {
  const index = connectors.findIndex((each) => each.id === identity.id && each.type === identity.type);
  const [at, written] = index < 0 ? [connectors.length, { ...identity, ...whenNew, ...fields }] : [index, fields];
  return Object.entries(written).map(([key, value]) => [["connectors", at, key], value]);
}

/** The shell stores an action's receipt and then answers. Writes commit in order, so both precede this one's end. */
async function restartAfterAnswer({ engine, restart }: Context): Promise<void> {
  await nextTurn();
  await Promise.allSettled([engine.run(async () => {})]);
  await nextTurn();
  restart();
}

export const connectorsApi = {
  "setup/connectors": read(nothing, async ({ home, config, clock }) => {
    const rows = await listConnectors(home.store);
    const alerts = await activeAlerts(home.store, clock.now());
    const faultsUnder = (isMeant: (cause: string) => boolean): (Fault & { raisedAt: number })[] =>
      alerts.filter(({ cause }) => isMeant(cause)).map(({ problem, fix, raisedAt }) => ({ problem, fix, raisedAt }));
    const connectors = config().connectors.map((each) => {
      const row = rows.find(({ id, leaseUntil }) => id === each.id && leaseUntil > clock.now());
      const listen = listenOf(each);
      const raised = faultsUnder(
        (cause) => cause.startsWith(`connector:${each.id}:`) && cause !== offlineCause(each.id),
      );
      const fault = row?.problem ? lastFault(row) : null;
      return {
        id: each.id,
        type: each.type,
        /** Where a OneBot client dials in. */
        url: listen ? onebotUrl(listen) : null,
        appId: each.type === "qq-official" ? each.appId : null,
        acceptsRisk: each.type === "bilibili" && each.acceptRisk,
        state: row?.state ?? ("stopped" as const),
        account: row?.account ? { id: row.account, name: row.accountName } : null,
        fault: raised.some(({ problem }) => fault && isText(problem, fault.problem)) ? null : fault,
        alerts: raised,
      };
    });
    return {
      connectors,
      restartFor: needRestart(home.config, config()),
      alerts: faultsUnder((cause) => cause === "config" || cause === RESTART_FAILED),
    };
  }),

  /** The one time that a token is shown: the stored one is never read out. */
  "setup/new-onebot-token": action(z.strictObject({ id: id.default("qq") }), async (context, { id }) => {
    const token = freshToken();
    await save(context, ({ config }) =>
      connectorEdits(config, { type: "onebot", id }, { token }, { listen: "127.0.0.1:6199" }),
    );
    return { token };
  }),

  "setup/save-qq-official": action(
    z.strictObject({
      id: id.default("qqbot"),
      appId: z.string().trim().max(32),
      /** Blank keeps the stored one. */
      secret: z.string().trim().max(200).default(""),
    }),
    (context, { id, appId, secret }) =>
      save(context, ({ config }) =>
        connectorEdits(config, { type: "qq-official", id }, { appId, ...(secret && { secret }) }),
      ),
  ),

  "setup/add-bilibili": action(
    z.strictObject({
      id: id.default("bilibili"),
      acceptRisk: z.literal(true, {
        error: worded(
          t(
            "B 站可能禁言、冻结或封禁这个账号。请先接受这个风险。",
            "Bilibili may mute, freeze or ban the account. Accept that risk first.",
          ),
        ),
      }),
    }),
    (context, { id, acceptRisk }) =>
      save(context, ({ config }) => connectorEdits(config, { type: "bilibili", id }, { acceptRisk })),
  ),

  "setup/remove-connector": action(z.strictObject({ id }), (context, { id }) =>
    save(context, ({ config }) => {
      const index = config.connectors.findIndex((each) => each.id === id);
      if (index < 0) throw new UserError(t("没有这个连接。", "There is no connector with that id."));
      return [[["connectors", index]]];
    }),
  ),

  "setup/restart": action(nothing, async (context) => {
    await context.reload();
    void restartAfterAnswer(context);
  }),
};
