import { z } from "zod";
import type { Segment } from "../../../src/base/index.js";
import { digits } from "../fields.js";
import {
  type Commands,
  danmaku,
  gift,
  label,
  membership,
  opaqueId,
  superChat,
  time,
  withData,
  withdrawnSuperChat,
  words,
  yuan,
} from "./events.js";

const STICKER = "1";
const MONTH = "月";

export function openSpeakerOf(id: string): string {
  return `bilibili-open:${id}`;
}

const user = z.object({ open_id: opaqueId, uname: label });
const fromUser = user.extend({ timestamp: time });

function originOf({ open_id, uname, timestamp }: z.infer<typeof fromUser>): Parameters<typeof gift>[1] {
  return { viewer: { id: open_id, name: uname }, sentAt: timestamp };
}

const chat = withData(
  fromUser.extend({ msg_id: opaqueId, msg: words, dm_type: z.string().optional(), reply_open_id: opaqueId.catch("") }),
  (data) => {
    const to: Segment[] = data.reply_open_id ? [{ kind: "mention", speaker: openSpeakerOf(data.reply_open_id) }] : [];
    return danmaku(data.msg_id, originOf(data), data.msg, data.dm_type === STICKER, to);
  },
);

const paidChat = withData(fromUser.extend({ message_id: digits, message: words, rmb: yuan }), (data) => [
  superChat(data.message_id, originOf(data), data.rmb, data.message),
]);

const withdrawal = withData(z.object({ message_ids: z.array(digits) }), (data) =>
  data.message_ids.map(withdrawnSuperChat),
);

const present = withData(
  fromUser.extend({ msg_id: opaqueId, gift_name: label, gift_num: digits, paid: z.boolean() }),
  (data) => (data.paid ? [gift(data.msg_id, originOf(data), data.gift_name, data.gift_num)] : []),
);

const newMember = withData(
  z.object({
    msg_id: opaqueId,
    user_info: user,
    guard_level: membership,
    guard_num: digits,
    guard_unit: label.default(MONTH),
    timestamp: time,
  }),
  ({ msg_id, user_info, guard_level, guard_num, guard_unit, timestamp }) => {
    // Any other unit states the whole length, as in `*3天`.
    const count = guard_unit === MONTH ? guard_num : guard_unit.replace("*", "");
    return [gift(msg_id, originOf({ ...user_info, timestamp }), guard_level, count)];
  },
);

const end = withData(z.object({ game_id: z.string() }), (data) => [{ kind: "session_ended", session: data.game_id }]);

export const OPEN_COMMANDS: Commands = new Map([
  ["LIVE_OPEN_PLATFORM_DM", chat],
  ["LIVE_OPEN_PLATFORM_SUPER_CHAT", paidChat],
  ["LIVE_OPEN_PLATFORM_SUPER_CHAT_DEL", withdrawal],
  ["LIVE_OPEN_PLATFORM_SEND_GIFT", present],
  ["LIVE_OPEN_PLATFORM_GUARD", newMember],
  ["LIVE_OPEN_PLATFORM_INTERACTION_END", end],
]);
