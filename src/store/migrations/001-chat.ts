import type { Db } from "../store.js";
import { createIndex, createTable } from "./schema.js";

/** Hearing, deciding and sending. */
export async function chat(db: Db): Promise<void> {
  await createTable(
    db,
    "work",
    { kind: "text", key: "text", lane: "text", dueAt: "int?", waitingFor: "text?", holder: "text?", leaseUntil: "int" },
    ["kind", "key"],
  );
  await createIndex(db, "workDue", "work", ["dueAt"], `"dueAt" is not null`);

  await createTable(db, "alerts", { cause: "text", problem: "text", fix: "text", raisedAt: "int", until: "int" }, [
    "cause",
  ]);

  await createTable(
    db,
    "connectors",
    {
      id: "text",
      holder: "text?",
      leaseUntil: "int",
      state: "text",
      problem: "text?",
      fix: "text?",
      account: "text?",
      accountName: "text?",
      firstConnectedAt: "int?",
      maxTextLength: "int",
      nextSendAt: "int",
      badInputs: "int",
    },
    ["id"],
  );
  await createTable(db, "connectorNotes", { connector: "text", key: "text", value: "text" }, ["connector", "key"]);
  await createTable(db, "gaps", { conversation: "text", from: "int", to: "int" }, ["conversation", "from"]);

  await createTable(
    db,
    "conversations",
    {
      id: "text",
      connector: "text",
      kind: "text",
      peer: "text",
      title: "text?",
      selfName: "text?",
      silencedUntil: "int",
      burstStartedAt: "int?",
      quietAt: "int",
      lastAddressed: "int",
      answered: "text",
      turn: "int?",
      historyFromAt: "int",
      historyFromId: "int",
      clearedThrough: "int",
      moderated: "int",
    },
    ["id"],
  );

  await createTable(db, "messages", {
    id: "id",
    conversation: "text",
    at: "int",
    sentAt: "int",
    storedAt: "int",
    platformId: "text?",
    sequence: "text?",
    fingerprint: "text",
    speaker: "text",
    name: "text",
    own: "int",
    segments: "text",
    quotes: "int?",
    state: "text",
    addressed: "text?",
    readTo: "int",
    withheld: "int",
    reopened: "int",
    turn: "int?",
    bubble: "int?",
  });
  await createIndex(db, "messagesInOrder", "messages", ["conversation", "at", "id"]);
  await createIndex(db, "messagesBySource", "messages", ["conversation", "platformId"]);
  await createIndex(db, "messagesPending", "messages", ["conversation", "speaker", "id"], `"state" = 'pending'`);
  await createTable(db, "recalls", { conversation: "text", platformId: "text", at: "int" }, [
    "conversation",
    "platformId",
  ]);

  await createTable(db, "turns", {
    id: "id",
    conversation: "text",
    kind: "text",
    state: "text",
    startedAt: "int",
    endedAt: "int?",
    through: "int",
    attempts: "text",
    decision: "text?",
    problem: "text?",
    fix: "text?",
  });
  await createIndex(db, "turnsFailed", "turns", ["id"], `"state" = 'failed'`);
  await createTable(db, "turnCharges", { speaker: "text", turn: "int", at: "int" }, ["speaker", "turn"]);

  await createTable(db, "calls", {
    id: "id",
    purpose: "text",
    conversation: "text?",
    turn: "int?",
    model: "text",
    startedAt: "int",
    endedAt: "int?",
    status: "int?",
    outcome: "text?",
    usage: "text?",
    tokens: "int",
    cost: "real?",
  });
  await createTable(db, "spending", { day: "text", scope: "text", tokens: "int", cost: "real" }, ["day", "scope"]);
  await createTable(db, "pauses", { endpoint: "text", until: "int" }, ["endpoint"]);

  await createTable(db, "bubbles", {
    id: "id",
    conversation: "text",
    turn: "int?",
    part: "int",
    text: "text",
    quotes: "text?",
    mentions: "text",
    answers: "text",
    state: "text",
    open: "int",
    createdAt: "int",
    typingMs: "int",
    readyAt: "int",
    deadline: "int",
    submittedAt: "int?",
    tries: "int",
    platformId: "text?",
    trail: "text",
  });
  await createIndex(db, "bubblesOpen", "bubbles", ["conversation", "id"], `"open" = 1`);
  await createIndex(db, "bubblesUnknown", "bubbles", ["conversation", "id"], `"state" = 'unknown'`);
}
