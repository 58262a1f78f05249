import { sql } from "kysely";
import { prefixOf } from "../base/quoting.js";
import type { SpeakerId } from "../base/segment.js";
import type { MemoryRecord, Source } from "../memory/records.js";
import { statement } from "../store/statement.js";
import type { Session } from "../store/store.js";
import { type RecordFilter, recordIds } from "./memory.js";
import { latestNameOf, placeNameOf } from "./people.js";

export const MAX_NODES = 2000;
/** A record may cite a whole page of talk, which would crowd out the other records. */
export const MAX_SOURCES = 3;
const MAX_LINKED = 10;
const LABEL_LENGTH = 60;

export interface GraphNode {
  kind: "person" | "conversation" | "record" | "source";
  /** A speaker, a conversation, `r7` or `m12`. */
  key: string;
  label: string | null;
  /** A person or a conversation enters the graph with the first thing that refers to it. */
  at: number;
  /** When a record was superseded or retired. */
  endedAt?: number;
}

/** Each is a stored row or column. Nothing is inferred from likeness or nearness. */
export interface GraphEdge {
  kind: "learned_in" | "about" | "cites" | "said_by" | "superseded_by" | "linked";
  /** Places in `nodes`. */
  from: number;
  to: number;
  /** For one that can be younger than both of its ends. */
  at?: number;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
  /** Whether older records, or some of a record's sources, were left out. */
  cut: { records: boolean; sources: boolean };
}

/** How many records one query reads. */
const BATCH = 200;

type Drawn = Pick<
  MemoryRecord,
  "id" | "conversation" | "subject" | "text" | "createdAt" | "endedAt" | "supersededBy"
> & { sources: (Source & { name: string | null; at: number | null })[] };

/** Newest first, each with its last sources: one more than is drawn, to show that there are more. */
async function readBatch({ db }: Session, ids: number[]): Promise<Drawn[]> {
  const records = await db
    .selectFrom("records")
    .select(["id", "conversation", "subject", "text", "createdAt", "endedAt", "supersededBy"])
    .where("id", "in", ids)
    .orderBy("id", "desc")
    .execute();
  const sources = await db
    .selectFrom("records")
    .innerJoin("recordSources", (join) =>
      join.onRef("record", "=", "records.id").on("message", "in", ({ selectFrom }) =>
        selectFrom("recordSources as last")
          .select("last.message")
          .whereRef("last.record", "=", "records.id")
          .orderBy("last.message", "desc")
          .limit(sql.lit(MAX_SOURCES + 1)),
      ),
    )
    .leftJoin("messages", "messages.id", "message")
    .select(["record", "message", "recordSources.speaker", "name", "at"])
    .where("records.id", "in", ids)
    .orderBy("message", "desc")
    .execute();
  const byId = new Map(records.map((record): [number, Drawn] => [record.id, { ...record, sources: [] }]));
  for (const source of sources) byId.get(source.record)?.sources.push(source);
  return [...byId.values()];
}

const linkedWith = statement((db, { speaker }: { speaker: SpeakerId }) =>
  db
    .selectFrom("links as one")
    .innerJoin("links as other", "other.person", "one.person")
    .select(["other.speaker", "one.at", "other.at as otherAt"])
    .where("one.speaker", "=", speaker)
    .whereRef("other.speaker", ">", "one.speaker")
    .limit(sql.lit(MAX_LINKED)),
);

class Drawing {
  readonly nodes: GraphNode[] = [];
  readonly edges: GraphEdge[] = [];
  readonly #places = new Map<string, number>();

  find(kind: GraphNode["kind"], key: string): number | undefined {
    return this.#places.get(`${kind} ${key}`);
  }

  /** Adds the node unless it is there, and returns its place. */
  add(node: GraphNode): number {
    const place = this.find(node.kind, node.key) ?? this.nodes.push(node) - 1;
    const kept = this.nodes[place] ?? node;
    kept.at = Math.min(kept.at, node.at);
    kept.label ??= node.label;
    this.#places.set(`${node.kind} ${node.key}`, place);
    return place;
  }

  join(from: number, kind: GraphEdge["kind"], to: number | undefined, at?: number): void {
    if (to !== undefined) this.edges.push({ kind, from, to, at });
  }
}

/** The most that one record can add: itself, its conversation, its subject, and each source with its speaker. */
const ROOM_FOR_ONE = 3 + 2 * MAX_SOURCES;

/** The newest records, past ones too, with all that they refer to. For the operator, whatever the audience. */
export async function readGraph(
  session: Session,
  focus: Pick<RecordFilter, "speaker" | "conversation">,
): Promise<Graph> {
  const drawing = new Drawing();
  const heirs = new Map<number, number | null>();
  const cut = { records: false, sources: false };
  const ids = await recordIds(session, { ...focus, past: true }, MAX_NODES);
  while (ids.length > 0 && !cut.records) {
    for (const record of await readBatch(session, ids.splice(0, BATCH))) {
      cut.records = drawing.nodes.length + ROOM_FOR_ONE > MAX_NODES;
      if (cut.records) break;
      cut.sources ||= record.sources.length > MAX_SOURCES;
      heirs.set(draw(drawing, record), record.supersededBy);
    }
  }
  for (const [place, heir] of heirs) drawing.join(place, "superseded_by", drawing.find("record", `r${heir}`));
  for (const [place, node] of drawing.nodes.entries()) {
    if (node.kind === "conversation") node.label = await placeNameOf(session, node.key);
    if (node.kind !== "person") continue;
    node.label = (await latestNameOf(session, node.key)) ?? node.label;
    for (const { speaker, at, otherAt } of await linkedWith(session, { speaker: node.key }))
      drawing.join(place, "linked", drawing.find("person", speaker), Math.max(at, otherAt));
  }
  return { nodes: drawing.nodes, edges: drawing.edges, cut };
}

/** Returns the record's place. */
function draw(drawing: Drawing, record: Drawn): number {
  const { id, conversation, subject, text, createdAt: at, endedAt } = record;
  const label = prefixOf(text, LABEL_LENGTH) + (text.length > LABEL_LENGTH ? "…" : "");
  const self = drawing.add({ kind: "record", key: `r${id}`, label, at, endedAt: endedAt ?? undefined });
  drawing.join(self, "learned_in", drawing.add({ kind: "conversation", key: conversation, label: null, at }));
  if (subject) drawing.join(self, "about", drawing.add({ kind: "person", key: subject, label: null, at }));
  for (const { message, speaker, name, at: saidAt } of record.sources.slice(0, MAX_SOURCES)) {
    const said = { label: name, at: Math.min(saidAt ?? at, at) };
    const isNew = drawing.find("source", `m${message}`) === undefined;
    const source = drawing.add({ kind: "source", key: `m${message}`, ...said });
    const person = drawing.add({ kind: "person", key: speaker, ...said });
    drawing.join(self, "cites", source);
    if (isNew) drawing.join(source, "said_by", person);
  }
  return self;
}
