import { defineTexts, t } from "../../base/text.js";
import type { Connector } from "../../ports/connector.js";
import type { Senses, Unread } from "../../ports/senses.js";
import type { Transactions, Tx } from "../../store/transaction.js";
import { toMedia } from "./formats.js";
import { caption, findCaption, type Payer, type Picture, toPicture, transcribe } from "./interpret.js";
import { isPicture } from "./media-needs.js";
import type { AttachmentRow } from "./tables.js";

const TEXTS = defineTexts("senses", {
  noTranscript: t(
    "平台没有给出语音的文字。请填写 senses.transcription。",
    "The platform gave no transcript. Fill in senses.transcription.",
  ),
  visionNotLoaded: t(
    "启动时还没有设置看图的模型。请重启桥接程序。",
    "No vision model was set at the start. Restart the bridge.",
  ),
  notNeeded: t("没有回合需要它，它也没有重复出现。", "No turn needs it, and it has not been repeated."),
  notHandedOver: t("平台没有提供它的内容。", "The platform did not hand it over."),
});

/** How often a sticker that no turn needs is met before it is worth a call. */
const REPEATS = 3;

export interface ReadPorts {
  transactions: Transactions;
  connector: Connector;
  senses: Senses;
  maxMegabytes: number;
  signal: AbortSignal;
}

export type Read = ({ text: string } | Unread) & { picture?: Picture };

/** Fetches one attachment and puts it into words. Its bytes are never stored. */
export async function readAttachment(ports: ReadPorts, row: AttachmentRow): Promise<Read> {
  const { transactions, senses, maxMegabytes, signal } = ports;
  const content = await fetchContent(ports, row);
  if (!("bytes" in content)) return content;
  const payer: Payer = {
    conversation: row.conversation,
    speakers: row.standing === "addressed" ? [row.speaker] : [],
    priority: row.standing ?? "unprompted",
  };
  if (!isPicture(row.kind)) {
    if (!senses.transcription) return { problem: TEXTS.noTranscript };
    const audio = toMedia(content.bytes, "audio", maxMegabytes);
    return "problem" in audio ? audio : transcribe(transactions, senses.transcription, audio, payer, signal);
  }
  if (!senses.vision) return { problem: TEXTS.visionNotLoaded };
  const picture = toPicture(content.bytes, maxMegabytes);
  if ("problem" in picture) return picture;
  if (!(await transactions.run((tx) => noteSighting(tx, row, picture.hash)))) return { problem: TEXTS.notNeeded };
  return { ...(await caption(transactions, senses.vision, picture, payer, signal)), picture };
}

async function fetchContent(
  { connector, senses, signal }: ReadPorts,
  { kind, url, handle }: AttachmentRow,
): Promise<{ text: string } | { bytes: Uint8Array } | Unread> {
  const unpacked = handle === null ? null : await connector.unpack?.(kind, handle);
  return unpacked ?? (url === null ? { problem: TEXTS.notHandedOver } : senses.download(url, signal));
}

/** True if the picture is worth a caption. One that was withdrawn meanwhile is not, and leaves no hash. */
async function noteSighting(tx: Tx, { id, standing: priority }: AttachmentRow, hash: string): Promise<boolean> {
  const noted = await tx.db
    .updateTable("attachments")
    .set({ hash })
    .where("id", "=", id)
    .where("state", "=", "begun")
    .returning("id")
    .executeTakeFirst();
  if (!noted) return false;
  if (priority || (await findCaption(tx, hash))) return true;
  const sightings = await tx.db
    .selectFrom("attachments")
    .select("id")
    .where("hash", "=", hash)
    .limit(REPEATS)
    .execute();
  return sightings.length === REPEATS;
}
