import { z } from "zod";
import type { Account, IncomingRequest } from "../../src/ports/index.js";
import { displayName, lenient, messageId, qqNumber, toSpeaker, words } from "./fields.js";
import { MAX_AGE_MS } from "./gap.js";
import { dataOf, isUnsupported, type Link } from "./link.js";
import { REASONS } from "./outcome.js";

const name = lenient(displayName);
const listSchema = z.array(
  z.object({ user_id: lenient(qqNumber), group_id: lenient(qqNumber), nickname: name, remark: name, group_name: name }),
);

/** The account behind whichever link is up. Requests that QQ finds doubtful are left alone: NapCat approves any answer to one. */
export function accountOver(current: () => Link | undefined): Account {
  return {
    async answer({ kind, handle: flag }, approve, remark) {
      // `approve` is always given, since leaving it out approves.
      const action =
        kind === "friend"
          ? { action: "set_friend_add_request", params: { flag, approve, ...(approve && remark && { remark }) } }
          : { action: "set_group_add_request", params: { flag, approve, sub_type: "invite" } };
      const answer = (await current()?.call(action)) ?? { kind: "unwritten" };
      if (answer.kind === "unwritten") return { kind: "not_sent", reason: REASONS.notConnected };
      if (answer.kind !== "response") return { kind: "unknown", reason: REASONS.unanswered(answer.kind) };
      if (answer.status === "ok" && answer.retcode === 0) return { kind: "sent", platformId: flag };
      const isRefusal = isUnsupported(answer) || /No such request|flag 不存在/i.test(answer.error);
      return isRefusal
        ? { kind: "refused", reason: REASONS.unknownRequest }
        : { kind: "unknown", reason: REASONS.otherCode(answer.retcode) };
    },
    async contacts(kind) {
      // Without `no_cache`, which costs NapCat a lookup for each friend and does not refresh the list.
      const answer = await current()?.call({ action: `get_${kind}_list`, params: {} });
      const rows = listSchema.safeParse(answer && dataOf(answer)).data;
      return (
        rows?.map((row) => ({
          peer: (kind === "group" ? row.group_id : row.user_id) ?? "",
          name: row.group_name || row.remark || row.nickname || "",
        })) ?? null
      );
    },
  };
}

/** An id this large is the time of its invitation, in microseconds. */
const TIMED_IDS = 1e15;

const invitation = z.object({
  request_id: messageId,
  group_id: qqNumber,
  checked: z.boolean(),
  invitor_uin: lenient(qqNumber),
  actor: lenient(qqNumber),
  message: words,
});
const systemMessages = z.object({ invited_requests: z.array(lenient(invitation)) });

/** The recent invitations into groups that nobody has answered. No implementation can list friend requests. */
export async function listInvitations(link: Link, now: number): Promise<IncomingRequest[]> {
  const answer = await link.call({ action: "get_group_system_msg", params: {} });
  const rows = systemMessages.safeParse(dataOf(answer)).data?.invited_requests ?? [];
  // A later invitation into a group replaces an earlier one, so the oldest goes first.
  const open = rows.flatMap((row) => (row && !row.checked ? row : []));
  open.sort((a, b) => Number(a.request_id) - Number(b.request_id));
  return open.flatMap(({ request_id: id, group_id: peer, actor, invitor_uin, message: comment = "" }) => {
    // Until it is answered, NapCat has the inviter as `actor`.
    const inviter = [actor, invitor_uin].find((number) => number && number !== "0");
    const isStale = Number(id) > TIMED_IDS && Number(id) / 1000 < now - MAX_AGE_MS;
    return inviter && !isStale
      ? { kind: "group", peer, speaker: toSpeaker(inviter), comment, key: id, handle: id }
      : [];
  });
}
