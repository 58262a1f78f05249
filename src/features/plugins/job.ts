import { HOUR } from "../../base/clock.js";
import { prefixOf, printable } from "../../base/quoting.js";
import { chatOf, getChat } from "../../chat/conversations.js";
import { MAX_BUBBLES } from "../../chat/decision.js";
import { getLife } from "../../chat/life.js";
import { isBlocked } from "../../chat/reins.js";
import type { Ports } from "../../hooks/feature.js";
import { enqueue, freshMs } from "../../outbox/enqueue.js";
import type { Settings } from "../../ports/settings.js";
import { raiseAlert } from "../../store/alerts.js";
import { StoreUnavailable } from "../../store/faults.js";
import type { Job } from "../../store/scheduler.js";
import type { Session } from "../../store/store.js";
import type { Change, Tx } from "../../store/transaction.js";
import { claimLease, finishWork, renewLease } from "../../store/work.js";
import { type CallRow, type Input, updateCall, waitingCalls } from "./calls.js";
import { alertOf, type Guard } from "./guard.js";
import { answerSchema, type Plugin, type PluginCall } from "./plugin.js";
import { BufferedShelf } from "./storage.js";

const MAX_TRIES = 3;
const MAX_ANSWER = 3000;

/** Runs one plugin's oldest call, outside any transaction. Its writes, its answer and its end are then one commit. */
export function callJob({ store, transactions }: Ports, plugins: readonly Plugin[], guard: Guard): Job {
  return async (name, signal) => {
    const plugin = plugins.find((it) => it.name === name);
    const begun = await transactions.run(async (tx) => {
      if (!(await claimLease(tx, "plugin", name))) return null;
      const call = await beginCall(tx, name, plugin !== undefined);
      if (!call) await finishWork(tx, "plugin", name, { at: null });
      return call && { call, settings: tx.settings };
    });
    if (!begun || !plugin) return;
    const { call, settings } = begun;
    const commit = await runCall({ store, guard, plugin, call, settings, signal }).catch((error) => {
      if (error instanceof StoreUnavailable) throw error; // no fault of the plugin's, so the call stays
      if (!signal.aborted) guard.report(name, "run", error);
      return null;
    });
    await transactions.runWithRetry(async (tx) => {
      if (!(await renewLease(tx, "plugin", name))) return;
      // An orderly stop is not the call's doing, so it is not counted.
      await updateCall(tx, call.id, !commit && signal.aborted ? { tries: call.tries } : { input: null });
      await commit?.(tx);
      await finishWork(tx, "plugin", name, { at: tx.now });
    }, signal);
  };
}

/** The oldest call that should still run. Its try is counted first, in case it ends the process. */
async function beginCall(tx: Tx, plugin: string, isLoaded: boolean): Promise<CallRow | null> {
  for (;;) {
    const call = await waitingCalls(tx).where("plugin", "=", plugin).limit(1).executeTakeFirst();
    if (!call) return null;
    const isWanted = isLoaded && !isBlocked(tx, await getLife(tx), call.speaker);
    const fault = call.tries >= MAX_TRIES ? "crash" : tx.now - call.at > freshMs(tx.settings) ? "stale" : null;
    if (isWanted && !fault) return updateCall(tx, call.id, { tries: call.tries + 1 }).then(() => call);
    if (isWanted && fault) await raiseAlert(tx, alertOf(plugin, fault), tx.now + HOUR);
    tx.log("warn", { plugin, message: call.message, tries: call.tries }, "A plugin's call was given up");
    await updateCall(tx, call.id, { input: null });
  }
}

interface Run {
  store: Session;
  guard: Guard;
  plugin: Plugin;
  call: CallRow;
  settings: Settings;
  signal: AbortSignal;
}

/** Returns the change that stores all that came of it. */
async function runCall({ store, guard, plugin, call, settings, signal: stop }: Run): Promise<Change<void>> {
  const { conversation, speaker, message } = call;
  const { kind } = chatOf(conversation);
  const input: Input = JSON.parse(call.input as string);
  const shelf = new BufferedShelf(store, { plugin: plugin.name, conversation });
  const given = {
    chat: { id: conversation, kind },
    now: call.at,
    timezone: settings.persona.timezone,
    speaker: input.speaker,
    isOwner: settings.owners.includes(speaker),
    storage: shelf.under(""),
    speakerStorage: shelf.under(`${speaker}/`),
  };
  const answer = await guard.wait(plugin.name, (signal) => dispatch(plugin, input, { ...given, signal }), stop);
  const { text: whole, mention } = answerSchema.parse(answer);
  const text = printable(prefixOf(whole.trim(), MAX_ANSWER));
  const write = await shelf.seal();
  return async (tx) => {
    await write(tx);
    await enqueue(tx, await getChat(tx, conversation), {
      kind: "notice",
      turn: null,
      words: text ? [{ text, quotes: null, mentions: mention && kind !== "private" ? [speaker] : [] }] : [],
      answers: [{ message, speaker }],
      begunAt: tx.now,
      maxBubbles: MAX_BUBBLES,
    });
  };
}

function dispatch({ commands, notices }: Plugin, input: Input, call: PluginCall): unknown {
  if ("notice" in input) return notices?.[input.notice]?.({ ...call, target: input.target });
  const { command, argument, mentions } = input;
  return commands?.find(({ name }) => name === command)?.run({ ...call, argument, mentions });
}
