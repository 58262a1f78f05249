import { vi } from "vitest";
import { Account, at, text } from "./napcat-account.js";
import { DIALECTS, Failure } from "./napcat-dialects.js";
import { type DialOptions, Wire } from "./napcat-wire.js";

export { freePort } from "./napcat-wire.js";
export { at, Failure, text };

/** For each fate: whether the send reaches the chat, and what the bridge hears back. */
const FATES = {
  ok: { arrives: true, answer: "ok" },
  /** The echo waits for `send.echo()`. */
  "timeout-arrived": { arrives: true, answer: "doubt" },
  /** QQ confirms it after 20 s, which NapCat waits for only if the send says so. */
  slow: { arrives: true, answer: "slow" },
  /** NapCat still lists it in history. */
  "timeout-lost": { arrives: false, answer: "doubt" },
  /** The response waits for `send.answer()`, and the echo for `send.echo()`. */
  "silent-arrived": { arrives: true, answer: "none" },
  "silent-lost": { arrives: false, answer: "none" },
  "hang-up-arrived": { arrives: true, answer: "hang-up" },
  "hang-up-lost": { arrives: false, answer: "hang-up" },
  refused: { arrives: false, answer: "refusal" },
  muted: { arrives: false, answer: "muted" },
  removed: { arrives: false, answer: "removed" },
};
export type Fate = keyof typeof FATES;

export interface Send {
  /** As in `private:20001`. */
  chat: string;
  text: string;
  params: Record<string, unknown>;
  arrived: boolean;
  id: number;
  echo(): void;
  answer(): void;
}

const DEFAULTS = {
  token: "",
  self: 70001,
  nickname: "阿澄",
  dialect: "napcat" as keyof typeof DIALECTS,
  /** Overrides what `get_version_info` says. */
  version: {},
  format: "array" as "array" | "cq",
  selfEcho: true,
  now: () => Date.now(),
};

/** A QQ account behind NapCat, LLOneBot or Lagrange, with their faults. */
export class NapCat {
  readonly account: Account;
  readonly wire: Wire;
  readonly options: typeof DEFAULTS;
  /** Every action received. */
  actions: { action: string; params: Record<string, unknown> }[] = [];
  /** Every send attempted, whether or not it arrived. */
  sends: Send[] = [];
  online = true;
  fate: (send: Send) => Fate | undefined = () => "ok";
  /** Runs when a send reaches its chat, before the bridge can hear of it. */
  onArrive: (send: Send) => void = () => {};
  /** Runs before each action. It can delay the answer by returning a promise, or fail it by throwing a `Failure`. */
  before: (action: string, params) => unknown = () => {};
  #dialect;
  #loggedIn = new Set();

