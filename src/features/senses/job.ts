import { defineTexts, t } from "../../base/text.js";
import { findConversation, requestJob } from "../../chat/conversations.js";
import { findMessage, segmentsOf, updateMessage } from "../../chat/messages.js";
import { isUnfit } from "../../chat/withholding.js";
import { emit, type Ports } from "../../hooks/feature.js";
import { reindexMessage } from "../../memory/indexing.js";
import type { Connector } from "../../ports/connector.js";
import type { Job } from "../../store/scheduler.js";
import type { Tx } from "../../store/transaction.js";
import { claimLease, finishWork } from "../../store/work.js";
import { beginBatch, logUnread, nextDue } from "./batch.js";
import { closeAttachment, dropUnusedCaptions } from "./erase.js";
import { type Read, readAttachment } from "./read.js";
import type { AttachmentRow } from "./tables.js";

const TEXTS = defineTexts("senses", {
  notLoaded: t(
    "启动时还没有设置 senses。请重启桥接程序。",
    "The senses were not set at the start. Restart the bridge.",
  ),
});

const NOT_LOADED = { problem: TEXTS.notLoaded };

/** The sense job: reads the next few attachments of one conversation, side by side. Each gets one attempt. */
export function senseJob({ transactions, senses }: Ports, connector: Connector): Job {
  return async (key, signal) => {
    const batch = await transactions.run(async (tx) => {
      if (!(await claimLease(tx, "sense", key))) return null;
      return { rows: await beginBatch(tx, key), maxMegabytes: tx.settings.senses?.maxMegabytes ?? 0 };
    });
    if (!batch) return;
    const { rows, maxMegabytes } = batch;
    await Promise.all(
      rows.map(async (row) => {
        const result = senses
          ? await readAttachment({ transactions, connector, senses, maxMegabytes, signal }, row)
          : NOT_LOADED;
        await transactions.runWithRetry((tx) => commit(tx, row, result), signal);
      }),
    );
    await transactions.run(async (tx) => {
      await finishWork(tx, "sense", key, { at: await nextDue(tx, key) });
      // A turn may be waiting, whether its media was read, failed or met a cap.
      const conversation = await findConversation(tx, key); // it may have been forgotten meanwhile
      if (conversation) await requestJob(tx, "decide", conversation);
    });
  };
}

/** Needs no lease: whoever began an attachment is the only one with words for it. */
async function commit(tx: Tx, row: AttachmentRow, result: Read): Promise<void> {
  const { conversation, speaker, kind } = row;
  const { picture } = result;
  await closeAttachment(tx, row.id);
  const message = await findMessage(tx, row.message);
  if (!message || message.state === "recalled") return dropUnusedCaptions(tx, picture ? [picture] : []);
  if ("problem" in result) return logUnread(tx, row, result);

  const labelled = segmentsOf(message).map((it, at) => (at === row.segment ? { ...it, label: result.text } : it));
  const segments = JSON.stringify(labelled);
  await updateMessage(tx, message.id, { segments });
  await reindexMessage(tx, { ...message, segments });
  const isSticker = kind === "sticker";
  if (picture && !isUnfit(tx.settings, labelled))
    await emit(tx, "seen", { ...picture, conversation, message: message.id, speaker, isSticker, caption: result.text });
}
