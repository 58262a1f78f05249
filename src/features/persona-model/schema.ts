import { z } from "zod";
import { ALL_DOCUMENTS, EPISTEMICS, KINDS } from "../../memory/records.js";
import { REDACTED } from "./redact.js";
import { LEVELS } from "./tables.js";

export const SCHEMA_VERSION = 1;

const time = z.iso.datetime().meta({ id: "time" });
const count = z.int().min(0).meta({ id: "count" });
const refs = z.array(z.string());

const audience = z
  .strictObject({
    conversation: z.string().describe('Where it was learned, or "self".'),
    promoted: z.boolean().describe("The operator lets it be shown everywhere."),
  })
  .meta({ id: "audience" });

const point = z.strictObject({
  id: z.string(),
  content: z.string(),
  title: z.string().nullable(),
  document: z.enum(ALL_DOCUMENTS),
  kind: z.enum(KINDS).nullable(),
  epistemic: z.enum(EPISTEMICS).nullable(),
  subject: z.string().nullable(),
  audience,
  status: z.enum(["active", "superseded", "retired"]),
  superseded_by: z.string().nullable(),
  authored: z.boolean().describe("The operator wrote it or, if it is not active, may instead have ended it."),
  valid_from: time.nullable(),
  valid_until: time.nullable(),
  created_at: time,
  ended_at: time.nullable(),
  receipt: z.string(),
});

const line = z.strictObject({
  id: z.string(),
  kind: z.enum(["evolution", "relation"]),
  predicate: z.enum(["superseded_by", "about", "same_person"]),
  from: z.string(),
  to: z.string(),
  created_at: time,
});

const pattern = z
  .strictObject({
    id: z.string(),
    content: z.string(),
    topic: z.string(),
    audience,
    subjects: refs,
    members: refs.min(1).describe("The points, faces or volumes that it cites."),
    days: z.array(z.iso.date()).min(2).describe("The days of its support, in the persona's time zone."),
    receipts: refs.min(1).describe("Those of every point beneath it."),
    created_at: time,
  })
  .meta({ id: "pattern" });

const receipt = z.strictObject({
  id: z.string(),
  point: z.string(),
  sources: z.array(
    z.strictObject({
      message: z.string(),
      speaker: z.string(),
      at: time.nullable().describe("Null once the message has expired."),
    }),
  ),
});

const build = z
  .strictObject({
    status: z.enum(["not_built", "complete", "degraded"]),
    build_id: z.string().nullable(),
    started_at: time.nullable(),
    completed_at: time.nullable(),
    models: refs,
    degraded_stages: z.array(z.enum(LEVELS)),
    unfinished_since: time.nullable().describe("When a later build began, of which the snapshot holds nothing."),
  })
  .describe("The last build that finished.");

const stats = z.strictObject({
  points: count,
  evolution_lines: count,
  relation_lines: count,
  faces: count,
  volumes: count,
  roots: count,
  receipts: count,
  redactions: z.partialRecord(z.enum(REDACTED), count).describe("How many spans of text were replaced."),
});

/** The one definition of the export. docs/persona-model.schema.json is generated from it. */
export const snapshotSchema = z
  .strictObject({
    schema_version: z.literal(SCHEMA_VERSION),
    generated_at: time,
    redacted: z.boolean(),
    build,
    root: pattern.nullable(),
    volumes: z.array(pattern),
    faces: z.array(pattern),
    points: z.array(point),
    lines: z.array(line),
    receipts: z.array(receipt),
    stats,
  })
  .meta({ title: "Persona model snapshot" });

export type Snapshot = z.infer<typeof snapshotSchema>;
export type Point = z.infer<typeof point>;
export type Line = z.infer<typeof line>;
export type ShownPattern = z.infer<typeof pattern>;
export type Receipt = z.infer<typeof receipt>;
