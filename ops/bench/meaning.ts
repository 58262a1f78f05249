import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { configSchema } from "../../config/schema.js";
import { addRecord, meaningIn, similarityOf, storeEmbedding, toVector, type Vector } from "../../src/memory/index.js";
import { engineOf, openHome } from "../home/home.js";
import { sentence } from "./memory.js";
import { percentile } from "./rig.js";
import { POSTGRES, withDatabase } from "./servers.js";

const RECORDS = 20_000;
const DIMENSIONS = 1024;
const TOPICS = 200;
const SAMPLES = 100;
const WANTED = 10;
const [conversation, model] = ["qq:group:1", "vectors"];

const noise = (): number[] => Array.from({ length: DIMENSIONS }, () => Math.random() - Math.random());

/** Made-up vectors with a model's usual spread: a similarity of about 0.4 between any two, and 0.6 within a topic. */
function vectorMaker(): () => Vector {
  const [common, topics] = [noise(), Array.from({ length: TOPICS }, noise)];
  return () => {
    const topic = topics[Math.floor(TOPICS * Math.random())] ?? [];
    return toVector(noise().map((own, at) => own + (common[at] ?? 0) + 0.7 * (topic[at] ?? 0)));
  };
}

async function timeSearch(folder: string, databaseUrl?: string): Promise<object> {
  mkdirSync(folder);
  const home = await openHome(folder, configSchema.parse({ databaseUrl }));
  const [engine, newVector] = [engineOf(home), vectorMaker()];
  const stored: { id: number; vector: Vector }[] = [];
  while (stored.length < RECORDS)
    await engine.run(async (tx) => {
      for (const vector of Array.from({ length: 100 }, newVector)) {
        const { id } = await addRecord(tx, { conversation, document: "memory", text: sentence() }, []);
        await storeEmbedding(tx, id, { model, vector });
        stored.push({ id, vector });
      }
    });

  const audience = { conversations: [conversation], speakers: [], seesPromoted: true, isOpen: false };
  const times: number[] = [];
  let found = 0;
  for (const query of Array.from({ length: SAMPLES }, newVector)) {
    const began = performance.now();
    const { nearest } = await meaningIn(home.store, audience, { model, vector: query }, WANTED);
    times.push(performance.now() - began);
    const exact = stored.map(({ id, vector }) => ({ id, similarity: similarityOf(query, vector) }));
    exact.sort((a, b) => b.similarity - a.similarity);
    found += exact.slice(0, WANTED).filter(({ id }) => nearest.includes(id)).length;
  }
  await home.store.close();
  return {
    store: databaseUrl ? "PostgreSQL" : "SQLite",
    records: RECORDS,
    "p50 ms": percentile(times, 0.5),
    "p99 ms": percentile(times, 0.99),
    "% of the true nearest": (100 * found) / (SAMPLES * WANTED),
  };
}

/** Recall by meaning in one large audience, checked against comparing every vector. */
export async function benchMeaning(parent: string): Promise<object[]> {
  const rows = [await timeSearch(join(parent, "sqlite"))];
  if (POSTGRES) rows.push(await withDatabase(POSTGRES, (url) => timeSearch(join(parent, "postgres"), url)));
  return rows;
}
