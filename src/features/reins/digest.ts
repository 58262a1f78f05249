import { MINUTE } from "../../base/clock.js";
import { prefixOf } from "../../base/quoting.js";
import { inLines, type Text, t, verbatim } from "../../base/text.js";
import { getConversation } from "../../chat/conversations.js";
import { getLife, updateLife } from "../../chat/life.js";
import type { Ports } from "../../hooks/feature.js";
import { caughtIn, closeLapsedDrafts, type Draft, waitingDrafts, whyChecked } from "../../outbox/drafts.js";
import { tellOwners } from "../../outbox/tell-owners.js";
import type { Job } from "../../store/scheduler.js";
import type { Tx } from "../../store/transaction.js";
import { claimLease, finishWork, NO_CONNECTOR, requestWork } from "../../store/work.js";
import { labelOf } from "./chats.js";

declare module "../../store/store.js" {
  interface WorkKinds {
    drafts: true;
  }
}

declare module "../../chat/life.js" {
  interface Life {
    /** When owners were last told of drafts, and the newest that they were told of. */
    draftsToldAt: number;
    draftsToldThrough: number;
  }
}

const LISTED = 8;
const QUOTED_LENGTH = 60;
/** The first digest comes soon, so that a trial is seen to work. */
const [GATHER_MS, EVERY_MS] = [2 * MINUTE, 30 * MINUTE];

/**
 * The newest drafts, for an owner's chat. A private chat's and one that the filter catches are named by id alone.
 * Forgetting finds a quoted one by the `#` and id that begin its line.
 */
export async function draftsText(tx: Tx, drafts: readonly Draft[]): Promise<Text> {
  const { settings } = tx;
  const lines: Text[] = [];
  for (const { id, conversation, heldBy, text, bubbles } of drafts.slice(-LISTED)) {
    const chat = await getConversation(tx, conversation);
    const why = whyChecked({ bubbles });
    if (why) lines.push(t(`#${id}（${why.zh}）`, `#${id}, ${why}`));
    else if (heldBy === "filter" || caughtIn(settings, bubbles) !== null)
      lines.push(t(`#${id}（含过滤词）`, `#${id}, which the filter caught`));
    else if (chat.kind === "private") lines.push(t(`#${id}（私聊）`, `#${id}, in a private chat`));
    else {
      const words = text.replace(/\s*\n\s*/g, " / ");
      const shown = words.length > QUOTED_LENGTH ? `${prefixOf(words, QUOTED_LENGTH)}…` : words;
      lines.push(verbatim(`#${id} ${labelOf(settings, chat)}: ${shown}`));
    }
  }
  const more = drafts.length - lines.length;
  return inLines([
    ...lines,
    ...(more > 0 ? [t(`更早的 ${more} 份请在控制台查看。`, `The console has ${more} earlier ones.`)] : []),
    t(
      "/send 编号 发出，/send 编号 内容 改写后发出，/drop 编号 丢弃",
      "/send N sends one, /send N TEXT rewords it, and /drop N drops it.",
    ),
  ]);
}

export async function requestDigest(tx: Tx): Promise<void> {
  const at = Math.max(tx.now + GATHER_MS, Math.min((await getLife(tx)).draftsToldAt, tx.now) + EVERY_MS);
  await requestWork(tx, { kind: "drafts", key: "all", lane: NO_CONNECTOR }, at);
}

/** Tells owners of the drafts that are new since the last time. */
export function digestJob({ transactions }: Ports): Job {
  return (key) =>
    transactions.run(async (tx) => {
      if (!(await claimLease(tx, "drafts", key))) return;
      await closeLapsedDrafts(tx);
      const { draftsToldThrough } = await getLife(tx);
      const fresh = (await waitingDrafts(tx)).filter(({ id }) => id > draftsToldThrough);
      const heading = t(`有 ${fresh.length} 份新草稿：`, `New drafts: ${fresh.length}.`);
      const text = inLines([heading, await draftsText(tx, fresh)])[tx.settings.persona.language];
      const isTold = fresh.length > 0 && (await tellOwners(tx, text, "")) > 0;
      if (isTold) await updateLife(tx, { draftsToldAt: tx.now, draftsToldThrough: fresh.at(-1)?.id });
      const mayReach = fresh.length > 0 && !isTold && tx.settings.owners.length > 0;
      await finishWork(tx, "drafts", key, { at: mayReach ? tx.now + EVERY_MS : null });
    });
}
