import { z } from "zod";
import type { Feature } from "../../hooks/feature.js";
import type { Alert } from "../../ports/log.js";
import type { Settings } from "../../ports/settings.js";
import { activeAlerts, clearAlert, raiseAlert } from "../../store/alerts.js";
import type { Change, Tx } from "../../store/transaction.js";
import { alertOf, Guard, type GuardPorts } from "./guard.js";
import { featureOf } from "./hooks.js";
import { callJob } from "./job.js";
import { type Plugin, pluginSchema } from "./plugin.js";

export interface PluginSource {
  name: string;
  /** Gives what should be a `Plugin`. */
  open(): unknown;
}

/** How many plugins run a call side by side. */
const AT_ONCE = 16;

/** The features that run these plugins, for an engine that `ports` reach once it exists. It never rejects. */
export async function loadPlugins(
  sources: readonly PluginSource[],
  ports: GuardPorts & { settings(): Settings },
): Promise<Feature[]> {
  // A plugin's timer may fail while others are loading, before there is an engine to tell.
  let early: Change<void>[] | null = [];
  const guard = new Guard({ ...ports, run: async (change) => (early ? void early.push(change) : ports.run(change)) });
  const plugins: Plugin[] = [];
  const unloaded: Alert[] = [];
  for (const { name, open } of sources) {
    try {
      if (plugins.some((it) => it.name === name)) throw new Error("Another plugin has this name");
      const { data, error } = pluginSchema.safeParse({ ...((await guard.wait(name, open)) as object), name });
      if (error) throw new Error(z.prettifyError(error));
      plugins.push(data);
    } catch (error) {
      guard.log(name, error);
      unloaded.push(alertOf(name, "load"));
    }
  }

  /** The inbox gives a name to the first that has it. This only says so. */
  function findClashes({ features }: Tx): Alert[] {
    const namesOf = ({ name, aliases = [] }: { name: string; aliases?: readonly string[] }): string[] => [
      name,
      ...aliases,
    ];
    const taken = new Set(features.flatMap(({ commands = [] }) => commands.flatMap(namesOf)));
    return plugins.flatMap(({ name, commands = [] }) => {
      const names = commands.flatMap(namesOf);
      const lost = names.filter((it) => taken.has(it));
      for (const it of names) taken.add(it);
      if (lost.length > 0) guard.log(name, new Error(`Another command is already /${lost.join(", /")}`));
      return lost.length > 0 ? alertOf(name, "clash") : [];
    });
  }

  async function opened(tx: Tx): Promise<void> {
    const standing = [...unloaded, ...findClashes(tx)];
    // A fault that stands is not cleared first, or owners would be told at each start.
    for (const { cause } of await activeAlerts(tx, tx.now))
      if (/^plugin:.*:(load|clash)$/.test(cause) && !standing.some((it) => it.cause === cause))
        await clearAlert(tx, cause);
    for (const alert of standing) await raiseAlert(tx, alert);
    for (const change of early ?? []) await change(tx);
    early = null;
  }

  const around = { guard, now: () => ports.clock.now(), settings: ports.settings };
  return [
    { jobs: [{ kind: "plugin", atOnce: AT_ONCE, create: (given) => callJob(given, plugins, guard) }], on: { opened } },
    ...plugins.map((plugin) => featureOf(plugin, around)),
  ];
}
