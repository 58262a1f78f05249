export const text = (words: string) => ({ type: "text", data: { text: words } });
export const at = (user: number | string) => ({ type: "at", data: { qq: String(user) } });

const escaped = (value, special) =>
  String(value).replace(special, (char) => (char === "&" ? "&amp;" : `&#${char.charCodeAt(0)};`));

export function toCq(segments) {
  const pairs = (data) => Object.entries(data ?? {}).map(([key, value]) => `,${key}=${escaped(value, /[&[\],]/g)}`);
  return segments
    .map(({ type, data }) => (type === "text" ? escaped(data.text, /[&[\]]/g) : `[CQ:${type}${pairs(data).join("")}]`))
    .join("");
}

/** What QQ knows about one account: its friends, groups and messages. It outlives every connection. */
export class Account {
  friends = new Set<number>();
  groups = new Map<number, { title: string; card: string; role: string; mutedUntil: number; allMuted: boolean }>();
  /** Messages by chat, as in `private:20001`, oldest first. The most recently active chat is last. */
  chats = new Map();
  /** The ids that NapCat can still resolve. */
  knownIds = new Set<number>();
  /** What `get_record` converts, by file name. */
  recordings = new Map<string, Buffer>();
  /** QQ's own transcripts, by message id. */
  transcripts = new Map<number, string>();
  /** The lines of forwarded chats, by id. */
  forwards = new Map<string, object[]>();
  /** What members are called, by group and number as in `9100:81002`. */
  cards = new Map<string, string>();
  /** By the same keys, when a member joined, and those who have left. */
  joinedAt = new Map<string, number>();
  gone = new Set<string>();
  /** Invitations into groups, answered or not. */
  invitations: { id: number; group: number; from: number; checked: boolean }[] = [];
  /** Groups in the "group assistant" folder, which the recent list shows in their place. */
  folded = new Set<number>();
  #count = 0;
  #sequences = new Map<string, number>();
  #options;
  #dialect;

  constructor(options, dialect) {
    this.#options = options;
    this.#dialect = dialect;
  }

  /** Joins the group if need be. The result can be edited, which changes it with no notice. */
  group(id: number) {
    if (!this.groups.has(id)) {
      this.groups.set(id, { title: `第${id}小组`, card: "", role: "member", mutedUntil: 0, allMuted: false });
    }
    return this.groups.get(id);
  }

