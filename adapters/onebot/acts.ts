import { z } from "zod";
import { defineTexts, t } from "../../src/base/index.js";
import type { Acts, Outgoing, SendOutcome } from "../../src/ports/index.js";
import type { Dialect } from "./dialect.js";
import { encodeMessage } from "./encode.js";
import { FACES } from "./faces.js";
import { numberOf } from "./fields.js";
import type { Action, Answer, Remote } from "./link.js";
import { judgeSend, REASONS } from "./outcome.js";

/** The faces that the persona is offered. */
const OFFERED = "赞 笑哭 捂脸 吃瓜 doge 爱心 拥抱 流泪 大哭 偷笑 呲牙 疑问 鼓掌 庆祝 惊讶 再见".split(" ");
const FACE_IDS = new Map([...FACES].map(([id, name]) => [name, id]));

export function actsOf({ hasPokes, reacts }: Pick<Dialect, "hasPokes" | "reacts">): Acts {
  const anywhere = ["withdraw", "face", ...(hasPokes ? ["poke"] : [])];
  return { in: { private: anywhere, group: [...anywhere, "repeat", ...(reacts ? ["react"] : [])] }, faces: OFFERED };
}

/** Whether an act is an ordinary message, whose answer has an id and which is echoed. */
export function isMessage({ act }: Outgoing): boolean {
  return act === undefined || act === "face" || act === "repeat";
}

/** Null if it cannot be done. `sticker` is the quoted message's, as it came. */
export function encodeAct(outgoing: Outgoing, remote: Remote, sticker: object | undefined): Action | null {
  const { act, chat, text, quotes, mentions } = outgoing;
  const { reacts, hasPokes } = remote.dialect;
  const [face, user] = [FACE_IDS.get(text), numberOf(mentions[0] ?? "")];
  const message = { message_id: Number(quotes) };
  const group = chat.kind === "group" ? { group_id: Number(chat.peer) } : {};
  switch (act) {
    case "face":
      return face ? encodeMessage(chat, [{ type: "face", data: { id: face } }], remote) : null;
    case "repeat":
      return sticker ? encodeMessage(chat, [sticker], remote) : null;
    case "poke":
      return hasPokes && user ? { action: "send_poke", params: { user_id: Number(user), ...group } } : null;
    case "withdraw":
      return quotes ? { action: "delete_msg", params: message } : null;
    case "react": {
      const which = reacts === "set_group_reaction" ? { ...group, code: face } : { emoji_id: face };
      return reacts && face && quotes ? { action: reacts, params: { ...message, ...which } } : null;
    }
    default:
      return null;
  }
}

const TEXTS = defineTexts("onebot.act", {
  unconfirmed: t("客户端没有等 QQ 确认", "the client does not wait for QQ to confirm it"),
  awaitsNotice: t("还没收到撤回的通知", "the notice of the withdrawal has not come"),
});

const reactionResult = z.object({ result: z.number() });

/** For an act that is no message. As with a send, a failure that is merely reported proves nothing. */
export function judgeAct({ act }: Outgoing, answer: Answer, dialect: Dialect): SendOutcome {
  if (answer.kind !== "response" || answer.status !== "ok" || answer.retcode !== 0) {
    if (answer.kind === "response" && answer.retcode === 404) return { kind: "refused", reason: REASONS.unsupported };
    // A withdrawal may still be proved by its notice.
    return judgeSend(answer, act === "withdraw" ? "unknown" : dialect.name).outcome;
  }
  if (reactionResult.safeParse(answer.data).data?.result) return { kind: "refused", reason: REASONS.refused };
  if (act === "withdraw" && !dialect.confirmsWithdrawal) return { kind: "unknown", reason: TEXTS.awaitsNotice };
  const isBlind = act === "poke" && dialect.name === "NapCat";
  return { kind: "sent", platformId: null, ...(isBlind && { caveat: TEXTS.unconfirmed }) };
}
