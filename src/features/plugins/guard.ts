import { AsyncLocalStorage } from "node:async_hooks";
import type { z } from "zod";
import { type Clock, HOUR, MINUTE, SECOND } from "../../base/clock.js";
import { defineTexts, type Text, t } from "../../base/text.js";
import type { Alert, Log } from "../../ports/log.js";
import { raiseAlert } from "../../store/alerts.js";
import type { Change } from "../../store/transaction.js";

const PATIENCE_MS = 15 * SECOND;

/** An alert reaches an owner's chat, so it holds none of an error's text. */
const FAULTS = {
  load: t("没能加载，所以不起作用", "could not be loaded, so it does nothing"),
  clash: t("有命令的名字已被占用，这个名字不起作用", "has a command whose name is taken, so that name is not its own"),
  run: t("出了错或没有及时完成", "failed, or did not finish in time"),
  check: t("检查回复时出了错，那条回复没有经过它的检查", "failed to check a reply, which went on without its check"),
  crash: t(
    "运行时程序一再停止，那次调用已被放弃",
    "was running each time that the process stopped, so that call was given up",
  ),
  stale: t("有命令或通知等得太久，没有执行", "had a command or a notice that waited too long, and was not run"),
};
export type Fault = keyof typeof FAULTS;

const TEXTS = defineTexts("plugins", {
  fault: (name: string, what: Text) => t(`插件 ${name} ${what.zh}。`, `The plugin ${name} ${what}.`),
  fix: t("原因在日志里。请修好或去掉这个插件，然后重启。", "The log says why. Mend or remove the plugin, and restart."),
  staleFix: t(
    "如果桥接程序没有停过，那就是这个插件太慢，跟不上。",
    "Unless the bridge was stopped meanwhile, the plugin is too slow to keep up.",
  ),
});

export function alertOf(plugin: string, fault: Fault): Alert {
  const fix = fault === "stale" ? TEXTS.staleFix : TEXTS.fix;
  return { cause: `plugin:${plugin}:${fault}`, problem: TEXTS.fault(plugin, FAULTS[fault]), fix };
}

/** Follows a plugin's code into its timers and promises, and holds what to do with an error there. */
const running = new AsyncLocalStorage<((error: unknown) => void) | undefined>();

/** For code of ours that a plugin calls, so that what it starts is not taken for the plugin's. */
export function asOurs<T>(act: () => T): T {
  return running.run(undefined, act);
}

/** For a process's handler of uncaught errors. True if a plugin's code led to this one, which is then its fault. */
export function blamePlugin(error: unknown): boolean {
  const blame = running.getStore();
  asOurs(() => blame?.(error));
  return blame !== undefined;
}

export interface GuardPorts {
  clock: Clock;
  log: Log;
  run(change: Change<void>): Promise<void>;
}

/** The one way into a plugin's code. */
export class Guard {
  readonly #ports: GuardPorts;
  readonly #last = new Map<string, { at: number; words: string }>();

  constructor(ports: GuardPorts) {
    this.#ports = ports;
  }

  /** Runs code that may wait, outside any transaction. Rejects if it throws, takes too long or `stop` aborts. */
  async wait<T>(plugin: string, act: (signal: AbortSignal) => T, stop?: AbortSignal): Promise<Awaited<T>> {
    const { clock } = this.#ports;
    const late = new AbortController();
    const over = new Promise<never>((_, reject) =>
      late.signal.addEventListener("abort", () => reject(late.signal.reason)),
    );
    const end = (why: unknown): void => this.#enter(plugin, () => late.abort(why)); // its listeners are its code too
    const onStop = (): void => end(stop?.reason);
    stop?.throwIfAborted();
    stop?.addEventListener("abort", onStop);
    const timer = clock.setTimeout(() => end(new Error(`It took over ${PATIENCE_MS / SECOND} seconds`)), PATIENCE_MS);
    try {
      return await Promise.race([over, this.#enter(plugin, async () => act(late.signal))]);
    } finally {
      clock.clearTimeout(timer);
      stop?.removeEventListener("abort", onStop);
    }
  }

  /** Runs a hook that must return at once, as it is inside a transaction. Undefined if it failed. */
  atOnce<T>(plugin: string, fault: Fault, schema: z.ZodType<T>, act: () => unknown): T | undefined {
    try {
      const result = this.#enter(plugin, act);
      if (!(result instanceof Promise)) return schema.parse(result);
      result.catch(() => {});
      throw new Error("prompt and check must return at once, and cannot be async");
    } catch (error) {
      this.report(plugin, fault, error);
      return undefined;
    }
  }

  /** Logs and alerts, in a transaction of its own. A fault that repeats itself is told once a minute. */
  report(plugin: string, fault: Fault, error: unknown): void {
    const { clock, run } = this.#ports;
    const alert = alertOf(plugin, fault);
    const [last, words] = [this.#last.get(alert.cause), error instanceof Error ? error.message : ""];
    if (last?.words === words && Math.abs(clock.now() - last.at) < MINUTE) return;
    this.#last.set(alert.cause, { at: clock.now(), words });
    this.log(plugin, error);
    run((tx) => raiseAlert(tx, alert, tx.now + HOUR)).catch(() => {}); // a store that cannot be written has said so
  }

  log(plugin: string, error: unknown): void {
    this.#ports.log.error({ plugin, err: error }, `The plugin ${plugin} failed`);
  }

  #enter<T>(plugin: string, act: () => T): T {
    return running.run((error) => this.report(plugin, "run", error), act);
  }
}