  /** Makes a message, and lists it in history unless `listed` is false. */
  record(
    chat: string,
    user: number,
    segments,
    { id = undefined, sentAt = this.#options.now(), listed = true, failed = false, ...more },
  ) {
    const [kind, peer] = chat.split(":");
    // Each chat counts for itself, and a send that QQ never took has no place of its own.
    const sequence = (this.#sequences.get(chat) ?? 0) + (failed ? 0 : 1);
    this.#sequences.set(chat, sequence);
    // Like the real ones, ids carry no order.
    id ??= Math.imul(++this.#count, 0x2545f491) >>> 1;
    const message = { kind, peer: Number(peer), user, segments, id, sequence, sentAt, ...more };
    this.knownIds.add(id);
    if (listed) {
      const rows = this.chats.get(chat) ?? [];
      rows.push(message);
      this.chats.delete(chat);
      this.chats.set(chat, rows);
    }
    return message;
  }

  /** A message as an event or a history row. */
  render(message, isLive: boolean) {
    const { self, nickname, format } = this.#options;
    const isOwn = message.user === self;
    const group = message.kind === "group" ? this.groups.get(message.peer) : undefined;
    const sender = isOwn
      ? { nickname, card: group?.card ?? "", role: group?.role }
      : { nickname: message.name ?? `路人${message.user}`, card: "", role: group && (message.role ?? "member") };
    const cq = toCq(message.segments);
    return {
      time: Math.floor(message.sentAt / 1000),
      self_id: self,
      message_type: message.kind,
      sub_type: message.kind === "group" ? "normal" : message.viaGroup ? "group" : "friend",
      message_id: message.id,
      user_id: message.user,
      group_id: message.kind === "group" ? message.peer : message.viaGroup,
      sender: { user_id: message.user, ...sender },
      message: format === "cq" ? cq : message.segments,
      raw_message: cq,
      ...this.#dialect.fields(message, { self, isOwn, isLive, title: group?.title }),
    };
  }

  /** The data for an action that only reads. Undefined if there is no such action. */
  query(action: string, params) {
    const { self, nickname } = this.#options;
    const groupInfo = (id) => {
      const { title, allMuted } = this.#memberOf(id);
      return { group_id: id, group_name: title, ...this.#dialect.wholeMute(allMuted) };
    };
    switch (action) {
      case "get_login_info":
        return { user_id: self, nickname };
      case "get_version_info":
        return { ...this.#dialect.version, ...this.#options.version, protocol_version: "v11" };
      case "set_friend_add_request":
      case "set_group_add_request":
        return null;
      case "get_group_system_msg":
        return {
          join_requests: [],
          invited_requests: this.invitations.map((it) => ({
            request_id: it.id,
            group_id: it.group,
            checked: it.checked,
            ...this.#dialect.invitation?.(it).listed,
          })),
        };
      case "get_stranger_info":
        return { user_id: params.user_id, nickname: `路人${params.user_id}` };
      case "get_friend_list":
        return [...this.friends].map((id) => ({ user_id: id, nickname: `路人${id}` }));
      case "get_group_list":
        return [...this.groups.keys()].map(groupInfo);
      case "get_group_info":
        return groupInfo(params.group_id);
      case "get_group_member_info": {
        const { card, role, mutedUntil } = this.#memberOf(params.group_id);
        const { group_id, user_id } = params;
        const key = `${group_id}:${user_id}`;
        if (this.gone.has(key)) throw this.#dialect.removed();
        const join_time = (this.joinedAt.get(key) ?? 0) / 1000;
        if (user_id !== self)
          return { user_id, join_time, nickname: `路人${user_id}`, card: this.cards.get(key) ?? "" };
        return { user_id: self, nickname, card, role, shut_up_timestamp: Math.floor(mutedUntil / 1000) };
      }
      case "get_recent_contact":
        return [...this.chats.values()]
          .map((rows) => rows.at(-1))
          .reverse()
          .slice(0, params.count ?? 10)
          .map(({ kind, peer, sentAt }) => ({
            peerUin: this.folded.has(peer) ? "0" : String(peer),
            chatType: this.folded.has(peer) ? 7 : kind === "group" ? 2 : 1,
            msgTime: String(Math.floor(sentAt / 1000)),
          }));
      case "get_friend_msg_history":
        return this.#history(`private:${params.user_id}`, params);
      case "get_group_msg_history":
        return this.#history(`group:${params.group_id}`, params);
      case "fetch_ptt_text":
        return { text: this.transcripts.get(Number(params.message_id)) ?? "" };
      case "get_record":
        return { file: `C:\\QQ\\${params.file}.mp3`, base64: this.recordings.get(params.file)?.toString("base64") };
      case "get_forward_msg":
        return { messages: this.forwards.get(params.message_id) ?? [] };
      case "set_msg_emoji_like":
        return { result: 0, errMsg: "" };
      case "set_group_reaction":
      case "send_poke":
      case "delete_msg":
      case "set_input_status":
        return null;
      default:
        return undefined;
    }
  }

  #memberOf(id) {
    if (!this.groups.has(id)) throw this.#dialect.removed();
    return this.groups.get(id);
  }

  #history(chat, params) {
    const page = this.#dialect.page(this.chats.get(chat) ?? [], params, this.knownIds);
    for (const { id } of page) this.knownIds.add(id);
    const withPath = (part) => (part.data?.url ? { ...part, data: { ...part.data, url: "C:\\QQ\\Pic\\1.jpg" } } : part);
    const shown = params.disable_get_url ? page.map((it) => ({ ...it, segments: it.segments.map(withPath) })) : page;
    return { messages: shown.map((message) => this.render(message, false)) };
  }
}
