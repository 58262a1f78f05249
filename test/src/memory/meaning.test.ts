import { expect, it } from "vitest";
import { forget } from "../../../src/forget/forget.js";
import { addRecord, setPromoted } from "../../../src/memory/changes.js";
import { storeEmbedding } from "../../../src/memory/embeddings.js";
import { likenessTo, signatureOf, similarityOf, storeVector, toVector } from "../../../src/memory/vectors.js";
import { onEachDatabase } from "../../support/databases.js";
import { endpoint } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const GROUP = "qq:group:500";
const [PETS, DOGS, OTHER] = [
  [1, 0, 0],
  [1, 1, 0],
  [0, 0, 1],
];

/** A world whose embedder knows pets from all else, and the texts that it has been paid for. */
async function startEmbedding(name = "vectors") {
  const world = await startWorld({ qq: { chattiness: 0 } });
  const paid: string[] = [];
  const use = (name: string) => {
    world.model.embedder = () => ({
      endpoint: endpoint(name, { maxOutputTokens: 0 }),
      async embed(texts) {
        paid.push(...texts);
        return { status: 200, usage: null, vectors: texts.map((text) => (/猫|宠物/.test(text) ? PETS : OTHER)) };
      },
    });
  };
  use(name);
  await world.group(500, 1, "大家好");
  return { world, paid, use };
}

async function plant(tx, text: string, numbers: number[], fields = {}) {
  const record = await addRecord(tx, { conversation: GROUP, document: "memory", text, ...fields }, []);
  await storeEmbedding(tx, record.id, { model: "vectors", vector: toVector(numbers) });
  return record;
}

onEachDatabase(() => {
  it("recalls the oldest of many records by its meaning, until it is forgotten", async () => {
    const { world } = await startEmbedding();
    await world.engine.run(async (tx) => {
      await plant(tx, "有只橘猫", PETS);
      for (let n = 0; n < 600; n++) await plant(tx, `琐事${n}`, OTHER);
    });
    await world.group(500, 3, "小满 聊聊宠物");
    expect(world.model.last.prompt).toContain("有只橘猫");
    await world.command((tx) => forget(tx, { record: 1 }));
    expect(await world.search(GROUP, "宠物", { messages: false })).toEqual([]);
    expect(await world.dump()).not.toContain(signatureOf(toVector(PETS)));
  });

  it("looks past nearer records that may not be shown, and finds what is promoted", async () => {
    const { world } = await startEmbedding();
    await world.private(1, "你好");
    await world.engine.run(async (tx) => {
      for (let n = 0; n < 250; n++)
        await plant(tx, `秘密${n}`, PETS, { conversation: "qq:private:2", subject: "qq:1" });
      await plant(tx, "养了狗", DOGS, { subject: "qq:1" });
      await plant(tx, "别人的狗", DOGS, { subject: "qq:3" });
      await setPromoted(tx, await plant(tx, "公开的狗", DOGS), 1);
    });
    expect((await world.search("qq:private:1", "宠物")).sort()).toEqual(["公开的狗", "养了狗"]);
  });

  it.each(["a turn", "a search"])("gives %s an older format's vectors without paying for them", async (asker) => {
    const { world, paid } = await startEmbedding();
    await world.engine.run(async (tx) => {
      for (let n = 0; n < 150; n++)
        await addRecord(tx, { conversation: GROUP, document: "memory", text: `琐事${n}` }, []);
      await addRecord(tx, { conversation: GROUP, document: "memory", text: "有只橘猫" }, []);
      for (let n = 0; n < 50; n++)
        await addRecord(tx, { conversation: GROUP, document: "memory", text: `杂事${n}` }, []);
      const records = tx.db.updateTable("records");
      await records.set({ embeddedBy: "vectors", embedding: storeVector(toVector(OTHER)) }).execute();
      await records
        .set({ embedding: storeVector(toVector(PETS)) })
        .where("id", "=", 151)
        .execute();
      await tx.db.deleteFrom("work").where("kind", "=", "embed").execute();
    });
    if (asker === "a search") expect(await world.search(GROUP, "宠物")).toEqual(["有只橘猫"]);
    else {
      await world.restart();
      await world.pass(1000);
      await world.group(500, 3, "小满 宠物");
      expect(world.model.last.prompt).toContain("有只橘猫");
    }
    expect(paid).toEqual([expect.stringContaining("宠物")]);
  });

  it.each(["a", "z"])("embeds each record again, once, when the model changes to %s", async (name) => {
    const { world, paid, use } = await startEmbedding();
    await world.engine.run((tx) => plant(tx, "有只橘猫", OTHER));
    await world.settle();
    use(name);
    await world.restart();
    await world.pass(1000);
    expect([await world.search(GROUP, "宠物"), paid]).toEqual([["有只橘猫"], ["有只橘猫", "宠物"]]);
  });
});

it.each([64, 768, 1024, 3072])("shortlists the nearest of vectors of %i dimensions that are all alike", (length) => {
  let seed = 7;
  const random = () => {
    seed = (seed * 16_807) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  // Every coordinate is positive, so their own signs would say nothing.
  const [query, ...others] = Array.from({ length: 500 }, () => toVector(Array.from({ length }, random)));
  const near = toVector([...query].map((it, at) => it + others[0][at]));
  expect(similarityOf(query, others[1])).toBeGreaterThan(0.6);
  const likeness = likenessTo(query);
  const better = others.filter((it) => likeness(signatureOf(it)) >= likeness(signatureOf(near)));
  expect(better).toEqual([]);
});

it("keeps the signature that stores already hold", () => {
  expect(
    signatureOf(toVector(Array.from({ length: 768 }, (_, at) => Math.sin(at)))).slice(0, 32),
  ).toMatchInlineSnapshot(`"A47zHA35OVYspkOSVfEI9bOiU0n6f08/"`);
});
