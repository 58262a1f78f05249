import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { stringify } from "lossless-json";
import { Accounts } from "./bilibili-accounts.js";
import { CommentAreas } from "./bilibili-comments.js";
import { LiveRooms } from "./bilibili-live.js";
import { Messages } from "./bilibili-messages.js";

const SIGNED = ["send_msg", "fetch_session_msgs", "getDanmuInfo", "send"];
const SENDS = ["send_msg", "add", "send"];

/**
 * `drop`: cut without storing. `hang`: never answered. `store-then-drop`: carried out, then cut. `store-late`: the same,
 * and history shows it only after `catchUp`. An object is the answer itself, or with `status`, `text` and `encoding` a raw one.
 */
type Fault = "drop" | "hang" | "store-then-drop" | "store-late" | object;

/**
 * Every host of Bilibili's website on one origin. It checks cookies, csrf tokens and signatures, and writes ids as bare
 * numbers. People act through `messages`, `comments` and `live`, each of which lists what the account `posted`.
 */
export class Bilibili {
  accounts: Accounts;
  messages: Messages;
  comments: CommentAreas;
  live: LiveRooms;
  origin = "";
  /** Every request: `{ name, at, headers }`, where `name` is the last part of its path. */
  requests = [];
  /** While true, a bad signature is answered with code 0 and a voucher. */
  vouches = false;
  /** Private chats, by uid, whose history is never served: the connection is cut. */
  unreadable = new Set<string>();
  #now;
  #faults: { names: string[]; fault: Fault }[] = [];
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));

  constructor({ uid = "20001", now = Date.now }: { uid?: string; now?: () => number } = {}) {
    this.#now = now;
    this.accounts = new Accounts(uid, now);
    this.messages = new Messages(uid, now);
    this.comments = new CommentAreas(uid, now);
    this.live = new LiveRooms({ uid, now });
    this.live.attach(this.#server);
  }

  /** After a `close`, it comes back on the same port with all that it held. */
  async listen() {
    await once(this.#server.listen(this.origin ? Number(new URL(this.origin).port) : 0, "127.0.0.1"), "listening");
    this.origin = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  /** Also serves as an outage. */
  async close() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.live.dropSockets();
    this.#server.closeAllConnections();
    await closed;
  }

  /** A connector's options, with a working login. */
  options() {
    const cookie = this.accounts.issueCookie();
    const surfaces = { rooms: [], privateMessages: true, comments: true };
    return { id: "bilibili", acceptRisk: true, cookie, origin: this.origin, ...surfaces };
  }

  /** Spoils the next private message, comment or danmaku. */
  faultNextSend(fault: Fault) {
    this.#faults.push({ names: SENDS, fault });
  }

  /** Spoils the next request whose path ends in `name`. */
  faultNext(name: string, fault: Fault) {
    this.#faults.push({ names: [name], fault });
  }

  catchUp() {
    this.messages.catchUp();
    this.comments.catchUp();
  }

  count(name) {
    return this.requests.filter((request) => request.name === name).length;
  }

  async #serve(request, response) {
    const url = new URL(request.url, this.origin);
    const name = url.pathname.split("/").at(-1);
    this.requests.push({ name, at: this.#now(), headers: request.headers });
    const form = new URLSearchParams(await readText(request));
    const index = this.#faults.findIndex(({ names }) => names.includes(name));
    const fault = index < 0 ? undefined : this.#faults.splice(index, 1)[0].fault;
    if (fault === "hang") return;
    if (fault === "drop" || this.unreadable.has(url.searchParams.get("talker_id"))) return response.destroy();

    const answer = typeof fault === "object" ? fault : this.#answer(request, url, form, fault === "store-late");
    if (answer === "drop" || typeof fault === "string") return response.destroy();
    const { status = 200, text, encoding, setCookies = {}, ...body } = answer ?? { status: 404, text: "" };
    const cookies = Object.entries(setCookies).map(([key, value]) => `${key}=${value}; Path=/; HttpOnly`);
    response.setHeader("set-cookie", cookies);
    // The main site's pages come gzipped, whatever the request accepts.
    if (url.pathname.startsWith("/correspond/") && text)
      return response.writeHead(status, { "content-encoding": "gzip" }).end(gzipSync(text));
    response.writeHead(status, encoding && { "content-encoding": encoding }).end(text ?? stringify(body));
  }

  #answer({ method, headers }, { pathname: path, search, searchParams: query }, form, isLate) {
    const cookies = Object.fromEntries((headers.cookie ?? "").split("; ").map((pair) => pair.split("=")));
    const login = this.accounts.loginOf(cookies);
    const name = path.split("/").at(-1);
    if (!headers["user-agent"]?.startsWith("Mozilla/") || !headers.referer) return { status: 412, text: "<html>" };
    const open = this.accounts.answerAnyone(path, query, login);
    if (open) return open;
    if (!login) return { code: -101, message: "账号未登录" };
    if (SENDS.includes(name) && method !== "POST") return { code: -405 };
    const tokens = method !== "POST" ? [] : path.startsWith("/x/") ? ["csrf"] : ["csrf", "csrf_token"];
    if (tokens.some((token) => form.get(token) !== login.cookies.bili_jct)) return { code: -111 };
    if (SIGNED.includes(name) && !(this.accounts.isSigned(search) && cookies.buvid3))
      return this.vouches ? { code: 0, data: { v_voucher: "voucher_1" } } : { code: -352 };
    return (
      this.accounts.answer(path, query, form, login) ??
      this.messages.answer(path, query, form, { isLate }) ??
      this.comments.answer(path, query, form, { isLate }) ??
      this.live.answer(path, query, form)
    );
  }
}
