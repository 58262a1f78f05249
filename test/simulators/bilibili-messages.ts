import { ok } from "./bilibili-accounts.js";

const SENT_FIELDS = ["sender_uid", "receiver_type", "msg_type", "dev_id", "timestamp", "content"];

/** Bilibili's private messages. A person is `{ uid, name }`, or just a uid. */
export class Messages {
  /** What the account sent: `{ to, text, id }`. */
  posted = [];
  /** The most that one page holds, and which end of a longer range it keeps: `newest` or `oldest`. */
  pageSize = 2000;
  keeps = "newest";
  sessionsPerPage = 100;
  #uid;
  #now;
  #sessions = new Map();
  #names = new Map();
  #serial = 0n;

  constructor(uid, now) {
    this.#uid = uid;
    this.#now = now;
  }

  /** Someone writes to the account. `fields` replace the row's own. Returns the message's id. */
  write(person, text, fields = {}) {
    const { uid, name = `用户${uid}` } = typeof person === "object" ? person : { uid: person };
    this.#names.set(String(uid), name);
    return this.#store(uid, uid, { content: JSON.stringify({ content: text }), ...fields });
  }

  /** The operator types on the phone. */
  writeAsAccount(to, text, fields = {}) {
    const id = this.#store(to, this.#uid, { content: JSON.stringify({ content: text }), ...fields });
    const session = this.session(to);
    session.ack_seqno = session.rows.at(-1).msg_seqno;
    return id;
  }

  withdraw(uid, id) {
    const row = this.session(uid).rows.find(({ msg_key }) => String(msg_key) === id);
    row.msg_status = 1;
    this.#store(uid, row.sender_uid, { msg_type: 5, content: id });
  }

  /** Shows the messages that history has been holding back. */
  catchUp() {
    for (const { rows } of this.#sessions.values()) for (const row of rows) row.isLate = undefined;
  }

  session(uid) {
    const fresh = { talker_id: BigInt(uid), session_type: 1, system_msg_type: 0, ack_seqno: 0n, rows: [] };
    if (!this.#sessions.has(String(uid))) this.#sessions.set(String(uid), fresh);
    return this.#sessions.get(String(uid));
  }

  answer(path, query, form, { isLate = false } = {}) {
    switch (path) {
      case "/session_svr/v1/session_svr/new_sessions":
      case "/session_svr/v1/session_svr/get_sessions":
        return this.#list(query);
      case "/svr_sync/v1/svr_sync/fetch_session_msgs":
        return this.#fetch(query);
      case "/account/v1/user/cards": {
        const known = query.get("uids").split(",");
        return ok(known.map((uid) => ({ mid: BigInt(uid), name: this.#names.get(uid) ?? "", face: "" })));
      }
      case "/web_im/v1/web_im/send_msg": {
        const to = form.get("msg[receiver_id]");
        if (!SENT_FIELDS.every((name) => form.get(`msg[${name}]`)) || query.get("w_receiver_id") !== to)
          return { code: -400 };
        if (Buffer.byteLength(form.get("msg[content]")) > 2000) return { code: 21007 };
        const text = JSON.parse(form.get("msg[content]")).content;
        const id = this.writeAsAccount(to, text, { msg_source: 7, isLate: isLate || undefined });
        this.posted.push({ to, text, id });
        return ok({ msg_key: BigInt(id), key_hit_infos: {} });
      }
    }
  }

  #store(talker, sender, fields) {
    const serial = ++this.#serial;
    const timestamp = Math.floor(this.#now() / 1000);
    const row = {
      sender_uid: BigInt(sender),
      receiver_id: BigInt(String(sender) === this.#uid ? talker : this.#uid),
      msg_type: 1,
      msg_seqno: 2726000000000000n + serial * 4099n,
      timestamp,
      at_uids: null,
      msg_key: (BigInt(timestamp) << 32n) + serial,
      msg_status: 0,
      msg_source: 2,
      ...fields,
    };
    const session = this.session(talker);
    session.rows.push(row);
    session.session_ts = BigInt(this.#now()) * 1000n + serial;
    return String(row.msg_key);
  }

  #list(query) {
    const [begin, end] = [BigInt(query.get("begin_ts") ?? 0), query.get("end_ts")];
    const active = [...this.#sessions.values()]
      .filter(({ session_ts }) => session_ts > begin && (!end || session_ts < BigInt(end)))
      .sort((one, other) => Number(other.session_ts - one.session_ts));
    const page = active
      .slice(0, Math.min(this.sessionsPerPage, Number(query.get("size") ?? 20)))
      .map(({ rows, ...session }) => ({ ...session, max_seqno: rows.at(-1).msg_seqno, last_msg: null }));
    return ok({ session_list: page.length > 0 ? page : null, has_more: +(active.length > page.length) });
  }

  #fetch(query) {
    const [begin, end] = [BigInt(query.get("begin_seqno") ?? 0), query.get("end_seqno")];
    const range = this.session(query.get("talker_id")).rows.filter(
      ({ msg_seqno, msg_type, isLate }) =>
        !isLate && msg_seqno > begin && (!end || msg_seqno < BigInt(end)) && (query.has("size") || msg_type === 18),
    );
    const size = Math.min(this.pageSize, Number(query.get("size") ?? 20));
    const page = this.keeps === "newest" ? range.slice(-size) : range.slice(0, size);
    return ok({
      messages: page.length > 0 ? page.toReversed() : null,
      has_more: +(range.length > page.length),
      min_seqno: page[0]?.msg_seqno ?? 2n ** 64n - 1n,
      max_seqno: page.at(-1)?.msg_seqno ?? 0,
    });
  }
}
