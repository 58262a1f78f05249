import { z } from "zod";
import { type CodedText, SECOND } from "../../src/base/index.js";
import { words } from "./fields.js";
import { SELF_ECHO_OFF } from "./problems.js";
import type { Row } from "./row.js";

/** How one implementation differs from the others, in all that the standard leaves open. */
export interface Dialect {
  name: "NapCat" | "LLOneBot" | "Lagrange" | "go-cqhttp" | "unknown";
  /** Its history is read from QQ's server, so a row of our own proves a send. NapCat's lists failed sends too. */
  historyIsProof: boolean;
  /** Its history has a row, empty if need be, for each place in a group's sequence and for each withdrawn message. */
  listsEveryRow: boolean;
  /** It answers a history read that failed with an empty list. */
  hidesHistoryErrors: boolean;
  /** It keeps only its latest message ids, in memory, but takes a quote by sequence too. */
  forgetsIds: boolean;
  hasPrivateHistory: boolean;
  hasRecentChats: boolean;
  hasTyping: boolean;
  hasPokes: boolean;
  /** The action that reacts to a message, if it has one. */
  reacts: "set_msg_emoji_like" | "set_group_reaction" | null;
  /** It answers "ok" to a withdrawal only once it has seen that happen. */
  confirmsWithdrawal: boolean;
  /** False if its heartbeat and `get_status` say "online" whatever happens. */
  knowsIfOnline: boolean;
  echoesPrivateSends: boolean;
  /** Tells the operator how to turn self echo on. */
  echoFix: CodedText;
  /** Added to every send. */
  sendParams: Record<string, unknown>;
  /** The history parameters for the page that ends at `oldest`, or for the newest page. */
  pageParams(oldest: Row | undefined, wantsUrls: boolean): Record<string, unknown>;
}

export const UNKNOWN_DIALECT: Dialect = {
  name: "unknown",
  historyIsProof: false,
  listsEveryRow: false,
  hidesHistoryErrors: false,
  forgetsIds: false,
  sendParams: {},
  hasPrivateHistory: true,
  hasRecentChats: false,
  hasTyping: false,
  hasPokes: false,
  reacts: null,
  confirmsWithdrawal: false,
  knowsIfOnline: true,
  echoesPrivateSends: true,
  echoFix: SELF_ECHO_OFF.otherFix,
  pageParams: (oldest) =>
    oldest ? { message_seq: Number(oldest.sequence ?? oldest.platformId), message_id: Number(oldest.platformId) } : {},
};

const bySequence: Dialect["pageParams"] = (oldest) =>
  oldest ? { message_seq: Number(oldest.sequence ?? oldest.platformId) } : {};

const NAPCAT: Dialect = {
  ...UNKNOWN_DIALECT,
  name: "NapCat",
  listsEveryRow: true,
  forgetsIds: true,
  // By default it gives up after 10 s, on sends that often still arrive.
  sendParams: { timeout: 30 * SECOND },
  hasRecentChats: true,
  hasTyping: true,
  hasPokes: true,
  reacts: "set_msg_emoji_like",
  confirmsWithdrawal: true,
  echoFix: SELF_ECHO_OFF.napCatFix,
  pageParams: (oldest, wantsUrls) => ({
    disable_get_url: !wantsUrls,
    parse_mult_msg: false,
    // Its `message_seq` takes an id, and the direction flag has had two spellings.
    ...(oldest && { message_seq: oldest.platformId, reverse_order: true, reverseOrder: true }),
  }),
};

const LLONEBOT: Dialect = {
  ...UNKNOWN_DIALECT,
  name: "LLOneBot",
  hasTyping: true,
  hasPokes: true,
  reacts: "set_msg_emoji_like",
  echoFix: SELF_ECHO_OFF.llOneBotFix,
  pageParams: bySequence,
};

const LAGRANGE: Dialect = {
  ...UNKNOWN_DIALECT,
  name: "Lagrange",
  historyIsProof: true,
  hasPokes: true,
  reacts: "set_group_reaction",
  knowsIfOnline: false,
  echoesPrivateSends: false,
  echoFix: SELF_ECHO_OFF.lagrangeFix,
  pageParams: (oldest) => (oldest ? { message_id: Number(oldest.platformId) } : {}),
};

const GO_CQHTTP: Dialect = {
  ...UNKNOWN_DIALECT,
  name: "go-cqhttp",
  historyIsProof: true,
  hasPrivateHistory: false,
  echoFix: SELF_ECHO_OFF.goCqhttpFix,
  pageParams: bySequence,
};

const versionInfo = z.object({ app_name: z.string(), app_version: words });

/** From the data of `get_version_info`. */
export function recogniseDialect(data: unknown): Dialect {
  const info = versionInfo.safeParse(data).data;
  switch (info?.app_name) {
    case "NapCat.Onebot":
      return NAPCAT;
    case "LLOneBot": {
      // Before 8 it drove the QQ client, as NapCat does.
      const readsServer = Number(/\d+/.exec(info.app_version ?? "")?.[0]) >= 8;
      return { ...LLONEBOT, historyIsProof: readsServer, hidesHistoryErrors: readsServer };
    }
    case "Lagrange.OneBot":
      return LAGRANGE;
    case "go-cqhttp":
      return GO_CQHTTP;
    default:
      return UNKNOWN_DIALECT;
  }
}
