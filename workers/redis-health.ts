import { Redis } from "ioredis";

/** The oldest that BullMQ takes. */
const OLDEST_MAJOR = 5;
/** A command that Redis refuses this often between two reviews is no passing trouble. */
const REPEATED = 3;
const REVIEW_MS = 3000;

const ADVICE: [refusal: RegExp, advice: string][] = [
  [/^(WRONGPASS|NOAUTH)/, "It refused the login. Correct the password in redisUrl."],
  [/\bOOM\b/, "It is out of memory. Raise its maxmemory, or free some."],
  [/\bREADONLY\b/, "It is a read-only replica. Point redisUrl at the primary."],
  [/\bMISCONF\b/, "It takes no writes, as it cannot save to its disk. Free some space there, or turn its saving off."],
  [/\bNOPERM\b/, "Its user lacks a permission. Allow that user all commands, on the keys that begin with persona-."],
];

const isRefusal = (error: Error): boolean => error.name === "ReplyError";

/** Never in Redis's own words, which can quote a command and its password. */
function explain(error: NodeJS.ErrnoException): string {
  if (!isRefusal(error))
    return `It cannot be reached (${error.code ?? "no answer"}). Start it, or correct or remove redisUrl.`;
  const kind = /^[A-Z]+/.exec(error.message)?.[0] ?? "ERR";
  return (
    ADVICE.find(([refusal]) => refusal.test(error.message))?.[1] ??
    `It refuses the queue's commands (${kind}). Use a plain Redis or Valkey, or remove redisUrl.`
  );
}

/** Why a Redis that answers cannot hold the queues. It tries a script that writes, as each of BullMQ's does. */
async function flawOf(redis: Redis): Promise<string | null> {
  try {
    const info = await redis.info();
    const version = /^redis_version:([\d.]+)/m.exec(info)?.[1];
    if (version && Number.parseInt(version, 10) < OLDEST_MAJOR)
      return `Its version is too old (${version}). Install Redis 6.2 or later, or remove redisUrl.`;
    if (/^cluster_enabled:1/m.test(info)) return "It is a cluster. Use a single server, or remove redisUrl.";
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
  readonly #onOutage: (fix: string | null) => void;
  #told: string | null | undefined;
  #refusals: Error[] = [];
  #nextReview: NodeJS.Timeout | undefined;

  constructor(redis: Redis, onOutage: (fix: string | null) => void) {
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

  #tell(fix: string | null): void {
    if (fix !== this.#told) this.#onOutage(fix);
    this.#told = fix;
  }
}

/** What is wrong with the Redis at `url`, or null if it can hold the queues. */
export async function checkRedis(url: string): Promise<string | null> {
  const redis = new Redis(url, { retryStrategy: () => null, connectTimeout: 5000, commandTimeout: 5000 });
  const failed = new Promise<string>((resolve) => redis.on("error", (error) => resolve(explain(error))));
  const flaw = await Promise.race([failed, flawOf(redis)]);
  redis.disconnect();
  return flaw;
}
