import type { Db } from "../store.js";
import { createIndex, createTable } from "./schema.js";

/** Plugins' storage and commands. */
export async function plugins(db: Db): Promise<void> {
  await createTable(db, "pluginValues", { conversation: "text", plugin: "text", key: "text", value: "text" }, [
    "conversation",
    "plugin",
    "key",
  ]);
  await createTable(db, "pluginCalls", {
    id: "id",
    plugin: "text",
    conversation: "text",
    speaker: "text",
    message: "int",
    kind: "text",
    at: "int",
    input: "text?",
    tries: "int",
  });
  await createIndex(db, "pluginCallsByChat", "pluginCalls", ["conversation", "plugin"]);
}
