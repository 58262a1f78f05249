import { quote, quoteShort } from "../../base/quoting.js";
import { inLines, storeText, type Text, t } from "../../base/text.js";
import { getConversation } from "../../chat/conversations.js";
import { triggerOf } from "../../chat/schedule.js";
import { dropTriggers, type Turn, triggersOf } from "../../chat/turns.js";
import { RESTORED } from "../../forget/tables.js";
import type { Command, Feature } from "../../hooks/feature.js";
import type { Erased } from "../../hooks/tables.js";
import type { Item, View } from "../../hooks/view.js";
import type { Tx } from "../../store/transaction.js";
import { accountJob } from "./job.js";
import {
  acceptRequest,
  countRequests,
  decideRequest,
  findRequest,
  isUndecided,
  keepWords,
  leaveToOperator,
  type RequestState,
  recheck,
  undecided,
  updateRequest,
} from "./requests.js";
import { accountTools } from "./tools.js";

export { decideRequest, latestRequests, REQUEST_STATES, type RequestState, undecided } from "./requests.js";

declare module "../../hooks/feature.js" {
  interface FeatureStatus {
    friendRequests: Record<RequestState, number>;
    groupInvitations: Record<RequestState, number>;
  }
}

const TEXTS = {
  request: (speaker: string, group: string | null, comment: string) =>
    t(
      `${speaker} ${group ? `邀请你进群 ${group}` : "想加你好友"}，附言 ${comment}。用工具同意或拒绝；不答就留给主人。`,
      `${speaker} ${group ? `invites you to group ${group}` : "wants to be friends"}, and wrote ${comment}. Approve or decline with the tool, or leave it to your owner.`,
    ),
  noRequests: t("没有等待处理的请求。", "No request is waiting."),
  howToApprove: t(
    "/approve 编号 [备注]，或 /decline 编号。编号见 /requests。",
    "/approve NUMBER [remark], or /decline NUMBER. /requests shows the numbers.",
  ),
  noted: t("收到。", "Noted."),
};

async function list(tx: Tx): Promise<Text> {
  const lines = (await undecided(tx, 10)).map(
    ({ id, kind, peer, speaker, comment }) =>
      `#${id} ${speaker}${kind === "group" ? ` → ${peer}` : ""} ${quoteShort(comment, 60)}`,
  );
  return lines.length > 0 ? inLines([...lines, TEXTS.howToApprove]) : TEXTS.noRequests;
}

function answer(approve: boolean): Command["run"] {
  return async (tx, _, argument) => {
    const [, id = "0", remark = null] = /^#?(\d{1,15})(?:\s+(.+))?$/.exec(argument.normalize("NFKC")) ?? [];
    const request = await findRequest(tx, Number(id));
    if (!isUndecided(request)) return TEXTS.howToApprove;
    await decideRequest(tx, request.id, approve, remark);
    return TEXTS.noted;
  };
}

async function inHand(view: View): Promise<Item[]> {
  const id = triggerOf(view.triggers, "request")?.id;
  const rows = id
    ? await view.rows("requests", ["speaker", "kind", "peer", "comment"], { where: { id }, limit: 1 })
    : [];
  return rows.map(({ speaker, kind, peer, comment }) => ({
    line: TEXTS.request(speaker, kind === "group" ? peer : null, quote(comment))[view.language],
  }));
}

/** A request that a turn has ended without answering is the operator's. */
async function leaveRequest(tx: Tx, turn: Turn): Promise<void> {
  const trigger = triggerOf(triggersOf(turn), "request");
  if (trigger) await leaveToOperator(tx, trigger.id);
}

/** A person's rows stay, nameless and closed, since another's request may share a handle with one. */
async function erase(tx: Tx, { people, conversations }: Erased): Promise<void> {
  const blank = tx.db.updateTable("requests").set({ comment: "", remark: null, words: null });
  for (const id of conversations) {
    const { speaker } = await getConversation(tx, id);
    if (speaker) await blank.where("speaker", "=", speaker).execute();
    await dropTriggers(tx, id, "request");
  }
  for (const speaker of people)
    for (const request of await blank.where("speaker", "=", speaker).returningAll().execute()) {
      const state = request.state === "waiting" ? "failed" : request.state === "submitted" ? "unknown" : request.state;
      // The platform lists an open invitation again at each connection, and its group and key make that a repeat.
      const ids = request.kind === "friend" && { peer: "", key: "" };
      await updateRequest(tx, request, { speaker: "", ...ids, checkAt: null, state });
    }
}

/** Friend requests and group invitations. */
export const requests: Feature = {
  tables: {
    requests: {
      forget: erase,
      restore: ({ db }) =>
        db
          .updateTable("requests")
          .set({ state: "unknown", inFlight: 0, words: null, why: storeText(RESTORED) })
          .where("state", "in", ["waiting", "submitted"])
          .execute(),
      shownTo: (eb, { speakers }) => eb.or(speakers.map((speaker) => eb("speaker", "=", speaker))),
    },
  },
  connectorJobs: [{ kind: "account", create: ({ transactions }, { account }) => accountJob(transactions, account) }],
  commands: [
    { name: "requests", aliases: ["请求"], help: t("/requests 好友请求", "/requests"), isOwners: true, run: list },
    { name: "approve", aliases: ["同意"], isOwners: true, takesArgument: true, run: answer(true) },
    { name: "decline", aliases: ["拒绝"], isOwners: true, takesArgument: true, run: answer(false) },
  ],
  tools: accountTools,
  prompt: [{ slot: "task", read: inHand }],
  triggers: { request: { askedBy: "stranger" } },
  on: {
    requested: (tx, { connector, request }) => acceptRequest(tx, connector, request),
    contactsChanged: (tx, { connector, peer }) => recheck(tx, connector, peer),
    decided: (tx, { turn }) => leaveRequest(tx, turn),
    failed: leaveRequest,
  },
  async holdReply(tx, { triggers, answers }, words) {
    const trigger = answers.length === 0 && triggerOf(triggers, "request");
    return trigger ? keepWords(tx, trigger.id, words) : false;
  },
  status: async (session) => ({
    friendRequests: await countRequests(session, "friend"),
    groupInvitations: await countRequests(session, "group"),
  }),
};
