import { z } from "zod";
import type { IncomingRequest } from "../../src/ports/index.js";
import { lenient, messageId, qqNumber, toSpeaker } from "./fields.js";
import { MAX_AGE_MS } from "./gap.js";
import { dataOf, type Link } from "./link.js";

/** An id this large is the time of its invitation, in microseconds. */
const TIMED_IDS = 1e15;

const invitation = z.object({
  request_id: messageId,
  group_id: qqNumber,
  checked: z.boolean(),
  invitor_uin: lenient(qqNumber),
  actor: lenient(qqNumber),
  message: lenient(z.string()),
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
