import type { Db } from "../store.js";
import { addColumns, createIndex, createTable } from "./schema.js";

/** Tools, friend requests, phases, the diary and feelings. */
export async function hands(db: Db): Promise<void> {
  await createTable(db, "toolRuns", {
    id: "id",
    turn: "int",
    name: "text",
    arguments: "text",
    state: "text",
    result: "text",
    shown: "text",
    at: "int",
  });
  await createIndex(db, "toolRunsByTurn", "toolRuns", ["turn", "id"]);
  await addColumns(db, "turns", { rounds: ["int", 0], carried: ["text?"] });

  await createTable(db, "requests", {
    id: "id",
    connector: "text",
    kind: "text",
    peer: "text",
    speaker: "text",
    key: "text",
    handle: "text",
    comment: "text",
    state: "text",
    approve: "int?",
    remark: "text?",
    words: "text?",
    inFlight: "int",
    checks: "int",
    checkAt: "int?",
    why: "text?",
    askedPersona: "int",
    at: "int",
  });
  await createIndex(db, "requestsByPeer", "requests", ["connector", "peer"]);

  await createTable(db, "mailbox", { id: "id", event: "text" });
  await createTable(db, "tasks", {
    id: "id",
    conversation: "text",
    text: "text",
    progress: "text",
    turns: "int",
    state: "text",
    at: "int",
  });
  await addColumns(db, "conversations", { visitFrom: ["int?"], visitTurns: ["int", 0] });
  await createIndex(db, "conversationsVisiting", "conversations", ["visitFrom"], `"visitFrom" is not null`);

  await createTable(db, "diary", {
    id: "id",
    conversation: "text",
    turn: "int?",
    at: "int",
    text: "text?",
    salt: "text?",
    textHash: "text",
    hash: "text",
  });
  await createIndex(db, "diaryByPlace", "diary", ["conversation", "id"]);
  await createTable(db, "elections", {
    id: "id",
    conversation: "text",
    turn: "int",
    action: "text",
    target: "text",
    value: "int",
    mark: "text?",
    reason: "text",
    at: "int",
  });
  await createIndex(db, "electionsByTarget", "elections", ["conversation", "target", "id"]);
  await addColumns(db, "records", { tended: ["text?"], uses: ["int", 0] });
  await addColumns(db, "life", {
    mood: ["real", 0],
    moodAt: ["int", 0],
    diaryHead: ["text", ""],
    personalLeft: ["int", 0],
  });
}