  constructor(options: Partial<typeof DEFAULTS>) {
    this.options = { ...DEFAULTS, ...options };
    this.#dialect = DIALECTS[this.options.dialect];
    this.account = new Account(this.options, this.#dialect);
    this.wire = new Wire({
      open: (socket, role) => {
        socket.on("close", () => this.#loggedIn.delete(socket));
        if (role !== "API") this.emit({ post_type: "meta_event", meta_event_type: "lifecycle", sub_type: "connect" });
      },
      frame: (socket, frame) => this.#act(socket, JSON.parse(frame)),
    });
  }

  /** Reverse WebSocket. It redials until `close`. */
  dial(url: string, options: DialOptions = {}) {
    this.wire.dial(url, this.options.self, this.options.token, options);
    return this;
  }

  /** Forward WebSocket. Resolves to the URL to dial. */
  listen(port = 0) {
    return this.wire.listen(port, this.options.token, this.#dialect);
  }

  /** Goes away until the next `dial` or `listen`. People can still write, and history keeps it. */
  close() {
    this.#loggedIn.clear();
    return this.wire.close();
  }

  /** Drops the sockets, as a network fault does. */
  hangUp() {
    this.#loggedIn.clear();
    this.wire.hangUp();
  }

  /** Hangs up and forgets which message each id stands for. */
  restart() {
    this.account.knownIds.clear();
    this.hangUp();
  }

  /** Resolves once the bridge has been told, on an open socket, who is logged in. */
  ready(timeout = 20_000) {
    return vi.waitUntil(() => this.#loggedIn.size > 0, { timeout, interval: 5 });
  }

  /** Sends any event, or loses it if no socket is open. */
  emit(event: object) {
    const { now, self } = this.options;
    this.wire.broadcast(JSON.stringify({ time: Math.floor(now() / 1000), self_id: self, ...event }));
  }

  notice(notice_type: string, fields = {}) {
    this.emit({ post_type: "notice", notice_type, ...fields });
  }

  /** Options: `id` (to reuse one), `sentAt`, `name`, `quotes`, `viaGroup` (a temporary chat), `listed`, `live`. */
  private(user: number, words, options = {}) {
    if (!("viaGroup" in options)) this.account.friends.add(user);
    return this.#post(`private:${user}`, user, words, options);
  }

  /** Options as for `private`, and `mention` (of the account) and `role`. */
  group(group: number, user: number, words, options = {}) {
    this.account.group(group);
    return this.#post(`group:${group}`, user, words, options);
  }

  recall(message) {
    const { kind, peer, user, id } = message;
    message.segments = [];
    if (kind === "group") this.notice("group_recall", { group_id: peer, user_id: user, message_id: id });
    else this.notice("friend_recall", { user_id: user, message_id: id });
  }

  /** Someone invites the account into a group. The id is the time in microseconds. */
  invite(group: number, from: number, checked = false) {
    const invitation = { id: this.options.now() * 1000 + this.account.invitations.length, group, from, checked };
    this.account.invitations.push(invitation);
    const { flag } = this.#dialect.invitation(invitation);
    this.emit({
      post_type: "request",
      request_type: "group",
      sub_type: "invite",
      group_id: group,
      user_id: from,
      flag,
    });
    return invitation;
  }

  /** Fails every answer to a request, as when it has lapsed. */
  forgetRequests() {
    this.before = (action) => action.endsWith("add_request") && Promise.reject(this.#dialect.unknownRequest());
  }

  /** Mutes the account, or everyone if `seconds` is -1. `unmute` undoes either. */
  mute(group: number, seconds: number) {
    if (seconds < 0) this.account.group(group).allMuted = true;
    else this.account.group(group).mutedUntil = this.options.now() + seconds * 1000;
    const user_id = seconds < 0 ? 0 : this.options.self;
    this.notice("group_ban", { sub_type: "ban", group_id: group, user_id, duration: seconds });
  }

  unmute(group: number, who: "self" | "everyone" = "self") {
    Object.assign(this.account.group(group), who === "self" ? { mutedUntil: 0 } : { allMuted: false });
    const user_id = who === "self" ? this.options.self : 0;
    this.notice("group_ban", { sub_type: "lift_ban", group_id: group, user_id, duration: 0 });
  }

  /** QQ logs the account out or in. The socket stays up. */
  setOnline(online: boolean) {
    this.online = online;
    if (!online && this.#dialect.noticesLogout) this.notice("bot_offline", { tag: "下线", message: "在别处登录" });
    this.emit({ post_type: "meta_event", meta_event_type: "heartbeat", status: this.#status(), interval: 30_000 });
  }

  /** The texts that really reached a chat. */
  seen(chat: string) {
    return this.sends.filter((send) => send.arrived && send.chat === chat).map((send) => send.text);
  }

  sees(chat: string, words: string, timeout = 20_000) {
    return vi.waitUntil(() => this.seen(chat).includes(words), { timeout, interval: 5 });
  }

  /** The params of each action whose name matches. */
  asked(name: string | RegExp) {
    return this.actions.filter(({ action }) => action.match(name)).map(({ params }) => params);
  }

  #status() {
    return { online: this.online || Boolean(this.#dialect.alwaysSaysOnline), good: true };
  }

  #post(chat, user, words, { mention = false, quotes = undefined, live = true, ...options }) {
    const segments = [
      ...(quotes === undefined ? [] : [{ type: "reply", data: { id: String(quotes) } }]),
      ...(mention ? [at(this.options.self), text(" ")] : []),
      ...(typeof words === "string" ? [text(words)] : words),
    ];
    const message = this.account.record(chat, user, segments, options);
    if (live) this.emit(this.account.render(message, true));
    return message;
  }

  async #act(socket, { action, params = {}, echo }) {
    const respond = (body) => socket.readyState === socket.OPEN && socket.send(JSON.stringify({ ...body, echo }));
    const succeed = (data) => respond({ status: "ok", retcode: 0, data });
    this.actions.push({ action, params });
    try {
      await this.before(action, params);
      if (/^send_(private|group)_msg$/.test(action)) return this.#send(action, params, succeed);
      const data = action === "get_status" ? this.#status() : this.account.query(action, params);
      if (data === undefined || this.#dialect.lacks.includes(action)) throw this.#dialect.unsupported();
      succeed(data);
      if (action === "get_login_info" && socket.readyState === socket.OPEN) this.#loggedIn.add(socket);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      respond({ status: "failed", retcode: error.retcode, data: null, message: error.message, wording: error.message });
    }
  }

  #send(action, params, succeed) {
    const chat = action === "send_group_msg" ? `group:${params.group_id}` : `private:${params.user_id}`;
    const words = params.message.map((part) => (part.type === "text" ? part.data.text : "")).join("");
    const send = { chat, text: words.trim(), params } as Send;
    const { arrives, answer } = FATES[this.#obstacle(params.group_id) ?? this.fate(send) ?? "ok"];
    const listed = arrives || (answer !== "refusal" && Boolean(this.#dialect.listsFailedSends));
    const message = this.account.record(chat, this.options.self, params.message, { listed, failed: !arrives });
    const echoes = this.options.selfEcho && arrives && (message.kind === "group" || !this.#dialect.echoesOnlyGroups);
    this.sends.push(
      Object.assign(send, {
        arrived: arrives,
        id: message.id,
        echo: () => echoes && this.emit(this.account.render(message, true)),
        answer: () => succeed({ message_id: message.id }),
      }),
    );
    if (arrives) this.onArrive(send);
    if (answer === "slow" && (params.timeout ?? 10_000) < 20_000) throw this.#dialect.doubt();
    if (answer === "ok" || answer === "slow") {
      send.echo();
      send.answer();
    } else if (answer === "hang-up") this.hangUp();
    else if (answer !== "none") throw this.#dialect[answer]();
  }

  #obstacle(groupId): Fate | undefined {
    if (!this.online) return "timeout-lost";
    const group = this.account.groups.get(groupId);
    const isMuted = group && (group.mutedUntil > this.options.now() || (group.allMuted && group.role === "member"));
    return isMuted ? "muted" : undefined;
  }
}
