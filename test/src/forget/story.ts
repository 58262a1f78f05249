import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Vault } from "../../../adapters/vault/vault.js";
import { verbatim } from "../../../src/base/text.js";
import { tablesOf } from "../../../src/store/copy.js";
import { endpoint } from "../../support/stand-ins.js";
import { startWorld, type World } from "../../support/world.js";
import { plug, withCommand } from "../features/plugins/rig.js";
import { AUDIO, equip } from "../features/speech/rig.js";

export const OWNER = 30001;
export const USERS = [20001, 20002, 20003];
const SECRETS = /(?:plum|pear|fig|kiwi)\d+x/g;

const NOTES = withCommand("note", ({ speakerStorage, argument }) => {
  speakerStorage.set("note", argument);
  return `记下了 ${argument}`;
});

export const secretsIn = (text: string): string[] => [...new Set(text.match(SECRETS))];

/** A world whose model repeats what it is shown wherever it can, and the record of what must be gone from it. */
export class Story {
  world: World;
  /** `plum`s are people's words, `pear`s a record's own, and `fig`s the persona's. A `kiwi` names a sticker, and is never repeated. */
  readonly secrets = new Map<string, { user: number; conversation: string | null }>();
  readonly gone = new Set<string>();
  /** Said again by a line of the persona's that a restore has cut off from its turn. */
  readonly untraceable = new Set<string>();
  readonly filled = new Set<string>();
  /** The platform's history, and how far our clock is ahead of the platform's. */
  readonly history = [];
  skew = 0;
  #count = 0;
  readonly #replies = new Map<string, object>();

  constructor(readonly random: () => number) {}

  pick = <T>(items: readonly T[]): T => items[Math.floor(this.random() * items.length)];

  secretOf = (user: number, conversation: string | null, kind = "plum"): string => {
    const secret = `${kind}${++this.#count}x`;
    this.secrets.set(secret, { user, conversation });
    return secret;
  };

