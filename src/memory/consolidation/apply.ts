import type { SpeakerId } from "../../base/segment.js";
import { writersAudience } from "../../chat/audience.js";
import { getLife, updateLife } from "../../chat/life.js";
import { findMessage } from "../../chat/messages.js";
import { latestName } from "../../chat/names.js";
import type { Tx } from "../../store/transaction.js";
import { moveAxes } from "../axes.js";
import { addRecord, addSources, endRecord, setLabels } from "../changes.js";
import { textOfMessage } from "../lexical.js";
import { peopleNamedIn } from "../people.js";
import { findRecord, findTwin, latestOf, type MemoryRecord, recordIdOf, sourcesOf } from "../records.js";
import { VisibleMemory } from "../visible.js";
import { type CheckedEntry, checkPatch, type Evidence, labelsOf, type Patch } from "./patch.js";
import { pageOf, type Run, turnPage } from "./runs.js";

/** Commits a patch together with its page being done. */
export async function applyPatch(tx: Tx, run: Run, patch: Patch): Promise<void> {
  const page = pageOf(run);
  const shown: MemoryRecord[] = [];
  for (const id of page.records ?? []) {
    const record = await findRecord(tx, id);
    if (record) shown.push(record);
  }
  const sources: Evidence["sources"] = [];
  for (const source of page.sources ?? []) {
    const message = await findMessage(tx, source.message);
    sources.push({ ...source, text: message ? textOfMessage(message) : "", at: message?.at ?? tx.now });
  }
  const records = new Map(shown.map(({ id, subject }) => [id, subject]));
  const members = await membersAmong(tx, run, patch, sources);
  const { kept, dropped } = checkPatch(patch, {
    conversation: run.conversation,
    sources,
    records,
    members,
    now: tx.now,
    timezone: tx.settings.persona.timezone,
  });
  if (dropped.length > 0) {
    await updateLife(tx, { droppedEntries: (await getLife(tx)).droppedEntries + dropped.length });
    const reasons = [...new Set(dropped.map(({ en }) => en))].join(" ");
    tx.log("warn", { conversation: run.conversation, count: dropped.length }, `Entries were dropped. ${reasons}`);
  }

  for (const record of shown.filter(({ keywords }) => keywords === null)) {
    const given = patch.labels?.find((it) => it && recordIdOf(it.id) === record.id);
    // The record does not cite this page, so forgetting would not find a word that was taken from it.
    const keywords = given?.keywords?.filter((word) => !sources.some(({ text }) => text.includes(word))) ?? [];
    // How much the operator's own records matter is not the model's to say.
    const isOperators = record.authored || record.pinnedByOperator;
    if (given) await setLabels(tx, record, labelsOf({ ...(!isOperators && given), keywords }, members));
  }
  for (const entry of kept) await applyEntry(tx, entry);
  if (patch.axes) await moveAxes(tx, patch.axes);
  // Each observation has now been promoted, merged or passed over.
  for (const { id } of shown.filter((it) => it.document === "observation" && !it.authored && !it.pinnedByOperator)) {
    const observation = await findRecord(tx, id);
    if (observation?.state === "active") await endRecord(tx, observation, null);
  }
  await turnPage(tx, run, "done");
}

/** Of those whom a patch is about, the members of its conversation. Models write one as an account, a number or a name. */
async function membersAmong(
  tx: Tx,
  run: Run,
  patch: Patch,
  sources: Evidence["sources"],
): Promise<Evidence["members"]> {
  const { conversation } = run;
  const speakers = sources.flatMap(({ own, speaker }) => (own ? [] : speaker));
  const visible = await VisibleMemory.open(tx, writersAudience(conversation));
  const members = new Map<string, SpeakerId>();
  const all = new Set([...patch.entries, ...(patch.labels ?? [])].flatMap((it) => it?.about ?? []));
  for (const written of [...all].slice(0, 500)) {
    const platform = speakers[0]?.split(":")[0];
    const account = /^\d+$/.test(written) ? `${platform}:${written}` : /[\w-]+:[\w:.-]+/.exec(written)?.[0];
    const named = account ? [] : await peopleNamedIn(tx, visible, conversation, written);
    const [only, ...others] = new Set(named.flatMap(({ name, speaker }) => (name === written ? speaker : [])));
    if (account && (speakers.includes(account) || (await latestName(tx, account, conversation)) !== undefined))
      members.set(written, account);
    else if (only && others.length === 0) members.set(written, only);
  }
  return members;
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
  const { importance, keywords, about } = record;
  if (kept?.keywords === null && keywords) await setLabels(tx, kept, { importance, keywords, about });
  const added = kept ?? (await addRecord(tx, record, all));
  if (old?.state === "active" && old.id !== added.id) await endRecord(tx, old, added);
}
