import type { Db } from "../store.js";
import { addColumns, createIndex, createTable } from "./schema.js";

/** Plans, sleep, writing first, alerts that are passed on, and a host that embeds the runtime. */
export async function life(db: Db): Promise<void> {
  await createTable(
    db,
    "life",
    {
      id: "int",
      sleptAt: "int?",
      wakeCondition: "text?",
      wakeAt: "int?",
      wokeAt: "int",
      waking: "int",
      muted: "int",
      attention: "text?",
      attentionUntil: "int",
      bedtimeAfter: "int?",
      wishAfter: "int",
      alertsToldAt: "text",
      environment: "text",
      budget: "text",
      overrides: "text",
    },
    ["id"],
  );
  const blank = { alertsToldAt: "[]", environment: "", budget: "", overrides: "{}" };
  await db
    .insertInto("life")
    .values({ id: 1, wokeAt: 0, waking: 0, muted: 0, attentionUntil: 0, wishAfter: 0, ...blank } as never)
    .execute();

  await addColumns(db, "conversations", {
    speaker: ["text?"],
    agenda: ["text", "{}"],
    timers: ["int", 0],
    unanswered: ["int", 0],
    chatter: ["int", 0],
    optedOut: ["int", 0],
  });
  const unused = {
    silencedUntil: 0,
    quietAt: 0,
    lastAddressed: 0,
    answered: "{}",
    historyFromAt: 0,
    historyFromId: 0,
    clearedThrough: 0,
    moderated: 0,
  };
  await db
    .insertInto("conversations")
    .values({ id: "self", connector: "", kind: "self", peer: "", ...unused } as never)
    .execute();

  await addColumns(db, "turns", { cues: ["text", "[]"], shown: ["text?"] });
  await addColumns(db, "bubbles", { kind: ["text", "reply"], callerId: ["text?"] });
  await createIndex(db, "bubblesByCaller", "bubbles", ["callerId"], `"callerId" is not null`);
  await addColumns(db, "connectors", { downSince: ["int?"] });
  await addColumns(db, "alerts", { toldOwners: ["int", 0], webhookTries: ["int", 0], webhookAt: ["int?"] });

  await createTable(db, "announcements", { id: "id", announcement: "text", offered: "int" });
  await createTable(db, "operations", { id: "text", result: "text", at: "int" }, ["id"]);
  await createIndex(db, "operationsByAge", "operations", ["at"]);
}
