import { MINUTE, Recent } from "../../src/base/index.js";
import type { Chat, Outgoing, SendOutcome } from "../../src/ports/index.js";
import { chatKey } from "../connector-kit.js";
import type { Api } from "./api.js";
import type { Backlog } from "./backlog.js";
import type { Context } from "./context.js";
import { encodeSend, encodeUpload } from "./encode.js";
import { openidOf } from "./fields.js";
import { judgeSend, judgeUpload } from "./outcome.js";
import type { Permissions } from "./permissions.js";
import type { Quotes } from "./quotes.js";
import { REASONS } from "./reasons.js";

/** Each minute. The bot's is the rate for an unverified developer. */
const PER_BOT = 30;
const PER_CHAT = 20;

/** QQ's limits on sends without a window. */
class Pace {
  #sends: { chat: string; at: number }[] = [];

  count(chat: Chat, now: number): void {
    this.#sends = [...this.#sends.filter(({ at }) => at + MINUTE > now), { chat: chatKey(chat), at: now }];
  }

  /** Null if one may go now. */
  fullUntil(chat: Chat, now: number): number | null {
    for (const send of this.#sends) send.at = Math.min(send.at, now); // the clock may have gone back
    const here = this.#sends.filter((send) => send.chat === chatKey(chat));
    const until = Math.max(...[this.#sends.at(-PER_BOT), here.at(-PER_CHAT)].map((it) => (it ? it.at + MINUTE : 0)));
    return until > now ? until : null;
  }
}

const REMEMBERED = 5000;

/** What hearing and sending share. */
export interface Parts {
  backlog: Backlog;
  quotes: Quotes;
  permissions: Permissions;
}

/** Sends bubbles, one attempt each, and acts on what QQ's answers show. */
export class Sender {
  readonly #context: Context;
  readonly #api: Api;
  readonly #parts: Parts;
  readonly #pace = new Pace();
  /** Bubbles that may have arrived. Should one be offered again, a refusal says nothing about its first try. */
  readonly #inDoubt = new Recent<true, number>(REMEMBERED);
  readonly #underReview = new Recent<Outgoing>(REMEMBERED);
  /** A review's result can overtake the answer that names the review. */
  readonly #reviewed = new Recent<SendOutcome>(REMEMBERED);

  constructor(context: Context, api: Api, parts: Parts) {
    this.#context = context;
    this.#api = api;
    this.#parts = parts;
  }

  async send(outgoing: Outgoing): Promise<SendOutcome> {
    const outcome = await this.#attempt(outgoing);
    if (outcome.kind === "refused" && this.#inDoubt.has(outgoing.bubble))
      return { kind: "unknown", reason: REASONS.earlierTry(outcome.reason) };
    if (outcome.kind === "unknown") this.#inDoubt.set(outgoing.bubble, true);
    return outcome;
  }

  /** Only a send without a window is counted, and only a chat that allows one can be made to wait. */
  takeSlot(chat: Chat): number | null {
    if (this.#parts.permissions.limitsOf(chat).needsWindow) return null;
    return this.#pace.fullUntil(chat, this.#context.clock.now());
  }

  audited(auditId: string, outcome: SendOutcome): void {
    const outgoing = this.#underReview.get(auditId);
    this.#underReview.delete(auditId);
    if (outgoing) this.#parts.backlog.add(() => this.#context.events.lateOutcome(outgoing, outcome));
    else this.#reviewed.set(auditId, outcome);
  }

  async #attempt(outgoing: Outgoing): Promise<SendOutcome> {
    const { quotes, permissions } = this.#parts;
    const { chat, window, media } = outgoing;
    const openid = openidOf(this.#context.options.appId, chat);
    if (!openid) return { kind: "refused", reason: REASONS.otherBot };
    if (!window && permissions.limitsOf(chat).needsWindow) return { kind: "refused", reason: REASONS.noWindow };
    if (!window) this.#pace.count(chat, this.#context.clock.now());

    const token = await this.#api.token();
    if (typeof token !== "string") return { kind: "not_sent", reason: REASONS.noToken(token.problem, token.fix) };
    const upload = media && encodeUpload(chat, openid, media);
    const file = upload && judgeUpload(await this.#api.call(token, upload.path, upload.body));
    if (typeof file === "object") return file;
    const { path, body } = encodeSend(outgoing, openid, quotes.indexOf(outgoing.quotes), file);
    const { outcome, bar, index, auditId } = judgeSend(await this.#api.call(token, path, body));

    if (bar) permissions.refused(chat, bar);
    if (index && outcome.kind === "sent" && outcome.platformId) quotes.sent(outcome.platformId, index);
    if (!auditId) return outcome;
    const reviewed = this.#reviewed.get(auditId);
    if (!reviewed) this.#underReview.set(auditId, { ...outgoing, media: undefined });
    return reviewed ?? outcome;
  }
}
