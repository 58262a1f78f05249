import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { SimulatedGateway } from "./qq-official-gateway.js";

const MINUTE = 60_000;
const TOKEN_MS = 120 * MINUTE;
const WINDOWS = { private: { ms: 60 * MINUTE, replies: 4 }, group: { ms: 5 * MINUTE, replies: 5 } };
const LIVE_TAG = /<(@|#|qqbot-|faceType|emoji:)[^>]*>/;
export const BOT_OPENID = "B07B07";
export const AUTH_TOKEN = "an-auth-token-made-up-for-tests";

export type Fault =
  /** `store` posts the message first. `drop` then cuts the connection, and `hang` never answers. */
  | "store_then_drop"
  | "drop"
  | "store_then_hang"
  /** Held for review, until `review` is called. */
  | "audit"
  | { code?: number; status?: number; body?: unknown; store?: boolean };

export interface Post {
  id: string;
  kind: "private" | "group";
  /** The user's or the group's openid. */
  to: string;
  /** As a reader sees it. */
  text: string;
  /** QQ would act on a tag in it. */
  hasLiveTag: boolean;
  msgId?: string;
  msgSeq?: number;
  quotes?: string;
  /** In place of text. `type` is 1 for a picture and 3 for voice. */
  file?: { type: number; bytes: Buffer };
}

interface Writing {
  from?: string;
  /** A group's openid. Without one, the message is private. */
  group?: string;
  /** False for group talk that does not mention the bot. */
  at?: boolean;
  /** The event types that carry it, in order. Name one twice for a duplicate. */
  as?: string[];
  /** Something that `write` returned, or one of `posted`. */
  quoting?: { id: string; text: string };
  /** Replaces fields of the event. */
  fields?: object;
}

/** QQ's official bot platform on loopback: the token endpoint, the send API and the gateway. */
export class QqOfficial {
  readonly appId = "102000001";
  readonly gateway: SimulatedGateway;
  secret = "a-secret-made-up-for-tests";
  url: string;
  /** What people can see, in order. */
  posted: Post[] = [];
  /** The body of every send that arrived with a good token, posted or not. */
  attempts = [];
  tokenRequests = 0;
  /** While set, the token endpoint answers with this code. */
  tokenError: number | undefined;
  allowsAddress = true;
  /** The HTTP statuses with which the next uploads fail. */
  uploadFaults: number[] = [];
  allowsActive = { private: true, group: true };
  #now: () => number;
  #tokens = new Map<string, number>();
  #windows = new Map<string, { to: string; closesAt: number; numbers: Set<number> }>();
  #faults: Fault[] = [];
  #files = new Map<string, { to: string; file: Post["file"] }>();
  #underReview: Post[] = [];
  #events = new Map<string, [string, object]>();
  #count = 0;
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));
  #sockets = new WebSocketServer({ server: this.#server, path: "/websocket" });

  /** A test that leaps the clock can set a `heartbeatMs` of up to a day, so that no ack is missed. */
  static async start({ now = Date.now, name = "小桥", heartbeatMs = 40_000 } = {}) {
    const qq = new QqOfficial(now, name, heartbeatMs);
    await once(qq.#server.listen(0, "127.0.0.1"), "listening");
    qq.url = `http://127.0.0.1:${(qq.#server.address() as AddressInfo).port}`;
    return qq;
  }

  private constructor(now, name, heartbeatMs) {
    this.#now = now;
    this.gateway = new SimulatedGateway({ name, heartbeatMs, accepts: (header) => this.#accepts(header) });
    this.#sockets.on("connection", (socket) => this.gateway.serve(socket));
  }

  /** The options of a connector for this bot. */
  options(more = {}) {
    const { appId, secret, url } = this;
    const activeMessages = { private: false, groups: false };
    return { id: "bot", appId, secret, apiUrl: url, tokenUrl: url, activeMessages, ...more };
  }

  /** Someone writes to the bot, or in a group. */
  write(text: string, { from = "A11CE0", group, at = true, as, quoting, fields }: Writing = {}) {
    const id = `ROBOT1.0_in.${++this.#count}!`;
    const closesAt = this.#now() + WINDOWS[group ? "group" : "private"].ms;
    this.#windows.set(id, { to: group ?? from, closesAt, numbers: new Set() });
    const ext = [`msg_idx=${indexOf(id)}`, `auth_token=${AUTH_TOKEN}`];
    if (quoting) ext.push(`ref_msg_idx=${indexOf(quoting.id)}`);
    const usual = group ? (at ? "GROUP_AT_MESSAGE_CREATE" : "GROUP_MESSAGE_CREATE") : "C2C_MESSAGE_CREATE";
    for (const type of as ?? [usual]) {
      const event = {
        id,
        timestamp: new Date(this.#now()).toISOString().replace(/\.\d+Z/, "+00:00"),
        author: { [group ? "member_openid" : "user_openid"]: from, username: `name of ${from}` },
        group_openid: group,
        content: type === "GROUP_AT_MESSAGE_CREATE" ? ` ${text}` : text,
        message_scene: { ext },
        ...(type === "GROUP_MESSAGE_CREATE" && {
          content: at ? `<@${BOT_OPENID}> ${text}` : text,
          mentions: at ? [{ id: BOT_OPENID, is_you: true }] : [],
        }),
        ...(quoting && { message_type: 103, msg_elements: [{ content: quoting.text }] }),
        ...fields,
      };
      this.#events.set(id, [type, event]);
      this.gateway.dispatch(type, event);
    }
    return { id, text };
  }

  /** Delivers a message that `write` returned once more. */
  repeat({ id }) {
    this.gateway.dispatch(...this.#events.get(id));
  }

  /** A membership or switch event, such as `GROUP_DEL_ROBOT` or `C2C_MSG_REJECT`. */
  notify(type: string, openid: string) {
    const timestamp = Math.floor(this.#now() / 1000);
    this.gateway.dispatch(type, { timestamp, [type.startsWith("GROUP") ? "group_openid" : "openid"]: openid });
  }

  texts() {
    return this.posted.map(({ text }) => text);
  }

  /** One fault for each of the next sends. */
  faultNextSend(...faults: Fault[]) {
    this.#faults.push(...faults);
  }

  /** Settles the oldest send that is under review. */
  review(passes: boolean) {
    const post = this.#underReview.shift();
    if (passes) this.posted.push(post);
    const result = { audit_id: `audit-${post.id}`, message_id: passes ? post.id : undefined };
    this.gateway.dispatch(passes ? "MESSAGE_AUDIT_PASS" : "MESSAGE_AUDIT_REJECT", result);
  }

  dropSocket() {
    this.gateway.drop();
  }

  expireTokens() {
    for (const token of this.#tokens.keys()) this.#tokens.set(token, 0);
  }

  async close() {
    for (const socket of this.#sockets.clients) socket.terminate();
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  #accepts(authorization = "") {
    return authorization.startsWith("QQBot ") && this.#tokens.get(authorization.slice(6)) > this.#now();
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    const body = JSON.parse((await readText(request)) || "{}");
    const route = `${request.method} ${request.url}`;
    if (route === "POST /app/getAppAccessToken") return answer(response, 200, this.#grant(body));
    if (!this.allowsAddress) return answer(response, 401, { code: 11298, err_code: 40023002 });
    if (!this.#accepts(request.headers.authorization)) return answer(response, 401, { code: 11244 });
    if (route === "GET /gateway") return answer(response, 200, { url: `${this.url.replace("http", "ws")}/websocket` });
    const [, where, to, what] = /^POST \/v2\/(users|groups)\/([\w-]+)\/(messages|files)$/.exec(route) ?? [];
    if (!to) return answer(response, 404, {});
    if (what === "files") return this.#upload(to, body, response);
    this.#send(where === "users" ? "private" : "group", to, body, response);
  }

  #upload(to: string, { file_type: type, file_data, srv_send_msg }, response: ServerResponse) {
    const status = this.uploadFaults.shift();
    if (status) return answer(response, status, {});
    if (![1, 3].includes(type) || !file_data || srv_send_msg !== false) return answer(response, 400, { code: 22006 });
    const info = `file-${++this.#count}`;
    this.#files.set(info, { to, file: { type, bytes: Buffer.from(file_data, "base64") } });
    answer(response, 200, { file_info: info, ttl: 0 });
  }

  /** The same token until its last minute. */
  #grant({ appId, clientSecret }) {
    this.tokenRequests++;
    if (this.tokenError) return { code: this.tokenError };
    if (appId !== this.appId || clientSecret !== this.secret)
      return { code: 100016, message: "invalid appid or secret" };
    if (!([...this.#tokens.values()].at(-1) > this.#now() + MINUTE))
      this.#tokens.set(`access-token-${this.#tokens.size + 1}`, this.#now() + TOKEN_MS);
    const [token, expiresAt] = [...this.#tokens].at(-1);
    return { access_token: token, expires_in: String(Math.floor((expiresAt - this.#now()) / 1000)) };
  }

  #send(kind: Post["kind"], to: string, body, response: ServerResponse) {
    this.attempts.push(body);
    const refuse = (code, status = 400) => answer(response, status, { code, message: `refused: ${body.content}` });
    const fault = this.#faults.shift();
    if (fault === "drop") return response.destroy();
    const scripted = typeof fault === "object" ? fault : undefined;
    const script = () =>
      scripted.body ? answer(response, scripted.status ?? 200, scripted.body) : refuse(scripted.code, scripted.status);
    if (scripted && !scripted.store) return script();
    const refusal = this.#check(kind, to, body);
    if (refusal) return refuse(refusal);

    const { content = "", media, msg_id: msgId, msg_seq: msgSeq = msgId && 1, message_reference } = body;
    this.#windows.get(msgId)?.numbers.add(msgSeq);
    const id = `ROBOT1.0_out.${++this.#count}!`;
    const seen = {
      text: content.replaceAll("\u200b", ""),
      hasLiveTag: LIVE_TAG.test(content),
      file: this.#files.get(media?.file_info)?.file,
    };
    const quotes = /^REFIDX_(.*)=$/.exec(message_reference?.message_id)?.[1];
    (fault === "audit" ? this.#underReview : this.posted).push({ id, kind, to, ...seen, msgId, msgSeq, quotes });
    if (scripted) script();
    else if (fault === "audit")
      answer(response, 202, { code: 304023, data: { message_audit: { audit_id: `audit-${id}` } } });
    else if (fault === "store_then_drop") response.destroy();
    else if (!fault) answer(response, 200, { id, ext_info: { ref_idx: indexOf(id) } });
  }

  /** The code with which QQ would refuse a send. */
  #check(kind: Post["kind"], to: string, { msg_type, content, media, msg_id, msg_seq = 1 }) {
    const isText = msg_type === 0 && typeof content === "string" && content !== "";
    if (!isText && !(msg_type === 7 && this.#files.get(media?.file_info)?.to === to)) return 22006;
    if (/https?:\/\//.test(content)) return 40054010;
    if (msg_id === undefined) return this.allowsActive[kind] ? undefined : 40034105;
    const window = this.#windows.get(msg_id);
    if (window?.to !== to) return 40034024;
    if (window.closesAt <= this.#now()) return 40034005;
    if (window.numbers.has(msg_seq)) return 40054005;
    return window.numbers.size >= WINDOWS[kind].replies ? 40034128 : undefined;
  }
}

function indexOf(id: string) {
  return `REFIDX_${id}=`;
}

function answer(response: ServerResponse, status: number, body: unknown) {
  response.writeHead(status, { "content-type": "application/json", "x-tps-trace-id": "7ace1d" });
  response.end(JSON.stringify(body));
}
