import type { SpeakerId } from "../inbox/segment.js";
import type { Tx } from "../store/transaction.js";

const BLANK = { text: null, salt: null };

/** Blanks what these turns wrote of the inner life, or with null all of a conversation's. The diary's chain stays. */
export async function eraseInner({ db }: Tx, conversation: string, turns: ReadonlySet<number> | null): Promise<void> {
  if (turns === null) {
    await db.updateTable("diary").set(BLANK).where("conversation", "=", conversation).execute();
    await db.deleteFrom("elections").where("conversation", "=", conversation).execute();
    return;
  }
  for (const turn of turns) {
    await db
      .updateTable("diary")
      .set(BLANK)
      .where("conversation", "=", conversation)
      .where("turn", "=", turn)
      .execute();
    await db.deleteFrom("elections").where("conversation", "=", conversation).where("turn", "=", turn).execute();
  }
  if (turns.size > 0)
    await db.updateTable("tasks").set({ progress: "" }).where("conversation", "=", conversation).execute();
}

/** What was felt toward a person or a record in these conversations. */
export async function eraseFeelingsToward(
  { db }: Tx,
  conversations: readonly string[],
  target: SpeakerId | `r${number}`,
): Promise<void> {
  for (const conversation of conversations)
    await db.deleteFrom("elections").where("conversation", "=", conversation).where("target", "=", target).execute();
}

/** The turns in a conversation that left a diary entry or an election. */
export async function reflectiveTurns({ db }: Tx, conversation: string): Promise<number[]> {
  const elected = db.selectFrom("elections").select("turn").where("conversation", "=", conversation);
  const rows = await db
    .selectFrom("diary")
    .select("turn")
    .where("conversation", "=", conversation)
    .where("text", "is not", null)
    .union(elected)
    .execute();
  return rows.flatMap(({ turn }) => turn ?? []);
}
