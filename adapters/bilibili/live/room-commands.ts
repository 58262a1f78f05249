import { hash } from "node:crypto";
import { z } from "zod";
import type { Segment } from "../../../src/base/index.js";
import { digits, parseExact, speakerOf } from "../fields.js";
import {
  type Commands,
  danmaku,
  gift,
  type LiveEvent,
  label,
  membership,
  NOBODY,
  opaqueId,
  superChat,
  time,
  withData,
  withdrawnSuperChat,
  words,
  yuan,
} from "./events.js";
import { readFields } from "./protobuf.js";

const EFFECT_MODE = "7";
const STICKER = "1";
const PAID_COIN = "gold";

/** What a danmaku carries as JSON in a string, both in the room and in the answer to a send. */
export const extra = z
  .object({
    extra: z
      .string()
      .transform(parseExact)
      .pipe(z.object({ id_str: opaqueId.optional().catch(undefined), reply_mid: digits.catch(NOBODY) })),
  })
  .transform((holder) => holder.extra);

const slots = z.array(z.unknown());
const chat = z
  .object({ info: z.tuple([slots, words, z.tuple([digits, label.catch("")], z.unknown())], z.unknown()) })
  .transform(({ info: [about, text, [id, name]] }): LiveEvent[] => {
    const { 1: mode, 4: when, 9: campaign, 12: form, 15: more } = about;
    if (id === NOBODY) return mode === EFFECT_MODE ? [] : [{ kind: "masked" }];
    // Joining a lottery or a gift storm posts words that the viewer did not write.
    if (campaign && campaign !== "0") return [];
    const sentAt = time.parse(when);
    const { id_str, reply_mid = NOBODY } = extra.safeParse(more).data ?? {};
    const platformId = id_str ?? `hash-${hash("sha256", `${id} ${sentAt} ${text}`).slice(0, 32)}`;
    const to: Segment[] = reply_mid === NOBODY ? [] : [{ kind: "mention", speaker: speakerOf(reply_mid) }];
    return danmaku(platformId, { viewer: { id, name }, sentAt }, text, form === STICKER, to);
  });

const paidChat = withData(
  z.object({
    id: digits,
    uid: digits,
    message: words,
    price: yuan,
    start_time: time,
    user_info: z.object({ uname: label }).catch({ uname: "" }),
  }),
  ({ id, uid, message, price, start_time, user_info }) => [
    superChat(id, { viewer: { id: uid, name: user_info.uname }, sentAt: start_time }, price, message),
  ],
);

const plainGift = withData(
  z.object({
    uid: digits,
    uname: label,
    giftName: label,
    num: digits,
    coin_type: z.string(),
    tid: opaqueId,
    timestamp: time,
  }),
  ({ uid, uname, giftName, num, coin_type, tid, timestamp }) =>
    coin_type === PAID_COIN ? [gift(tid, { viewer: { id: uid, name: uname }, sentAt: timestamp }, giftName, num)] : [],
);

/** Protobuf leaves out a field that is zero or empty. */
const scalar = <T>(schema: z.ZodType<T, string>, absent: string): z.ZodType<T> =>
  slots
    .optional()
    .transform((values) => String(values?.at(-1) ?? absent))
    .pipe(schema);
const message = z.instanceof(Buffer).transform((bytes): unknown => readFields(bytes));
const packedGift = z.object({
  2: scalar(label, ""),
  3: scalar(digits, "1"),
  8: scalar(words, ""),
  9: scalar(opaqueId, ""),
});
const packedGifts = withData(
  z.object({
    pb: z
      .string()
      .transform((text): unknown => readFields(Buffer.from(text, "base64")))
      .pipe(z.object({ 1: scalar(digits, NOBODY), 2: scalar(label, ""), 10: z.array(message.pipe(packedGift)) })),
  }),
  ({ pb: { 1: id, 2: name, 10: gifts } }) =>
    gifts.flatMap(({ 2: what, 3: count, 8: coin, 9: tid }) =>
      coin === PAID_COIN ? gift(tid, { viewer: { id, name }, sentAt: undefined }, what, count) : [],
    ),
);

const newMember = withData(
  z.object({ uid: digits, username: label, guard_level: membership, num: digits, start_time: time }),
  ({ uid, username, guard_level, num, start_time }) => [
    gift(`member-${uid}-${start_time}`, { viewer: { id: uid, name: username }, sentAt: start_time }, guard_level, num),
  ],
);

/** A membership, a super chat and a run of gifts are each told under other names too. Only one telling is read. */
export const ROOM_COMMANDS: Commands = new Map<string, z.ZodType<LiveEvent[]>>([
  ["DANMU_MSG", chat],
  ["SUPER_CHAT_MESSAGE", paidChat],
  ["SUPER_CHAT_MESSAGE_DELETE", withData(z.object({ ids: z.array(digits) }), ({ ids }) => ids.map(withdrawnSuperChat))],
  ["SEND_GIFT", plainGift],
  ["SEND_GIFT_V2", packedGifts],
  ["GUARD_BUY", newMember],
  ["ROOM_BLOCK_MSG", withData(z.object({ uid: digits }), ({ uid }) => [{ kind: "muted", uid }])],
  ["LOG_IN_NOTICE", z.unknown().transform((): LiveEvent[] => [{ kind: "masked" }])],
]);
