import { randomUUID } from "node:crypto";
import { SECOND, textOf } from "../../src/base/index.js";
import type { Chat, Outgoing, SendOutcome } from "../../src/ports/index.js";
import { decodePrivate } from "./decode.js";
import { SKEW_MS, speakerOf } from "./fields.js";
import { type Hearing, Names, note, WEB } from "./hearing.js";
import { listActivity, walk } from "./history.js";
import { judgePrivate } from "./outcome.js";
import type { Polled } from "./poller.js";
import { REASONS } from "./reasons.js";

export const MAX_PRIVATE = 500;
const MAX_CONTENT_BYTES = 2000;
const OVERLAP_MICROS = 5_000_000n;
const SENDS_REMEMBERED = 20;

/** The chat's position just before each of the latest sends, by bubble. */
type Sends = [bubble: number, position: string][];

/** Private messages. Read marks move without us, so only our own notes say what has been heard. */
export function createPrivateMessages(hearing: Hearing): Polled {
  const { events, site, notes, since, clock } = hearing;
  const names = new Names(hearing);

  let isCatchingUp = true;

  async function send({ bubble, chat: { peer }, text }: Outgoing): Promise<SendOutcome> {
    const content = JSON.stringify({ content: text });
    if (!notes.has(`wrote:${peer}`)) return { kind: "refused", reason: REASONS.stranger() };
    if ([...text].length > MAX_PRIVATE || Buffer.byteLength(content) > MAX_CONTENT_BYTES)
      return { kind: "refused", reason: REASONS.messageTooLong() };

    const device = notes.get("device") ?? randomUUID().toUpperCase();
    const sends: Sends = [...sendsTo(peer), [bubble, `${cursorOf(peer)}`]];
    try {
      await note(hearing, "device", device);
      await note(hearing, `sends:${peer}`, JSON.stringify(sends.slice(-SENDS_REMEMBERED)));
    } catch {
      return { kind: "not_sent", reason: REASONS.storeFailed() };
    }
    const query = { w_sender_uid: site.uid, w_receiver_id: peer, w_dev_id: device };
    const answer = await site.write(
      { host: "vc", path: "/web_im/v1/web_im/send_msg", query, isSigned: true },
      {
        ...WEB,
        "msg[sender_uid]": site.uid,
        "msg[receiver_id]": peer,
        "msg[receiver_type]": "1",
        "msg[msg_type]": "1",
        "msg[msg_status]": "0",
        "msg[dev_id]": device,
        "msg[timestamp]": `${Math.floor(clock.now() / SECOND)}`,
        "msg[new_face_version]": "1",
        "msg[content]": content,
      },
    );
    return judgePrivate(answer);
  }

  /** Reads from before the send, not from the cursor: a message can show in history late, below newer ones. */
  async function seekProof({ bubble, chat, text }: Outgoing, submittedAt: number): Promise<void> {
    const before = sendsTo(chat.peer).find(([id]) => id === bubble)?.[1];
    await walk(hearing, chat.peer, BigInt(before ?? 0), {
      async page(rows) {
        for (const event of rows.map(decodePrivate)) {
          if (typeof event === "string" || event.kind !== "message" || event.sender !== site.uid) continue;
          const { platformId, sentAt, segments } = event;
          if (sentAt >= submittedAt - SKEW_MS && textOf(segments).trim() === text.trim())
            await events.echo({ chat, platformId, sentAt, segments });
        }
      },
    });
  }

  async function poll(): Promise<void> {
    const mark = BigInt(notes.get("sessions") ?? since * 1000);
    const { talkers, latest, isWhole } = await listActivity(hearing, mark - OVERLAP_MICROS);
    let isDone = isWhole;
    for (const [peer, top] of [...talkers].reverse()) {
      if (top <= cursorOf(peer)) continue;
      const chat: Chat = { kind: "private", peer };
      const isRead = await walk(hearing, peer, cursorOf(peer), {
        page: async (rows, reached) => {
          for (const row of rows) await hear(chat, row);
          await note(hearing, `cursor:${peer}`, `${reached}`);
        },
        gaveUp: (before) => events.gap(chat, Math.min(Number(mark / 1000n), before), before),
      });
      isDone &&= isRead;
    }
    isCatchingUp = !isDone;
    if (isDone && latest > mark) await note(hearing, "sessions", `${latest}`);
  }

  async function hear(chat: Chat, row: unknown): Promise<void> {
    const event = decodePrivate(row);
    if (event === "bad") return events.badInput();
    if (event === "ignored" || event.sentAt < since) return;
    if (event.kind === "withdrawal") return events.withdraw(chat, event.platformId);
    const { sender, platformId, sentAt, segments, attachments } = event;
    if (sender === site.uid)
      return events.echo({ chat, platformId, sentAt, segments, ...(isCatchingUp && { fromHistory: true }) });
    if (sender !== chat.peer) return;
    const speaker = { id: speakerOf(sender), name: (await names.of(sender)) || sender };
    // First, since the answer can be on its way before `accept` has resolved.
    await note(hearing, `wrote:${sender}`, "yes");
    await hearing.accept({ chat, platformId, sentAt, segments, attachments, speaker });
  }

  function cursorOf(peer: string): bigint {
    return BigInt(notes.get(`cursor:${peer}`) ?? 0);
  }

  function sendsTo(peer: string): Sends {
    return JSON.parse(notes.get(`sends:${peer}`) ?? "[]");
  }

  return { send, seekProof, poll };
}
