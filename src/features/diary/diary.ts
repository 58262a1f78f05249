import { hash, randomUUID } from "node:crypto";
import { type Audience, maySee } from "../../chat/audience.js";
import { getLife, updateLife } from "../../chat/life.js";
import type { Session } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";

declare module "../../chat/life.js" {
  interface Life {
    /** The hash of the diary's last entry. */
    diaryHead: string;
  }
}

declare module "../../store/store.js" {
  interface Tables {
    diary: Numbered<DiaryEntry>;
  }
}

/** The chain covers a salted hash of the text, so forgetting can drop both text and salt and leave it whole. */
export interface DiaryEntry {
  id: number;
  conversation: string;
  /** Null for the note that closes a visit. */
  turn: number | null;
  at: number;
  text: string | null;
  salt: string | null;
  textHash: string;
  hash: string;
}

const digest = (...parts: unknown[]): string => hash("sha256", JSON.stringify(parts), "hex");

/** Only a turn's decision and the close of a visit call this. Nobody else can write in the diary. */
export async function writeDiary(tx: Tx, conversation: string, turn: number | null, text: string): Promise<void> {
  const salt = randomUUID();
  const textHash = digest(salt, text);
  const link = digest((await getLife(tx)).diaryHead, conversation, turn, tx.now, textHash);
  await tx.db
    .insertInto("diary")
    .values({ conversation, turn, at: tx.now, text, salt, textHash, hash: link })
    .execute();
  await updateLife(tx, { diaryHead: link });
}

/** Newest first. Without `visits`, it leaves out the notes that close one. */
export async function readDiary(
  { db }: Session,
  audience: Audience,
  before: number,
  limit: number,
  { visits = true } = {},
): Promise<DiaryEntry[]> {
  const entries = await db
    .selectFrom("diary")
    .selectAll()
    .where("id", "<", before)
    .where("text", "is not", null)
    .$if(!visits, (query) => query.where("turn", "is not", null))
    .$if(!audience.isOpen, (query) => query.where("conversation", "in", audience.conversations))
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
  return entries.filter(({ conversation }) => maySee(audience, { conversation }));
}

/** `brokenAt` is the first entry that does not fit, or one past the last if entries are missing from the end. */
export async function verifyDiary(tx: Tx): Promise<{ entries: number; brokenAt: number | null }> {
  let [head, last, entries] = ["", 0, 0];
  for (;;) {
    const page = await tx.db.selectFrom("diary").selectAll().where("id", ">", last).orderBy("id").limit(1000).execute();
    if (page.length === 0) return { entries, brokenAt: head === (await getLife(tx)).diaryHead ? null : last + 1 };
    for (const { id, conversation, turn, at, text, salt, textHash, hash: link } of page) {
      // The entry of a forgotten person's chat has lost the id that its link covers. The next link still holds its place.
      const isLinked =
        (text === null && conversation === "") || link === digest(head, conversation, turn, at, textHash);
      const isSound = isLinked && (text === null || textHash === digest(salt, text));
      if (!isSound) return { entries, brokenAt: id };
      [head, last, entries] = [link, id, entries + 1];
    }
  }
}

/** This many bytes in a row are no coincidence: ten Chinese characters, or about six English words. */
const TELLING_BYTES = 30;

/** Whether a bubble would give away a diary entry: it holds the whole of it, or a telling run. */
export function givesAway(bubble: string, entry: string): boolean {
  if (!entry) return false;
  const [said, kept] = [bubble, entry].map((text) => Buffer.from(text.replace(/[\s\p{P}]/gu, "") || text)) as [
    Buffer,
    Buffer,
  ];
  const length = Math.min(TELLING_BYTES, kept.length);
  for (let at = 0; at + length <= kept.length; at++) if (said.includes(kept.subarray(at, at + length))) return true;
  return false;
}
