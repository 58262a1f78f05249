import { defineTexts, t } from "../../src/base/text.js";
import type { Acts, Connector, ConnectorEvents, Outgoing, SendOutcome } from "../../src/ports/connector.js";
import type { Completion, Embedder, Endpoint, FailureKind, ModelRequest } from "../../src/ports/model.js";
import { say } from "../simulators/model.js";

export const SELF = "qq:70001";

const TEXTS = defineTexts("stand-in", {
  loggedOut: t("已退出登录。", "Logged out."),
  logIn: t("请登录。", "Log in."),
  stopped: t("已停止", "stopped"),
  failed: (kind: FailureKind) => t("调用失败了。", `It was ${kind}.`),
  mend: t("请修好它。", "Mend it."),
});

/** A platform at the connector port. `fate` may return an outcome, a promise of one, or nothing for success. */
export class Platform {
  events: ConnectorEvents;
  attempts: (Outgoing & { at: number; platformId: string })[] = [];
  typing: string[] = [];
  fate: (outgoing: Outgoing & { platformId: string }) => SendOutcome | Promise<SendOutcome> | undefined = () =>
    undefined;
  maxTextLength = 1500;
  acts: Acts | undefined;
  account: Connector["account"];
  takeSlot: Connector["takeSlot"] = () => null;
  findMember: Connector["findMember"] = async () => null;
  /** When proof of a bubble was sought. */
  sought: { outgoing: Outgoing; after: number }[] = [];

  constructor(readonly clock) {}

  get texts() {
    return this.attempts.map(({ text }) => text);
  }

  online() {
    const account = { id: SELF, name: "阿澄" };
    return this.events.report({ state: "online", account, since: this.clock.now(), acts: this.acts });
  }

  offline() {
    return this.events.report({ state: "offline", problem: TEXTS.loggedOut, fix: TEXTS.logIn });
  }

  /** Shows the account as having said something. */
  echo({ chat, text, platformId }, more = {}) {
    return this.events.echo({
      chat,
      platformId,
      sentAt: this.clock.now(),
      segments: [{ kind: "text", text }],
      ...more,
    });
  }

  connector(): Connector {
    let stopped: (outcome: SendOutcome) => void;
    const stopping = new Promise<SendOutcome>((resolve) => {
      stopped = resolve;
    });
    return {
      id: "qq",
      account: this.account,
      maxTextLength: this.maxTextLength,
      start: (events) => {
        this.events = events;
        return this.online();
      },
      send: async (outgoing) => {
        const attempt = { ...outgoing, at: this.clock.now(), platformId: `sent-${this.attempts.length + 1}` };
        this.attempts.push(attempt);
        return (await Promise.race([this.fate(attempt), stopping])) ?? { kind: "sent", platformId: attempt.platformId };
      },
      findMember: (group, speaker) => this.findMember(group, speaker),
      takeSlot: (chat) => this.takeSlot(chat),
      seekProof: async (outgoing, at) => void this.sought.push({ outgoing, after: this.clock.now() - at }),
      typing: ({ peer }) => this.typing.push(peer),
      stop: async () => stopped({ kind: "unknown", reason: TEXTS.stopped }),
    };
  }
}

export const endpoint = (name, more = {}): Endpoint => ({
  id: name,
  name,
  maxInputTokens: 16_000,
  maxOutputTokens: 500,
  ...more,
});

class Whole {
  constructor(readonly completion: Completion) {}
}

export const failing = (kind: FailureKind, more = {}) =>
  new Whole({ status: null, usage: null, failure: { kind, problem: TEXTS.failed(kind), fix: TEXTS.mend, ...more } });

export const withUsage = (answer, usage) => new Whole({ status: 200, usage, text: JSON.stringify(answer) });

/** An answer that the test gives later. */
export function later<T = unknown>() {
  let give: (value?: T) => void;
  const answer = new Promise<T>((resolve) => {
    give = resolve;
  });
  return Object.assign(answer, { give });
}

/** A model at its port. An answer is an object, text, one of the above or a promise of any; by default "嗯", or nothing new from a self turn. */
export class ScriptedModel {
  endpoints = [endpoint("main")];
  calls: (ModelRequest & { prompt: string; at: number })[] = [];
  script: (call: ScriptedModel["calls"][number]) => unknown = () => undefined;
  /** Calls outside any turn, which `remember` answers. */
  consolidations: ScriptedModel["calls"] = [];
  remember: ScriptedModel["script"] = () => undefined;
  embedder: () => Embedder | undefined = () => undefined;
  #queued: unknown[] = [];

  constructor(readonly clock) {}

  get selfTurns() {
    return this.calls.filter(({ turn }) => turn === "self");
  }

  get last() {
    return this.calls.at(-1);
  }

  next(...answers) {
    this.#queued.push(...answers);
  }

  route = () => this.endpoints;

  complete = async (request: ModelRequest): Promise<Completion> => {
    const call = {
      ...request,
      at: this.clock.now(),
      prompt: request.messages.map(({ content }) => content).join("\n"),
    };
    (call.turn ? this.calls : this.consolidations).push(call);
    const aborted = new Promise((done) => request.signal.addEventListener("abort", () => done(failing("broken"))));
    const usual = call.turn === "self" ? {} : call.turn ? say("嗯") : { entries: [] };
    const answer =
      (await Promise.race([call.turn ? (this.#queued.shift() ?? this.script(call)) : this.remember(call), aborted])) ??
      usual;
    if (answer instanceof Whole) return answer.completion;
    const usage = { raw: { total_tokens: 1000 }, input: 900, cachedInput: null, output: 100 };
    return { status: 200, usage, text: typeof answer === "string" ? answer : JSON.stringify(answer) };
  };
}
