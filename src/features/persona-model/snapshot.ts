import { hash } from "node:crypto";
import { findBuild, type Summary } from "./builds.js";
import { RAW } from "./redact.js";
import { SCHEMA_VERSION, type Snapshot } from "./schema.js";
import { links, readRoot, SECTIONS, type Sight, walk } from "./sections.js";
import { iso, isoOrNull } from "./shapes.js";

export async function readBuild(sight: Sight): Promise<Snapshot["build"]> {
  const build = await findBuild(sight, "finished");
  const { models, degraded }: Summary = build?.summary ? JSON.parse(build.summary) : { models: [], degraded: [] };
  return {
    status: build ? (degraded.length > 0 ? "degraded" : "complete") : "not_built",
    build_id: build ? hash("sha256", `${build.id} ${build.finishedAt}`, "hex").slice(0, 16) : null,
    started_at: isoOrNull(build?.startedAt),
    completed_at: isoOrNull(build?.finishedAt),
    // A local model may be named by its file.
    models: sight.view.isRedacted ? models.map((name) => name.replace(/^(?:[/\\~]|[a-z]:).*[/\\]/i, "")) : models,
    degraded_stages: degraded,
    unfinished_since: isoOrNull((await findBuild(sight, "unfinished"))?.startedAt),
  };
}

export async function readTotals({ db }: Sight): Promise<Omit<Snapshot["stats"], "redactions">> {
  const { points, superseded, about } = await db
    .selectFrom("records")
    .select(({ fn }) => [
      fn.countAll<number>().as("points"),
      fn.count<number>("supersededBy").as("superseded"),
      fn.count<number>("subject").as("about"),
    ])
    .executeTakeFirstOrThrow();
  const levels = await db
    .selectFrom("patterns")
    .innerJoin("readings", "readings.id", "reading")
    .select(({ fn }) => ["level", fn.countAll<number>().as("count")])
    .where("published", "=", 1)
    .groupBy("level")
    .execute();
  const uncounted = { db, view: RAW }; // so that totals add nothing to the count of redactions
  return {
    points,
    evolution_lines: superseded,
    relation_lines: about + (await links(uncounted, 0)).length,
    faces: levels.find(({ level }) => level === "face")?.count ?? 0,
    volumes: levels.find(({ level }) => level === "volume")?.count ?? 0,
    roots: (await readRoot(uncounted)) ? 1 : 0,
    receipts: points,
  };
}

/** The snapshot's JSON in pieces, an item a line, so that no size of model is ever held whole. */
export async function* snapshotText(sight: Sight, now: number): AsyncGenerator<string> {
  const head: Partial<Snapshot> = {
    schema_version: SCHEMA_VERSION,
    generated_at: iso(now),
    redacted: sight.view.isRedacted,
    build: await readBuild(sight),
    root: await readRoot(sight),
  };
  yield "{\n";
  for (const [name, value] of Object.entries(head)) yield `"${name}": ${JSON.stringify(value)},\n`;
  for (const name of ["volumes", "faces", "points", "lines", "receipts"] as const) {
    yield `"${name}": [`;
    let comma = "";
    for await (const { item } of walk<object>(sight, SECTIONS[name])) {
      yield `${comma}\n  ${JSON.stringify(item)}`;
      comma = ",";
    }
    yield "\n],\n";
  }
  const stats: Snapshot["stats"] = { ...(await readTotals(sight)), redactions: sight.view.redactions };
  yield `"stats": ${JSON.stringify(stats)}\n}\n`;
}
