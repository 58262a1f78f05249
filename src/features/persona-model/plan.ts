import { hash } from "node:crypto";
import { sql } from "kysely";
import { estimateTokens } from "../../base/quoting.js";
import { SELF } from "../../chat/conversations.js";
import type { Endpoint } from "../../ports/model.js";
import type { Session } from "../../store/store.js";
import { type Planning, ROOT, recordItems, type Scope } from "./items.js";
import { itemOf, type ReadingItem, selectPatterns, supports } from "./patterns.js";
import { lineOf, RULES_TOKENS } from "./prompt.js";
import type { Build, Reading } from "./tables.js";

const MAX_ITEMS = 100;
const MAX_TOKENS = 6000;
/** A usual answer, and a usual call on patterns that do not exist yet. */
const USUAL = { output: 400, input: 1500 };

/** A reading that a scope needs, with the stored one if those very items have been planned before. */
export interface Batch {
  key: string;
  items: ReadingItem[];
  known: Reading | undefined;
}

/** The tokens of items that fit a call to any endpoint of the route. */
export function roomIn(route: readonly Endpoint[]): number {
  return Math.min(MAX_TOKENS, ...route.map(({ maxInputTokens }) => maxInputTokens - RULES_TOKENS));
}

/** A build's order: each conversation's faces and then its volumes, and the root last. */
export async function scopeAfter({ db }: Session, last: Pick<Build, "conversation" | "level">): Promise<Scope | null> {
  if (last.level === "root") return null;
  if (last.level === "face" && last.conversation) return { conversation: last.conversation, level: "volume" };
  const next = await db
    .selectFrom("records")
    .select("conversation")
    .where("conversation", ">", last.conversation ?? "")
    .orderBy("conversation")
    .limit(1)
    .executeTakeFirst();
  return next ? { conversation: next.conversation, level: "face" } : ROOT;
}

function tokensOf(item: ReadingItem): number {
  return estimateTokens(lineOf(item)) + 1;
}

function cut<Each extends ReadingItem>(items: readonly Each[], room: number): Each[][] {
  const batches: Each[][] = [];
  let left = 0;
  for (const item of items) {
    const tokens = tokensOf(item);
    if (tokens > left || batches.at(-1)?.length === MAX_ITEMS) {
      batches.push([]);
      left = room;
    }
    batches.at(-1)?.push(item);
    left -= tokens;
  }
  return batches;
}

/** Past records keep their places in the cut, so that superseding one changes only its own batch. */
async function recordsByPerson(planning: Planning, scope: Scope, room: number): Promise<ReadingItem[][]> {
  const records = await recordItems(planning, scope, (eb) => eb("conversation", "=", scope.conversation));
  const people = new Map<string | undefined, typeof records>();
  for (const record of records) {
    const theirs = people.get(record.subjects[0]) ?? [];
    theirs.push(record);
    people.set(record.subjects[0], theirs);
  }
  return [...people.values()]
    .flatMap((theirs) => cut(theirs, room))
    .map((batch) => batch.filter(({ isActive }) => isActive));
}

/** The patterns that a scope's batches have yielded so far. */
async function yieldOf(planning: Planning, scope: Scope, room: number): Promise<ReadingItem[]> {
  const wanted = new Set((await batchesOf(planning, scope, room)).map(({ known }) => known?.id));
  const patterns = await selectPatterns(planning).where("conversation", "=", scope.conversation).execute();
  return patterns.filter(({ reading }) => wanted.has(reading)).map(itemOf);
}

/** One batch. The operator's words have the first claim on its room, then the highest patterns, then the newest records. */
async function rootItems(planning: Planning, room: number): Promise<ReadingItem[][]> {
  const records = await recordItems(planning, ROOT, (eb) =>
    eb("state", "=", "active").and(eb("conversation", "=", SELF).or("promoted", "=", sql.lit(1))),
  );
  const items = [
    ...records.reverse().filter(({ isAuthored }) => isAuthored),
    ...(await yieldOf(planning, { conversation: SELF, level: "volume" }, room)),
    ...(await yieldOf(planning, { conversation: SELF, level: "face" }, room)),
    ...records.filter(({ isAuthored }) => !isAuthored),
  ];
  return cut(items, room).slice(0, 1);
}

async function candidatesOf(planning: Planning, scope: Scope, room: number): Promise<ReadingItem[][]> {
  if (scope.level === "face") return recordsByPerson(planning, scope, room);
  if (scope.level === "root") return rootItems(planning, room);
  return cut(await yieldOf(planning, { ...scope, level: "face" }, room), room);
}

/** The readings that a scope needs. Items that could not support a pattern even all together are not worth a call. */
export async function batchesOf(planning: Planning, scope: Scope, room: number): Promise<Batch[]> {
  const readings = await planning.db
    .selectFrom("readings")
    .selectAll()
    .where((eb) => eb.and(scope))
    .execute();
  const byKey = new Map(readings.map((reading) => [reading.key, reading]));
  return (await candidatesOf(planning, scope, room)).flatMap((items) => {
    // The text of a record or a pattern never changes, so its reference stands for it.
    const key = hash("sha256", items.map(({ ref }) => ref).join(), "hex");
    const known = byKey.get(key);
    return known || supports(scope.level, items) ? { key, items, known } : [];
  });
}

/** What a build would still have to pay for. Upper levels over faces that are yet to be found can only be guessed. */
export async function estimateBuild(
  planning: Planning,
  route: readonly Endpoint[],
): Promise<{ calls: number; input: number; output: number }> {
  const inputs: number[] = [];
  const unsettled = new Set<string>();
  let scope = await scopeAfter(planning, { conversation: null, level: null });
  for (; scope; scope = await scopeAfter(planning, scope)) {
    const owed = (await batchesOf(planning, scope, roomIn(route)))
      .filter(({ known }) => known?.state !== "done" && known?.state !== "refused")
      .map(({ items }) => items.reduce((sum, item) => sum + tokensOf(item), RULES_TOKENS));
    if (owed.length === 0 && unsettled.has(scope.conversation)) owed.push(USUAL.input);
    if (owed.length > 0) unsettled.add(scope.conversation);
    inputs.push(...owed);
  }
  return { calls: inputs.length, input: inputs.reduce((a, b) => a + b, 0), output: inputs.length * USUAL.output };
}
