import { createHash, createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { LiveSockets } from "./bilibili-live-wire.js";

/** Bilibili's official open platform for one streamer's room. It checks every call's signature. */
export class OpenPlatform extends LiveSockets {
  /** What a client needs to be let in. The app id does not fit a double. */
  options = { accessKeyId: "key-id", accessKeySecret: "key-secret", appId: "9007199254740993", code: "STREAMERCODE" };
  origin = "";
  framing = "zlib";
  /** Each call, with the code that it got, as in `start 0`. */
  calls: string[] = [];
  /** The id of the open session. */
  session: string | undefined;
  /** While true, the room has all the connections that one project may have. */
  isFull = false;
  #now;
  #nonces = new Set();
  #serial = 0;
  #http = createServer(async (request, response) => {
    const action = request.url.replace("/v2/app/", "");
    const body = await text(request);
    const { code = 0, data = {} } = this.#check(request.headers, body) ?? this.#act(action, body);
    this.calls.push(`${action} ${code}`);
    response.end(JSON.stringify({ code, message: String(code), data }));
  });

  constructor({ now = Date.now } = {}) {
    super((auth) => (this.session && auth === `{"key":"${this.session}"}` ? 880001 : "refuse"));
    this.#now = now;
    this.attach(this.#http);
  }

  async listen() {
    await once(this.#http.listen(0, "127.0.0.1"), "listening");
    this.origin = `http://127.0.0.1:${this.#http.address().port}`;
    return this;
  }

  close() {
    this.dropSockets();
    this.#http.closeAllConnections();
    this.#http.close();
  }

  /** Sends `LIVE_OPEN_PLATFORM_<name>`, with an id and a time. */
  emit(name, data) {
    const common = { room_id: 880001, msg_id: `msg-${++this.#serial}`, timestamp: Math.floor(this.#now() / 1000) };
    this.push([{ cmd: `LIVE_OPEN_PLATFORM_${name}`, data: { ...common, ...data } }]);
  }

  /** The streamer's open id is `host`. */
  say(openId, msg, replyTo = "") {
    this.emit("DM", { open_id: openId, uname: `观众${openId}`, msg, dm_type: 0, reply_open_id: replyTo });
  }

  #check(headers, body) {
    const names = Object.keys(headers).filter((name) => name.startsWith("x-bili-"));
    const signed = names.sort().map((name) => `${name}:${headers[name]}`);
    const signature = createHmac("sha256", this.options.accessKeySecret).update(signed.join("\n")).digest("hex");
    const nonce = headers["x-bili-signature-nonce"];
    const checks = [
      [4001, headers["x-bili-accesskeyid"] === this.options.accessKeyId],
      [4002, headers.authorization === signature],
      [4003, Math.abs(headers["x-bili-timestamp"] - this.#now() / 1000) < 600],
      [4004, nonce && !this.#nonces.has(nonce)],
      [4005, headers["x-bili-signature-method"] === "HMAC-SHA256"],
      [4006, headers["x-bili-signature-version"] === "1.0"],
      [4011, headers["content-type"] === "application/json"],
      [4012, headers["x-bili-content-md5"] === createHash("md5").update(body).digest("hex")],
      [4013, headers.accept === "application/json"],
    ];
    this.#nonces.add(nonce);
    const failed = checks.find(([, passes]) => !passes);
    return failed && { code: failed[0] };
  }

  #act(action, body) {
    const { code, game_id } = JSON.parse(body);
    if (action !== "heartbeat" && /"app_id":(\d+)/.exec(body)?.[1] !== this.options.appId) return { code: 8002 };
    if (action !== "start") {
      if (game_id !== this.session) return { code: 7003 };
      if (action === "end") this.session = undefined;
      return {};
    }
    if (code !== this.options.code) return { code: 7007 };
    if (this.isFull) return { code: 7010 };
    if (this.session) return { code: 7002 };
    this.session = `game-${++this.#serial}`;
    const websocket_info = { auth_body: `{"key":"${this.session}"}`, wss_link: ["wss://chat.invalid:443/sub"] };
    const anchor_info = { room_id: 880001, uname: "主播", open_id: "host" };
    return { data: { game_info: { game_id: this.session }, websocket_info, anchor_info } };
  }
}