  async open() {
    const senses = {
      download: async (url) => ({ bytes: Buffer.from(`GIF89a${url}`) }),
      vision: {
        endpoint: endpoint("eyes"),
        interpret: async ({ bytes }) => ({ status: 200, usage: null, text: `图里是 ${secretsIn(String(bytes))}` }),
      },
    };
    const soft = { endpoint: endpoint("tts"), timeoutMs: 30_000, say: async () => ({ status: 200, audio: AUDIO }) };
    const settings = {
      owners: [OWNER],
      qq: { chattiness: 0, friendRequests: "operator" },
      turn: { historyMessages: 6 },
      memory: { groupsInPrivate: true },
      budget: { turnsPerPersonPerHour: null, tokensPerDay: null },
      tools: { visitor: ["memory.search", "diary.read"] },
    };
    this.world = await startWorld(settings, (world) => {
      const [start, connector] = [world.start.bind(world), world.qq.connector.bind(world.qq)];
      world.start = async () =>
        start({ features: await plug(world, [NOTES]), senses, voices: { presets: new Map([["soft", soft]]) } });
      world.qq.connector = () => Object.assign(connector(), { takes: ["voice", "sticker"] });
      world.qq.findMember = async () => ({});
      const limits = {
        waitSeconds: 20,
        maxMegabytes: 1,
        perMessage: 4,
        perSpeakerPerDay: 99,
        perDay: 99,
        stickersPerDay: 99,
      };
      world.settings.senses = { sees: true, ...limits };
    });
    await equip(this.world, { minIntervalSeconds: 0 });
    this.world.settings.stickers.perGroup = 40;
    this.world.model.script = this.answer;
    this.world.model.remember = ({ prompt }) => this.noteFilled().then(() => this.#remember(prompt));
  }

  /** For the first turn that is shown this secret, which a timer's turn may overtake. */
  replyTo(secret: string, answer: object) {
    this.#replies.set(secret, answer);
  }

  answer = ({ prompt, turn }) => {
    for (const [secret, reply] of this.#replies)
      if (prompt.includes(secret) && this.#replies.delete(secret)) return reply;
    const seen = secretsIn(prompt).filter((it) => !it.startsWith("kiwi"));
    const some = () => `想起 ${seen.filter(() => this.random() < 0.25).join(" ")} 了`;
    const maybe = (fields) => (this.random() < 0.4 ? fields : {});
    return {
      ...(turn !== "self" && {
        say: [`${some()} fig${++this.#count}x`],
        replyPlan: { action: "reply", reason: some() },
      }),
      ...maybe({ nextCheckAt: "+20m", note: some() }),
      ...maybe({ retrievePlan: { query: some() } }),
      ...maybe({ diary: `日记：${some()}，记完了` }),
      ...maybe({ observe: `便签 ${some()}` }),
      ...maybe({
        feelings: USERS.filter((user) => prompt.includes(`qq:${user}`)).map((user) => ({
          target: `qq:${user}`,
          value: 1,
          reason: some(),
        })),
      }),
    };
  };

  #remember(prompt) {
    if (prompt.includes('{"patterns"')) {
      const members = [...prompt.matchAll(/^([a-z]+\d+) .*"$/gm)].map(([, ref]) => ref);
      return { patterns: [{ text: `总说 ${secretsIn(prompt).join(" ")}`.slice(0, 200), topic: "日常", members }] };
    }
    const lines = [...prompt.matchAll(/^\W?(m\d+)\b.*plum.*$/gm)].slice(-4);
    return {
      entries: lines.map(([line, id]) => ({
        document: "memory",
        text: `${secretsIn(line).join(" ")} pear${++this.#count}x`,
        sourceIds: [id],
      })),
    };
  }

  platformNow() {
    return this.world.clock.now() - this.skew;
  }

  async hear(kind, user, words, more = {}) {
    await this.world.pass(1000);
    const message = this.world.message(kind, kind === "group" ? 500 : user, user, words, {
      name: "某人",
      sentAt: this.platformNow(),
      ...more,
    });
    this.history.push(message);
    return this.world.hear(message);
  }

  async talk(kind, user, more = {}) {
    const secret = this.secretOf(user, kind === "group" ? "qq:group:500" : `qq:private:${user}`);
    return { ...(await this.hear(kind, user, `暗号 ${secret}`, { mention: kind === "group", ...more })), secret };
  }

  /** Sends go through, or are in doubt and were lost, or are in doubt and echo now or later. Returns the later echoes. */
  unsteady() {
    const { qq } = this.world;
    const echoes = [];
    const fate = ({ chat, text, platformId }) => {
      const how = this.pick(["sent", "sent", "sent", "lost", "late", "early"]);
      const echo = { chat, platformId, sentAt: this.platformNow(), segments: [{ kind: "text", text }], isOwn: true };
      if (how !== "lost") this.history.push(echo);
      if (how === "late") echoes.push(echo);
      const outcome = how === "sent" ? undefined : { kind: "unknown", reason: verbatim("no answer") };
      return how === "early" ? qq.events.echo(echo).then(() => outcome) : outcome;
    };
    return { echoes, fate };
  }

  async noteFilled(db = this.world.store.db) {
    for (const { name } of await tablesOf(db))
      if (!this.filled.has(name) && (await db.selectFrom(name).selectAll().limit(1).execute()).length > 0)
        this.filled.add(name);
  }

  /** Waits for the erasure to end, and then looks everywhere. */
  async forgot(secrets: readonly string[]) {
    for (const secret of secrets) if (!this.untraceable.has(secret)) this.gone.add(secret);
    const isErasing = async () => (await this.world.rows("marks")).length > 0;
    for (let waited = 0; waited < 40 && (await isErasing()); waited++)
      await this.world.live(waited < 5 ? 1000 : 60_000);
    await this.check();
  }

  /** Every table and every file of the vault, by name. */
  async contents(): Promise<[string, string][]> {
    const { world } = this;
    const root = join(world.place.folder, "vault");
    await new Vault(root, world.engine).syncAll();
    const files = statSync(root, { throwIfNoEntry: false })
      ? readdirSync(root, { recursive: true, encoding: "utf8" })
      : [];
    const all: [string, string][] = files.map((file) => [
      file,
      statSync(join(root, file)).isFile() ? readFileSync(join(root, file), "utf8") : file,
    ]);
    for (const name of ["search", ...(await tablesOf(world.store.db)).map(({ name }) => name)])
      for (const row of await world.rows(name)) all.push([name, JSON.stringify(row)]);
    return all;
  }

  #checkedCalls = 0;
  #wasGone = new Set<string>();

  async check() {
    const { calls } = this.world.model;
    const prompts = calls.slice(this.#checkedCalls).map(({ prompt }) => prompt);
    expect(
      secretsIn(prompts.join()).filter((it) => this.#wasGone.has(it)),
      "in a later prompt",
    ).toEqual([]);
    const left = (await this.contents()).flatMap(([where, text]) =>
      secretsIn(text)
        .filter((it) => this.gone.has(it))
        .map((it) => `${it} in ${where}: ${text.slice(0, 600)}`),
    );
    expect(left).toEqual([]);
    this.#checkedCalls = calls.length;
    this.#wasGone = new Set(this.gone);
  }
}
