import { ok } from "./bilibili-accounts.js";

export const VIDEO = { type: 1, oid: "117000000000555", title: "雨天的手冲咖啡" };

/** Bilibili's comment areas, and the two feeds that tell of them. */
export class CommentAreas {
  /** What the account posted: `{ area, root, parent, text, id }`, with `area` as in `1-117000000000555`. */
  posted = [];
  pageSize = 20;
  /** While true, the account's comments are shown to nobody else. */
  hides = false;
  /** Oldest first. Anything pushed here is served as it is. */
  feeds = { reply: [], at: [] };
  #uid;
  #now;
  #comments = new Map();
  #serial = 0;

  constructor(uid, now) {
    this.#uid = uid;
    this.#now = now;
  }

  /**
   * Someone comments, and the comment's id is returned. `replyTo` is a comment's id. With `aggregates`, it takes the
   * place of the feed's latest notice.
   */
  write(person, text, { area = VIDEO, replyTo = "0", feeds = ["reply"], aggregates = false } = {}) {
    const { uid, name = `用户${uid}` } = typeof person === "object" ? person : { uid: person };
    const target = this.#comments.get(replyTo);
    const root = target?.root === "0" ? replyTo : (target?.root ?? "0");
    const comment = this.#store({ area: `${area.type}-${area.oid}`, uid, root, parent: replyTo, text });
    const item = {
      business_id: area.type,
      subject_id: BigInt(area.oid),
      type: "reply",
      title: area.title,
      source_id: BigInt(comment.id),
      source_content: text,
      root_id: BigInt(root),
      root_reply_content: this.#comments.get(root)?.text ?? "",
      target_id: BigInt(replyTo),
      target_reply_content: replyTo === root ? "" : target.text,
    };
    for (const feed of feeds) {
      const replaced = aggregates ? this.feeds[feed].pop() : undefined;
      this.feeds[feed].push({
        id: replaced?.id ?? 910000000000000 + ++this.#serial,
        user: { mid: BigInt(uid), nickname: name },
        item,
        ...(feed === "reply" && { counts: (replaced?.counts ?? 0) + 1, is_multi: +aggregates }),
        [`${feed}_time`]: comment.ctime,
      });
    }
    return comment.id;
  }

  delete(id) {
    this.#comments.delete(id);
  }

  /** Shows the comments that their threads have been holding back. */
  catchUp() {
    for (const comment of this.#comments.values()) comment.isLate = false;
  }

  answer(path, query, form, { isLate = false } = {}) {
    switch (path) {
      case "/x/msgfeed/reply":
      case "/x/msgfeed/at":
        return this.#page(path.split("/").at(-1), query);
      case "/x/v2/reply/reply":
        return this.#thread(query);
      case "/x/v2/reply/add": {
        const [root, parent, text] = ["root", "parent", "message"].map((name) => form.get(name));
        const area = `${form.get("type")}-${form.get("oid")}`;
        const target = this.#comments.get(parent);
        if (target?.area !== area || root !== (target.root === "0" ? parent : target.root)) return { code: 12022 };
        if ([...text].length > 1000) return { code: 12025 };
        if (/^\p{P}$/u.test(text)) return { code: 12064 };
        const { id } = this.#store({ area, uid: this.#uid, root, parent, text, isLate, state: this.hides ? 17 : 0 });
        this.posted.push({ area, root, parent, text, id });
        return ok({ rpid: BigInt(id), rpid_str: id, need_captcha: false, reply: null });
      }
    }
  }

  #store(facts) {
    const comment = { id: String(290000000000 + ++this.#serial), ctime: Math.floor(this.#now() / 1000), ...facts };
    this.#comments.set(comment.id, comment);
    return comment;
  }

  #page(feed, query) {
    const all = this.feeds[feed].toReversed();
    const timeOf = (notice) => notice?.[`${feed}_time`] ?? 0;
    const isCursor = (it) => `${it.id} ${timeOf(it)}` === `${query.get("id")} ${query.get(`${feed}_time`)}`;
    const from = all.findIndex(isCursor) + 1;
    const items = all.slice(from, from + this.pageSize);
    const cursor = { is_end: from + items.length >= all.length, id: items.at(-1)?.id ?? 0, time: timeOf(items.at(-1)) };
    return ok({ cursor, items: items.length > 0 ? items : null });
  }

  #thread(query) {
    if (!this.#comments.has(query.get("root"))) return { code: 12022 };
    const all = [...this.#comments.values()].filter(({ root, isLate }) => root === query.get("root") && !isLate);
    const num = Number(query.get("pn"));
    const replies = all.slice((num - 1) * 20, num * 20).map(({ id, uid, parent, ctime, text, state = 0 }) => {
      return { rpid_str: id, mid: BigInt(uid), parent_str: parent, ctime, state, content: { message: text } };
    });
    return ok({ replies: replies.length > 0 ? replies : null, page: { count: all.length, num, size: 20 } });
  }
}
