import { isDeepStrictEqual } from "node:util";
import { Redis } from "ioredis";
import { type CodedText, defineTexts, t } from "../src/base/index.js";

/** The oldest that BullMQ takes. */
const OLDEST_MAJOR = 5;
/** A command that Redis refuses this often between two reviews is no passing trouble. */
const REPEATED = 3;
const REVIEW_MS = 3000;

const TEXTS = defineTexts("redis.health", {
  unreachable: (code?: string) =>
    t(
      `连不上它（${code ?? "没有回应"}）。请启动它，或者改正或删掉 redisUrl。`,
      `It cannot be reached (${code ?? "no answer"}). Start it, or correct or remove redisUrl.`,
    ),
  refusesCommands: (kind: string) =>
    t(
      `它拒绝执行队列的命令（${kind}）。请改用普通的 Redis 或 Valkey，或者删掉 redisUrl。`,
      `It refuses the queue's commands (${kind}). Use a plain Redis or Valkey, or remove redisUrl.`,
    ),
  tooOld: (version: string) =>
    t(
      `它的版本太旧（${version}）。请安装 Redis 6.2 或更高版本，或者删掉 redisUrl。`,
      `Its version is too old (${version}). Install Redis 6.2 or later, or remove redisUrl.`,
    ),
  badLogin: t("它拒绝了登录。请改正 redisUrl 里的密码。", "It refused the login. Correct the password in redisUrl."),
  outOfMemory: t(
    "它的内存用完了。请调高它的 maxmemory，或者腾出一些内存。",
    "It is out of memory. Raise its maxmemory, or free some.",
  ),
  readOnly: t(
    "它是只读的从节点。请把 redisUrl 指向主节点。",
    "It is a read-only replica. Point redisUrl at the primary.",
  ),
  cannotSave: t(
    "它存不了盘，所以拒绝写入。请给它的磁盘腾出空间，或者关掉它的持久化。",
    "It takes no writes, as it cannot save to its disk. Free some space there, or turn its saving off.",
  ),
  noPermission: t(
    "它的用户权限不够。请允许该用户对以 persona- 开头的键执行所有命令。",
    "Its user lacks a permission. Allow that user all commands, on the keys that begin with persona-.",
  ),
  cluster: t(
    "它是集群。请改用单机的 Redis，或者删掉 redisUrl。",
    "It is a cluster. Use a single server, or remove redisUrl.",
  ),
});

const ADVICE: [refusal: RegExp, advice: CodedText][] = [
  [/^(WRONGPASS|NOAUTH)/, TEXTS.badLogin],
  [/\bOOM\b/, TEXTS.outOfMemory],
  [/\bREADONLY\b/, TEXTS.readOnly],
  [/\bMISCONF\b/, TEXTS.cannotSave],
  [/\bNOPERM\b/, TEXTS.noPermission],
];

const isRefusal = (error: Error): boolean => error.name === "ReplyError";

/** Never in Redis's own words, which can quote a command and its password. */
function explain(error: NodeJS.ErrnoException): CodedText {
  if (!isRefusal(error)) return TEXTS.unreachable(error.code);
  const kind = /^[A-Z]+/.exec(error.message)?.[0] ?? "ERR";
  return ADVICE.find(([refusal]) => refusal.test(error.message))?.[1] ?? TEXTS.refusesCommands(kind);
}

/** Why a Redis that answers cannot hold the queues. It tries a script that writes, as each of BullMQ's does. */
async function flawOf(redis: Redis): Promise<CodedText | null> {
  try {
    const info = await redis.info();
    const version = /^redis_version:([\d.]+)/m.exec(info)?.[1];
    if (version && Number.parseInt(version, 10) < OLDEST_MAJOR) return TEXTS.tooOld(version);
    if (/^cluster_enabled:1/m.test(info)) return TEXTS.cluster;
    await redis.eval("return redis.call('set', KEYS[1], '', 'px', 1)", 1, "persona-check");
    return null;
  } catch (error) {
    return explain(error as Error);
  }
}

/** Says when Redis stops serving the queues, with the cause and the fix, and with null when it serves them again. */
export class RedisWatch {
  #onFit: () => void = () => {};
  /** Resolves when Redis first passes the check. */
  readonly fit: Promise<void> = new Promise((resolve) => {
    this.#onFit = resolve;
  });
  readonly #redis: Redis;
  readonly #onOutage: (fix: CodedText | null) => void;
  #told: CodedText | null | undefined;
  #refusals: Error[] = [];
  #nextReview: NodeJS.Timeout | undefined;

  constructor(redis: Redis, onOutage: (fix: CodedText | null) => void) {
    this.#redis = redis;
    this.#onOutage = onOutage;
    let isDown = false;
    redis.on("error", (error) => {
      if (!isDown) this.#tell(explain(error));
      isDown = true;
    });
    redis.on("ready", () => {
      isDown = false;
      void this.#review();
    });
  }

  /** For each error of a queue or a worker. A lost connection speaks for itself. */
  note(error: Error): void {
    if (!isRefusal(error)) return;
    if (this.#refusals.length < REPEATED) this.#refusals.push(error);
    this.#reviewSoon();
  }

  async #review(): Promise<void> {
    const flaw = await flawOf(this.#redis);
    const repeated = this.#refusals.splice(0)[REPEATED - 1];
    if (this.#redis.status !== "ready") return;
    if (flaw === null) this.#onFit();
    this.#tell(flaw ?? (repeated ? explain(repeated) : null));
    if (this.#told) this.#reviewSoon();
  }

  #reviewSoon(): void {
    this.#nextReview ??= setTimeout(() => {
      this.#nextReview = undefined;
      void this.#review();
    }, REVIEW_MS).unref();
  }

  #tell(fix: CodedText | null): void {
    if (!isDeepStrictEqual(fix, this.#told)) this.#onOutage(fix);
    this.#told = fix;
  }
}

/** What is wrong with the Redis at `url`, or null if it can hold the queues. */
export async function checkRedis(url: string): Promise<CodedText | null> {
  const redis = new Redis(url, { retryStrategy: () => null, connectTimeout: 5000, commandTimeout: 5000 });
  const failed = new Promise<CodedText>((resolve) => redis.on("error", (error) => resolve(explain(error))));
  const flaw = await Promise.race([failed, flawOf(redis)]);
  redis.disconnect();
  return flaw;
}
