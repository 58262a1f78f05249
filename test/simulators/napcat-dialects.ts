/** A failed action, as the implementation would report it. */
export class Failure extends Error {
  constructor(
    readonly retcode: number,
    text = "",
  ) {
    super(text);
  }
}

export function ntEvent(kind: "Timeout" | "EventChecker Failed", result = {}) {
  const service = "serviceAndMethod:NodeIKernelMsgService/sendMsg";
  const listener = "ListenerName:NodeIKernelMsgListener/onMsgInfoListUpdate";
  return `${kind}: NTEvent ${service} ${listener} EventRet:\n${JSON.stringify(result, null, 4)}\n`;
}

const endingAt = (rows, index, count) => rows.slice(Math.max(0, index + 1 - count), index + 1);

/**
 * What differs between implementations. `page` picks from a chat's stored messages, oldest first, and `fields` adds to
 * the standard ones of an event or a history row.
 */
export const DIALECTS = {
  napcat: {
    version: { app_name: "NapCat.Onebot", app_version: "4.18.19" },
    checksTokenLate: true,
    listsFailedSends: true,
    noticesLogout: true,
    lacks: [],
    unsupported: () => new Failure(1404, "不支持的Api"),
    doubt: () => new Failure(1200, ntEvent("Timeout")),
    refusal: () => new Failure(1200, "无法获取用户信息"),
    /** The same code has been seen for a one-way friend, so it proves nothing. */
    muted: () => new Failure(1200, ntEvent("EventChecker Failed", { result: 1, errMsg: "" })),
    unknownRequest: () => new Failure(1200, "No such request"),
    wholeMute: (isMuted) => ({ group_all_shut: isMuted ? -1 : 0 }),
    invitation: ({ id, from }) => ({ flag: String(id), listed: { invitor_uin: 0, actor: from } }),
    removed: () => new Failure(1200, ntEvent("EventChecker Failed", { result: 110, errMsg: "" })),
    fields: (message, { isOwn, isLive, title }) => ({
      post_type: isOwn ? "message_sent" : "message",
      message_seq: message.id,
      real_id: message.id,
      real_seq: String(message.sequence),
      group_name: title,
      target_id: isLive && (isOwn || message.kind === "private") ? message.peer : undefined,
    }),
    page(rows, { message_seq, count = 20, reverse_order, reverseOrder }, knownIds) {
      const anchor = Number(message_seq ?? 0);
      const index = anchor ? rows.findLastIndex((row) => row.id === anchor && knownIds.has(anchor)) : rows.length - 1;
      if (index < 0) throw new Failure(1200, `消息${anchor}不存在`);
      return !anchor || reverse_order || reverseOrder ? endingAt(rows, index, count) : rows.slice(index, index + count);
    },
  },

  llonebot: {
    version: { app_name: "LLOneBot", app_version: "8.1.7" },
    checksTokenLate: true,
    silentOnWrongPath: true,
    lacks: ["get_recent_contact"],
    unsupported: () => new Failure(1404, "不支持的api"),
    doubt: () => new Failure(1200, "waitForSelfEcho timeout"),
    refusal: () => new Failure(1200, "发送消息失败 (code=16): 被拒绝"),
    muted: () => new Failure(1200, "当前处于被禁言状态"),
    unknownRequest: () => new Failure(1200, "flag 不存在"),
    wholeMute: (isMuted) => ({ shut_up_all_timestamp: isMuted ? 2 ** 32 - 1 : 0 }),
    invitation: ({ id, group, from }) => ({ flag: `${group}|${id}|1|0`, listed: { invitor_uin: from, actor: 0 } }),
    removed: () => new Failure(1200, "发送消息失败 (code=110): 不在群里"),
    fields: (message, { isOwn, isLive, title }) => ({
      post_type: isOwn ? "message_sent" : "message",
      message_seq: message.sequence,
      group_name: title,
      target_id: isLive && isOwn ? message.peer : undefined,
    }),
    page(rows, { message_seq, count = 20, reverseOrder }) {
      const index = rows.findLastIndex((row) => !message_seq || row.sequence <= message_seq);
      const page = endingAt(rows, index, count);
      return reverseOrder ? page.reverse() : page;
    },
  },

  lagrange: {
    version: { app_name: "Lagrange.OneBot", app_version: "0.0.3" },
    noticesLogout: true,
    alwaysSaysOnline: true,
    echoesOnlyGroups: true,
    lacks: ["get_recent_contact", "set_input_status", "get_group_system_msg", "set_msg_emoji_like"],
    unsupported: () => new Failure(404),
    doubt: () => new Failure(9000),
    refusal: () => new Failure(16),
    muted: () => new Failure(120),
    wholeMute: () => ({}),
    removed: () => new Failure(110),
    fields: (message, { isOwn, self }) => ({
      post_type: "message",
      target_id: message.kind === "private" ? (isOwn ? message.peer : self) : undefined,
    }),
    page(rows, { message_id, count = 20 }) {
      const index = rows.findLastIndex((row) => !message_id || row.id === message_id);
      if (index < 0) throw new Failure(200);
      return endingAt(rows, index, count);
    },
  },
};
