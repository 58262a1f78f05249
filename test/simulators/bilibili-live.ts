import { LiveSockets, protobuf } from "./bilibili-live-wire.js";

const ok = (data) => ({ code: 0, message: "", data });

/**
 * Bilibili's live rooms on the website. Whoever serves HTTP checks cookies, csrf and signatures, and passes the rest to
 * `answer`. A viewer is `{ uid, name }`, or just a uid.
 */
export class LiveRooms extends LiveSockets {
  /** The logged-in account, to which tokens belong. */
  uid;
  /** Real ids, by every id that leads to them. */
  rooms = new Map([
    ["880001", 880001],
    ["88", 880001],
  ]);
  maxLength = 20;
  /** Every danmaku that the account got into a room: `{ room, text, id, replyTo, replyToId }`. */
  posted = [];
  /** The last part of each path that was asked for. */
  calls: string[] = [];
  /** While true, viewers have uid 0 and starred names. */
  masks = false;
  /** While true, an echo reaches the socket before the send is answered. Otherwise it follows. */
  echoesFirst = false;
  isMuted = false;
  #now;
  #tokens = new Map();
  #history = [];
  #faults = [];
  #serial = 0;

  constructor({ uid = 20001, now = Date.now }: { uid?: number | bigint | string; now?: () => number } = {}) {
    super((auth) => this.#admit(auth));
    this.uid = uid;
    this.#now = now;
  }

  /** Undefined for a path that is not a live room's. "drop" means to cut the connection. */
  answer(path, query, form): object | "drop" | undefined {
    const room = (id) => this.rooms.get(query.get(id));
    const real = (id) => (String(room(id)) === query.get(id) ? room(id) : undefined);
    const unknown = { code: 1, message: "未找到该房间", data: [] };
    const handler = {
      "/room/v1/Room/get_info": () =>
        room("room_id") ? ok({ room_id: room("room_id"), uid: 9, live_status: 1 }) : unknown,
      "/xlive/web-room/v1/index/getInfoByUser": () => ok({ property: { danmu: { length: this.maxLength } } }),
      "/xlive/web-room/v1/index/getDanmuInfo": () => (real("id") ? this.#issueToken(real("id")) : unknown),
      "/xlive/web-room/v1/dM/gethistory": () =>
        ok({ admin: [], room: this.#history.filter((row) => row.room === real("roomid")).slice(-10) }),
      "/msg/send": () => this.#send(form),
    }[path];
    if (handler) this.calls.push(path.split("/").at(-1));
    return handler?.();
  }

  /** Returns the danmaku's id. */
  say(viewer, text, options = {}) {
    const { id, command, room } = this.danmaku(viewer, text, options);
    this.push([command], room);
    return id;
  }

  /** Makes a danmaku without sending it, for a batch or a repeat through `push`. */
  danmaku(viewer, text, { room = 880001, replyTo = 0, cmd = "DANMU_MSG", isSticker = false } = {}) {
    const { uid, name } = this.#show(viewer);
    const id = (++this.#serial).toString(16).padStart(36, "0");
    const extra = `{"send_from_me":false,"content":${JSON.stringify(text)},"id_str":"${id}","reply_mid":${replyTo}}`;
    const about = [0, 1, 25, 16777215, this.#now(), -7, 0, "0badc0de", 0, 0, 0, "", +isSticker, "{}", "{}", { extra }];
    const timeline = new Date(this.#now() + 8 * 3_600_000).toISOString().slice(0, 19).replace("T", " ");
    this.#history = [
      ...this.#history.slice(-50),
      { room, text, uid: uid <= Number.MAX_SAFE_INTEGER ? Number(uid) : uid, id_str: id, timeline },
    ];
    return { id, room, command: { cmd, info: [about, text, [uid, name, 0, 0, 0, 10000, 1, ""], null] } };
  }

  /** Sends its translated twin too, and returns its id. */
  superChat(viewer, message, price = 30) {
    const { uid, name } = this.#show(viewer);
    const id = ++this.#serial;
    const data = { id, uid, message, price, start_time: this.#seconds, user_info: { uname: name }, medal_info: null };
    const twin = { ...data, id: String(id), uid: String(uid), message_jpn: "こんばんは" };
    this.push([
      { cmd: "SUPER_CHAT_MESSAGE", data },
      { cmd: "SUPER_CHAT_MESSAGE_JPN", data: twin },
    ]);
    return id;
  }

  deleteSuperChat(id) {
    this.push([{ cmd: "SUPER_CHAT_MESSAGE_DELETE", data: { ids: [id] } }]);
  }

  /** `isPacked` sends the newer, protobuf form. */
  gift(viewer, giftName, num = 1, { isFree = false, isPacked = false } = {}) {
    const { uid, name } = this.#show(viewer);
    const [tid, coin_type] = [`${4578879044749173248n + BigInt(++this.#serial)}`, isFree ? "silver" : "gold"];
    const data = { uid, uname: name, giftName, num, coin_type, total_coin: 100 * num, tid, timestamp: this.#seconds };
    const item = protobuf([1, 31036], [2, giftName], [3, num], [7, 100 * num], [8, coin_type], [9, tid]);
    const pb = protobuf([1, uid], [2, name], [10, item]).toString("base64");
    this.push([
      isPacked ? { cmd: "SEND_GIFT_V2", data: { pb } } : { cmd: "SEND_GIFT", data },
      { cmd: "COMBO_SEND", data },
    ]);
  }

  /** Tells one purchase three times, as the site does. */
  membership(viewer, months = 1) {
    const { uid, name } = this.#show(viewer);
    const data = { uid, username: name, guard_level: 3, num: months, gift_name: "舰长", start_time: this.#seconds };
    this.push(["GUARD_BUY", "USER_TOAST_MSG", "USER_TOAST_MSG_V2"].map((cmd) => ({ cmd, data })));
  }

  mute(uid = this.uid) {
    this.isMuted ||= uid === this.uid;
    this.push([{ cmd: "ROOM_BLOCK_MSG", data: { uid: BigInt(uid), uname: "someone", operator: 1 } }]);
  }

  /**
   * Spoils the next send. `drop`: cut without storing. `store-then-drop`: posted and echoed, but never answered.
   * `store-quietly`: the same without the echo, so only the history shows it. An object is the answer itself.
   */
  faultNextSend(fault: "drop" | "store-then-drop" | "store-quietly" | { code: number; message?: string }) {
    this.#faults.push(fault);
  }

  /** The next token to be issued is turned away at the socket. */
  spoilNextToken() {
    this.#tokens.set("spoil", true);
  }

  get #seconds() {
    return Math.floor(this.#now() / 1000);
  }

  #show(viewer) {
    const { uid, name = `观众${uid}` } = typeof viewer === "object" ? viewer : { uid: viewer };
    return this.masks ? { uid: 0n, name: `${name[0]}***` } : { uid: BigInt(uid), name };
  }

  #issueToken(room) {
    const token = `token-${++this.#serial}`;
    if (!this.#tokens.delete("spoil")) this.#tokens.set(token, room);
    return ok({ token, host_list: [{ host: "chat.invalid", port: 2243, wss_port: 443, ws_port: 2244 }] });
  }

  #admit(auth) {
    const { key, roomid, buvid } = JSON.parse(auth);
    if (!buvid || !roomid || this.#tokens.get(key) !== roomid) return "refuse";
    return /"uid":(\d+)/.exec(auth)?.[1] === String(this.uid) ? roomid : "close";
  }

  #send(form) {
    const fault = this.#faults.shift();
    if (fault === "drop") return "drop";
    if (typeof fault === "object")
      return { message: "", data: { mode_info: { extra: '{"id_str":"unseen"}' } }, ...fault };
    const [room, text] = [Number(form.get("roomid")), form.get("msg")];
    const isWhole = text && ["rnd", "fontsize", "color"].every((name) => form.has(name));
    if (!isWhole || this.rooms.get(String(room)) !== room) return { code: -400, message: "请求错误" };
    if (this.isMuted) return { code: 1003, message: "你被禁言啦" };
    if ([...text].length > this.maxLength) return { code: 1003212, message: "超出限制长度" };

    const replyTo = form.get("reply_mid");
    const { id, command } = this.danmaku(this.uid, text, { room, replyTo: replyTo ?? 0 });
    this.posted.push({ room: String(room), text, id, replyTo, replyToId: form.get("replay_dmid") });
    if (fault === "store-quietly") return "drop";
    if (this.echoesFirst) this.push([command], room);
    else setImmediate(() => this.push([command], room));
    return fault ? "drop" : ok({ mode_info: { extra: JSON.stringify({ id_str: id, content: text }) } });
  }
}
