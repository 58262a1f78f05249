import { MINUTE } from "../../../src/base/clock.js";
import { suggestLink } from "../../../src/chat/people.js";
import { startBuild } from "../../../src/features/persona-model/builds.js";
import { learnSticker } from "../../../src/features/stickers/learn.js";
import { postEvent } from "../../../src/features/tasks/mailbox.js";
import { addRecord } from "../../../src/memory/changes.js";
import { say } from "../../simulators/model.js";
import { later } from "../../support/stand-ins.js";
import { OWNER, type Story } from "./story.js";

/**
 * Each plants a secret of `user`'s in the data of one feature, or of one part of the core. A new personal table needs a
 * step here, or the property test fails for finding it empty.
 */
export const PLANTS: Record<string, (story: Story, user: number) => Promise<unknown>> = {
  async senses(story, user) {
    const url = `https://a.invalid/${story.secretOf(user, `qq:private:${user}`)}`;
    await story.hear("private", user, [{ kind: "media", media: "image" }], { attachments: [{ segment: 0, url }] });
    await story.world.pass(3000);
  },
  async stickers(story, user) {
    const caption = story.secretOf(user, "qq:group:500", "kiwi");
    for (const each of [user, OWNER]) {
      const heard = await story.hear("group", each, [{ kind: "media", media: "sticker" }]);
      const seen = { ...heard, speaker: `qq:${each}`, isSticker: true, hash: `h${caption.slice(4)}`, caption };
      await story.world.engine.run((tx) => learnSticker(tx, { ...seen, type: "image/gif", bytes: Buffer.from("GIF") }));
    }
  },
  requests({ world, secretOf }, user) {
    const comment = secretOf(user, null);
    const request = { kind: "friend", peer: String(user), speaker: `qq:${user}`, comment, key: comment, handle: "h" };
    return world.qq.events.request(request);
  },
  async tasks(story) {
    await story.hear("private", OWNER, `/task 查一下 ${story.secretOf(OWNER, `qq:private:${OWNER}`)}`);
    const event = {
      kind: "task",
      conversation: `qq:private:${OWNER}`,
      text: story.secretOf(OWNER, `qq:private:${OWNER}`),
    } as const;
    await story.world.engine.run(async (tx) => {
      await postEvent(tx, event);
      await story.noteFilled(tx.db);
    });
  },
  async personaModel({ world, secretOf }, user) {
    for (const days of [1, 2]) {
      const record = {
        conversation: "qq:group:500",
        document: "memory",
        subject: `qq:${user}`,
        text: secretOf(user, "qq:group:500"),
      } as const;
      await world.engine.run((tx) => addRecord(tx, { ...record, createdAt: tx.now - days * 864e5 }, []));
    }
    await world.engine.run(startBuild);
    await world.pass(2000);
  },
  async speech(story, user) {
    const secret = story.secretOf(user, `qq:private:${user}`);
    story.replyTo(secret, say({ text: `你说 ${secret}`, voice: true }));
    story.world.qq.fate = () => story.noteFilled().then(() => undefined);
    await story.hear("private", user, `听好 ${secret}`);
  },
  async feelings(story, user) {
    const secret = story.secretOf(user, `qq:private:${user}`);
    story.replyTo(secret, {
      ...say("嗯"),
      diary: secret,
      feelings: [{ target: `qq:${user}`, value: 2, reason: secret }],
    });
    await story.hear("private", user, `听好 ${secret}`);
  },
  async reminders(story, user) {
    const secret = story.secretOf(user, "qq:group:500");
    story.replyTo(secret, { ...say("好"), remind: [{ at: "+2s", text: `该 ${secret} 了`, every: "day" }] });
    await story.hear("group", user, `提醒我 ${secret}`, { mention: true });
    await story.world.pass(3000);
    await story.hear("private", user, "/提醒");
  },
  async tools(story, user) {
    story.world.model.next({
      tools: [
        { name: "memory.search", arguments: { query: "plum" } },
        { name: "diary.read", arguments: {} },
      ],
    });
    await story.talk("private", user);
  },
  async groupsInPrivate(story, user) {
    await story.talk("group", user);
    await story.talk("group", OWNER);
    await story.world.live(MINUTE);
    const question = story.secretOf(user, `qq:private:${user}`);
    await story.hear("private", user, `群里的暗号 ${question}`);
  },
  async links(story, user) {
    await story.hear("private", user, "/link");
    await story.world.engine.run(async (tx) => {
      await suggestLink(tx, `qq:${user}`, `qq:${OWNER}`);
      await tx.db
        .insertInto("links")
        .values({ speaker: `qq:${user}`, person: "p", at: tx.now })
        .onConflict((it) => it.doNothing())
        .execute();
      await story.noteFilled(tx.db);
      await tx.db.deleteFrom("links").execute();
    });
  },
  plugins(story, user) {
    return story.hear("group", user, `/note ${story.secretOf(user, "qq:group:500")}`);
  },
  async catchUp({ world }, user) {
    const chat = { kind: "private", peer: String(user) } as const;
    await world.qq.events.gap(chat, world.clock.now() - 2000, world.clock.now());
    await world.qq.events.withdraw(chat, "never-heard");
  },
  async withdrawalDuringACall(story, user) {
    const [heard, answer] = [await story.talk("group", user), later()];
    story.world.model.next(answer);
    await story.talk("group", OWNER);
    await story.world.recall(heard);
    await story.noteFilled();
    answer.give(story.answer(story.world.model.last));
    await story.forgot([heard.secret]);
  },
};
