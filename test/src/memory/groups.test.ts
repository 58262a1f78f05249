import { expect, it } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../../src/base/clock.js";
import { link } from "../../../src/chat/people.js";
import { forget } from "../../../src/forget/forget.js";
import { importMessages } from "../../../src/inbox/import.js";
import { authorRecord, correct } from "../../../src/memory/authoring.js";
import { addRecord } from "../../../src/memory/changes.js";
import { presence } from "../../../src/store/migrations/022-presence.js";
import { say } from "../../simulators/model.js";
import { onEachDatabase } from "../../support/databases.js";
import { endpoint, later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const ON = { memory: { groupsInPrivate: true }, qq: { chattiness: 0 } };
const GROUP = "qq:group:500";
const marksIn = (text) => [...new Set(String(text).match(/\bzq\w+/g))].sort();

/** Speaker 1 is the member who asks in private, and 2 talks in the group. */
async function start(settings = {}) {
  const world = await startWorld({ ...ON, ...settings });
  const talk = async (user, words, options = {}, group = 500) => {
    const heard = await world.group(group, user, words, options);
    await world.pass(SECOND);
    return heard;
  };
  const tell = (mark, group = 500) => talk(2, `花市 ${mark}`, {}, group);
  const found = async (conversation = "qq:private:1") => marksIn(await world.search(conversation, "花市"));
  const ask = async (words = "花市几点") => {
    await world.private(1, `${words} ${world.model.calls.length}`); // the same words again would pass for a bot's
    return marksIn(world.model.last.prompt);
  };
  const record = (text, ...heard) =>
    world.engine.run((tx) =>
      addRecord(
        tx,
        { conversation: GROUP, document: "memory", text: `花市 ${text}` },
        heard.map(({ message, speaker }) => ({ message, speaker: speaker.id })),
      ),
    );
  await world.private(1, "在吗");
  await world.pass(SECOND);
  return { world, talk, tell, found, ask, record };
}

onEachDatabase(() => {
  it("recalls a group from the first message to the last, neighbours included, and names it", async () => {
    const { world, talk, tell, found, ask } = await start();
    await tell("zqbefore");
    await talk(2, "zqneighbour");
    await talk(1, "花市我也去", { chatTitle: "花友会" });
    await tell("zqduring");
    await talk(1, "花市见");
    await tell("zqafter");
    await tell("zqelsewhere", 501);
    expect(await ask()).toEqual(["zqduring"]);
    expect(world.model.last.prompt).toMatch(/zqduring.*qq:group:500 "花友会"/);
    expect(await found()).toEqual(["zqduring"]);
    await talk(1, "大家好", {}, 501);
    expect(await found("qq:group:501")).toEqual(["zqelsewhere"]);

    await world.restart({ ...ON, qq: { groups: { deny: ["500"] } } });
    expect(await found()).toEqual([]);
    await world.restart({});
    expect(await found()).toEqual([]);
  });

  it("is not crowded out by better matches that lie outside", async () => {
    const { world, talk, ask, record } = await start();
    const early = await talk(2, "早");
    await record("zqrecord", await talk(1, "来了"));
    await talk(2, "花市 zqline");
    await talk(1, "好");
    for (let n = 0; n < 30; n++) {
      await record(`几点 ${n}`, early);
      await world.group(500, 2, `花市几点 ${n}`);
    }
    expect(await ask()).toEqual(["zqline", "zqrecord"]);
  });

  it("leaves live rooms out, and follows a link", async () => {
    const { world, talk, tell, found } = await start();
    for (const user of [1, 2, 1]) await world.hear(world.message("live", 9, user, "花市 zqlive"));
    await talk(3, "来了");
    await tell("zqlinked");
    await talk(3, "走了");
    expect(await found()).toEqual([]);
    await world.engine.run((tx) => link(tx, "qq:1", "qq:3"));
    expect(await found()).toEqual(["zqlinked"]);
  });

  it("shows the latest exchanges there, which no word would find", async () => {
    const { world, talk, ask } = await start();
    world.qq.findMember = async () => ({});
    world.model.next(say("zqanswer"));
    await talk(1, "zqquestion", { mention: true });
    await world.skip(HOUR + MINUTE);
    expect(await ask("你刚才说啥来着")).toEqual(["zqanswer", "zqquestion"]);
    await world.skip(DAY);
    expect(await ask("你刚才说啥来着")).toEqual([]);
  });

  it("reaches as far as a lookup that finds them, and asks sparingly", async () => {
    const { world, talk, tell, ask } = await start();
    const answers = [{}, null, {}];
    world.qq.findMember = async () => answers.shift();
    await talk(1, "来了");
    await tell("zq1");
    expect(await ask()).toEqual(["zq1"]);
    await world.skip(MINUTE);
    await ask(); // nothing has been said there since
    expect(answers).toHaveLength(2);
    await tell("zq2");
    expect(await ask()).toEqual(["zq1"]);
    await world.skip(MINUTE);
    expect(await ask()).toEqual(["zq1"]);
    await world.skip(10 * MINUTE);
    expect(await ask()).toEqual(["zq1", "zq2"]);
  });

  it("waits only briefly for a lookup, which proves no more than the time of asking", async () => {
    const { world, talk, tell, found } = await start();
    const answer = later<object>();
    world.qq.findMember = () => answer;
    await talk(1, "来了");
    await tell("zqasked");
    await world.private(1, "花市几点");
    expect(world.qq.texts).toHaveLength(1);
    await world.pass(1500);
    expect(world.qq.texts).toHaveLength(2);
    await tell("zqmeanwhile");
    answer.give({});
    await world.settle();
    expect(await found()).toEqual(["zqasked"]);
  });

  it.each(["left", "joined", "lookup"])("does not bridge an absence that is known by %s", async (sign) => {
    const { world, talk, tell, ask, found } = await start();
    await talk(1, "来了");
    await tell("zqfirst");
    await world.group(500, 1, "走了");
    if (sign === "left") await world.notice(500, 1, "left");
    await world.pass(SECOND);
    await tell("zqaway");
    const joinedAt = world.clock.now();
    if (sign === "joined") await world.notice(500, 1, "joined");
    await talk(1, "又来了");
    await tell("zqsecond");
    world.qq.findMember = async () => (sign === "lookup" ? { joinedAt } : {});
    expect(await ask()).not.toContain("zqaway");
    expect(await found()).toEqual(["zqfirst", "zqsecond"]);
  });

  it("takes imported history as proof, on its own side of a join", async () => {
    const { world, talk, found } = await start();
    const then = world.clock.now() - DAY;
    await world.notice(500, 1, "joined");
    await talk(1, "来了");
    const lines = [
      [2, "zqa"],
      [1, ""],
      [2, "zqb"],
      [1, ""],
      [2, "zqc"],
    ].map(([user, mark], n) => ({
      ...{ connector: "qq", chat: { kind: "group", peer: "500" }, id: `old${n}`, at: then + n * MINUTE },
      ...{ speaker: { id: `qq:${user}`, name: "某人" }, text: `花市 ${mark}` },
    }));
    await world.engine.run((tx) => importMessages(tx, [lines as never], false));
    expect(await found()).toEqual(["zqb"]);
  });

  it("counts a record only if all its sources lie inside, even once they have expired", async () => {
    const { world, talk, found, record } = await start();
    const early = await talk(2, "早");
    await talk(1, "来了");
    const inside = await talk(2, "花市开了");
    await talk(1, "好");
    await record("zqinside", inside);
    await record("zqstraddles", early, inside);
    await record("zqsourceless");
    const wrong = await record("旧的", inside);
    await world.engine.run(async (tx) => {
      await correct(tx, wrong, { text: "花市 zqcorrected" });
      await authorRecord(tx, { conversation: GROUP, document: "memory", text: "花市 zqauthored" });
    });
    expect(await found()).toEqual(["zqinside"]);
    await world.skip(31 * DAY);
    expect((await world.rows("messages")).filter(({ conversation }) => conversation === GROUP)).toEqual([]);
    await record("zqheir", inside);
    expect(await found()).toEqual(["zqheir", "zqinside"]);
  });

  it("recalls a group's records by meaning within the same bounds", async () => {
    const { world, talk, ask, record } = await start();
    const embed = async (texts) => ({ status: 200, usage: null, vectors: texts.map(() => [1, 0]) });
    world.model.embedder = () => ({ endpoint: endpoint("vectors"), embed });
    await record("zqearly", await talk(2, "早"));
    await record("zqinside", await talk(1, "来了"));
    await world.pass(SECOND);
    expect(await ask("周末干啥")).toEqual(["zqinside"]);
    expect(marksIn(await world.search("qq:private:1", "干啥"))).toEqual(["zqinside"]);
  });

  it("lets the tools read within the same bounds, and nothing change the group's records", async () => {
    const { world, talk, tell, record } = await start({ tools: { visitor: ["*"] } });
    const early = await tell("zqearly");
    await talk(1, "来了");
    const inside = await tell("zqline");
    await talk(1, "好");
    const { id } = await record("zqrecord", inside);
    const before = await world.rows("records");
    const read = (it) => ({ name: "memory.read", arguments: { id: it } });
    const search = { name: "memory.search", arguments: { query: "花市" } };
    for (const [tool, marks] of [
      [read(`m${early.message}`), []],
      [read(`m${inside.message}`), ["zqline"]],
      [read(`r${id}`), ["zqrecord"]],
      [search, ["zqline", "zqrecord"]],
      [{ name: "memory.forget", arguments: { id: `r${id}` } }, []],
    ] as const) {
      const quote = `m${inside.message}`;
      world.model.next({ tools: [tool] }, { say: [{ text: "嗯", quote }], tend: [{ target: `r${id}`, mark: "pin" }] });
      await world.private(1, `查查 ${world.model.calls.length}`);
      await world.pass(MINUTE);
      expect(marksIn(world.model.last.prompt)).toEqual(marks);
      expect(world.model.last.prompt.includes(GROUP)).toBe(marks.length > 0);
    }
    for (const command of ["/记忆", "/记忆 花市", `/忘记 r${id}`, "/忘记 花市"]) await world.private(1, command);
    await world.pass(MINUTE);
    expect(marksIn(world.qq.texts)).toEqual([]);
    expect(world.qq.attempts.filter(({ quotes }) => quotes)).toEqual([]);
    expect(await world.rows("records")).toEqual(before);
  });

  it.each(["withdrawn", "speaker", "group"])("forgets what a private chat made of a line: %s", async (how) => {
    const { world, talk, tell, ask } = await start();
    await talk(1, "来了");
    const heard = await tell("zq7secret");
    await talk(1, "好");
    world.model.next({ ...say("他说 zq7secret"), observe: "群里说 zq7secret", nextCheckAt: "+1d", note: "zq7secret" });
    expect(await ask()).toEqual(["zq7secret"]);
    await world.learn(world.private(1, "哦"), "听说 zq7secret");
    if (how === "withdrawn") await world.recall(heard);
    else await world.engine.run((tx) => forget(tx, how === "group" ? { conversation: GROUP } : { person: "qq:2" }));
    await world.pass(10 * SECOND);
    expect(marksIn(await world.dump())).toEqual([]);
  });

  it("forgets that a person was there, even during a lookup", async () => {
    const { world, talk, tell, ask } = await start();
    const answer = later<object>();
    world.qq.findMember = () => answer;
    await talk(1, "来了");
    await tell("zqold");
    await ask();
    await world.engine.run((tx) => forget(tx, { person: "qq:1" }));
    answer.give({ joinedAt: 1 });
    await world.pass(10 * SECOND);
    expect(JSON.stringify([await world.rows("stays"), await world.rows("memberLookups")])).not.toContain('"qq:1"');
    await talk(1, "又来了");
    expect(await ask()).toEqual([]);
  });

  it("keeps no proof from a clock that ran fast", async () => {
    const { world, talk, tell, found } = await start();
    await talk(1, "来了");
    await world.skip(HOUR);
    await talk(1, "走了");
    world.clock.jump(-HOUR / 2);
    await tell("zqlater");
    expect(await found()).toEqual([]);
  });

  it("works an older home's stays out from what it holds", async () => {
    const { world, talk, tell, found } = await start();
    await tell("zqbefore");
    for (const group of [500, 501]) {
      await talk(1, "来了", {}, group);
      if (group === 501) await world.notice(group, 1, "left");
      await tell(`zq${group}`, group);
      await talk(1, "好", {}, group);
    }
    await world.engine.run(async ({ db }) => {
      for (const table of ["stays", "memberLookups"]) await db.schema.dropTable(table).execute();
      await db.schema.alterTable("recordSources").dropColumn("saidAt").execute();
      await presence(db);
    });
    expect(await found()).toEqual(["zq500"]);
  });
});

it("is told in a group, and only there, not to pry", async () => {
  const { world, talk } = await start();
  expect(world.model.last.prompt).not.toContain("私事");
  await talk(1, "你好", { mention: true });
  expect(world.model.last.prompt).toContain("私事");
});
