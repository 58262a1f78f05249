import type { CodedText } from "../../base/text.js";
import { findMessage } from "../../chat/messages.js";
import type { Tx } from "../../store/transaction.js";
import { moveAxes } from "../axes.js";
import { addRecord, addSources, endRecord } from "../changes.js";
import { textOfMessage } from "../lexical.js";
import { findRecord, findTwin, latestOf, type MemoryRecord, sourcesOf } from "../records.js";
import { type CheckedEntry, checkPatch, type Evidence, type Patch } from "./patch.js";
import { pageOf, type Run, turnPage } from "./runs.js";

/** Commits a patch together with its page being done. Returns why it is rejected, in which case nothing has changed. */
export async function applyPatch(tx: Tx, run: Run, patch: Patch): Promise<CodedText | null> {
  const page = pageOf(run);
  const shown: MemoryRecord[] = [];
  for (const id of page.records ?? []) {
    const record = await findRecord(tx, id);
    if (record) shown.push(record);
  }
  const sources: Evidence["sources"] = [];
  for (const source of page.sources ?? []) {
    const message = await findMessage(tx, source.message);
    sources.push({ ...source, text: message ? textOfMessage(message) : "" });
  }
  const records = new Map(shown.map(({ id, subject }) => [id, subject]));
  const entries = checkPatch(patch, {
    conversation: run.conversation,
    sources,
    records,
    now: tx.now,
    timezone: tx.settings.persona.timezone,
  });
  if (!Array.isArray(entries)) return entries;

  for (const entry of entries) await applyEntry(tx, entry);
  if (patch.axes) await moveAxes(tx, patch.axes);
  // Each observation has now been promoted, merged or passed over.
  for (const { id } of shown.filter((it) => it.document === "observation" && !it.authored && !it.pinnedByOperator)) {
    const observation = await findRecord(tx, id);
    if (observation?.state === "active") await endRecord(tx, observation, null);
  }
  await turnPage(tx, run, "done");
  return null;
}

async function applyEntry(tx: Tx, { record, sources, cited, supersedes }: CheckedEntry): Promise<void> {
  const named = supersedes === null ? undefined : await findRecord(tx, supersedes);
  const old = named && (await latestOf(tx, named));
  const twin = await findTwin(tx, record);
  // The operator's word stands, even if it was given during the call.
  if (old?.authored || old?.pinnedByOperator || twin?.authored) return;

  // Taking over the sources of what it was made from lets forgetting follow the chain.
  const all = [...sources];
  for (const id of [...cited, ...(old ? [old.id] : [])]) all.push(...(await sourcesOf(tx, { record: id })));
  const kept = record.state === "retired" ? undefined : twin;
  if (kept) await addSources(tx, kept.id, all);
  const added = kept ?? (await addRecord(tx, record, all));
  if (old?.state === "active" && old.id !== added.id) await endRecord(tx, old, added);
}
