import { holdsId } from "../../forget/repeats.js";
import type { Erased, TableRules } from "../../hooks/tables.js";
import type { Tx } from "../../store/transaction.js";
import { revokeLease } from "../../store/work.js";
import { updateCall, waitingCalls } from "./calls.js";

async function forgetCalls(tx: Tx, { people, conversations, messages }: Erased): Promise<void> {
  const isWholesale = people.length + conversations.length > 0;
  if (!isWholesale && messages.size === 0) return;
  for (const { id, plugin, message, input, tries } of await waitingCalls(tx).execute()) {
    const isErased = messages.has(message) || holdsId(input ?? "", people);
    // Whoever it is for, a run under way may have read what is now gone, and must not write that back.
    if (tries > 0 && (isErased || isWholesale)) await revokeLease(tx, "plugin", plugin);
    if (isErased || isWholesale) await updateCall(tx, id, isErased ? { input: null } : { tries: 0 });
  }
  for (const id of people) await tx.db.deleteFrom("pluginCalls").where("speaker", "=", id).execute();
  for (const id of conversations) await tx.db.deleteFrom("pluginCalls").where("conversation", "=", id).execute();
}

async function forgetValues({ db }: Tx, { people, conversations }: Erased): Promise<void> {
  for (const id of conversations) await db.deleteFrom("pluginValues").where("conversation", "=", id).execute();
  for (const id of people) {
    const rows = db.selectFrom("pluginValues").select(["plugin", "conversation", "key"]);
    for (const row of await rows.where("key", "like", `%${id}%`).execute())
      if (holdsId(row.key, [id]))
        await db
          .deleteFrom("pluginValues")
          .where((eb) => eb.and(row))
          .execute();
  }
}

export const tables: TableRules = {
  // The store that was replaced may have run them.
  pluginCalls: { forget: forgetCalls, restore: ({ db }) => db.deleteFrom("pluginCalls").execute() },
  pluginValues: { forget: forgetValues, restore: "kept" },
};
